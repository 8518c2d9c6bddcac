"""Boosted counts. Each image is counted by how wrong the scores so far still are.

Plain Naive Bayes believes features twice if they repeat one another. Here the features come in
groups of g. With p(c) the softmax of an image's scores so far, each value v of a feature gets

    missed(v, c)  = Σ 1 − p(c)   over the images of class c that show v
    claimed(v, c) = Σ p(c)       over the other images that show v
    term(v, c)    = STEP / g · log((missed + k) / (claimed + k))

A feature that only repeats earlier ones finds little left to correct, and gets small terms.
The idea of boosting Naive Bayes is Charles Elkan's (1997).
"""

from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from tqdm import tqdm

from ..counts.bands import cells_of, indicator_matrix
from ..errors import InputError
from ..images import batches
from ..model import MapClassifier, Priors, log_prior
from ..validation import check_codes, check_k, check_labels, check_values, joined_classes

GROUP = 16
STEP = 0.5  # a larger step can overshoot where all of a group's features say the same
LEAST_ROUNDS = 128  # few features are gone through several times, and their terms add up
SETTLED = 0.005  # an image with 1 − p below this hardly counts, and leaving it halves the work
ROUNDS_TO_A_REVIEW = 8
MANY_VALUES = 256  # above this, the table holds only the values that were seen
MAX_TERMS = 2**28  # 1 GiB
SCORES_AT_ONCE = 2**17  # so that they stay in the processor's cache
LARGEST_LEAD = 60  # its exponential still fits 32 bits


@dataclass(eq=False, repr=False)
class BoostedBayes(MapClassifier):
    """A table of terms for codes X (n_rows, n_features), with the parameters of NaiveBayes.

    A value that training never showed has the term log(k / k) = 0.
    """

    k: float = 1.0
    n_values: int | None = None
    priors: Priors = "empirical"

    def fit(self, X: ArrayLike, y: ArrayLike, *, classes: ArrayLike | None = None) -> Self:
        """`classes` may name some that have no rows."""
        k = check_k(self.k)
        codes = check_codes(self, X, first=True)
        labels = check_labels(y, codes)
        self.classes_ = joined_classes(np.unique(labels), classes)
        truth = self.classes_.searchsorted(labels)
        self.class_count_ = np.bincount(truth, minlength=len(self.classes_))
        self.log_prior()  # refuses bad priors now
        self._make_table(codes, check_values(self.n_values, codes, "BoostedBayes"))
        self._fill_table(self._slots(codes), truth, k)
        return self

    def predict_joint_log_proba(self, X: ArrayLike) -> np.ndarray:
        """The score log P(c) + Σ term(v, c), over all features: (n_rows, n_classes)."""
        slots = self._slots(check_codes(self, X))
        _, n_slots, n_classes = self.table_.shape
        scores = np.tile(self.log_prior(), (slots.shape[1], 1))
        for group in batches(len(slots), 8 * GROUP):
            terms = self.table_[group].reshape(-1, n_classes).astype(np.float64)
            for rows in batches(len(scores), SCORES_AT_ONCE // GROUP):
                scores[rows] += _shown(slots[group, rows], n_slots) @ terms
        return scores

    def terms(self, X: ArrayLike) -> np.ndarray:
        """term(v, c) for each code of X: (n_rows, n_features, n_classes)."""
        slots = self._slots(check_codes(self, X))
        return self.table_[np.arange(len(slots)), slots.T].astype(np.float64)

    def _make_table(self, codes: np.ndarray, V: int) -> None:
        """A slot for each value, or of many for each that was seen. The last is for the rest."""
        self.seen_ = [np.unique(column) for column in codes.T] if V > MANY_VALUES else []
        n_slots = max(map(len, self.seen_), default=V) + 1
        n_features, n_classes = codes.shape[1], len(self.classes_)
        if n_features * n_slots * n_classes > MAX_TERMS:
            size = f"{n_features:,} features with {n_slots - 1:,} values in {n_classes:,} classes"
            raise InputError(f"Boosting {size} needs over 1 GiB. Take fewer or smaller features.")
        self.table_ = np.zeros((n_features, n_slots, n_classes), np.float32)

    def _fill_table(self, slots: np.ndarray, truth: np.ndarray, k: float) -> None:
        groups = batches(len(slots), GROUP)
        rounds = groups * ceil(LEAST_ROUNDS / len(groups))
        prior = log_prior(self.class_count_, "empirical", self.classes_).astype(np.float32)
        scores = np.tile(prior, (len(truth), 1))
        rows = np.arange(len(truth))
        progress = tqdm(rounds, "Boosting", unit=" rounds", leave=False, delay=2, mininterval=1)
        for number, group in enumerate(progress, start=1):
            shown = slots[group].take(rows, axis=1)
            self.table_[group] += _boost(shown, self.table_.shape[1], truth, scores, k)
            if number % ROUNDS_TO_A_REVIEW == 0:
                # An image of a huge class must be settled by its features, not by the prior.
                evidence = scores - np.where(self.class_count_ > 0, prior, 0)
                unsettled = _is_unsettled(scores, truth) | _is_unsettled(evidence, truth)
                rows, truth, scores = rows[unsettled], truth[unsettled], scores[unsettled]
            if not len(rows):
                break

    def _slots(self, codes: np.ndarray) -> np.ndarray:
        """Each code's place in its feature's table: (n_features, n_rows)."""
        unseen = self.table_.shape[1] - 1
        if not self.seen_:
            return np.minimum(codes.T, unseen) if codes.max() > unseen else codes.T
        slots = np.empty(codes.T.shape, np.min_scalar_type(unseen))
        for feature, (seen, column) in enumerate(zip(self.seen_, codes.T, strict=True)):
            places = seen.searchsorted(column)
            slots[feature] = np.where(seen.take(places, mode="clip") == column, places, unseen)
        return slots


def _boost(
    slots: np.ndarray, n_slots: int, truth: np.ndarray, scores: np.ndarray, k: float
) -> np.ndarray:
    """One round: a group's terms (g, n_slots, n_classes), which are also added to `scores`."""
    g, n_classes = len(slots), scores.shape[1]
    missed = np.zeros((g * n_slots, n_classes), np.float32)
    claimed = np.zeros_like(missed)
    parts = []
    for rows in batches(len(truth), max(n_slots, SCORES_AT_ONCE // n_classes)):
        shown = _shown(slots[:, rows], n_slots)
        wrong = _wrong_beliefs(scores[rows], truth[rows])
        cells = cells_of(slots[:, rows], truth[rows], n_classes, np.int32)
        error = np.tile(_row_sums(wrong), g)  # 1 − p(true class), for each feature
        errors = indicator_matrix(cells, n_slots * n_classes, error)
        missed += errors.toarray().reshape(missed.shape)
        claimed += shown.T @ wrong
        parts.append((rows, shown))

    smoothing = np.float64(k)  # a very small k would be 0 in 32 bits
    log_ratio = np.log(missed + smoothing) - np.log(claimed + smoothing)
    terms = (STEP / g * log_ratio).astype(np.float32)
    for rows, shown in parts:
        scores[rows] += shown @ terms
    return terms.reshape(g, n_slots, n_classes)


def _is_unsettled(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return _row_sums(_wrong_beliefs(scores, truth)) > SETTLED


def _wrong_beliefs(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The softmax p(c) of each row, with 0 in place of its true class."""
    own = np.arange(len(truth)) * scores.shape[1] + truth
    lead = scores - scores.take(own)[:, None]
    beliefs = np.exp(lead.clip(-LARGEST_LEAD, LARGEST_LEAD, out=lead), out=lead)
    beliefs /= _row_sums(beliefs)[:, None]
    beliefs.put(own, 0)
    return beliefs


def _row_sums(table: np.ndarray) -> np.ndarray:
    """Ten times as fast as sum(axis=1), where rows are short."""
    return table @ np.ones(table.shape[1], table.dtype)


def _shown(slots: np.ndarray, n_slots: int) -> sparse.csr_array:
    """A 1 for each slot that an image shows: (n_rows, n_features · n_slots)."""
    n_features = len(slots)
    first_slots = np.arange(n_features, dtype=np.int32) * n_slots
    columns = np.add(slots.T, first_slots, dtype=np.int32, order="C", casting="unsafe")
    ones = np.ones(columns.size, np.float32)
    return indicator_matrix(columns, n_features * n_slots, ones)
