"""The ways in which labels and confusion matrices get printed, rightly or not."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .assignment import Assignment
from .tables import class_numbers, printed_unit

Ks = tuple[float, ...]
COARSEST_SHARE = 0.01  # of a class; if a matrix could be less exact, anything would fit
SLACK = 0.001  # of an image, for shares that were worked out in single precision


class Match(NamedTuple):
    """How well one way of printing a program's labels gives the output."""

    slips: list[str]
    form: str
    misses: float  # the images that do not fit, at the best k
    k: float
    accuracy: float  # the output's


def as_labels(table: ndarray, labels: ndarray, ks: Ks, assignment: Assignment) -> Iterator[Match]:
    """Compare a column of printed labels with a program's labels, (ks, images)."""
    classes = class_numbers(assignment.data)
    printed = table.ravel()
    n = len(printed)
    expected, truth = classes[labels], classes[assignment.truth]
    lost = ["last-image-lost"] if n < len(truth) else []
    wrong = [(lost, printed != expected[:, :n])]
    for step in 1, -1:
        wrong.append(([*lost, "class-off-by-one"], printed != expected[:, :n] + step))
        shifted = np.roll(expected, step, axis=1)[:, :n]
        wrong.append((["test-off-by-one"], (printed != shifted)[:, 1:-1]))
    accuracy = np.mean(printed == truth[:n])
    for slips, places in wrong:
        misses = places.sum(axis=1)
        yield Match(slips, "labels", misses.min(), ks[misses.argmin()], accuracy)


def as_matrix(table: ndarray, labels: ndarray, ks: Ks, assignment: Assignment) -> Iterator[Match]:
    """Compare a printed confusion matrix with a program's labels, (ks, images)."""
    whole, name = (1, "fractions") if table.max() <= 2 else (100, "percentages")
    unit = printed_unit(table) / whole
    coarsest = COARSEST_SHARE * assignment.test_sizes.max()
    truth, n_classes = assignment.truth, len(table)
    pairings = [
        ("", truth, labels),
        ("last-image-lost", truth[:-1], labels[:, :-1]),
        ("test-off-by-one", truth[1:], labels[:, :-1]),
        ("test-off-by-one", np.roll(truth, 1), labels),
    ]
    for order_slip, true, predicted in pairings:
        cells = [np.bincount(true * n_classes + row, minlength=table.size) for row in predicted]
        counts = np.reshape(cells, (-1, *table.shape))
        true_totals = counts.sum(axis=2, keepdims=True)
        predicted_totals = counts.sum(axis=1, keepdims=True)
        divisors = [
            ("", name, true_totals),
            ("", "counts", whole),
            ("", f"{name} of all test images", len(true)),
            ("matrix-by-columns", name, true_totals.mT),
            ("matrix-by-columns", name, predicted_totals),
            ("matrix-by-columns", name, predicted_totals.mT),
        ]
        turns = [("", table), ("matrix-transposed", table.T)]
        diagonals = [("", counts), ("matrix-empty-diagonal", counts * (1 - np.eye(n_classes)))]
        printings = product(divisors, turns, diagonals)
        for (slip, form, divisor), (turn, printed), (gap, kept) in printings:
            shown = np.broadcast_to(printed / whole * divisor, counts.shape)
            misses = _misses(kept - shown, np.minimum(unit * divisor, coarsest))
            best = misses.argmin()
            accuracy = np.trace((shown + counts - kept)[best]).round() / len(true)
            slips = list(filter(None, [order_slip, turn, slip, gap]))
            yield Match(slips, f"a confusion matrix in {form}", misses[best], ks[best], accuracy)


def faults_in_sums(table: ndarray, assignment: Assignment) -> Iterator[str]:
    """What is wrong with a confusion matrix, whatever the classifier."""
    right_totals = 1, 100, assignment.test_sizes, assignment.test_sizes / len(assignment.truth)
    rows_add_up, columns_add_up = (
        any(np.allclose(table.sum(axis), total, rtol=0.04) for total in right_totals)
        for axis in (1, 0)
    )
    if not table.diagonal().any():
        yield "Its diagonal is empty."
    elif columns_add_up and not rows_add_up:
        yield "Its columns add up as its rows should: it is transposed, or divided by columns."
    elif not rows_add_up:
        yield "Its rows add up neither to 100% nor to the classes' sizes."


def _misses(gaps: ndarray, unit: ndarray | float) -> ndarray:
    """The images that are in another cell, whether the numbers were rounded or cut off."""
    if_rounded = np.abs(gaps) > unit / 2 + SLACK
    if_cut = (gaps < -SLACK) | (gaps > np.maximum(unit - SLACK, SLACK))
    totals = [np.abs(gaps).sum(axis=(1, 2), where=wrong) for wrong in (if_rounded, if_cut)]
    return np.ceil(np.minimum(*totals) / 2)
