"""The two ways to store the counts of a band of features.

Within a band, feature f with value v has the *key* f·slots + v, and with class c the *cell*
key·n_classes + c. There are V + 1 slots: the last stays empty, and stands for V or more.
"""

import numpy as np
from scipy import sparse


def indicator_matrix(columns: np.ndarray, width: int, values: np.ndarray) -> sparse.csr_array:
    """A sparse matrix with the flat `values` in the int32 `columns` (n_rows, m) of each row.

    Repeated entries add up, so `toarray()` counts them, three times as fast as np.add.at.
    """
    n_rows, m = columns.shape
    starts = np.arange(n_rows + 1, dtype=np.int32) * m
    return sparse.csr_array((values, columns.ravel(), starts), (n_rows, width))


def cells_of(values: np.ndarray, truth: np.ndarray, n_classes: int, dtype: type) -> np.ndarray:
    """value·n_classes + class, for values of shape (n_features, n_rows)."""
    cells = np.multiply(values, n_classes, dtype=dtype, order="C", casting="unsafe")
    cells += truth.astype(dtype)
    return cells


class DenseBand:
    """A counter for every cell: the fastest table, when features have few values."""

    ROWS = 2**13  # counted at once; they cannot overflow 16 bits

    def __init__(self, n_features: int, slots: int, n_classes: int) -> None:
        self.grid: np.ndarray = np.broadcast_to(np.uint16(0), (n_features, slots, n_classes))
        self.used = False  # the first counts become the grid, which saves a pass over it

    def add_rows(self, codes: np.ndarray, truth: np.ndarray) -> None:
        _, slots, n_classes = self.grid.shape
        cells = cells_of(codes.T, truth, n_classes, np.int32)
        ones = np.ones(cells.size, np.uint16)
        counts = indicator_matrix(cells, slots * n_classes, ones).toarray()
        self._add(counts.reshape(self.grid.shape))

    def _add(self, counts: np.ndarray) -> None:
        self.grid = np.add(self.grid, counts, dtype=np.uint32) if self.used else counts
        self.used = True

    def add_cells(self, cells: np.ndarray, counts: np.ndarray) -> None:
        grid = np.zeros(self.grid.size, np.uint32)
        grid[cells] = counts
        self._add(grid.reshape(self.grid.shape))

    def seen(self) -> tuple[np.ndarray, np.ndarray]:
        """The cells above zero, in order, and their counts."""
        cells = np.flatnonzero(self.grid)
        return cells, self.grid.ravel()[cells]

    def at(self, keys: np.ndarray) -> np.ndarray:
        """The counts of each key: (len(keys), n_classes)."""
        return self.grid.reshape(-1, self.grid.shape[2]).take(keys, axis=0)


class SparseBand:
    """The cells that were seen, with their counts, in sorted runs that are joined when read."""

    ROWS = 2**16

    def __init__(self, n_features: int, slots: int, n_classes: int) -> None:
        self.slots = slots
        self.n_classes = n_classes
        self.dtype: type = np.uint32 if n_features * slots * n_classes < 2**32 else np.int64
        self.runs: list[tuple[np.ndarray, np.ndarray]] = []

    def add_rows(self, codes: np.ndarray, truth: np.ndarray) -> None:
        cells = cells_of(codes.T, truth, self.n_classes, self.dtype)
        cells.sort(axis=1)
        cells += np.arange(len(cells), dtype=cells.dtype)[:, None] * (self.slots * self.n_classes)
        starts = _run_starts(cells.ravel())
        counts = np.diff(starts, append=cells.size).astype(np.uint32)
        self.add_cells(cells.take(starts), counts)

    def add_cells(self, cells: np.ndarray, counts: np.ndarray) -> None:
        self.runs.append((cells.astype(self.dtype, copy=False), counts))
        # Joining costs the whole table, so it waits until the new runs are as large.
        lengths = [len(cells) for cells, _ in self.runs]
        if sum(lengths[1:]) >= lengths[0]:
            self.seen()

    def seen(self) -> tuple[np.ndarray, np.ndarray]:
        if len(self.runs) > 1:
            cells, counts = map(np.concatenate, zip(*self.runs, strict=True))
            order = cells.argsort(kind="stable")  # this sort makes use of the sorted runs
            cells = cells[order]
            starts = _run_starts(cells)
            totals = np.add.reduceat(counts[order], starts, dtype=np.uint32)
            self.runs = [(cells[starts], totals)]
        return self.runs[0]

    def at(self, keys: np.ndarray) -> np.ndarray:
        cells, cell_counts = self.seen()
        first_cell = keys.astype(cells.dtype) * self.n_classes
        start = cells.searchsorted(first_cell)
        stop = cells.searchsorted(first_cell + self.n_classes)
        lengths = stop - start
        # Each key's cells lie from its start to its stop. List them all, key after key.
        rows = np.repeat(np.arange(len(keys)), lengths)
        found = np.arange(len(rows)) + (stop - lengths.cumsum())[rows]
        counts = np.zeros((len(keys), self.n_classes), np.uint32)
        counts[rows, cells[found] - first_cell[rows]] = cell_counts[found]
        return counts


def _run_starts(ordered: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
