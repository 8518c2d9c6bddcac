"""Where two confused classes differ. Users' copies of 0.3.0's report.ipynb import this."""

import numpy as np

from .evidence import Box, Pair, foreground, strongest_box
from .run import Evaluation

PLACES = [
    ["upper left", "upper middle", "upper right"],
    ["middle left", "centre", "middle right"],
    ["lower left", "lower middle", "lower right"],
]
MIDDLE = 0.45, 0.55  # of a side. Narrower than a third, as most images have a blank margin.


def place(box: Box, shape: tuple[int, int]) -> str:
    """Where the middle of a box lies, such as "upper left"."""
    rows, columns = box
    down = (rows.start + rows.stop) / 2 / shape[0]
    across = (columns.start + columns.stop) / 2 / shape[1]
    return PLACES[np.digitize(down, MIDDLE)][np.digitize(across, MIDDLE)]


def common_ink(pair: Pair) -> float:
    """The share of their average ink that the two classes put in the same places."""
    either = pair.ink.max(axis=0).sum()
    return float(pair.ink.min(axis=0).sum() / either) if either else 1.0


def misread(run: Evaluation, pair: Pair) -> np.ndarray:
    """The test images of the first class that were read as the second."""
    first, second = pair.classes
    wrong = run.data.test[(run.truth == first) & (run.predicted == second)]
    return foreground(run, wrong) if len(wrong) else wrong.images


def resembles_second(images: np.ndarray, pair: Pair, box: Box | None) -> bool:
    """Whether the images' ink in a box is nearer to the second class's than to the first's."""
    if box is None:
        return False
    ink = (images > 0).mean(axis=0)[box].mean()
    first, second = (abs(usual[box].mean() - ink) for usual in pair.ink)
    return bool(second < first)


def leaning(images: np.ndarray, pair: Pair) -> Box | None:
    """Where the images' ink departs furthest from the first class's, towards the second's."""
    first, second = pair.ink
    return strongest_box(((images > 0).mean(axis=0) - first) * (second - first))
