"""Printed scores as logarithms, each with the tolerance that its digits allow."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import InputError
from .counts import Rows
from .tables import printed_unit

BASES = {1.0: "e", 1 / np.log(2): "2", 1 / np.log(10): "10"}  # by the scale of their logarithms
SCALES = [sign * scale for sign in (1, -1) for scale in BASES]
DOUBLE_ERROR = 1e-7  # of a score that was summed in double precision
HUGE = 1e8  # a larger score stands for infinity
MIN_KNOWN = 20  # scores, from which a formula can be read
# Just before a product underflows it loses digits, so the lowest scores are not trusted.
TRUSTED_SHARE, LOST_SHARE = 0.8, 0.7  # of the size of the lowest finite score


class Scores(NamedTuple):
    rows: Rows  # the test images
    logs: ndarray  # (rows, classes), like the next three
    tolerance: ndarray
    known: ndarray  # the scores that are neither lost nor nearly so
    vanished: ndarray  # a probability of 0 that printing does not explain
    lost_beyond: float  # the size that a score must have to be lost
    is_relative: bool  # as for posteriors: only the differences within a row mean something
    are_probabilities: bool

    def part(self, places: ndarray) -> "Scores":
        return self._replace(
            rows=tuple(np.take(self.rows, places)),
            logs=self.logs[places],
            tolerance=self.tolerance[places],
            known=self.known[places],
            vanished=self.vanished[places],
        )

    def as_printed(self, scores: ndarray) -> ndarray:
        """Joint scores (…, rows, classes), made comparable with `logs`."""
        if not self.is_relative:
            return scores
        best = np.abs(self.logs).argmin(axis=1)
        return scores - scores[..., np.arange(len(best)), best, None]

    def in_tolerances(self, scores: ndarray) -> ndarray:
        """The known cells of these scores, each divided by its tolerance: (…, cells)."""
        return (self.as_printed(scores) / self.tolerance)[..., self.known]

    def may_lose(self, scores: ndarray) -> bool:
        """Whether these joint scores are very low wherever the printed ones are lost."""
        sizes = np.abs(np.where(self.vanished, scores, self.as_printed(scores)))
        return not (sizes[~self.known] < self.lost_beyond).any()

    def form(self, scale: float) -> str:
        if self.are_probabilities:
            return "posteriors" if self.is_relative else "joint probabilities"
        kind = "posteriors" if self.is_relative else "joint scores"
        sign = "negative " if scale < 0 else ""
        return f"{kind}, as {sign}logarithms to base {BASES[abs(scale)]}"


def read_scores(table: ndarray) -> Scores:
    finite = np.abs(table) < HUGE
    logs = np.where(finite, table, np.inf)
    tolerance = _units(np.where(finite, table, 0)) / 2
    whole = 100 if np.isclose(np.median(np.nansum(table, axis=1)), 100, rtol=0.02) else 1
    are_probabilities = table[finite].min(initial=0) >= 0 and table[finite].max(initial=0) <= whole
    if are_probabilities:
        logs = np.log(logs / whole)
        tolerance = -np.log1p(-tolerance / table)

    is_lost = np.isinf(logs)
    sizes = np.abs(logs)
    lowest = sizes[~is_lost].max(initial=0)
    known = sizes <= (TRUSTED_SHARE if is_lost.any() else 1) * lowest
    if len(np.unique(logs[known])) < MIN_KNOWN:
        causes = "Print logarithms with four decimals or more, and smooth so that none is log 0."
        raise InputError(f"Nearly all its scores are the same, or 0, infinite or NaN. {causes}")

    best = sizes.min(axis=1, keepdims=True)
    evenly_spread = np.log2(table.shape[1])  # the size of the least sure posterior
    is_relative = best[np.isfinite(best)].max() <= 1 + evenly_spread
    if is_relative:  # a difference has the errors of two scores
        tolerance += np.take_along_axis(tolerance, sizes.argmin(axis=1)[:, None], axis=1)
    vanished = is_lost
    if is_relative or are_probabilities:  # a losing class may be rounded to 0
        vanished = is_lost & np.isinf(best)
    least = np.median(tolerance[known]) + DOUBLE_ERROR  # so that no few scores outweigh the rest
    tolerance = tolerance.clip(least)
    rows = tuple(range(len(table)))
    beyond = LOST_SHARE * lowest - evenly_spread
    return Scores(rows, logs, tolerance, known, vanished, beyond, is_relative, are_probabilities)


def _units(numbers: ndarray) -> ndarray:
    """The place to which each was rounded, if all have as many decimals or as many digits."""
    is_normal = np.abs(numbers) > np.finfo(float).tiny
    leading_place = 10 ** np.floor(np.log10(np.abs(numbers)))
    by_digits = leading_place * printed_unit((numbers / leading_place)[is_normal])
    return np.maximum(by_digits, printed_unit(numbers))
