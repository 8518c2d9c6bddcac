"""Which of a printout's numbers may belong together, with a row for each image or class."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .printout import Line

MOST_IN_A_REMARK = 3  # numbers, as in "Accuracy: 771 of 1000 (77.1%)"
NEARLY_ALL = 0.99  # of a column of labels are labels
Row = list[float]


class Table(NamedTuple):
    numbers: ndarray
    order: ndarray | slice = slice(None)  # of the classes' columns, if a header names them


def find_tables(lines: list[Line], n: int, classes: ndarray) -> Iterator[Table]:
    """`n` is the number of test images."""
    for rows, above in _blocks(lines):
        if len(rows) * len(rows[0]) < min(n - 1, len(classes) ** 2):
            continue
        numbers = np.array(rows)
        if numbers.shape[1] >= n - 1 > len(numbers):  # a column for each image
            numbers = numbers.T
        table = _without_header(numbers, above, n, classes)
        is_short = len(table.numbers) == n - 1
        if not (is_short and _has_stray_row(lines, numbers, classes)):
            yield table

    # One long list, however it is broken into lines.
    results = [line for line in lines if not line.words or len(line.numbers) > MOST_IN_A_REMARK]
    for some in results, lines:
        numbers = np.array([number for line in some for number in line.numbers])
        if numbers.size and numbers.size % n == 0:
            yield Table(numbers.reshape(n, -1))
        if numbers.size == len(classes) ** 2 and not look_like_labels(numbers, classes):
            yield Table(numbers.reshape(len(classes), -1))


def _blocks(lines: list[Line]) -> Iterator[tuple[list[Row], Row]]:
    """Lines with equally many numbers: neighbours, and those with the same words anywhere.

    Neighbours come with the last row of numbers above them, which may be their header.
    """
    above: Row = []
    for width, rows in groupby((line.numbers for line in lines), key=len):
        block = list(rows)
        yield block, above
        if width > 1:
            above = block[-1]

    alike = defaultdict(list)
    for words, numbers in lines:
        alike[words, len(numbers)].append(numbers)
    for block in alike.values():
        yield block, []


def _without_header(numbers: ndarray, above: Row, n: int, classes: ndarray) -> Table:
    header = np.array(above[-len(classes) :])
    if len(numbers) in (n + 1, len(classes) + 1):
        first = numbers[0, -len(classes) :]
        has_fractions = numbers % 1 > 0
        if has_fractions[-1].all() and not has_fractions[:-1].any():  # an accuracy ends labels
            numbers = numbers[:-1]
        elif _is_header(first, classes) or first.tolist() == [n]:
            header, numbers = first, numbers[1:]
    return Table(numbers, np.argsort(header)) if are_classes(header, classes) else Table(numbers)


def _has_stray_row(lines: list[Line], numbers: ndarray, classes: ndarray) -> bool:
    """Whether a table that is one row short may have lost it to damage, and not to a slip."""
    bare = [np.array(line.numbers) for line in lines if not line.words]
    return any(len(row) not in numbers.shape and not _is_header(row, classes) for row in bare)


def _is_header(row: ndarray, classes: ndarray) -> bool:
    names_columns = len(row) == len(classes) and counts_up(row)
    return names_columns or are_classes(row, classes) or row.tolist() == [0]  # as pandas has it


def look_like_labels(table: ndarray, classes: ndarray) -> ndarray:
    off_by_one_at_most = np.concatenate([classes - 1, classes, classes + 1])
    return np.isin(table, off_by_one_at_most).mean(axis=0) > NEARLY_ALL


def counts_up(numbers: ndarray) -> bool:
    """Whether they count from 0 or 1, in any order."""
    ordered = np.sort(numbers)
    return len(ordered) > 1 and ordered[0] in (0, 1) and bool((np.diff(ordered) == 1).all())


def are_classes(numbers: ndarray, classes: ndarray) -> bool:
    return np.array_equal(np.sort(numbers), classes)
