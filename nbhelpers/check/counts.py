"""The training counts that some test images need, from which any Program is scored quickly."""

from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy.sparse import csr_array

from ..data.dataset import Dataset
from ..features import FeatureSet
from . import program as ways
from .program import Program, Way

Rows = tuple[int, ...]  # indices of test images


class Counts:
    """For each (feature, value) pair that the test images show, its count in each class."""

    def __init__(
        self, data: Dataset, features: FeatureSet, encoding: Way, order: Way, rows: Rows
    ) -> None:
        labels = np.searchsorted(data.classes, data.train.labels)
        n_classes = len(data.classes)
        images, self.labels = order.compute(data.train.images, labels)
        self.train = encoding.compute(features, images)
        self.N = np.bincount(self.labels, minlength=n_classes)
        self.train_sizes = np.bincount(labels)
        self.test_sizes = (data.test.labels[:, None] == data.classes).sum(axis=0)
        self.n_features = self.train.shape[1]
        self.V = features.n_values
        if encoding == ways.GREY_APART:
            self.V = 3 ** np.log2(self.V)

        # A pair is written as one number: value × n_features + feature.
        test = encoding.compute(features, data.test.images[list(rows)])
        pair_of_cell, pairs = pd.factorize(self._pairs(test))
        self.feature = pairs % self.n_features
        self.is_blank = pairs < self.n_features
        row_starts = self.n_features * np.arange(len(rows) + 1)
        self.shown = csr_array((np.ones(test.size), pair_of_cell, row_starts))  # (images, pairs)

        self.counts = np.zeros((len(pairs), n_classes))
        index = pd.Index(pairs)
        for c in range(n_classes):
            found = index.get_indexer(self._pairs(self.train[self.labels == c]))
            self.counts[:, c] = np.bincount(found[found >= 0], minlength=len(pairs))

        self._sums = lru_cache(32)(self._sum_terms)

    def _pairs(self, codes: ndarray) -> ndarray:
        return (codes.astype(int) * self.n_features + np.arange(self.n_features)).ravel()

    @cached_property
    def values_seen(self) -> ndarray:
        """(features, 1)"""
        return _count_values(self.train)

    @cached_property
    def values_seen_by_class(self) -> ndarray:
        """(features, classes)"""
        return np.hstack([_count_values(self.train[self.labels == c]) for c in range(len(self.N))])

    def scores(self, program: Program) -> ndarray:
        """log P(c) + Σ log P(F = v | c), as the program has it: (rows, classes)."""
        sums = self._sums(program._replace(prior=ways.SHARES))
        scores = sums + program.scale * program.prior.compute(self, program)
        return np.trunc(scores) if program.terms == ways.INTEGERS else scores

    def _sum_terms(self, program: Program) -> ndarray:
        D = program.denominator.compute(self, program)
        if np.ndim(D) == 2:
            D = D[self.feature]
        likelihoods = program.smoothing.compute(self.counts, self.N, program.k, D)
        if program.blanks != ways.COUNTED:
            of_ink = program.smoothing.compute(self.N - self.counts, self.N, program.k, D)
            of_blank = program.blanks.compute(likelihoods, of_ink)
            likelihoods = np.where(self.is_blank[:, None], of_blank, likelihoods)
        return self.shown @ program.terms.compute(likelihoods, program.scale)

    def formula(self, program: Program) -> str:
        """Such as "(count + 1) / (N + 10), P(c) = N"."""
        added = np.mean(program.denominator.compute(self, program) - self.N)
        numbers = {"k": f"{program.k:g}", "d": f"{program.d:g}", "added": f"{added:g}"}
        D = program.denominator.text.format(**numbers)
        steps = program.smoothing, program.blanks, program.terms, program.prior
        return ", ".join(step.text.format(D=D, **numbers) for step in steps if step.text)


def _count_values(codes: ndarray) -> ndarray:
    ordered = np.sort(codes.T, kind="stable")
    return 1 + np.count_nonzero(np.diff(ordered), axis=1, keepdims=True)
