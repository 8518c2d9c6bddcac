"""Pictures of images: examples, prototypes, mistakes, and what the model has learned."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from ..analysis.evaluation import Evaluation
from ..analysis.evidence import Evidence, evidence_map, ink_log_likelihoods, mean_evidence
from ..analysis.results import Result
from ..data.dataset import Dataset
from .base import BLUE, GREY, PAGE_INCHES, RED, Picture, label, name_ticks, text_width, tidy
from .tiles import LETTER_INCHES, Tile, cell_inches, draw_tiles

LOG_ODDS_LIMIT = 3
Pairs = Sequence[tuple[int, int]]


def image_grid(images: np.ndarray, captions: Sequence[str] = (), ax: Axes | None = None) -> Axes:
    """Images in rows, each under an optional caption."""
    captions = captions or [""] * len(images)
    tiles = [Tile(image, caption) for image, caption in zip(images, captions, strict=True)]
    inches = 0.75 if len(tiles) <= 40 else 0.5
    return draw_tiles(
        tiles, min(len(tiles), int(PAGE_INCHES / cell_inches(tiles, inches))), inches, ax
    )


def image_rows(rows: dict[str, np.ndarray], ax: Axes | None = None) -> Axes:
    """Rows of equally many images, each row under its name."""
    tiles = [
        Tile(image, "" if i else name) for name, row in rows.items() for i, image in enumerate(row)
    ]
    return draw_tiles(tiles, len(tiles) // len(rows), 0.75, ax)


def examples(data: Dataset, ax: Axes | None = None) -> Axes:
    """The first training images of each class (of the first 60 classes)."""
    each, rows, captions = max(1, 10 // len(data.classes)), [], []
    for value, name in list(zip(data.classes, data.class_names, strict=True))[:60]:
        members = np.flatnonzero(data.train.labels == value)[:each].tolist()
        rows += members
        captions += [label(name)] * len(members)
    return image_grid(data.train.images[rows], captions, ax)


def prototypes(
    run: Evaluation, by: str = "posterior", classes: slice = slice(None), ax: Axes | None = None
) -> Axes:
    """Each class's most and least prototypical test image, with its index and predicted class."""

    def tile(index: int, end: str) -> Tile:
        true, predicted = (label(run.class_names[c[index]]) for c in (run.truth, run.predicted))
        caption = f"{true}: {end}\n#{index}\nread as {predicted}"
        return Tile(
            run.data.test.images[index], caption, colour="black" if run.correct[index] else RED
        )

    table = run.prototypes(by).iloc[classes]
    most, least = (
        [tile(i, "highest") for i in table.highest],
        [tile(i, "lowest") for i in table.lowest],
    )
    if len(table) <= 3:
        paired = [tile for pair in zip(most, least, strict=True) for tile in pair]
        return draw_tiles(paired, len(paired), 1.25, ax)
    bands = -(-len(table) // int(PAGE_INCHES / cell_inches(most + least, 0.75)))
    columns = -(-len(table) // bands)
    tiles: list[Tile | None] = []
    for start in range(0, len(table), columns):
        for row in most[start : start + columns], least[start : start + columns]:
            tiles += row + [None] * (columns - len(row))
    return draw_tiles(tiles, columns, 0.75, ax)


def chosen_images(
    run: Result, data: Dataset, indices: Sequence[int], ax: Axes | None = None
) -> Axes:
    """Test images, each with its index, true class and predicted class."""
    names = [label(name, 14) for name in run.class_names]
    captions = [f"#{i}\n{names[run.truth[i]]} → {names[run.predicted[i]]}" for i in indices]
    return image_grid(data.test.images[list(indices)], captions, ax)


def odds_maps(run: Evaluation, pairs: Pairs = (), ax: Axes | None = None) -> Axes:
    """For each pair of class indices: both maps of log P(ink), and their difference."""
    pairs, names = pairs or pairs_to_show(run), [label(name, 16) for name in run.class_names]
    maps = ink_log_likelihoods(run.data.train.images, run.data.train.labels, run.k)
    likelihood = ScalarMappable(Normalize(max(maps.min(), -6), 0), "viridis")
    odds = _diverging(LOG_ODDS_LIMIT)
    tiles = []
    for a, b in pairs:
        tiles += [Tile(maps[c], names[c], likelihood) for c in (a, b)]
        tiles.append(Tile(maps[a] - maps[b], f"{names[a]} over {names[b]}", odds))
    bars = [(likelihood, "log P(ink | class)"), (odds, "log odds of ink (red: the first class)")]
    wide = len(pairs) > 1 and cell_inches(tiles, 1) <= 1.6
    return draw_tiles(tiles, 6 if wide else 3, 1.25 if len(pairs) > 1 else 1.8, ax, bars)


def learned_maps(run: Evaluation, pairs: Pairs = (), ax: Axes | None = None) -> Axes:
    """For each pair: the model's own evidence, averaged over each class's training images."""
    pairs, names = pairs or pairs_to_show(run), [label(name, 16) for name in run.class_names]
    train, maps, captions = run.data.train, [], []
    for a, b in pairs:
        for c in a, b:
            members = train.images[train.labels == run.data.classes[c]]
            maps.append(mean_evidence(run.model, members, a, b))
            captions.append(f"{names[a]} over {names[b]},\non images of {names[c]}")
    scale = _diverging(np.percentile(np.abs(maps), 99.5))
    tiles = [Tile(image, caption, scale) for image, caption in zip(maps, captions, strict=True)]
    bar = (scale, "mean log-likelihood ratio per pixel (red: the first class)")
    return draw_tiles(tiles, min(4, len(tiles)), 1.4 if len(tiles) > 2 else 1.9, ax, [bar])


def evidence_maps(run: Evaluation, indices: Sequence[int], ax: Axes | None = None) -> Axes:
    """Test images above their evidence: predicted class against true class, or runner-up."""
    test = run.data.test
    found = [evidence_map(run.model, test.images[i], second=test.labels[i]) for i in indices]
    scale = _diverging(np.percentile(np.abs([evidence.map for evidence in found]), 99))
    pairs = [_evidence_tiles(evidence, run.class_names, scale) for evidence in found]
    for (image, _), i in zip(pairs, indices, strict=True):
        image.caption = f"#{i}\ntrue class {label(run.class_names[run.truth[i]])}"
    tiles = [image for image, _ in pairs] + [evidence for _, evidence in pairs]
    return draw_tiles(
        tiles, len(pairs), max(1.3, 3 / len(pairs)), ax, [(scale, "log-likelihood ratio")]
    )


def explanation(
    evidence: Evidence, class_names: Sequence[str], fig: Figure | None = None
) -> Figure:
    """One image, its evidence map, and the scores of the (at most ten) best classes."""
    fig = fig or Picture((6.6, 2.9))  # a layout engine would draw it twice
    left, right = fig.add_axes((0, 0, 0.6, 1)), fig.add_axes((0.72, 0.17, 0.23, 0.8))
    scale = _diverging(np.percentile(np.abs(evidence.map), 99))
    tiles = _evidence_tiles(evidence, class_names, scale)
    draw_tiles(tiles, 2, 2.0, left, [(scale, "log-likelihood ratio")])
    best = np.argsort(-evidence.scores, kind="stable")[:10]
    colours = [{evidence.first: RED, evidence.second: BLUE}.get(c, GREY) for c in best.tolist()]
    tidy(right).scatter(evidence.scores[best], range(len(best)), c=colours)
    name_ticks(right.yaxis, [class_names[c] for c in best], 2.3, longest=12)
    right.set(xlabel="score", ylim=(len(best) - 0.5, -0.5))
    right.locator_params(axis="x", nbins=3)
    right.grid(axis="y", color="0.9")
    return fig


def pages(run: Result) -> list[slice]:
    """The classes in groups whose prototypes fit a page."""
    names = [label(name) for name in run.class_names]
    columns = int(PAGE_INCHES / max(0.75, LETTER_INCHES * (9 + max(map(text_width, names)))))
    tested = len(np.unique(run.truth))
    return [slice(start, start + 3 * columns) for start in range(0, tested, 3 * columns)]


def pairs_to_show(run: Result) -> list[tuple[int, int]]:
    """The most confused pairs or, for a model without mistakes, the first two classes."""
    return run.confused_pairs() or [(0, 1)]


def _evidence_tiles(evidence: Evidence, names: Sequence[str], scale: ScalarMappable) -> list[Tile]:
    caption = f"red: for {label(names[evidence.first])}\nblue: for {label(names[evidence.second])}"
    return [
        Tile(evidence.image, "as the model saw it"),
        Tile(evidence.map, caption, scale, outline=evidence.image),
    ]


def _diverging(limit: float) -> ScalarMappable:
    return ScalarMappable(Normalize(-(limit or 1), limit or 1), "RdBu_r")
