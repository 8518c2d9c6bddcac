"""The scores that any Program gives the test images, quickly enough to try hundreds."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy.sparse import csr_array

from ..data.dataset import Dataset
from ..errors import InputError
from ..features import Patches, Pixels, Ternary
from ..images import GREY
from ..model import NaiveBayes
from ..recipes.names import parse_recipe
from . import program as ways
from .program import Order, Program, Way

Rows = tuple[int, ...]  # indices of test images
MAX_COUNTS = 10**8  # test images × features × classes; all of MNIST has 78 million
MAX_AREA_WITH_GREY = 16  # pixels of a patch, so that its code fits in 32 bits


class Tally(NamedTuple):
    """Some test images, as the different (feature, value) pairs that they show."""

    shown: csr_array  # (images, pairs): 1 where the image shows the pair
    counts: ndarray  # (pairs, classes): the training images that show it
    feature: ndarray  # (pairs,)
    is_blank: ndarray  # (pairs,)


class Model:
    """The counts of a program with these features and this order."""

    def __init__(self, assignment: "Assignment", features: Way, order: Order) -> None:
        data, feature_set = assignment.data, assignment.features
        labels = np.searchsorted(data.classes, data.train.labels)
        self.labels = np.delete(labels, order.lost_labels)
        images = np.delete(data.train.images, order.lost_images, axis=0)
        if len(images) < len(self.labels):
            images = np.concatenate([images, 0 * images[:1]])
        self.train = features.compute(feature_set, images)
        test = features.compute(feature_set, data.test.images)
        self.test = np.roll(test, order.test_shift, axis=0)

        self.label_counts = np.bincount(labels)
        self.N = np.bincount(
            self.labels if order.is_n_lowered else labels, minlength=len(data.classes)
        )
        self.test_sizes = assignment.test_sizes
        self.n_features = test.shape[1]
        self.area = assignment.area
        self.V = 3**self.area if features == ways.GREY_APART else feature_set.n_values
        self.n_codes = int(max(self.train.max(), test.max())) + 1
        self.bayes = NaiveBayes(n_values=self.n_codes)
        self.bayes.partial_fit(self.train, self.labels, classes=np.arange(len(self.N)))

    @cached_property
    def ink(self) -> ndarray:
        """The features with ink, in all the images of each class."""
        return np.bincount(self.labels, np.count_nonzero(self.train, axis=1), len(self.N))

    @cached_property
    def values_seen(self) -> ndarray:
        """(features, 1)"""
        return _count_values(self.train)

    @cached_property
    def values_seen_by_class(self) -> ndarray:
        """(features, classes)"""
        return np.hstack([_count_values(self.train[self.labels == c]) for c in range(len(self.N))])

    def tally(self, rows: Rows) -> Tally:
        codes = self.test[list(rows)]
        keys = codes + self.n_codes * np.arange(self.n_features)
        pair_of_cell, pairs = pd.factorize(keys.ravel())
        cell_of_pair = np.empty(len(pairs), int)
        cell_of_pair[pair_of_cell] = np.arange(codes.size)
        image, feature = np.divmod(cell_of_pair, self.n_features)

        row_starts = self.n_features * np.arange(len(rows) + 1)
        shown = csr_array((np.ones(codes.size), pair_of_cell, row_starts))
        counts = self.bayes.counts(codes)[image, feature]
        return Tally(shown, counts.astype(float), feature, codes[image, feature] == 0)


def _count_values(codes: ndarray) -> ndarray:
    ordered = np.sort(codes.T, kind="stable")
    return 1 + np.count_nonzero(np.diff(ordered), axis=1, keepdims=True)


class Assignment:
    """A data set and one of the assignment's feature sets."""

    def __init__(self, data: Dataset, features: str = "pixels") -> None:
        recipe = parse_recipe(features) if ":" not in features else None  # no user's code is run
        if not recipe or recipe.steps or not isinstance(recipe.base, Pixels | Patches):
            sets = "pixels, ternary, disjoint-NxM and overlap-NxM"
            raise InputError(
                f"check knows the assignment's feature sets, {sets}; got {features!r}."
            )
        self.data = data
        self.features = recipe.base
        self.title = f"{recipe.title} on {data.name}"
        self.area = int(np.prod(recipe.patch))
        self.truth = np.searchsorted(data.classes, data.test.labels)
        self.test_sizes = np.bincount(self.truth, minlength=len(data.classes))
        self.all_rows: Rows = tuple(range(len(self.truth)))

        n_features = self.features.fit_transform(data.test.images[:1]).size
        n_counts = len(self.truth) * n_features * len(data.classes)
        if n_counts > MAX_COUNTS:
            size = f"test images × features × classes is {n_counts:,}"
            raise InputError(f"{data.name}: {size}, over check's limit of {MAX_COUNTS:,}.")

        self._model = lru_cache(32)(lambda features, order: Model(self, features, order))
        self._tally = lru_cache(32)(Model.tally)
        self._summed_terms = lru_cache(32)(self._sum_terms)

    @cached_property
    def feature_ways(self) -> list[Way]:
        """The slips in the features that are possible with this feature set."""
        found = []
        if GREY in self.data.train.images:
            found.append(ways.GREY_AS_BLANK)
            if not isinstance(self.features, Ternary) and self.area <= MAX_AREA_WITH_GREY:
                found.append(ways.GREY_APART)
        if not isinstance(self.features, Patches):
            return [*found, *ways.LINE_ENDS, *ways.LAST_MISSED]
        if max(self.features.rows, self.features.columns) < min(self.data.shape):
            found += [*ways.OTHER_PATCHES, *ways.LAST_MISSED]
        return found

    def model(self, program: Program) -> Model:
        return self._model(program.features, program.order)

    def denominator(self, program: Program) -> ndarray:
        """One number, one for each class, or one for each feature and class."""
        return program.denominator.compute(self.model(program), program.k, program.d)

    def scores(self, program: Program, rows: Rows) -> ndarray:
        """log P(c) + Σ log P(F = v | c), as the program has it: (rows, classes)."""
        summed = self._summed_terms(program._replace(prior=ways.SHARES), rows)
        return summed + self.prior_terms(program)

    def prior_terms(self, program: Program) -> ndarray:
        terms = program.prior.compute(self.model(program), program.k)
        terms = terms * (
            np.sign(program.scale) if program.prior == ways.NOT_LOGGED else program.scale
        )
        return np.trunc(terms) if program.terms == ways.INTEGERS else terms

    def with_fitted_denominators(
        self, program: Program, factor: ndarray | int = 1
    ) -> Iterator[Program]:
        """Each with the d that gives about the program's denominator times `factor`."""
        wanted = factor * self.denominator(program)
        for way in ways.FITTED_DENOMINATORS:
            at_0, at_1 = (way.compute(self.model(program), program.k, d) for d in (0, 1))
            yield program._replace(denominator=way, d=np.max((wanted - at_0) / (at_1 - at_0)))

    def _sum_terms(self, program: Program, rows: Rows) -> ndarray:
        model = self.model(program)
        shown, counts, feature, is_blank = self._tally(model, rows)
        D = self.denominator(program)
        if D.ndim == 2:
            D = D[feature]
        likelihood = program.smoothing.compute(counts, model.N, program.k, D)
        if program.blanks != ways.COUNTED:
            ink_counts = np.bincount(model.labels, minlength=len(model.N)) - counts
            of_ink = program.smoothing.compute(ink_counts, model.N, program.k, D)
            likelihood[is_blank] = program.blanks.compute(likelihood, of_ink)[is_blank]
        return shown @ program.terms.compute(model, likelihood.clip(0), program.scale)

    def formula(self, program: Program) -> str:
        """Such as "(count + 1) / (N + 10), P(c) = 1"."""
        D = self.denominator(program)
        added = np.mean(D - self.model(program).N)
        numbers = {"k": program.k, "d": program.d, "added": added, "mean": D.mean()}
        written = {name: f"{number:.6g}" for name, number in numbers.items()}
        denominator = program.denominator.text.format(**written)
        likelihood = program.smoothing.text.format(D=denominator, **written)
        parts = likelihood, program.blanks.text, program.terms.text, program.prior.text
        return ", ".join(filter(None, parts))
