"""The table behind NaiveBayes: count(F = v, c), kept compactly and summed quickly.

Features are handled in bands, so that temporary arrays stay in the processor's cache. bands.py
explains keys, cells and slots.
"""

from collections.abc import Callable
from copy import copy
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..errors import InputError
from ..images import batches
from ..validation import joined_classes
from .bands import DenseBand, SparseBand

BAND = 128
FEW_VALUES = 4  # up to here, each value is summed by a dense product
DENSE_CELLS = 2**23  # a larger table stores only the cells that were seen
ROWS, TERMS = 2048, 2**21  # about the most of each that summing holds at once
COMMON = 1 / 6  # a value with this share of the codes is too
FEW_KEYS = 2**18  # up to here, distinct keys are found without sorting
MAX_WRITTEN_OUT = 2**27  # counts


class TableTooLarge(InputError, AttributeError):
    """An AttributeError too, so that hasattr(model, "feature_log_prob_") answers no."""


class CountTable:
    """How many training rows of class c had the value v in feature f?"""

    def __init__(self, n_features: int, V: int, classes: np.ndarray) -> None:
        self.n_features = n_features
        self.V = int(V)
        self.slots = self.V + 1
        self.classes = classes
        self.n_classes = len(classes)
        self.class_count = np.zeros(len(classes), np.int64)
        self.removed: CountTable | None = None

        is_small = max(n_features, BAND) * self.V * len(classes) <= DENSE_CELLS
        kind = DenseBand if is_small else SparseBand
        self.columns = batches(n_features, BAND)
        widths = [columns.stop - columns.start for columns in self.columns]
        self.bands = [kind(width, self.slots, len(classes)) for width in widths]

    def add_rows(self, codes: np.ndarray, labels: np.ndarray) -> None:
        """Count codes (n, n_features), for which the table must have room."""
        truth = self.classes.searchsorted(labels)
        self.class_count += np.bincount(truth, minlength=self.n_classes)
        for rows in batches(len(codes), self.bands[0].ROWS):
            for band, columns in zip(self.bands, self.columns, strict=True):
                band.add_rows(codes[rows, columns], truth[rows])

    def with_room_for(self, V: int, present: np.ndarray, more: ArrayLike | None) -> "CountTable":
        """This table, or a larger copy if there are new values or new classes."""
        classes = joined_classes(self.classes, present)
        classes = joined_classes(classes, more)
        if V <= self.V and len(classes) == self.n_classes:
            return self
        larger = CountTable(self.n_features, max(V, self.V), classes)
        if self.class_count.any():
            places = classes.searchsorted(self.classes)
            features, values, truth, counts = self.cells()
            larger.add_cells(features, values, places[truth], counts)
            larger.class_count[places] = self.class_count
        return larger

    def cells(self) -> list[np.ndarray]:
        """The feature, value, class and count of every count above 0, in that order."""
        found = []
        for band, columns in zip(self.bands, self.columns, strict=True):
            cells, counts = band.seen()
            keys, truth = np.divmod(cells.astype(np.int64), self.n_classes)
            features, values = np.divmod(keys, self.slots)
            found.append(np.array([features + columns.start, values, truth, counts], np.uint32))
        return list(np.hstack(found))

    def add_cells(
        self, features: np.ndarray, values: np.ndarray, truth: np.ndarray, counts: np.ndarray
    ) -> None:
        """Add counts as `cells` gives them."""
        for band, columns in zip(self.bands, self.columns, strict=True):
            own = slice(*features.searchsorted([columns.start, columns.stop]))
            keys = (features[own].astype(np.int64) - columns.start) * self.slots + values[own]
            band.add_cells(keys * self.n_classes + truth[own], counts[own])

    def without(self, codes: np.ndarray, labels: np.ndarray) -> "CountTable":
        """A read-only view that leaves out rows which were counted earlier."""
        view = copy(self)
        view.removed = CountTable(self.n_features, self.V, self.classes)
        view.removed.add_rows(codes, labels)
        view.class_count = self.class_count - view.removed.class_count
        return view

    def lookup(self, codes: np.ndarray) -> np.ndarray:
        """The counts of each code: (n, n_features, n_classes)."""
        parts = []
        for band, columns in enumerate(self.columns):
            keys = self._keys(codes[:, columns])
            parts.append(self._at(band, keys.ravel()).reshape(*keys.shape, -1))
        return np.hstack(parts)

    def of_feature(self, feature: int) -> np.ndarray:
        """The counts of every value of one feature: (V, n_classes)."""
        band, column = divmod(feature, BAND)
        return self._at(band, column * self.slots + np.arange(self.V))

    def written_out(self) -> np.ndarray:
        """Every count: (n_features, n_classes, V)."""
        if self.n_features * self.V * self.n_classes > MAX_WRITTEN_OUT:
            advice = "Use log_likelihood(codes)."
            raise TableTooLarge(f"V = {self.V:,} makes the table too large. {advice}")
        return np.array([self.of_feature(feature).T for feature in range(self.n_features)])

    def sum(self, term: Callable[..., np.ndarray], codes: np.ndarray) -> np.ndarray:
        """term(lookup(codes), class_count), summed over the features: (m, n, n_classes).

        `term` gives m numbers for each count, such as one for each k.
        """
        # A class's counts run from 0 to its size, so each possible term is computed just once.
        lengths = self.class_count + 1
        starts = lengths.cumsum() - lengths
        every_count = np.arange(lengths.sum()) - starts.repeat(lengths)
        every_term = term(every_count[:, None], self.class_count.repeat(lengths)[:, None])
        width = self.n_classes * every_term.shape[1]

        def terms_of(first_feature: int, keys: np.ndarray) -> np.ndarray:
            band, column = divmod(first_feature, BAND)
            counts = self._at(band, keys + column * self.slots)
            return every_term.take(counts + starts, axis=0).reshape(len(keys), width)

        terms_per_feature = min(len(codes), ROWS, self.slots) * width
        power_of_two = 2 ** (TERMS // terms_per_feature).bit_length()  # so it stays in one band
        total = np.zeros((len(codes), width))
        for rows in batches(len(codes), ROWS):
            for columns in batches(self.n_features, min(BAND, power_of_two)):
                part = np.ascontiguousarray(codes[rows, columns])
                total[rows] += self._sum_part(part, partial(terms_of, columns.start))
        return total.reshape(len(codes), self.n_classes, -1).transpose(2, 0, 1)

    def _sum_part(self, codes: np.ndarray, terms_of: Callable[..., np.ndarray]) -> np.ndarray:
        """Most codes are 0 (blank), so score a blank row once and add what the others change."""
        n_rows, n_features = codes.shape
        blank_keys = np.arange(n_features) * self.slots
        blank = terms_of(blank_keys)
        total = blank.sum(axis=0)
        left = codes != 0

        # Of many values only the highest, solid ink, is likely to be common.
        highest = int(codes.max())
        few = highest < FEW_VALUES
        for value in range(1 if few else highest, min(highest + 1, self.slots)):
            found = codes == value
            if few or np.count_nonzero(found) > COMMON * found.size:
                total = total + found @ (terms_of(blank_keys + value) - blank)
                left ^= found

        places = np.flatnonzero(left)
        if not len(places):
            return total
        keys, columns = _distinct(self._keys(codes).take(places), n_features * self.slots)
        row_starts = places.searchsorted(np.arange(n_rows + 1) * n_features).astype(np.int32)
        shown = sparse.csr_array((np.ones(len(places)), columns, row_starts), (n_rows, len(keys)))
        change = terms_of(keys)
        change -= blank.take(keys // self.slots, axis=0)
        return total + shown @ change

    def _at(self, band: int, keys: np.ndarray) -> np.ndarray:
        counts = self.bands[band].at(keys)
        return counts - self.removed.bands[band].at(keys) if self.removed else counts

    def _keys(self, codes: np.ndarray) -> np.ndarray:
        if codes.max() > self.V:
            codes = np.minimum(codes, self.V)
        keys: np.ndarray = codes.astype(np.int32 if self.slots < 2**23 else np.int64, order="C")
        keys += np.arange(codes.shape[1], dtype=keys.dtype) * self.slots
        return keys


def _distinct(keys: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """As np.unique with the inverse, for keys below `limit`."""
    if limit > FEW_KEYS:
        return np.unique(keys, return_inverse=True)
    keys = keys.astype(np.intp)  # or each look-up below would convert them
    present = np.zeros(limit, bool)
    present[keys] = True
    distinct = np.flatnonzero(present)
    place = np.empty(limit, np.int32)
    place[distinct] = np.arange(len(distinct), dtype=np.int32)
    return distinct, place.take(keys)
