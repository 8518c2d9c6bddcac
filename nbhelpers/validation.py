"""Checks of a model's parameters and input, with messages that name the cause."""

from collections.abc import Sized
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import validation
from sklearn.utils.multiclass import check_classification_targets, unique_labels

from .errors import InputError, refusing

MAX_VALUES = 2**32


def check_k(k: object) -> float:
    if isinstance(k, bool) or not isinstance(k, Real) or not 0 < float(k) < 1e100:
        raise InputError(f"k must be a finite number above 0; got {k!r}.")
    return float(k)


def check_priors(priors: object, classes: np.ndarray) -> np.ndarray:
    """Probabilities that were given in the classes' order, or by label."""
    listed = [] if isinstance(priors, str) else priors
    if hasattr(priors, "get"):
        listed = [priors.get(label, np.nan) for label in classes.tolist()]
    prior = np.asarray(listed, float)
    if prior.shape != classes.shape or not (prior.min() >= 0 and abs(prior.sum() - 1) < 1e-5):
        wanted = f'"empirical", "smoothed", "uniform", or {len(classes)} probabilities summing to 1'
        raise InputError(f"priors must be {wanted}; got {priors!r}.")
    return prior


def check_codes(model: BaseEstimator, X: ArrayLike, first: bool = False) -> np.ndarray:
    """Whole numbers (n_rows, n_features). The `first` codes set the number of features."""
    if not first:
        validation.check_is_fitted(model, "table_")
    with refusing(ValueError):
        return whole_numbers(validation.validate_data(model, X, reset=first))


def whole_numbers(codes: np.ndarray) -> np.ndarray:
    if codes.dtype.kind not in "ub" and codes.min() < 0:
        raise InputError("Negative values in data: codes must be whole numbers from 0.")
    if codes.dtype.kind == "f":
        if (codes % 1).any():
            raise InputError("Codes must be whole numbers; these have fractions or NaN.")
        return np.minimum(codes.astype(np.float64), MAX_VALUES).astype(np.int64)
    return codes.astype(np.uint8) if codes.dtype == bool else codes


def check_values(n_values: int | None, codes: np.ndarray, who: str = "NaiveBayes") -> int:
    seen = int(codes.max()) + 1
    V = seen if n_values is None else n_values
    if not isinstance(V, Integral) or not seen <= V <= MAX_VALUES:
        raise InputError(f"{who}: n_values is {V}, but the codes need {seen} or more, up to 2**32.")
    return int(V)


def as_labels(y: ArrayLike, X: Sized) -> np.ndarray:
    """One label for each row of X."""
    with refusing(ValueError):
        labels = validation.column_or_1d(y, warn=True)
        validation.check_consistent_length(X, labels)
    return labels


def check_labels(y: ArrayLike, X: Sized) -> np.ndarray:
    """Classes, and not a continuous target."""
    labels = as_labels(y, X)
    with refusing(ValueError):
        check_classification_targets(labels)
    return labels


def joined_classes(classes: np.ndarray, more: ArrayLike | None) -> np.ndarray:
    """Sorted classes, with any more in their places. Numbers and strings cannot be mixed."""
    if more is None or np.array_equal(classes, more):
        return classes
    with refusing(ValueError):
        return unique_labels(classes, more)
