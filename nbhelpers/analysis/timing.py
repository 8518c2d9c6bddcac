"""How the time to count and to score grows with the number of features and of images."""

from timeit import repeat

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..features import Patches
from ..model import NaiveBayes
from ..recipes.threads import clock, one_thread

# The smallest case: large enough that the work outweighs the fixed cost.
FEATURES = 250
IMAGES = 4000
FACTORS = 1, 2, 4
MOST_CLASSES = 10
TRAINING_PER_TEST_IMAGE = 4
V = 2**4  # of a 2×2 patch


@one_thread  # as in the batch, also where the kernel allows more threads
def scaling(data: Dataset) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Seconds for training and testing, by the number of features, and by that of images.

    The codes are those of overlapping 2×2 patches, repeated up to each size. Testing scores a
    quarter as many images as training counts.
    """
    height, width = data.shape
    patches = Patches(min(2, height), min(2, width)).fit(data.train.images[:1])
    some = data.train[:: max(1, data.train.images.size // (FEATURES * IMAGES))]
    codes = patches.transform(some.images)
    labels = data.classes.searchsorted(some.labels) % MOST_CLASSES
    by_features = {n * FEATURES: _seconds(codes, labels, n * FEATURES, IMAGES) for n in FACTORS}
    by_images = {n * IMAGES: _seconds(codes, labels, FEATURES, n * IMAGES) for n in FACTORS}
    return _table(by_features, "features"), _table(by_images, "training images")


def growth(seconds: pd.DataFrame) -> float:
    """How many times as long the largest case of a table takes as its smallest."""
    return float(seconds.iloc[-1].sum() / seconds.iloc[0].sum())


def _seconds(codes: np.ndarray, labels: np.ndarray, n_features: int, n_images: int) -> list[float]:
    rows = np.arange(n_images) % len(codes)
    columns = np.linspace(0, codes.shape[1] - 1, n_features).astype(int)
    known = codes.T[columns].take(rows, axis=1).T  # laid out in memory as a feature set's codes are
    new = np.asfortranarray(known[: n_images // TRAINING_PER_TEST_IMAGE])
    model = NaiveBayes(k=1, n_values=V)
    training = repeat(lambda: model.fit(known, labels[rows]), timer=clock, number=1, repeat=3)
    testing = repeat(lambda: model.predict(new), timer=clock, number=1, repeat=3)
    return [min(training), min(testing)]


def _table(seconds: dict[int, list[float]], name: str) -> pd.DataFrame:
    return pd.DataFrame(seconds, index=["training", "testing"]).T.rename_axis(name)
