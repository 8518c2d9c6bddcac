"""Naive Bayes on integer codes: the assignment's formulas. It knows nothing of images or files."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from .counts.table import CountTable
from .validation import check_codes, check_k, check_labels, check_priors, check_values

Priors = str | Mapping[object, float] | Sequence[float]


def log_likelihood(
    count: np.ndarray, class_count: np.ndarray, k: float | np.ndarray, V: int
) -> np.ndarray:
    """log P(F = v | c) with Laplace smoothing. `count` of the class's rows have v, one of V."""
    return np.log((count + k) / (class_count + k * V))


def log_prior(class_count: np.ndarray, priors: Priors, classes: np.ndarray) -> np.ndarray:
    """log P(c). The empirical prior is the class's share of the training rows."""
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

    temperature_ = 1.0  # only calibration changes it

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
        tags.input_tags.categorical = True
        tags.input_tags.positive_only = True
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
        """Each row of class c adds 1 to count(F = v, c), for the value v of each feature F."""
        check_k(self.k)
        is_first = not hasattr(self, "table_")
        codes = check_codes(self, X, is_first)
        labels = check_labels(y, codes)
        V = check_values(self.n_values, codes)
        present = np.unique(labels)
        if is_first:
            self.table_: CountTable = CountTable(codes.shape[1], V, present)
        self.table_ = self.table_.with_room_for(V, present, classes)
        self.table_.add_rows(codes, labels)
        return self

    @property
    def classes_(self) -> np.ndarray:
        return self.table_.classes

    @property
    def class_count_(self) -> np.ndarray:
        return self.table_.class_count

    def counts(self, X: ArrayLike) -> np.ndarray:
        """count(F = v, c) for each code of X: (n_rows, n_features, n_classes)."""
        codes = check_codes(self, X)
        return self.table_.lookup(codes)

    def log_likelihood(self, X: ArrayLike) -> np.ndarray:
        """log P(F = v | c) for each code of X: (n_rows, n_features, n_classes)."""
        return log_likelihood(self.counts(X), self.class_count_, self.k, self.table_.V)

    @property
    def feature_log_prob_(self) -> np.ndarray:
        """log P(F = v | c) at [F, c, v], as scikit-learn's CategoricalNB has it."""
        counts = self.table_.written_out()
        return log_likelihood(counts, self.class_count_[:, None], self.k, self.table_.V)

    def predict_joint_log_proba(self, X: ArrayLike) -> np.ndarray:
        """The score log P(c) + Σ log P(F = v | c), over all features F: (n_rows, n_classes)."""
        return self.scores_by_k(X, [check_k(self.k)])[0]

    def scores_by_k(self, X: ArrayLike, ks: Sequence[float]) -> np.ndarray:
        """Counts do not depend on k, so one pass scores many: (len(ks), n_rows, n_classes)."""
        codes = check_codes(self, X)
        term = partial(log_likelihood, k=np.array(ks, float), V=self.table_.V)
        return self.log_prior() + self.table_.sum(term, codes)

    def without(self, codes: np.ndarray, labels: np.ndarray) -> Self:
        """The model as if these training rows had not been counted, with no need to refit."""
        rest = copy(self)
        rest.table_ = self.table_.without(codes, labels)
        return rest
