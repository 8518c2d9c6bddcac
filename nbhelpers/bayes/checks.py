"""Checks of the model's input. scikit-learn's cost more than a small fit, so clean arrays skip."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import validation
from sklearn.utils.multiclass import check_classification_targets

from ..errors import InputError, refusing

MAX_VALUES = 2**32


def check_k(k: Any) -> float:
    if isinstance(k, bool) or not isinstance(k, Real) or not 0 < float(k) < 1e100:
        raise InputError(f"k must be a finite number above 0; got {k!r}.")
    return float(k)


def check_codes(model: Any, X: Any, first: bool = False) -> np.ndarray:
    if not first:
        validation.check_is_fitted(model, "table_")
    clean = type(X) is np.ndarray and X.dtype.kind == "u" and X.ndim == 2 and X.size
    with refusing(ValueError):
        return whole_numbers(validation.validate_data(model, X, "no_validation", first, clean))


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


def check_labels(y: Any, X: Any) -> np.ndarray:
    if type(y) is np.ndarray and y.dtype.kind in "iu" and y.shape == np.shape(X)[:1]:
        return y
    with refusing(ValueError):
        labels = validation.column_or_1d(y, warn=True)
        validation.check_consistent_length(X, labels)
        check_classification_targets(labels)
    return labels
