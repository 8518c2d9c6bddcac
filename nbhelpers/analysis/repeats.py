"""What counting the same pixels again does to plain counts, and to boosted ones."""

from collections.abc import Sequence
from math import ceil

import numpy as np
import pandas as pd

from ..data.dataset import Dataset, Split
from ..model import NaiveBayes
from ..recipes.boosting import BoostedBayes
from ..recipes.threads import one_thread
from ..selection import sample

MOST_IMAGES = 1000
MOST_CLASSES = 10
LONGEST_SIDE = 40  # of larger images, only every second or third pixel is read, and so on


def small_part(data: Dataset) -> tuple[Split, Split]:
    """Some training and test images of the first tested classes, with few enough pixels."""
    classes = np.union1d(np.unique(data.test.labels)[:MOST_CLASSES], data.classes[:2])
    step = ceil(max(data.shape) / LONGEST_SIDE)

    def some(split: Split) -> Split:
        rows = np.flatnonzero(np.isin(split.labels, classes))
        rows = rows[sample(split.labels[rows], MOST_IMAGES)]
        return Split(split.images[rows, ::step, ::step], split.labels[rows])

    return some(data.train), some(data.test)


@one_thread
def repeated_row(train: Split, test: Split, times: Sequence[int]) -> pd.DataFrame:
    """Test accuracy at k = 1, by how many times the middle row of pixels is a feature."""
    accuracy: dict[str, dict[int, float]] = {"plain": {}, "boosted": {}}
    for n in times:
        known, new = _codes(train.images, n), _codes(test.images, n)
        for name, model in ("plain", NaiveBayes(1, 2)), ("boosted", BoostedBayes(1, 2)):
            predicted = model.fit(known, train.labels).predict(new)
            accuracy[name][n] = float(np.mean(predicted == test.labels))
    return pd.DataFrame(accuracy)


def _codes(images: np.ndarray, times: int) -> np.ndarray:
    ink = (images > 0).astype(np.uint8)
    middle_row = ink[:, ink.shape[1] // 2]
    return np.hstack([ink.reshape(len(ink), -1), *[middle_row] * (times - 1)])
