"""All that follows from a predicted class for each test image: rates, confusion and comparisons."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import binomtest

from .. import metrics
from ..data.dataset import Dataset
from ..errors import InputError

LABELS_OR_NAMES = (
    "These predictions could be labels or class names, which differ. "
    "Say which, with names=True (as in a predictions.csv) or names=False."
)


@dataclass(eq=False, repr=False)
class Predictions:
    """`predicted` and `truth` give each test image's class, as an index into class_names."""

    data: Dataset
    predicted: np.ndarray

    def __post_init__(self) -> None:
        self.class_names = self.data.class_names
        self.predicted = np.asarray(self.predicted)
        self.truth = self.data.classes.searchsorted(self.data.test.labels)
        self.correct = self.truth == self.predicted
        self.mistakes = np.flatnonzero(~self.correct)
        self.accuracy = float(self.correct.mean())

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The accuracy's 95% Wilson interval."""
        test = binomtest(int(self.correct.sum()), len(self.truth))
        low, high = test.proportion_ci(0.95, method="wilson")
        return float(low), float(high)

    @cached_property
    def _counts(self) -> np.ndarray:
        return metrics.confusion_counts(self.truth, self.predicted, len(self.class_names))

    def confusion_counts(self) -> pd.DataFrame:
        return self._by_class(self._counts)

    def confusion(self) -> pd.DataFrame:
        """Row percentages. A class without test images has a row of NaN."""
        return self._by_class(metrics.confusion_matrix(self._counts))

    def rates(self) -> pd.Series:
        """The fraction of each class's test images that was classified correctly."""
        return pd.Series(metrics.classification_rates(self._counts), self.class_names, name="rate")

    def confused_pairs(self, n: int = 4) -> list[tuple[int, int]]:
        """The (true, predicted) classes with the highest confusion rates."""
        return metrics.most_confused_pairs(metrics.confusion_matrix(self._counts), n)

    def pairs_to_show(self) -> list[tuple[int, int]]:
        return self.confused_pairs() or [(0, 1)]

    def outcomes(self) -> dict[str, int]:
        """tp, fp, fn and tn of two classes, where the second is the positive one."""
        tn, fp, fn, tp = self._counts.ravel().tolist()
        return {"tp": tp, "fp": fp, "fn": fn, "tn": tn}

    def _by_class(self, matrix: np.ndarray) -> pd.DataFrame:
        rows = pd.Index(self.class_names, name="true")
        return pd.DataFrame(matrix, rows, rows.rename("predicted"), copy=True)


class Comparison(NamedTuple):
    accuracy: float
    other_accuracy: float
    differing: np.ndarray  # the test images on which the two predictions differ
    mended: int  # those that only the other gets right
    broken: int  # those that only the run gets right
    p: float  # McNemar's exact test, two-sided


def compare(
    run: Predictions, other: Predictions | ArrayLike, names: bool | None = None
) -> Comparison:
    """Set a run against another, or against predicted labels or class names, one a test image.

    `names` is needed only where the predictions could be either.
    """
    data = run.data
    if isinstance(other, Predictions):
        if not np.array_equal(data.test.images, other.data.test.images):
            raise InputError("The two runs were tested on different images.")
        other, names = other.data.classes[other.predicted], False
    other = Predictions(data, class_indices(np.ravel(other), data, names))

    differing = np.flatnonzero(other.predicted != run.predicted)
    mended = int(other.correct[differing].sum())
    broken = int(run.correct[differing].sum())
    p = float(binomtest(mended, mended + broken).pvalue) if mended + broken else 1.0
    return Comparison(run.accuracy, other.accuracy, differing, mended, broken, p)


def class_indices(given: np.ndarray, data: Dataset, names: bool | None) -> np.ndarray:
    """From labels, or from class names. With `names` None, whichever they all are."""
    if len(given) != len(data.test):
        raise InputError(f"{len(given):,} predictions for {len(data.test):,} test images.")
    as_labels = _places(given, data.classes)
    as_names = _places(given, np.array(data.class_names))
    if names is None:
        are_both = as_labels.min() >= 0 and as_names.min() >= 0
        if are_both and not np.array_equal(as_labels, as_names):
            raise InputError(LABELS_OR_NAMES)
        names = bool(np.sum(as_names >= 0) > np.sum(as_labels >= 0))
    indices = as_names if names else as_labels
    if indices.min() < 0:
        raise InputError(f"{given.tolist()[indices.argmin()]!r} is no class of {data.name}.")
    return indices


def _places(given: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each value's index in `known`, or -1, also after it was written to a CSV and read back."""
    text = pd.Index(known.astype(str))
    places = text.get_indexer(given.astype(str))
    guarded = ("'" + text).get_indexer(given.astype(str))  # as to_csv writes a name such as =A
    places = np.where(places < 0, guarded, places)
    numbers = pd.to_numeric(text, errors="coerce")
    if given.dtype.kind in "biuf" and numbers.dropna().is_unique:
        index_of = {number: index for index, number in enumerate(numbers)}
        by_number = [index_of.get(number, -1) for number in given.tolist()]
        places = np.where(places < 0, by_number, places)
    return places
