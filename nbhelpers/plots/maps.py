"""Maps over the pixels: what a model has learned, and why it decides as it does."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize

from ..analysis.evidence import Evidence, evidence_map, mean_evidence
from ..analysis.odds import ink_pair
from ..analysis.results import Evaluation
from .base import BLUE, GREY, RED, Picture, label, name_ticks
from .tiles import Tile, draw_tiles

Pairs = Sequence[tuple[int, int]]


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
    name_ticks(right.yaxis, [class_names[c] for c in best], 2.3, longest=12)
    right.set(xlabel="score", ylim=(len(best) - 0.5, -0.5))
    right.locator_params(axis="x", nbins=3)
    return fig


def _draw_evidence(found: list[Evidence], captions: list[str], names: Any, *layout: Any) -> Axes:
    scale = _diverging([each.map for each in found])
    tiles = [*map(Tile, (each.image for each in found), captions)]
    for each in found:
        caption = f"red: for {label(names[each.first])}\nblue: for {label(names[each.second])}"
        tiles.append(Tile(each.map, caption, scale, outline=each.image))
    columns, inches, ax = layout
    return draw_tiles(tiles, columns, inches, ax, [(scale, "log-likelihood ratio")])


def _diverging(values: Any) -> ScalarMappable:
    limit = np.percentile(np.abs(values), 99) or 1
    return ScalarMappable(Normalize(-limit, limit), "RdBu_r")
