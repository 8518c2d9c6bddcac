"""Pictures of images: examples, prototypes and mistakes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ..analysis.results import Evaluation
from ..data.dataset import Dataset
from .base import PAGE_INCHES, RED, label
from .tiles import Tile, cell_inches, draw_tiles


def image_grid(images: np.ndarray, captions: Sequence[str] = (), ax: Axes | None = None) -> Axes:
    """Images in rows, each under an optional caption."""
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
    """Test images, each with its index, true class and predicted class."""
    names = [label(name, 14) for name in run.class_names]
    captions = [f"#{i}\n{names[run.truth[i]]} → {names[run.predicted[i]]}" for i in indices]
    return image_grid(run.data.test.images[list(indices)], captions, ax)


def _fitting(tiles: Sequence[Tile], inches: float) -> int:
    return max(1, int(PAGE_INCHES / cell_inches(tiles, inches)))
