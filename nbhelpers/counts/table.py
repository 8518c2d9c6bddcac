"""The table behind NaiveBayes: the numbers of model.count, kept compactly and summed quickly.

Features are handled in bands, so that temporary arrays stay in the processor's cache. bands.py
explains keys, cells and slots.
"""

from collections.abc import Callable
from copy import copy
from functools import partial

import numpy as np
from scipy import sparse

from ..images import blocks
from .bands import DenseBand, SparseBand

BAND = 128
FEW_VALUES = 4  # up to here, comparing whole rows with each value beats touching each cell
DENSE_CELLS = 2**23  # a larger table stores only the cells that were seen
ROWS, TERMS = 2048, 2**21  # about the most of each that summing holds at once
COMMON = 1 / 6  # a value with this share of the codes is summed by a dense product
FEW_KEYS = 2**18  # up to here, distinct keys are found without sorting


class CountTable:
    """How many training rows of class c had the value v in feature f? Classes are indices."""

    def __init__(self, n_features: int, V: int, n_classes: int) -> None:
        self.n_features, self.V, self.n_classes = n_features, V, n_classes
        self.slots = V + 1
        self.columns = blocks(n_features, BAND)
        self.dense = max(n_features, BAND) * V * n_classes <= DENSE_CELLS
        kind = DenseBand if self.dense else SparseBand
        self.bands = [kind(part.stop - part.start, self.slots, n_classes) for part in self.columns]
        self.removed: CountTable | None = None

    def add_rows(self, codes: np.ndarray, truth: np.ndarray) -> None:
        """Count codes (n, n_features), which must be below V."""
        for rows in blocks(len(codes), self.bands[0].ROWS):
            for band, columns in zip(self.bands, self.columns, strict=True):
                band.add_rows(codes[rows, columns], truth[rows])

    def add_counts(self, counts: np.ndarray) -> None:
        """Add counts of shape (n_features, V, n_classes) to a dense table."""
        grid = np.zeros((self.n_features, self.slots, self.n_classes), np.uint32)
        grid[:, : self.V] = counts
        for band, columns in zip(self.bands, self.columns, strict=True):
            assert isinstance(band, DenseBand)
            band.add_grid(grid[columns])

    def widened(self, V: int, n_classes: int, places: np.ndarray) -> "CountTable":
        """A table with room for V values and these classes. `places` are the present classes'."""
        if V <= self.V and n_classes == self.n_classes:
            return self
        wider = CountTable(self.n_features, max(V, self.V), n_classes)
        features, values, truth, counts = self.cells()
        wider.add_cells(features, values, places[truth], counts)
        return wider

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

    def minus(self, removed: "CountTable") -> "CountTable":
        """A read-only view that leaves out counts which were added earlier."""
        view = copy(self)
        view.removed = removed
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

    def sum(
        self, term: Callable[..., np.ndarray], codes: np.ndarray, class_count: np.ndarray
    ) -> np.ndarray:
        """term(lookup(codes), class_count), summed over the features: (m, n, n_classes).

        `term` gives m numbers for each count, such as one for each k.
        """
        # A class's counts run from 0 to its size, so each possible term is computed just once.
        lengths = class_count + 1
        starts = lengths.cumsum() - lengths
        every_count = np.arange(lengths.sum()) - starts.repeat(lengths)
        every_term = term(every_count[:, None], class_count.repeat(lengths)[:, None])
        width = self.n_classes * every_term.shape[1]

        def terms_of(first_feature: int, keys: np.ndarray) -> np.ndarray:
            band, column = divmod(first_feature, BAND)
            counts = self._at(band, keys + column * self.slots)
            return every_term.take(counts + starts, axis=0).reshape(len(keys), width)

        terms_per_feature = min(len(codes), ROWS, self.slots) * width
        power_of_two = 2 ** (TERMS // terms_per_feature).bit_length()  # so it stays in one band
        total = np.zeros((len(codes), width))
        for rows in blocks(len(codes), ROWS):
            for columns in blocks(self.n_features, min(BAND, power_of_two)):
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
