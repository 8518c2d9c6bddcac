"""Pictures of images, and of the maps that lie over their pixels."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..analysis.evidence import Evidence, evidence_map, ink_pair, mean_evidence
from ..analysis.run import Evaluation
from ..data.dataset import Dataset
from ..text import fixed
from .base import Picture
from .colours import BLUE, GREY, RED
from .labels import label, name_ticks
from .tiles import Scale, Tile, draw_tiles, fitting

Pairs = Sequence[tuple[int, int]]
IMAGE_INCHES = 0.75
MOST_EXAMPLES = 30
BLUE_TO_RED = "RdBu_r"
LOG_ODDS_LIMIT = 2  # where the colours of an odds map end
FULL_SQUARE = 0.6  # a pixel inked this often, beside the most inked one, is drawn at full size
SMALLEST_SQUARE = 0.12


def image_grid(images: np.ndarray, captions: Sequence[str] = (), ax: Axes | None = None) -> Axes:
    """Images of levels, or of grey ink."""
    captions = captions or [""] * len(images)
    tiles = [Tile(image, caption) for image, caption in zip(images, captions, strict=False)]
    inches = IMAGE_INCHES if len(tiles) <= 40 else 0.5
    columns = min(len(tiles), fitting(tiles, inches))
    return draw_tiles(tiles, columns, inches, ax)


def examples(data: Dataset, ax: Axes | None = None, images: np.ndarray | None = None) -> Axes:
    """The first training images of each of the first 30 classes. `images` may be their grey."""
    images = data.train.images if images is None else images
    per_class = max(1, 10 // len(data.classes))
    chosen = []
    captions = []
    for name, value in zip(data.class_names[:MOST_EXAMPLES], data.classes, strict=False):
        for image in images[data.train.labels == value][:per_class]:
            chosen.append(image)
            captions.append(label(name))
    return image_grid(np.array(chosen), captions, ax)


def prototypes(
    run: Evaluation,
    by: str = "posterior",
    classes: slice | Sequence[str] = slice(None),
    ax: Axes | None = None,
) -> Axes:
    """Each class's most and least prototypical test image, with its index and log odds.

    `classes` are names, or a slice of the classes that have test images.
    """
    table = run.prototypes(by)
    table = table.iloc[classes] if isinstance(classes, slice) else table.loc[list(classes)]
    log_odds = run.log_odds()
    tiles = []
    for (name, end), i in table.stack().items():
        predicted = label(run.class_names[run.predicted[i]])
        caption = f"{label(name)}: {end}\n#{i} → {predicted}\n{fixed(log_odds[i], sign='+')}"
        colour = "black" if run.correct[i] else RED
        tiles.append(Tile(run.test_images[i], caption, colour=colour))

    room = fitting(tiles, IMAGE_INCHES)
    few = len(table) <= 3
    if len(table) <= room and not few:  # the highest above the lowest
        return draw_tiles(tiles[::2] + tiles[1::2], len(table), IMAGE_INCHES, ax)
    pairs_in_a_row = min(len(table), room // 2) or 1
    return draw_tiles(tiles, 2 * pairs_in_a_row, 1.25 if few else IMAGE_INCHES, ax)


def chosen_images(run: Evaluation, indices: Sequence[int], ax: Axes | None = None) -> Axes:
    """Test images, each under its index and "true class → prediction"."""
    names = [label(name, 14) for name in run.class_names]
    captions = [f"#{i}\n{names[run.truth[i]]} → {names[run.predicted[i]]}" for i in indices]
    return image_grid(run.test_images[list(indices)], captions, ax)


def odds_maps(run: Evaluation, pairs: Pairs = (), ax: Axes | None = None) -> Axes:
    """For each pair of class indices: both maps of log P(ink), and the map of their log odds.

    In the last, a pixel's area follows how often it is inked, and boxes mark where each class's
    ink most exceeds the other's.
    """
    found = [ink_pair(run, pair) for pair in pairs or run.pairs_to_show()]
    lowest = min(pair.log_likelihoods.min() for pair in found)
    likelihood = Scale("viridis", np.clip(lowest, -6, -1), 0, "log P(ink | class)")
    odds = Scale(BLUE_TO_RED, -LOG_ODDS_LIMIT, LOG_ODDS_LIMIT, "log odds of ink (red: first class)")
    tiles = []
    for pair in found:
        a, b = (label(name, 16) for name in pair.names)
        full_size = FULL_SQUARE * pair.ink.max() or 1
        sizes = np.sqrt(pair.ink.max(axis=0) / full_size).clip(SMALLEST_SQUARE, 1)
        tiles.append(Tile(pair.log_likelihoods[0], a, likelihood))
        tiles.append(Tile(pair.log_likelihoods[1], b, likelihood))
        tiles.append(Tile(pair.log_odds, f"{a} over {b}", odds, sizes=sizes, boxes=pair.boxes))
    two_pairs_a_row = len(found) > 2 and fitting(tiles, 1) >= 6
    return draw_tiles(tiles, 6 if two_pairs_a_row else 3, 1.65, ax)


def learned_maps(run: Evaluation, pairs: Pairs = (), ax: Axes | None = None) -> Axes:
    """For each pair: the model's own evidence, averaged over each class's training images."""
    names = [label(name, 16) for name in run.class_names]
    maps = []
    captions = []
    for a, b in pairs or run.pairs_to_show():
        for shown in a, b:
            images = run.train_images[run.data.train.labels == run.data.classes[shown]]
            maps.append(mean_evidence(run.bayes, images, a, b))
            captions.append(f"{names[a]} over {names[b]},\non images of {names[shown]}")
    scale = _diverging(maps, "mean evidence per pixel (red: first class)")
    tiles = [Tile(mean, caption, scale) for mean, caption in zip(maps, captions, strict=True)]
    return draw_tiles(tiles, min(4, len(tiles)), 1.4 if len(tiles) > 2 else 1.9, ax)


def weight_maps(maps: Mapping[str, np.ndarray], ax: Axes | None = None) -> Axes:
    """Signed numbers over the pixels, by title. Each map has a scale of its own."""
    tiles = [Tile(each, label(title), _diverging([each], "weight")) for title, each in maps.items()]
    return draw_tiles(tiles, len(tiles), 1.9, ax)


def evidence_maps(run: Evaluation, indices: Sequence[int], ax: Axes | None = None) -> Axes:
    """Test images above their evidence: predicted class against true class, or runner-up."""
    labels = run.data.test.labels
    names = run.class_names
    found = [evidence_map(run.bayes, run.test_images[i], second=labels[i]) for i in indices]
    captions = [f"#{i}\ntrue class {label(names[run.truth[i]])}" for i in indices]
    tiles = _evidence_tiles(found, captions, names)
    return draw_tiles(tiles, len(found), max(1.2, 3 / len(found)), ax)


def explanation(
    evidence: Evidence, class_names: Sequence[str], fig: Figure | None = None
) -> Figure:
    """One image, its evidence map, and the scores of the (at most ten) best classes."""
    fig = fig or Picture((6.6, 2.9), facecolor="white")
    tiles = _evidence_tiles([evidence], ["as the model saw it"], class_names)
    draw_tiles(tiles, 2, 2, fig.add_axes((0, 0, 0.6, 1)))

    ranking = fig.add_axes((0.72, 0.17, 0.23, 0.8))
    best = np.argsort(-evidence.scores, kind="stable")[:10].tolist()
    colours = {evidence.first: RED, evidence.second: BLUE}
    ranking.scatter(evidence.scores[best], range(len(best)), c=[colours.get(c, GREY) for c in best])
    name_ticks(ranking.yaxis, [label(class_names[c], 12) for c in best], 2.3)
    ranking.set(xlabel="score", ylim=(len(best) - 0.5, -0.5))
    ranking.locator_params(axis="x", nbins=3)
    return fig


def _evidence_tiles(
    found: Sequence[Evidence], captions: Sequence[str], names: Sequence[str]
) -> list[Tile]:
    """All the images, and then all their maps."""
    scale = _diverging([each.map for each in found], "evidence per pixel (log ratio)")
    tiles = [Tile(each.image, caption) for each, caption in zip(found, captions, strict=True)]
    for each in found:
        caption = f"red: for {label(names[each.first])}\nblue: for {label(names[each.second])}"
        tiles.append(Tile(each.map, caption, scale, outline=each.image))
    return tiles


def _diverging(maps: Sequence[np.ndarray], title: str) -> Scale:
    """It ends at the 99th percentile, or a few extreme pixels would make all others pale."""
    limit = float(np.percentile(np.abs(maps), 99)) or 1
    return Scale(BLUE_TO_RED, -limit, limit, title)
