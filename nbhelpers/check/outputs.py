"""The ways in which labels and confusion matrices get printed, rightly or not."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .assignment import Assignment
from .tables import class_numbers, printed_unit

COARSEST_SHARE = 0.01  # of a class; if a matrix could be less exact, anything would fit
SLACK = 0.001  # of an image, for shares that were worked out in single precision


class Match(NamedTuple):
    """How well one way of printing a program's labels gives the output."""

    slips: list[str]
    misses: ndarray  # for each k, the images that do not fit
    form: str
    accuracy: float  # the output's


def as_labels(table: ndarray, labels: ndarray, assignment: Assignment) -> Iterator[Match]:
    """Compare a column of printed labels with a program's labels, (ks, images)."""
    classes = class_numbers(assignment.data)
    printed = table.ravel()
    n = len(printed)
    expected = classes[labels]
    lost = ["last-image-lost"] if n < len(assignment.truth) else []
    wrong = [(lost, printed != expected[:, :n])]
    wrong.append(([*lost, "class-off-by-one"], printed != expected[:, :n] + 1))
    wrong.append(([*lost, "class-off-by-one"], printed != expected[:, :n] - 1))
    wrong.append((["test-off-by-one"], printed[1:] != expected[:, : n - 1]))
    wrong.append((["test-off-by-one"], printed[:-1] != expected[:, 1:n]))
    accuracy = np.mean(printed == classes[assignment.truth[:n]])
    for slips, places in wrong:
        yield Match(slips, places.sum(axis=1), "labels", accuracy)


def as_matrix(table: ndarray, labels: ndarray, assignment: Assignment) -> Iterator[Match]:
    """Compare a printed confusion matrix with a program's labels, (ks, images)."""
    whole, name = (1, "fractions") if table.max() <= 2 else (100, "percentages")
    unit = printed_unit(table) / whole
    cells = assignment.truth * len(table) + labels
    for lost, n in ("", cells.shape[1]), ("last-image-lost", cells.shape[1] - 1):
        counts = np.array([np.bincount(row[:n], minlength=table.size) for row in cells])
        counts = counts.reshape(-1, *table.shape)
        true_totals = counts.sum(axis=2, keepdims=True)
        predicted_totals = counts.sum(axis=1, keepdims=True)
        coarsest = COARSEST_SHARE * true_totals.max()
        divisors = [
            ("", name, true_totals),
            ("", "counts", whole),
            ("", f"{name} of all test images", n),
            ("matrix-by-columns", name, true_totals.mT),
            ("matrix-by-columns", name, predicted_totals),
            ("matrix-by-columns", name, predicted_totals.mT),
        ]
        turns = [("", table), ("matrix-transposed", table.T)]
        diagonals = [("", 0), ("matrix-empty-diagonal", counts * np.eye(len(table)))]
        printings = product(divisors, turns, diagonals)
        for (slip, form, divisor), (turn, printed), (gap, left_out) in printings:
            shown = printed / whole * divisor + left_out
            misses = _misses(counts - shown, np.minimum(unit * divisor, coarsest))
            diagonal = np.broadcast_to(shown, counts.shape)[misses.argmin()].trace()
            slips = list(filter(None, [lost, turn, slip, gap]))
            yield Match(slips, misses, f"a confusion matrix in {form}", diagonal.round() / n)


def _misses(gaps: ndarray, unit: ndarray | float) -> ndarray:
    """The images that are in another cell, whether the numbers were rounded or cut off."""
    if_rounded = np.abs(gaps) > unit / 2 + SLACK
    if_cut = (gaps < -SLACK) | (gaps > np.maximum(unit - SLACK, SLACK))
    totals = [np.abs(gaps).sum(axis=(1, 2), where=wrong) for wrong in (if_rounded, if_cut)]
    return np.ceil(np.minimum(*totals) / 2)


def fault_in_sums(table: ndarray, assignment: Assignment) -> str:
    """What is wrong with a confusion matrix, whatever the classifier."""
    sizes = np.bincount(assignment.truth, minlength=len(table))

    def add_up(sums: ndarray) -> bool:
        totals = 1, 100, sizes, sizes / sizes.sum()
        return any(np.allclose(sums, total, rtol=0.04) for total in totals)

    if not table.diagonal().any():
        return "Its diagonal is empty. "
    if add_up(table.sum(axis=1)):
        return ""
    if add_up(table.sum(axis=0)):
        return "Its columns add up as its rows should: it is transposed, or divided by columns. "
    return "Its rows add up neither to 100% nor to the classes' sizes. "
