"""The scores that any Program would give the test images, quickly enough to try hundreds.

A log likelihood depends on a feature only through its count. So each test image is tallied once:
how many of its features did class c show 0 times, once, twice …? A formula and a k then cost one
product of that tally with a short table.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array
from sklearn.base import clone

from ..data.dataset import Dataset
from ..errors import InputError
from ..features import FeatureSet, Patches, Pixels
from ..model import NaiveBayes
from ..recipes.names import parse_recipe
from .program import COUNTING, REFERENCE, SUMMING, TRAINING, Program, Training, Values

Rows = tuple[int, ...]  # indices of test images
Ks = tuple[float, ...]
NEVER = -1e9  # stands for log 0, with which one cannot multiply
MOST_COUNTS = 10**8  # test images × features × classes; all of MNIST has 78 million
COUNTS_KEPT = 10**8


class Tally(NamedTuple):
    used: ndarray  # (images, features): whether the feature enters the score
    by_class: list[ndarray | csr_array]  # (images, counts): how many features have each count


class Exam:
    """A data set and one of the assignment's feature sets."""

    def __init__(self, data: Dataset, features: str = "pixels") -> None:
        self.data = data
        self.features = _assignment_set(features)
        self.title = parse_recipe(features).title
        self.truth = np.searchsorted(data.classes, data.test.labels)
        self.n_classes = len(data.classes)
        self.everything: Rows = tuple(range(len(data.test)))

        self.n_features = clone(self.features).fit_transform(data.train.images[:1]).size
        n_counts = len(data.test) * self.n_features * self.n_classes
        if n_counts > MOST_COUNTS:
            size = f"test images × features × classes is {n_counts:,}"
            raise InputError(f"{data.name}: {size}, over check's limit of {MOST_COUNTS:,}.")

        self._train = lru_cache(64)(self._train_anew)
        self._values = lru_cache(256)(self._values_anew)
        self._tally_some = lru_cache(256)(self._tally_anew)
        self._tally_all = lru_cache(COUNTS_KEPT // n_counts)(self._tally_anew)
        self._sum = lru_cache(64)(self._sum_anew)

    def scores(self, program: Program, ks: Ks, rows: Rows) -> ndarray:
        """log P(c) + Σ log P(F = v | c), as the program has it: (ks, classes, rows)."""
        different, places = np.unique(ks, return_inverse=True)
        summed = self._sum(program.only(SUMMING), tuple(different.tolist()), rows)[places]
        N = self.training(program).model.class_count_
        return summed + program.prior(N, np.array(ks)[:, None])[..., None]

    def training(self, program: Program) -> Training:
        return self._train(program.only(TRAINING))

    def values(self, program: Program) -> ndarray:
        """V, as the program has it: (features or 1, classes or 1)."""
        return self._values(program.only(TRAINING), program.values)

    def codes(self, program: Program, rows: Rows) -> tuple[ndarray, ndarray]:
        """The features of some test images, and whether each enters the score."""
        features = self.training(program).features
        codes = features.transform(program.read(self.data.test.images[list(rows)]))
        row, column = np.divmod(features.pixels_read()[:, 0], self.data.shape[1])
        return codes, program.terms(codes) & program.places(row, column)

    @cached_property
    def closest_calls(self) -> Rows:
        """The test images, from the one whose two best scores are nearest. Slips show there."""
        scores = np.sort(self.scores(REFERENCE, (0.1, 1.0, 10.0), self.everything), axis=1)
        leads = scores[:, -1] - scores[:, -2]
        return tuple(np.argsort(leads.min(axis=0)).tolist())

    @cached_property
    def most_telling(self) -> Rows:
        """The closest calls, after the two images that are the last to underflow."""
        best = self.scores(REFERENCE, (1.0,), self.everything)[0].max(axis=0)
        likeliest = np.argsort(-best)[:2].tolist()
        return tuple(dict.fromkeys([*likeliest, *self.closest_calls]))

    @cached_property
    def hardest_classes(self) -> ndarray:
        """The tested classes, from the one with the most mistakes."""
        predicted = self.scores(REFERENCE, (1.0,), self.everything)[0].argmax(axis=0)
        mistakes = np.bincount(self.truth, weights=predicted != self.truth)
        tested = np.unique(self.truth)
        return tested[np.argsort(-mistakes[tested])]

    def _train_anew(self, program: Program) -> Training:
        train = self.data.train
        images, labels = program.pair(program.read(train.images), train.labels)
        features = clone(program.features(self.features))
        codes = features.fit_transform(images)
        model = NaiveBayes(n_values=features.n_values)
        model.partial_fit(codes, labels, classes=self.data.classes)
        return Training(features, model, codes, labels)

    def _values_anew(self, program: Program, values: Values) -> ndarray:
        return np.atleast_2d(values(self.training(program)))

    def _tally_anew(self, program: Program, rows: Rows) -> Tally:
        model = self.training(program).model
        codes, used = self.codes(program, rows)
        n_features = codes.shape[1]
        n_counts = int(model.class_count_.max()) + 1
        weights = used.astype(np.min_scalar_type(n_features)).ravel()
        row_starts = np.arange(0, used.size + 1, n_features, dtype=np.int32)

        by_class = []
        for counts in np.moveaxis(model.counts(codes), -1, 0):
            columns = counts.astype(np.int32, order="C").ravel()
            tally = csr_array((weights, columns, row_starts), (len(rows), n_counts))
            is_crowded = n_counts < 4 * n_features  # then a full table is the quicker
            by_class.append(tally.toarray() if is_crowded else tally)
        return Tally(used, by_class)

    def _sum_anew(self, program: Program, ks: Ks, rows: Rows) -> ndarray:
        """Σ log P(F = v | c): (ks, classes, rows)."""
        training = self.training(program)
        N = training.model.class_count_
        V = training.features.n_values
        k = np.array(ks)[:, None, None]
        tally_of = self._tally_all if len(rows) == len(self.everything) else self._tally_some
        used, tallies = tally_of(program.only(COUNTING), rows)

        if program.values is not REFERENCE.values:  # only the denominators change
            change = np.log((N + k * V) / (N + k * self.values(program)))
            times = used if change.shape[1] > 1 else used.sum(axis=1, keepdims=True)
            with_right_V = self._sum(replace(program, values=REFERENCE.values), ks, rows)
            return with_right_V + np.tensordot(change, times.astype(float), axes=(1, 1))

        table = _terms(program.likelihood, tuple(N.tolist()), V, ks)
        sums = np.empty((len(ks), len(N), len(rows)))
        for c, tally in enumerate(tallies):
            sums[:, c] = (tally @ table[c]).T  # the other way round is far slower
        return sums


@lru_cache(64)
def _terms(formula: Callable[..., ndarray], sizes: tuple[int, ...], V: int, ks: Ks) -> ndarray:
    """The log likelihood of every count: (classes, counts, ks)."""
    count = np.arange(max(sizes) + 1.0)[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        table = np.fmax(formula(count, np.reshape(sizes, (-1, 1, 1)), np.array(ks), V), NEVER)
    return np.broadcast_to(table, (len(sizes), len(count), len(ks))).copy()


def _assignment_set(name: str) -> FeatureSet:
    if ":" not in name:  # which would load a user's code
        recipe = parse_recipe(name)
        if isinstance(recipe.base, Pixels | Patches) and not recipe.steps:
            return recipe.base
    sets = "pixels, ternary, disjoint-NxM and overlap-NxM"
    raise InputError(f"check knows the assignment's feature sets, {sets}; got {name!r}.")
