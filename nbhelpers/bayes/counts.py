"""Counting and look-up: the tuned half of the model.

A table answers one question: how many training rows of class c had value v in feature f?
Features are handled in bands, so that temporary arrays stay in the processor's cache.
Within a band, feature f with value v has the *key* f·slots + v, and with class c the *cell*
key·n_classes + c. There are V + 1 slots: the last stays empty, and stands for V or more.
"""

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.multiclass import unique_labels

from ..features.sets import blocks

BAND = 128
FEW_VALUES = 4  # up to here, comparing whole rows with each value beats touching each cell
DENSE_CELLS = 2**23  # a larger table stores only the cells that were seen
ROWS, WEIGHTS = 2048, 2**21  # about the most of each that scoring holds at once


class CountTable:
    """Counts for every (feature, value, class). It grows when new values or classes come."""

    n_features = V = 0
    classes = class_count = np.empty(0, np.int64)
    bands: Sequence["DenseBand | SparseBand"] = ()
    removed: "CountTable | None" = None

    def add(self, codes: np.ndarray, labels: np.ndarray, V: int, announced: Any = None) -> None:
        """Count codes (n, n_features) below V."""
        classes = np.unique(labels if announced is None else np.hstack([labels, announced]))
        if V > self.V or not np.isin(classes, self.classes).all():
            self._grow(codes.shape[1], max(V, self.V), classes)
        index = self.classes.searchsorted(labels)
        self.class_count = self.class_count + np.bincount(index, minlength=len(self.classes))
        if self.dense and self.V <= FEW_VALUES and codes.flags.c_contiguous:
            return self._add_by_summing(codes, index)
        for rows in blocks(len(codes), 2**13 if self.dense else 2**16):
            for band, columns in zip(self.bands, self.columns, strict=True):
                band.add(codes[rows, columns], index[rows])

    def settle(self) -> Self:
        """Do now the joining that would otherwise fall to the first look-up."""
        for band in [] if self.dense else self.bands:
            band.seen()
        return self

    def without(self, codes: np.ndarray, labels: np.ndarray) -> Self:
        """A read-only view that leaves out rows which were added earlier."""
        view = copy(self)
        view.removed = CountTable()
        view.removed.add(codes, labels, self.V, self.classes)
        view.class_count = self.class_count - view.removed.class_count
        return view

    def lookup(self, codes: np.ndarray) -> np.ndarray:
        """The counts of each code: (n, n_features, n_classes)."""
        keys = enumerate(self._keys(codes[:, columns]) for columns in self.columns)
        return np.hstack([self._at(i, k.ravel()).reshape(*k.shape, -1) for i, k in keys])

    def of_feature(self, feature: int) -> np.ndarray:
        """The counts of every value of one feature: (V, n_classes)."""
        band, column = divmod(feature, BAND)
        return self._at(band, column * self.slots + np.arange(self.V))

    def sum(self, codes: np.ndarray, term: Callable[..., np.ndarray]) -> np.ndarray:
        """Sum term(count, class count), m numbers, over each row's features: (m, n, n_classes)."""
        # A class's counts run from 0 to its size, so each possible term is computed just once.
        sizes = self.class_count + 1
        starts = sizes.cumsum() - sizes
        counts = np.arange(sizes.sum()) - starts.repeat(sizes)
        terms = term(counts[:, None], self.class_count.repeat(sizes)[:, None])
        width = len(sizes) * terms.shape[1]

        def weights(first: int, keys: np.ndarray) -> np.ndarray:
            counts = self._at(first // BAND, keys + first % BAND * self.slots)
            return terms.take(counts + starts, axis=0).reshape(len(keys), width)

        total, at_once = np.zeros((len(codes), width)), min(len(codes), ROWS, self.slots) * width
        step = min(BAND, 2 ** (WEIGHTS // at_once).bit_length())  # a power of 2 stays in one band
        for rows in blocks(len(codes), ROWS):
            for columns in blocks(self.n_features, step):
                total[rows] += self._sum_part(codes[rows, columns], partial(weights, columns.start))
        return np.moveaxis(total.reshape(len(codes), len(sizes), -1), 2, 0)

    def _sum_part(self, codes: np.ndarray, weights: Callable[..., np.ndarray]) -> Any:
        """Most codes are 0 (blank), so score a blank row once and add what the others change."""
        codes = np.ascontiguousarray(codes)
        (n_rows, n_features), zeros = codes.shape, np.arange(codes.shape[1]) * self.slots
        blank, top = weights(zeros), int(codes.max())
        total, rare = blank.sum(axis=0), codes != 0
        # A value that is common, such as solid ink, is quicker in a dense product.
        for value in range(1 if top < FEW_VALUES else top, min(top + 1, self.slots)):
            if 6 * np.count_nonzero(found := codes == value) > found.size or top < FEW_VALUES:
                total, rare = total + found @ (weights(zeros + value) - blank), rare ^ found
        if not len(inked := np.flatnonzero(rare)):
            return total
        keys, columns = _distinct(self._keys(codes).take(inked), n_features * self.slots)
        row_starts = inked.searchsorted(np.arange(n_rows + 1) * n_features).astype(np.int32)
        uses = sparse.csr_array((np.ones(len(inked)), columns, row_starts), (n_rows, len(keys)))
        change = weights(keys)
        change -= blank.take(keys // self.slots, axis=0)
        return total + uses @ change

    def _add_by_summing(self, codes: np.ndarray, index: np.ndarray) -> None:
        grid = np.zeros((len(self.classes), self.slots, self.n_features), np.uint32)
        for c in np.flatnonzero(np.bincount(index)):
            members = np.flatnonzero(index == c)
            for rows in blocks(len(members), 255):  # 255 rows cannot overflow a byte
                block = codes[members[rows]]
                for value in range(1, self.V):
                    grid[c, value] += (block == value).view(np.uint8).sum(axis=0, dtype=np.uint8)
            grid[c, 0] = len(members) - grid[c].sum(axis=0)
        for band, columns in zip(self.bands, self.columns, strict=True):
            counts = grid.T[columns].ravel()
            band.merge(np.arange(len(counts)), counts)

    def _grow(self, n_features: int, V: int, classes: np.ndarray) -> None:
        old, self.V, self.slots = copy(self), V, V + 1
        self.n_features, self.columns = n_features, blocks(n_features, BAND)
        self.classes = unique_labels(old.classes, classes) if old.bands else classes
        n_classes, moved = len(self.classes), self.classes.searchsorted(old.classes)
        self.class_count = np.zeros(n_classes, np.int64)
        self.class_count[moved] = old.class_count
        self.dense = max(self.n_features, BAND) * V * n_classes <= DENSE_CELLS
        kind = DenseBand if self.dense else SparseBand
        self.bands = [kind(part.stop - part.start, V + 1, n_classes) for part in self.columns]
        for before, band in zip(old.bands, self.bands, strict=False):
            cells, counts = before.seen()
            keys, index = np.divmod(cells.astype(np.int64), len(moved))
            keys += keys // (old.V + 1) * (V - old.V)
            band.merge(keys * n_classes + moved[index], counts)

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
    """As np.unique with the inverse, for keys below `limit`. Few need no sort."""
    if limit > 2**18:
        return np.unique(keys, return_inverse=True)
    present = np.bincount(keys, minlength=limit) > 0
    return np.flatnonzero(present), (present.cumsum(dtype=np.int32) - 1).take(keys)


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
        cells = np.multiply(codes.T, self.n_classes, dtype=self.dtype, order="C", casting="unsafe")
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


def _run_starts(ordered: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
