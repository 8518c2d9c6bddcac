"""Naive Bayes on integer codes. It knows nothing of images, files or plots.

likelihood   P(F = v | c) = (count(F = v, c) + k) / (count(c) + k·V)
prior        P(c) = count(c) / N
score        log P(c) + Σ log P(F = v | c), over all features F
prediction   the class with the highest score (MAP)
"""

from collections.abc import Mapping, Sequence
from copy import copy
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from ..errors import InputError
from .counts import EVERY_CLASS, CountTable

Priors = str | Mapping[Any, float] | Sequence[float]
MAX_VALUES = 2**32


class MapClassifier(ClassifierMixin, BaseEstimator):
    """Every prediction derives from one array of scores, predict_joint_log_proba."""

    classes_: np.ndarray

    def predict_joint_log_proba(self, X: ArrayLike) -> np.ndarray:
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> np.ndarray:
        best = self.predict_joint_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_log_proba(self, X: ArrayLike) -> np.ndarray:
        return log_softmax(self.predict_joint_log_proba(X), axis=1)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return np.exp(self.predict_log_proba(X))


class NaiveBayes(MapClassifier):
    """Categorical Naive Bayes for codes X of shape (n_rows, n_features).

    k: the Laplace smoothing constant, above 0.
    n_values: V, the number of values a code can take. None means the largest code seen, plus 1.
    priors: "empirical", "smoothed", "uniform", or a probability for each class.
    """

    table_: CountTable
    class_count_: np.ndarray

    def __init__(
        self, k: float = 1.0, n_values: int | None = None, priors: Priors = "empirical"
    ) -> None:
        self.k = k
        self.n_values = n_values
        self.priors = priors

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if hasattr(self, "table_"):
            del self.table_
        self.partial_fit(X, y).log_prior()  # refuses bad priors now, not at the first prediction
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Add rows to the counts. Classes need not be announced: a new one may come at any time."""
        check_k(self.k)
        codes = self._codes(X, first=not hasattr(self, "table_"))
        labels = check_labels(y, codes)
        known = np.unique(labels) if classes is None else unique_labels(labels, classes)
        self._make_room(self._values_needed(codes), known)
        class_index = self.classes_.searchsorted(labels)
        self.table_.add(codes, class_index)
        self.class_count_ += np.bincount(class_index, minlength=len(self.classes_))
        return self

    def without(self, codes: np.ndarray, labels: np.ndarray) -> Self:
        """The model as if these training rows had not been counted. It can only predict."""
        class_index = self.classes_.searchsorted(labels)
        rest = copy(self)
        rest.table_ = self.table_.without(codes, class_index)
        removed = np.bincount(class_index, minlength=len(self.classes_))
        rest.class_count_ = self.class_count_ - removed
        return rest

    def log_prior(self) -> np.ndarray:
        """log P(c): (n_classes,)."""
        return log_priors(self.priors, self.classes_, self.class_count_)

    def log_likelihood(self, X: ArrayLike, only: slice | list[int] = EVERY_CLASS) -> np.ndarray:
        """log P(F = v | c) for each code in X: (n_rows, n_features, classes in `only`)."""
        codes = self._codes(X)
        count, k, V = self.table_.lookup(codes, only), self.k, self.table_.n_values
        return np.log(count + float(k)) - np.log(self.class_count_[only] + float(k) * V)

    def summed_log_likelihood(self, X: ArrayLike, ks: Sequence[float]) -> np.ndarray:
        """Σ log P(F = v | c) under several k at once: (len(ks), n_rows, n_classes)."""
        codes = self._codes(X)
        k, V = np.array([check_k(k) for k in ks]), self.table_.n_values
        log_count_plus_k = np.log(np.arange(self.class_count_.max() + 1)[:, None] + k)
        log_numerators = self.table_.sum_terms(codes, log_count_plus_k)
        log_denominators = self.n_features_in_ * np.log(self.class_count_[:, None] + k * V)
        return np.moveaxis(log_numerators - log_denominators, 2, 0)

    def predict_joint_log_proba(self, X: ArrayLike) -> np.ndarray:
        """log P(c) + Σ log P(F = v | c): (n_rows, n_classes)."""
        return self.summed_log_likelihood(X, [self.k])[0] + self.log_prior()

    def _codes(self, X: Any, first: bool = False) -> np.ndarray:
        if not (first or hasattr(self, "table_")):
            check_is_fitted(self, "table_")
        if type(X) is np.ndarray and X.dtype.kind == "u" and X.ndim == 2 and X.size:
            return validate_data(self, X, reset=first, skip_check_array=True)  # nothing to find
        return _whole_numbers(validate_data(self, X, reset=first))

    def _values_needed(self, codes: np.ndarray) -> int:
        seen = int(codes.max()) + 1
        V = seen if self.n_values is None else self.n_values
        if not isinstance(V, Integral) or not seen <= V <= MAX_VALUES:
            raise InputError(f"n_values is {V}; these codes need a whole number {seen} to 2**32.")
        return int(V)

    def _make_room(self, n_values: int, classes: np.ndarray) -> None:
        if not hasattr(self, "table_"):
            self.classes_, self.class_count_ = classes, np.zeros(len(classes), np.int64)
            self.table_ = CountTable(self.n_features_in_, n_values, len(classes))
        elif n_values > self.table_.n_values or not np.isin(classes, self.classes_).all():
            classes = unique_labels(self.classes_, classes)
            moved = classes.searchsorted(self.classes_)
            count = np.zeros(len(classes), np.int64)
            count[moved] = self.class_count_
            self.table_ = self.table_.grown(max(n_values, self.table_.n_values), len(count), moved)
            self.classes_, self.class_count_ = classes, count

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.positive_only = True
        return tags


def log_priors(priors: Priors, classes: np.ndarray, count: np.ndarray) -> np.ndarray:
    weights: Any = priors
    if isinstance(priors, str):
        named = {"empirical": count, "smoothed": count + 1, "uniform": np.ones(len(count))}
        weights = named[priors] / named[priors].sum() if priors in named else []
    elif hasattr(priors, "keys"):
        weights = [weights.get(label, np.nan) for label in classes.tolist()]
    weights = np.asarray(weights, float)
    if weights.shape != count.shape or not (weights.min() >= 0 and abs(weights.sum() - 1) < 1e-5):
        raise InputError(
            'priors must be "empirical", "smoothed", "uniform", or one probability for each of '
            f"the {len(classes)} classes, summing to 1; got {priors!r}."
        )
    with np.errstate(divide="ignore"):
        return np.log(weights)


def check_k(k: Any) -> float:
    if isinstance(k, bool) or not isinstance(k, Real) or not 0 < float(k) < 1e100:
        raise InputError(f"k must be a finite number above 0; got {k!r}.")
    return float(k)


def check_labels(y: Any, X: Any) -> np.ndarray:
    """scikit-learn's checks cost more than a small fit, so an array of integers skips them."""
    if type(y) is np.ndarray and y.dtype.kind in "iu" and y.shape == np.shape(X)[:1]:
        return y
    if y is None:
        raise InputError("The classifier requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    check_consistent_length(X, labels)
    check_classification_targets(labels)
    return labels


def _whole_numbers(codes: np.ndarray) -> np.ndarray:
    if codes.dtype.kind not in "ub" and codes.min() < 0:
        raise InputError("Negative values in data: codes must be whole numbers from 0.")
    if codes.dtype.kind == "f":
        if (codes % 1).any():
            raise InputError("Codes must be whole numbers; these have fractions.")
        return np.minimum(codes.astype(np.float64), MAX_VALUES).astype(np.int64)
    return codes.astype(np.uint8) if codes.dtype == bool else codes
