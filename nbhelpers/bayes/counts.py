"""Counting and look-up: the tuned half of the model.

A table answers one question: how many training rows of class c had value v in feature f?
Features are handled in bands, so that temporary arrays stay in the processor's cache. Within a
band, (f, v) has the *key* f·slots + v, and (f, v, c) has the *cell* key·n_classes + c. There are
V + 1 slots: the last stays empty, and stands for every value of V or more.
"""

from collections.abc import Iterator
from copy import copy

import numpy as np
from scipy import sparse

from ..features.blocks import blocks

BAND = 128
EVERY_CLASS = slice(None)
DENSE_CELLS = 2**23  # a larger table stores only the cells that were seen
WEIGHT_CELLS = 2**23  # the most weights that scoring holds at once


class DenseBand:
    """A counter for every cell: the fastest table, when features have few values."""

    def __init__(self, n_features: int, slots: int, n_classes: int) -> None:
        self.grid: np.ndarray = np.broadcast_to(np.uint16(0), (n_features, slots, n_classes))
        self.used = False  # the first counts become the grid, which saves a pass over it

    def add(self, codes: np.ndarray, classes: np.ndarray) -> None:
        """Making a sparse matrix dense adds its repeated entries, thrice as fast as np.add.at."""
        n_features, slots, n_classes = self.grid.shape
        cells = np.multiply(codes.T, n_classes, dtype=np.int32, order="C", casting="unsafe")
        cells += classes.astype(np.int32)
        starts = np.arange(n_features + 1, dtype=np.int32) * len(codes)
        entries = np.ones(cells.size, np.uint16), cells.ravel(), starts
        counts = sparse.csr_array(entries, (n_features, slots * n_classes)).toarray()
        counts = counts.reshape(self.grid.shape)
        self.grid = np.add(self.grid, counts, dtype=np.uint32) if self.used else counts
        self.used = True

    def merge(self, cells: np.ndarray, counts: np.ndarray) -> None:
        self.grid, self.used = self.grid.astype(np.uint32, order="C"), True
        self.grid.ravel()[cells] += counts

    def seen(self) -> tuple[np.ndarray, np.ndarray]:
        cells = np.flatnonzero(self.grid)
        return cells, self.grid.ravel()[cells]

    def at(self, keys: np.ndarray) -> np.ndarray:
        return self.grid.reshape(-1, self.grid.shape[2]).take(keys, axis=0)


class SparseBand:
    """The cells that were seen, with their counts, in sorted runs that are joined when read."""

    def __init__(self, n_features: int, slots: int, n_classes: int) -> None:
        self.slots, self.n_classes = slots, n_classes
        self.dtype: type = np.uint32 if n_features * slots * n_classes < 2**32 else np.int64
        self.runs: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, codes: np.ndarray, classes: np.ndarray) -> None:
        cells: np.ndarray = codes.T.astype(self.dtype, order="C")
        cells *= self.n_classes
        cells += classes.astype(cells.dtype)
        cells.sort(axis=1)
        cells += np.arange(len(cells), dtype=cells.dtype)[:, None] * (self.slots * self.n_classes)
        starts = _run_starts(cells.ravel())
        self.merge(cells.take(starts), np.diff(starts, append=cells.size).astype(np.uint32))

    def merge(self, cells: np.ndarray, counts: np.ndarray) -> None:
        self.runs.append((cells.astype(self.dtype, copy=False), counts))
        # Joining costs the whole table, so it waits until the new runs are as large.
        if sum(len(cells) for cells, _ in self.runs) >= 2 * len(self.runs[0][0]):
            self.seen()

    def seen(self) -> tuple[np.ndarray, np.ndarray]:
        if len(runs := self.runs) > 1:
            cells, counts = map(np.concatenate, zip(*runs, strict=True))
            order = cells.argsort(kind="stable")  # this sort makes use of the sorted runs
            starts = _run_starts(cells := cells[order])
            self.runs = [(cells[starts], np.add.reduceat(counts[order], starts, dtype=np.uint32))]
        return self.runs[0]

    def at(self, keys: np.ndarray) -> np.ndarray:
        cells, cell_counts = self.seen()
        first = keys.astype(cells.dtype) * self.n_classes
        start = cells.searchsorted(first)
        length = cells.searchsorted(first + self.n_classes) - start
        rows = np.repeat(np.arange(len(keys)), length)
        found = np.arange(len(rows)) + (start + length - length.cumsum())[rows]
        counts = np.zeros((len(keys), self.n_classes), np.uint32)
        counts[rows, cells[found] - first[rows]] = cell_counts[found]
        return counts


class CountTable:
    """Counts for every (feature, value, class)."""

    def __init__(self, n_features: int, n_values: int, n_classes: int) -> None:
        self.n_features, self.n_values, self.n_classes = n_features, n_values, n_classes
        self.slots = n_values + 1
        self.dense = max(n_features, BAND) * n_values * n_classes <= DENSE_CELLS
        kind = DenseBand if self.dense else SparseBand
        widths = (columns.stop - columns.start for _, columns in self._columns())
        self.bands = [kind(width, self.slots, n_classes) for width in widths]
        self.removed: CountTable | None = None

    def add(self, codes: np.ndarray, classes: np.ndarray) -> None:
        """Count codes (n, n_features) whose class indices are classes (n,)."""
        if self.dense and self.n_values <= 4 and codes.flags.c_contiguous:
            return self._add_by_summing(codes, classes)
        for rows in blocks(len(codes), 2**13 if self.dense else 2**16):
            for i, columns in self._columns():
                self.bands[i].add(codes[rows, columns], classes[rows])

    def _add_by_summing(self, codes: np.ndarray, classes: np.ndarray) -> None:
        """With so few values, comparing and summing whole rows beats touching each cell."""
        grid = np.zeros((self.n_classes, self.slots, self.n_features), np.uint32)
        for c in np.flatnonzero(np.bincount(classes)):
            members = np.flatnonzero(classes == c)
            for start in range(0, len(members), 255):  # 255 rows cannot overflow a byte
                block = codes[members[start : start + 255]]
                for value in range(1, self.n_values):
                    grid[c, value] += (block == value).view(np.uint8).sum(axis=0, dtype=np.uint8)
            grid[c, 0] = len(members) - grid[c].sum(axis=0)
        for i, columns in self._columns():
            counts = grid.T[columns].ravel()
            self.bands[i].merge(np.arange(len(counts)), counts)

    def settle(self) -> None:
        """Do now the joining that would otherwise fall to the first look-up."""
        for band in [] if self.dense else self.bands:
            band.seen()

    def grown(self, n_values: int, n_classes: int, new_index: np.ndarray) -> "CountTable":
        """The same counts in a larger table, where class c has become new_index[c]."""
        table = CountTable(self.n_features, n_values, n_classes)
        for old, new in zip(self.bands, table.bands, strict=True):
            cells, counts = old.seen()
            keys, classes = np.divmod(cells.astype(np.int64), self.n_classes)
            keys += keys // self.slots * (table.slots - self.slots)
            new.merge(keys * n_classes + new_index[classes], counts)
        return table

    def without(self, codes: np.ndarray, classes: np.ndarray) -> "CountTable":
        """A read-only view that leaves out rows which were added earlier."""
        view = copy(self)
        view.removed = CountTable(self.n_features, self.n_values, self.n_classes)
        view.removed.add(codes, classes)
        return view

    def lookup(self, codes: np.ndarray, only: slice | list[int] = EVERY_CLASS) -> np.ndarray:
        """The counts of each code: (n, n_features, classes in `only`)."""
        bands = (self._keys(codes[:, columns]) for _, columns in self._columns())
        return np.hstack(
            [
                self._at(i, keys.ravel())[:, only].reshape(*keys.shape, -1)
                for i, keys in enumerate(bands)
            ]
        )

    def of_feature(self, feature: int) -> np.ndarray:
        """The counts of every value of one feature: (n_values, n_classes)."""
        band, column = divmod(feature, BAND)
        return self._at(band, column * self.slots + np.arange(self.n_values))

    def sum_terms(self, codes: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """Sum terms[count of the code] over each row's features: (n, n_classes, terms.shape[1])."""
        width = self.n_classes * terms.shape[1]
        total = np.zeros((len(codes), width))
        most_rows = max(WEIGHT_CELLS // (BAND * width), 32)
        for rows in blocks(len(codes), 4096 if self.n_values <= most_rows else most_rows):
            for i, columns in self._columns():
                total[rows] += self._sum_band(i, np.ascontiguousarray(codes[rows, columns]), terms)
        return total.reshape(len(codes), self.n_classes, -1)

    def _sum_band(self, band: int, codes: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """Most codes are 0 (blank), so score a blank row once and add what the others change."""
        n_rows, n_features = codes.shape
        inked = np.flatnonzero(codes != 0)
        keys, columns = _distinct(self._keys(codes).take(inked), n_features * self.slots)
        blank = terms.take(self._at(band, np.arange(n_features) * self.slots), axis=0)
        change = terms.take(self._at(band, keys), axis=0)
        change -= blank.take(keys // self.slots, axis=0)
        row_starts = inked.searchsorted(np.arange(n_rows + 1) * n_features).astype(np.int32)
        uses = sparse.csr_array((np.ones(len(inked)), columns, row_starts), (n_rows, len(keys)))
        return blank.sum(axis=0).ravel() + uses @ change.reshape(len(keys), blank[0].size)

    def _at(self, band: int, keys: np.ndarray) -> np.ndarray:
        counts = self.bands[band].at(keys)
        return counts - self.removed.bands[band].at(keys) if self.removed else counts

    def _keys(self, codes: np.ndarray) -> np.ndarray:
        if codes.max() > self.n_values:
            codes = np.minimum(codes, self.n_values)
        keys: np.ndarray = codes.astype(np.int32 if self.slots < 2**23 else np.int64, order="C")
        keys += np.arange(codes.shape[1], dtype=keys.dtype) * self.slots
        return keys

    def _columns(self) -> Iterator[tuple[int, slice]]:
        return enumerate(blocks(self.n_features, BAND))


def _run_starts(ordered: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))


def _distinct(keys: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """np.unique(keys, return_inverse=True), without sorting when keys stay below a small limit."""
    if limit > 2**18:
        distinct, inverse = np.unique(keys, return_inverse=True)
        return distinct, inverse.astype(np.int32)
    keys = keys.astype(np.intp)
    present = np.zeros(limit, bool)
    present[keys] = True
    distinct = np.flatnonzero(present)
    position = np.empty(limit, np.int32)
    position[distinct] = np.arange(len(distinct))
    return distinct, position.take(keys)
