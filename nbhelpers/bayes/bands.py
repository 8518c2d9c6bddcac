"""Two ways to store the counts of a band of features: every cell, or only those that were seen.

Within a band, feature f with value v has the *key* f·slots + v, and with class c the *cell*
key·n_classes + c. There are V + 1 slots: the last stays empty, and stands for V or more.
"""

import numpy as np
from scipy import sparse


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


def _run_starts(ordered: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
