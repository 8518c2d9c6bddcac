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
from .tiles import DARK_INK, Scale, Tile, draw_tiles, fitting, greys_of

Pairs = Sequence[tuple[int, int]]
IMAGE_INCHES = 0.75
LARGE_IMAGE_INCHES = 1.25
MAP_INCHES = 1.65
MOST_AT_FULL_SIZE = 40  # more images are drawn smaller
SMALL_IMAGE_INCHES = 0.5
MOST_EXAMPLES = 30
LEAST_EXAMPLES = 10  # of few classes, several images each
MOST_RANKED = 10
SHORT_NAME = 16  # characters, where a caption holds two names
BLUE_TO_RED = "RdBu_r"
LOG_ODDS_LIMIT = 2  # where the colours of an odds map end
LOWEST_LOG_LIKELIHOOD = -6, -1  # the colours of a likelihood map begin within this range
FULL_SQUARE = 0.6  # a pixel inked this often, beside the most inked one, is drawn at full size
SMALLEST_SQUARE = 0.12


def image_grid(
    images: np.ndarray, captions: Sequence[str] = (), ax: Axes | None = None, greys: str = DARK_INK
) -> Axes:
    """Images of levels, or of grey ink, in the colour map `greys`."""
    captioned = zip(images, captions or [""] * len(images), strict=False)
    tiles = [Tile(image, caption, greys=greys) for image, caption in captioned]
    inches = IMAGE_INCHES if len(tiles) <= MOST_AT_FULL_SIZE else SMALL_IMAGE_INCHES
    columns = min(len(tiles), fitting(tiles, inches))
    return draw_tiles(tiles, columns, inches, ax)


def examples(data: Dataset, ax: Axes | None = None, images: np.ndarray | None = None) -> Axes:
    """The first training images of each of the first 30 classes. `images` may be their grey."""
    images = data.train.images if images is None else images
    per_class = max(1, LEAST_EXAMPLES // len(data.classes))
    chosen = []
    captions = []
    for name, value in zip(data.class_names[:MOST_EXAMPLES], data.classes, strict=False):
        for image in images[data.train.labels == value][:per_class]:
            chosen.append(image)
            captions.append(label(name))
    return image_grid(np.array(chosen), captions, ax, greys_of(data))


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
        tiles.append(Tile(run.test_images[i], caption, colour=colour, greys=greys_of(run.data)))

    room = fitting(tiles, IMAGE_INCHES)
    few = len(table) <= 3
    if len(table) <= room and not few:  # the highest above the lowest
        return draw_tiles(tiles[::2] + tiles[1::2], len(table), IMAGE_INCHES, ax)
    pairs_in_a_row = min(len(table), room // 2) or 1
    return draw_tiles(tiles, 2 * pairs_in_a_row, LARGE_IMAGE_INCHES if few else IMAGE_INCHES, ax)


def chosen_images(run: Evaluation, indices: Sequence[int], ax: Axes | None = None) -> Axes:
    """Test images, each under its index and "true class → prediction"."""
    names = [label(name, SHORT_NAME) for name in run.class_names]
    captions = [f"#{i}\n{names[run.truth[i]]} → {names[run.predicted[i]]}" for i in indices]
    return image_grid(run.test_images[list(indices)], captions, ax, greys_of(run.data))


def odds_maps(run: Evaluation, pairs: Pairs = (), ax: Axes | None = None) -> Axes:
    """For each pair of class indices: both maps of log P(ink), and the map of their log odds.

    In the last, a pixel's area follows how often it is inked, and boxes mark where each class's
    ink most exceeds the other's.
    """
    found = [ink_pair(run, pair) for pair in pairs or run.pairs_to_show()]
    lowest = min(pair.log_likelihoods.min() for pair in found)
    likelihood = Scale("viridis", np.clip(lowest, *LOWEST_LOG_LIKELIHOOD), 0, "log P(ink | class)")
    odds = Scale(BLUE_TO_RED, -LOG_ODDS_LIMIT, LOG_ODDS_LIMIT, "log odds of ink (red: first class)")
    tiles = []
    for pair in found:
        a, b = (label(name, SHORT_NAME) for name in pair.names)
        full_size = FULL_SQUARE * pair.ink.max() or 1
        sizes = np.sqrt(pair.ink.max(axis=0) / full_size).clip(SMALLEST_SQUARE, 1)
        tiles.append(Tile(pair.log_likelihoods[0], a, likelihood))
        tiles.append(Tile(pair.log_likelihoods[1], b, likelihood))
        tiles.append(Tile(pair.log_odds, f"{a} over {b}", odds, sizes=sizes, boxes=pair.boxes))
    two_pairs_a_row = len(found) > 2 and fitting(tiles, 1) >= 6
    return draw_tiles(tiles, 6 if two_pairs_a_row else 3, MAP_INCHES, ax)


def learned_maps(run: Evaluation, pairs: Pairs = (), ax: Axes | None = None) -> Axes:
    """For each pair: the model's own evidence, averaged over each class's training images."""
    names = [label(name, SHORT_NAME) for name in run.class_names]
    maps = []
    captions = []
    for a, b in pairs or run.pairs_to_show():
        for shown in a, b:
            images = run.train_images[run.data.train.labels == run.data.classes[shown]]
            maps.append(mean_evidence(run.bayes, images, a, b))
            captions.append(f"{names[a]} over {names[b]},\non images of {names[shown]}")
    scale = _diverging(maps, "mean evidence per pixel (red: first class)")
    tiles = [Tile(mean, caption, scale) for mean, caption in zip(maps, captions, strict=True)]
    return draw_tiles(tiles, min(4, len(tiles)), MAP_INCHES, ax)


def weight_maps(maps: Mapping[str, np.ndarray], ax: Axes | None = None) -> Axes:
    """Signed numbers over the pixels, by title. Each map has a scale of its own."""
    tiles = [Tile(each, label(title), _diverging([each], "weight")) for title, each in maps.items()]
    return draw_tiles(tiles, len(tiles), MAP_INCHES, ax)


def evidence_maps(run: Evaluation, indices: Sequence[int], ax: Axes | None = None) -> Axes:
    """Test images above their evidence: predicted class against true class, or runner-up."""
    labels = run.data.test.labels
    names = run.class_names
    found = [evidence_map(run.bayes, run.test_images[i], second=labels[i]) for i in indices]
    captions = [f"#{i}\ntrue class {label(names[run.truth[i]])}" for i in indices]
    tiles = _evidence_tiles(found, captions, names, greys_of(run.data))
    inches = LARGE_IMAGE_INCHES if len(found) > 2 else MAP_INCHES
    return draw_tiles(tiles, len(found), inches, ax)


def explanation(
    evidence: Evidence, class_names: Sequence[str], fig: Figure | None = None, greys: str = DARK_INK
) -> Figure:
    """One image, its evidence map, and the scores of the (at most ten) best classes."""
    fig = fig or Picture((6.6, 2.9), facecolor="white")
    tiles = _evidence_tiles([evidence], ["as the model saw it"], class_names, greys)
    draw_tiles(tiles, columns=2, inches=2, ax=fig.add_axes((0, 0, 0.6, 1)))

    ranking = fig.add_axes((0.72, 0.17, 0.23, 0.8))
    best = np.argsort(-evidence.scores, kind="stable")[:MOST_RANKED].tolist()
    colours = {evidence.first: RED, evidence.second: BLUE}
    dots = [colours.get(c, GREY) for c in best]
    ranking.scatter(evidence.scores[best], range(len(best)), c=dots)
    names = [label(class_names[c], longest=12) for c in best]
    name_ticks(ranking.yaxis, names, inches=2.3)
    ranking.set(xlabel="score", ylim=(len(best) - 0.5, -0.5))
    ranking.locator_params(axis="x", nbins=3)
    return fig


def _evidence_tiles(
    found: Sequence[Evidence], captions: Sequence[str], names: Sequence[str], greys: str
) -> list[Tile]:
    """All the images, and then all their maps."""
    scale = _diverging([each.map for each in found], "evidence per pixel (log ratio)")
    images, maps = [], []
    for each, caption in zip(found, captions, strict=True):
        key = f"red: for {label(names[each.first])}\nblue: for {label(names[each.second])}"
        images.append(Tile(each.image, caption, greys=greys))
        maps.append(Tile(each.map, key, scale, outline=each.image))
    return images + maps


def _diverging(maps: Sequence[np.ndarray], title: str) -> Scale:
    """It ends at the 99th percentile, or a few extreme pixels would make all others pale."""
    limit = float(np.percentile(np.abs(maps), 99)) or 1
    return Scale(BLUE_TO_RED, -limit, limit, title)
