"""Pictures of images, and of the maps that lie over their pixels."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.patches import Polygon

from ..analysis.evaluation import Evaluation
from ..analysis.evidence import Evidence, evidence_map, ink_pair, mean_evidence
from ..data.dataset import Dataset
from . import base
from .base import BLUE, GREY, PAGE_INCHES, RED, Picture, label

Pairs = Sequence[tuple[int, int]]
LINE_INCHES = 0.15
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


class Tile(NamedTuple):
    image: np.ndarray
    caption: str = ""
    scale: Any = ScalarMappable(Normalize(0, 2), "gray_r")
    colour: str = "black"
    outline: Any = None  # an image whose ink is traced on top
    sizes: Any = None  # the side, up to 1, of the square that each pixel is drawn as
    boxes: Sequence[Any] = ()  # the rows and columns of a solid box, and of a dashed one


def cell_inches(tiles: Sequence[Tile], least: float) -> float:
    return max(least, *(0.85 * base.text_inches(tile.caption) + 0.08 for tile in tiles))


def draw_tiles(
    tiles: Sequence[Tile], columns: int, inches: float, ax: Any, bars: Any = (), axes: bool = False
) -> Axes:
    """Rows of tiles about `inches` wide, above colour bars, given as (scale, title)."""
    size, margin, rows = np.array(tiles[0].image.T.shape), 0.5 * axes, -(-len(tiles) // columns)
    cell = min(cell_inches(tiles, inches), (PAGE_INCHES - margin) / columns)
    pixel = 0.92 * min(cell, inches) / max(size[0], size[1] / 1.25)
    header = LINE_INCHES * max(len(tile.caption.splitlines()) for tile in tiles) + 0.08
    lefts = (np.arange(columns) + 0.5) * cell - pixel * size[0] / 2
    tops = np.arange(rows) * (header + pixel * size[1]) + header
    width, height, below = cell * columns, tops[-1] + pixel * size[1] + 0.02, 0.55 * bool(bars)
    ax = base.new_axes(ax, (width, height), (margin, margin + below, 0, 0))
    ax.set(xlim=(0, width), ylim=(height, 0), aspect="equal", frame_on=False)
    points = 8.5 * min(1, cell / cell_inches(tiles, 0.1))
    for i, tile in enumerate(tiles):
        corner = np.array([lefts[i % columns], tops[i // columns]])
        style = base.verbatim([tile.caption]) | {"size": points}
        middle = corner[0] + pixel * size[0] / 2
        ax.text(middle, corner[1] - 0.05, tile.caption, ha="center", c=tile.colour, **style)
        _draw_image(ax, tile, corner, pixel)
    sides = zip([ax.xaxis, ax.yaxis], ["column", "row"], [lefts, tops], size, strict=True)
    for axis, name, starts, length in sides:
        marks = np.arange(0, length, next(n for n in (1, 2, 5, 10, 20, 50, 200) if length <= 4 * n))
        places = np.add.outer(starts, pixel * (marks + 0.5)).ravel()
        axis.set_ticks(places, np.tile(marks, len(starts)), size=8) if axes else None
        axis.set(visible=axes, label_text=name)
    for i, (scale, title) in enumerate(bars):
        box = (i + 0.1) * width / len(bars), height + margin + 0.04, 0.8 * width / len(bars), 0.09
        bar = ax.inset_axes(box, transform=ax.transData)
        ax.figure.colorbar(scale, bar, location="bottom").set_label(title, size=8.5)
        bar.tick_params(labelsize=8)
    return ax


def _draw_image(ax: Axes, tile: Tile, corner: np.ndarray, pixel: float) -> None:
    x, y = corner[:, None, None] + pixel * (np.indices(tile.image.shape)[::-1] + 0.5)
    (left, top), _, (right, bottom), _ = frame = corner + pixel * SQUARE * tile.image.T.shape
    ax.add_artist(Polygon(frame, fill=False, ec="0.55", lw=0.5, zorder=3))
    if tile.sizes is None:
        colours = tile.scale.to_rgba(tile.image, bytes=True)
        ax.imshow(colours, extent=(left, right, bottom, top), interpolation="none", origin="upper")
    else:
        centres, sides = np.stack([x, y], -1).reshape(-1, 1, 2), tile.sizes.reshape(-1, 1, 1)
        squares = PolyCollection(centres + pixel * sides * (SQUARE - 0.5), snap=False, lw=0)
        squares.set(array=tile.image.ravel(), cmap=tile.scale.cmap, norm=tile.scale.norm)
        ax.add_collection(squares, False)
    for box, style in zip(tile.boxes, ["-", "--"], strict=False):
        if box:
            start, stop = np.array([(side.start, side.stop) for side in box[::-1]]).T
            corners = corner + pixel * (start + (stop - start) * SQUARE)
            ax.add_artist(Polygon(corners, fill=False, ls=style))
    ink = tile.outline
    if ink is not None and min(ink.shape) > 1 and ink.min() < 0.5 < ink.max():
        ax.contour(x, y, ink, [0.5], colors="0.15", linewidths=0.6 if len(ink.T) < 40 else 0.25)


def image_grid(images: np.ndarray, captions: Sequence[str] = (), ax: Axes | None = None) -> Axes:
    tiles = [*map(Tile, images, captions or [""] * len(images))]
    inches = 0.75 if len(tiles) <= 40 else 0.5
    return draw_tiles(tiles, min(len(tiles), _fitting(tiles, inches)), inches, ax)


def examples(data: Dataset, ax: Axes | None = None) -> Axes:
    """The first training images of each class (of the first 60 classes)."""
    truth, each = data.classes.searchsorted(data.train.labels), max(1, 10 // len(data.classes))
    rows = np.hstack([np.flatnonzero(truth == c)[:each] for c in np.unique(truth)[:60]])
    captions = [label(data.class_names[c]) for c in truth[rows]]
    return image_grid(data.train.images[rows], captions, ax)


def prototypes(
    run: Evaluation, by: str = "posterior", classes: slice = slice(None), ax: Axes | None = None
) -> Axes:
    """Each class's most and least prototypical test image, with its index and log odds."""
    odds, tiles = run.log_odds(), []
    for (name, end), i in run.prototypes(by).iloc[classes].stack().items():
        caption = f"{label(name)}: {end}\n#{i} → {label(run.class_names[run.predicted[i]])}"
        tile = Tile(run.data.test.images[i], f"{caption}\n{odds[i]:+.1f}")
        tiles.append(tile if run.correct[i] else tile._replace(colour=RED))
    n, fitting = len(tiles) // 2, _fitting(tiles, 0.75)
    if 3 < n <= fitting:  # the highest above the lowest; else side by side
        return draw_tiles(tiles[::2] + tiles[1::2], n, 0.75, ax)
    return draw_tiles(tiles, 2 * max(1, min(n, fitting // 2)), 1.25 if n <= 3 else 0.75, ax)


def chosen_images(run: Evaluation, indices: Sequence[int], ax: Axes | None = None) -> Axes:
    names = [label(name, 14) for name in run.class_names]
    captions = [f"#{i}\n{names[run.truth[i]]} → {names[run.predicted[i]]}" for i in indices]
    return image_grid(run.data.test.images[list(indices)], captions, ax)


def _fitting(tiles: Sequence[Tile], inches: float) -> int:
    return max(1, int(PAGE_INCHES / cell_inches(tiles, inches)))


def odds_maps(run: Evaluation, pairs: Pairs = (), ax: Axes | None = None) -> Axes:
    """A row for each pair of class indices: both maps of log P(ink), and the log odds, in which
    a pixel's area follows how often it is inked, and boxes mark what speaks most for each class."""
    found, tiles = [ink_pair(run, pair) for pair in pairs or run.pairs_to_show()], []
    lowest = np.clip(min(pair.log_likelihoods.min() for pair in found), -6, -1)
    likelihood, odds = ScalarMappable(Normalize(lowest, 0), "viridis"), _diverging(2)
    for _, names, ink, (first, second), boxes in found:
        a, b = (label(name, 16) for name in names)
        sizes = np.sqrt(ink.max(axis=0) / (0.6 * ink.max() or 1)).clip(0.12, 1)
        tiles += [Tile(first, a, likelihood), Tile(second, b, likelihood)]
        tiles.append(Tile(first - second, f"{a} over {b}", odds, sizes=sizes, boxes=boxes))
    bars = [(likelihood, "log P(ink | class)"), (odds, "log odds of ink (red: the first class)")]
    return draw_tiles(tiles, 3, 1.65, ax, bars, axes=True)


def learned_maps(run: Evaluation, pairs: Pairs = (), ax: Axes | None = None) -> Axes:
    """For each pair: the model's own evidence, averaged over each class's training images."""
    train, names, maps = run.data.train, [label(name, 16) for name in run.class_names], []
    for a, b in pairs or run.pairs_to_show():
        for c in a, b:
            mean = mean_evidence(run.model, train.images[train.labels == run.data.classes[c]], a, b)
            maps.append((mean, f"{names[a]} over {names[b]},\non images of {names[c]}"))
    scale = _diverging([mean for mean, _ in maps])
    tiles = [Tile(*each, scale) for each in maps]
    bar = scale, "mean log-likelihood ratio per pixel"
    return draw_tiles(tiles, min(4, len(tiles)), 1.4 if len(tiles) > 2 else 1.9, ax, [bar])


def evidence_maps(run: Evaluation, indices: Sequence[int], ax: Axes | None = None) -> Axes:
    """Test images above their evidence: predicted class against true class, or runner-up."""
    test, names = run.data.test, run.class_names
    found = [evidence_map(run.model, test.images[i], second=test.labels[i]) for i in indices]
    captions = [f"#{i}\ntrue class {label(names[run.truth[i]])}" for i in indices]
    return _draw_evidence(found, captions, names, len(found), max(1.2, 3 / len(found)), ax)


def explanation(evidence: Evidence, class_names: Sequence[str], fig: Any = None) -> Any:
    """One image, its evidence map, and the scores of the (at most ten) best classes."""
    fig = fig or Picture((6.6, 2.9))
    left, right = fig.add_axes((0, 0.18, 0.6, 0.82)), fig.add_axes((0.72, 0.17, 0.23, 0.8))
    _draw_evidence([evidence], ["as the model saw it"], class_names, 2, 2, left)
    best = np.argsort(-evidence.scores, kind="stable")[:10]
    colours = [{evidence.first: RED, evidence.second: BLUE}.get(c, GREY) for c in best.tolist()]
    right.scatter(evidence.scores[best], range(len(best)), c=colours)
    base.name_ticks(right.yaxis, [class_names[c] for c in best], 2.3, longest=12)
    right.set(xlabel="score", ylim=(len(best) - 0.5, -0.5))
    right.locator_params(axis="x", nbins=3)
    return fig


def _draw_evidence(found: list[Evidence], captions: list[str], names: Any, *layout: Any) -> Axes:
    columns, inches, ax = layout
    scale = _diverging([each.map for each in found])
    tiles = [*map(Tile, (each.image for each in found), captions)]
    for each in found:
        caption = f"red: for {label(names[each.first])}\nblue: for {label(names[each.second])}"
        tiles.append(Tile(each.map, caption, scale, outline=each.image))
    return draw_tiles(tiles, columns, inches, ax, [(scale, "log-likelihood ratio")])


def _diverging(values: Any) -> ScalarMappable:
    limit = np.percentile(np.abs(values), 99) or 1
    return ScalarMappable(Normalize(-limit, limit), "RdBu_r")
