"""Naive Bayes on integer codes: the assignment's formulas. It knows nothing of images or files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from ..errors import InputError
from .checks import check_codes, check_k, check_labels, check_values
from .counts import CountTable

Priors = str | Mapping[Any, float] | Sequence[float]


def log_likelihood(count: Any, class_count: Any, k: Any, V: int) -> np.ndarray:
    """log P(F = v | c), where `count` of the class's images have the value v, one of V."""
    return np.log((count + k) / (class_count + k * V))


def log_prior(class_count: np.ndarray, priors: Priors, classes: np.ndarray) -> np.ndarray:
    """log P(c). The empirical prior is the class's share of the training images."""
    p: Any = priors
    if isinstance(priors, str):
        counts = {"empirical": class_count, "smoothed": class_count + 1}
        counts["uniform"] = np.ones(len(classes))
        p = counts[priors] / counts[priors].sum() if priors in counts else []
    elif hasattr(priors, "keys"):
        p = [p.get(label, np.nan) for label in classes.tolist()]
    p = np.asarray(p, float)
    if p.shape != classes.shape or not (p.min() >= 0 and abs(p.sum() - 1) < 1e-5):
        wanted = f'"empirical", "smoothed", "uniform", or {len(classes)} probabilities summing to 1'
        raise InputError(f"priors must be {wanted}; got {priors!r}.")
    with np.errstate(divide="ignore"):
        return np.log(p)


class MapClassifier(ClassifierMixin, BaseEstimator):
    """Every prediction derives from one array of scores, predict_joint_log_proba."""

    temperature_ = 1.0

    def log_prior(self) -> np.ndarray:
        return log_prior(self.class_count_, self.priors, self.classes_)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The maximum a posteriori (MAP) class: the one with the highest score."""
        best = self.predict_joint_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_log_proba(self, X: ArrayLike) -> np.ndarray:
        return log_softmax(self.predict_joint_log_proba(X) / self.temperature_, axis=1)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return np.exp(self.predict_log_proba(X))


@dataclass(eq=False, repr=False)
class NaiveBayes(MapClassifier):
    """Categorical Naive Bayes for codes X of shape (n_rows, n_features).

    k: the Laplace smoothing constant, above 0.
    n_values: V, the number of values a code can take. None means the largest code seen, plus 1.
    priors: "empirical", "smoothed", "uniform", or a probability for each class.
    """

    k: float = 1.0
    n_values: int | None = None
    priors: Priors = "empirical"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Training is counting: how many rows of class c have the value v in feature F?"""
        self.__dict__.pop("table_", None)
        self.partial_fit(X, y).log_prior()  # refuses bad priors now, not at the first prediction
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Add rows to the counts. Classes need not be announced: a new one may come at any time."""
        check_k(self.k)
        codes = check_codes(self, X, first=not hasattr(self, "table_"))
        labels, V = check_labels(y, codes), check_values(self.n_values, codes)
        self.table_: CountTable = getattr(self, "table_", None) or CountTable()
        self.table_.add(codes, labels, V, classes)
        self.classes_, self.class_count_ = self.table_.classes, self.table_.class_count
        return self

    def predict_joint_log_proba(self, X: ArrayLike) -> np.ndarray:
        """The score log P(c) + Σ log P(F = v | c), over all features F: (n_rows, n_classes)."""
        codes = check_codes(self, X)
        return summed_log_likelihood(self.table_, codes, [self.k])[0] + self.log_prior()

    def counts(self, X: ArrayLike) -> np.ndarray:
        """How often each class showed each code of X: (n_rows, n_features, n_classes)."""
        codes = check_codes(self, X)
        return self.table_.lookup(codes)

    def log_likelihood(self, X: ArrayLike) -> np.ndarray:
        """log P(F = v | c) for each code of X: (n_rows, n_features, n_classes)."""
        return log_likelihood(self.counts(X), self.class_count_, float(self.k), self.table_.V)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.positive_only = True
        return tags


def summed_log_likelihood(table: CountTable, codes: np.ndarray, ks: Sequence[float]) -> np.ndarray:
    """Σ log P(F = v | c) over each row's features, for each k: (len(ks), n_rows, n_classes)."""
    k = np.array([check_k(k) for k in ks])
    return table.sum(codes, lambda count, total: log_likelihood(count, total, k, table.V))
