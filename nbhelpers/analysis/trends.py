"""Small experiments that test the report's explanations. None of them chooses anything."""

import numpy as np
import pandas as pd

from ..bayes.model import NaiveBayes
from ..data.dataset import Dataset
from ..features.sets import Patches
from ..recipes import make_classifier


def checkerboards(data: Dataset) -> tuple[float, float]:
    """Checkered 2×2 patches per training image: found, and expected if pixels were independent."""

    def checkered(ink: np.ndarray) -> float:
        a, b, c, d = ink[:, :-1, :-1], ink[:, :-1, 1:], ink[:, 1:, :-1], ink[:, 1:, 1:]
        return float((a * d * (1 - b) * (1 - c) + b * c * (1 - a) * (1 - d)).sum())

    found = expected = 0.0
    for label in data.classes:
        ink = (data.train.images[data.train.labels == label] > 0).view(np.uint8)
        found += checkered(ink)
        expected += len(ink) * checkered(ink.mean(axis=0, keepdims=True))
    return found / len(data.train), expected / len(data.train)


def grid_accuracies(data: Dataset, patches: Patches, k: float) -> list[float]:
    """Overlapping patches are several disjoint grids at once. The test accuracy of each alone."""
    train, test = patches.fit_transform(data.train.images), patches.transform(data.test.images)
    row, column = np.divmod(patches.pixels_read()[:, 0], data.shape[1])
    grid = row % patches.rows * patches.columns + column % patches.columns
    return [
        NaiveBayes(k, patches.n_values)
        .fit(train[:, grid == g], data.train.labels)
        .score(test[:, grid == g], data.test.labels)
        for g in np.unique(grid)
    ]


def size_bias(data: Dataset, features: str, k: float) -> tuple[pd.DataFrame, dict[str, float]]:
    """Train on the classes as given, and on the first n of each, n being the smallest's size.

    Returns how often each class is predicted relative to how often it occurs, and the accuracies.
    """
    sizes = data.class_sizes()
    place_in_class = pd.Series(data.train.labels).groupby(data.train.labels).cumcount().to_numpy()
    equalised = data.train[place_in_class < sizes.training.min()]
    table, accuracy = pd.DataFrame({"size": sizes.training}), {}
    for name, train in ("as given", data.train), ("equalised", equalised):
        predicted = (
            make_classifier(features, k).fit(train.images, train.labels).predict(data.test.images)
        )
        times = np.bincount(data.classes.searchsorted(predicted), minlength=len(sizes))
        table[name], accuracy[name] = times / sizes.test, (predicted == data.test.labels).mean()
    return table[sizes.test > 0], accuracy
