"""Naive Bayes on integer codes: the assignment's formulas. It knows nothing of images or files."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from .counts.table import FEW_VALUES, CountTable
from .errors import InputError
from .images import blocks
from .validation import (
    check_codes,
    check_k,
    check_labels,
    check_priors,
    check_values,
    joined_classes,
)

Priors = str | Mapping[object, float] | Sequence[float]
MAX_TABLE = 2**27  # the most numbers that feature_log_prob_ writes out


def count(codes: np.ndarray, truth: np.ndarray, n_classes: int, V: int) -> np.ndarray:
    """count(F = v, c): how many rows of class c have the value v in feature F, at [F, v, c]."""
    counts = np.zeros((n_classes, V, codes.shape[1]), np.uint32)
    for c in range(n_classes):
        members = np.flatnonzero(truth == c)
        for some in blocks(len(members), 255):  # so that the sums fit a byte, which is quickest
            rows = codes[members[some]]
            for v in range(1, V):
                counts[c, v] += (rows == v).view(np.uint8).sum(axis=0, dtype=np.uint8)
        counts[c, 0] = len(members) - counts[c].sum(axis=0)  # the rest
    return counts.T


def log_likelihood(
    count: np.ndarray, class_count: np.ndarray, k: float | np.ndarray, V: int
) -> np.ndarray:
    """log P(F = v | c), where `count` of the class's images have the value v, one of V."""
    return np.log((count + k) / (class_count + k * V))


def log_prior(class_count: np.ndarray, priors: Priors, classes: np.ndarray) -> np.ndarray:
    """log P(c). The empirical prior is the class's share of the training images."""
    weights = {
        "empirical": class_count,
        "smoothed": class_count + 1,
        "uniform": np.ones(len(classes)),
    }
    if isinstance(priors, str) and priors in weights:
        prior = weights[priors] / weights[priors].sum()
    else:
        prior = check_priors(priors, classes)
    with np.errstate(divide="ignore"):
        return np.log(prior)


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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.positive_only = True
        return tags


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
        """Training is counting, from zero."""
        if hasattr(self, "table_"):
            del self.table_
        self.partial_fit(X, y)
        self.log_prior()  # refuses bad priors now, not at the first prediction
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Add rows to the counts. Classes need not be announced: a new one may come at any time."""
        check_k(self.k)
        codes = check_codes(self, X, first=not hasattr(self, "table_"))
        present, index = np.unique(check_labels(y, codes), return_inverse=True)
        self._make_room(check_values(self.n_values, codes), joined_classes(present, classes))

        truth = self.classes_.searchsorted(present)[index]
        n_classes, V = len(self.classes_), self.table_.V
        self.class_count_ += np.bincount(truth, minlength=n_classes)
        if V <= FEW_VALUES and self.table_.dense:
            self.table_.add_counts(count(codes, truth, n_classes, V))
        else:
            self.table_.add_rows(codes, truth)  # what count() gives, without a pass for each value
        return self

    def predict_joint_log_proba(self, X: ArrayLike) -> np.ndarray:
        """The score log P(c) + Σ log P(F = v | c), over all features F: (n_rows, n_classes)."""
        [likelihood] = self.summed_log_likelihood(X, [self.k])
        return self.log_prior() + likelihood

    def summed_log_likelihood(self, X: ArrayLike, ks: Sequence[float]) -> np.ndarray:
        """Σ log P(F = v | c) for each of several k at once: (len(ks), n_rows, n_classes)."""
        codes = check_codes(self, X)
        k = np.array([check_k(k) for k in ks])

        def term(count: np.ndarray, class_count: np.ndarray) -> np.ndarray:
            return log_likelihood(count, class_count, k, self.table_.V)

        return self.table_.sum(term, codes, self.class_count_)

    def counts(self, X: ArrayLike) -> np.ndarray:
        """How often each class showed each code of X: (n_rows, n_features, n_classes)."""
        codes = check_codes(self, X)
        return self.table_.lookup(codes)

    def log_likelihood(self, X: ArrayLike) -> np.ndarray:
        """log P(F = v | c) for each code of X: (n_rows, n_features, n_classes)."""
        return log_likelihood(self.counts(X), self.class_count_, float(self.k), self.table_.V)

    def terms(self, X: ArrayLike, classes: Sequence[int]) -> np.ndarray:
        """log_likelihood(X) for some class indices only: (n_rows, n_features, len(classes))."""
        chosen = list(classes)
        counts = np.array([self.counts(row[None])[0][:, chosen] for row in np.asarray(X)])
        return log_likelihood(counts, self.class_count_[chosen], float(self.k), self.table_.V)

    @property
    def feature_log_prob_(self) -> np.ndarray:
        """log P(F = v | c) at [F, c, v], as scikit-learn's CategoricalNB has it."""
        n_features, V = self.table_.n_features, self.table_.V
        if n_features * V * len(self.classes_) > MAX_TABLE:
            raise TableTooLarge(f"V = {V:,} makes the table too large. Use log_likelihood(codes).")
        every_value = np.repeat(np.arange(V)[:, None], n_features, axis=1)
        counts = self.table_.lookup(every_value)
        return log_likelihood(counts, self.class_count_, float(self.k), V).transpose(1, 2, 0)

    def without(self, X: np.ndarray, y: np.ndarray) -> Self:
        """The model as if these training rows had not been counted, with no need to refit."""
        held = NaiveBayes(n_values=self.table_.V).partial_fit(X, y, self.classes_)
        rest = copy(self)
        rest.class_count_ = self.class_count_ - held.class_count_
        rest.table_ = self.table_.minus(held.table_)
        return rest

    def _make_room(self, V: int, classes: np.ndarray) -> None:
        """Start the counts at zero, or widen them for new values and classes."""
        if not hasattr(self, "table_"):
            self.classes_ = classes
            self.class_count_ = np.zeros(len(classes), np.int64)
            self.table_: CountTable = CountTable(self.n_features_in_, V, len(classes))
            return
        classes = joined_classes(self.classes_, classes)
        places = classes.searchsorted(self.classes_)
        class_count = np.zeros(len(classes), np.int64)
        class_count[places] = self.class_count_
        self.classes_, self.class_count_ = classes, class_count
        self.table_ = self.table_.widened(V, len(classes), places)


class TableTooLarge(InputError, AttributeError):
    """An AttributeError too, so that hasattr(model, "feature_log_prob_") answers no."""
