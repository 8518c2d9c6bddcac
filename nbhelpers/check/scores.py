"""Printed scores as logarithms, each with the tolerance that its digits allow."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy import ndarray

from ..errors import InputError
from .assignment import Rows
from .tables import printed_unit

SCALES = {"e": 1.0, "2": 1 / np.log(2), "10": 1 / np.log(10)}  # of a logarithm to each base
DOUBLE_ERROR = 1e-7  # of a score that was summed in double precision
HUGE = 1e8  # a larger score stands for infinity
MIN_KNOWN = 20  # scores, from which a formula can be read
UNDERFLOW_BEYOND = 100  # even single precision holds a probability of exp(−100)
# Just before a product underflows it loses digits, so the lowest scores are not trusted.
TRUSTED_SHARE, LOST_SHARE = 0.8, 0.7  # of the size of the lowest finite score


@dataclass
class Scores:
    rows: Rows  # the test images
    logs: ndarray  # (rows, classes)
    tolerance: ndarray  # (rows, classes), infinite where a score is lost
    vanished: ndarray  # (rows, classes): a probability of 0 that printing does not explain
    lost_beyond: float  # the size that a lost score must have at least
    is_relative: bool  # as for posteriors: only the differences within a row mean something
    are_probabilities: bool

    @cached_property
    def known(self) -> ndarray:
        return np.isfinite(self.tolerance)

    @cached_property
    def target(self) -> ndarray:
        return self.in_tolerances(self.logs)

    @cached_property
    def class_columns(self) -> ndarray:
        """What adding 1 to the scores of each class does: (classes, cells)."""
        ones = np.eye(self.logs.shape[1])[:, None]
        return self.in_tolerances(ones.repeat(len(self.rows), axis=1))

    @cached_property
    def scales(self) -> list[float]:
        if self.are_probabilities:
            return [1.0]
        signs = [1] if np.median(self.logs[self.known]) < 0 else [1, -1]
        return [sign * scale for sign in signs for scale in SCALES.values()]

    def part(self, places: ndarray) -> "Scores":
        return replace(
            self,
            rows=tuple(np.array(self.rows)[places].tolist()),
            logs=self.logs[places],
            tolerance=self.tolerance[places],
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
        too_high = np.abs(self.as_printed(scores)) < self.lost_beyond
        if self.is_relative:
            too_high &= ~self.vanished
        too_high |= self.vanished & (np.abs(scores) < UNDERFLOW_BEYOND)
        return not too_high[~self.known].any()

    def form(self, scale: float) -> str:
        if self.are_probabilities:
            return "posteriors" if self.is_relative else "joint probabilities"
        base = next(base for base in SCALES if SCALES[base] == abs(scale))
        kind = "posteriors" if self.is_relative else "joint scores"
        return f"{kind}, as {'negative ' if scale < 0 else ''}logarithms to base {base}"


def read_scores(table: ndarray) -> Scores:
    finite = np.abs(table) < HUGE
    half_unit = _units(np.where(finite, table, 0)) / 2
    whole = 100 if np.isclose(table.sum(axis=1), 100, rtol=0.02).mean() > 0.5 else 1
    are_probabilities = bool(((table[finite] >= 0) & (table[finite] <= whole)).all())
    if are_probabilities:
        logs = np.log(table / whole)
        tolerance = -np.log1p(-half_unit / table)
    else:
        logs = np.where(finite, table, np.inf)
        tolerance = half_unit

    is_lost = ~np.isfinite(logs)
    logs[is_lost] = np.inf
    sizes = np.abs(logs)
    lowest = sizes[~is_lost].max(initial=0)
    known = sizes <= (TRUSTED_SHARE if is_lost.any() else 1) * lowest
    if len(np.unique(logs[known])) < MIN_KNOWN:
        causes = "Print logarithms with four decimals or more, and smooth so that none is log 0."
        raise InputError(f"Nearly all its scores are the same, or 0, infinite or NaN. {causes}")

    best = sizes.min(axis=1, keepdims=True)
    is_relative = bool(best[np.isfinite(best)].max() <= 1 + np.log2(table.shape[1]))
    if is_relative:
        tolerance = tolerance + np.take_along_axis(tolerance, sizes.argmin(axis=1)[:, None], axis=1)
    vanished = is_lost
    if is_relative or are_probabilities:  # a losing class may be rounded to 0
        vanished = is_lost & np.isinf(best)
    least = np.median(tolerance[known]) + DOUBLE_ERROR  # so that no few scores outweigh the rest
    tolerance = np.where(known, tolerance.clip(least), np.inf)
    rows = tuple(range(len(table)))
    lost_beyond = LOST_SHARE * lowest - is_relative * np.log2(table.shape[1])
    return Scores(rows, logs, tolerance, vanished, lost_beyond, is_relative, are_probabilities)


def _units(numbers: ndarray) -> ndarray:
    """The place to which each was rounded, if all have as many decimals or as many digits."""
    is_normal = np.abs(numbers) > np.finfo(float).tiny
    leading_place = 10 ** np.floor(np.log10(np.abs(numbers)))
    by_digits = leading_place * printed_unit((numbers / leading_place)[is_normal])
    return np.maximum(by_digits, printed_unit(numbers))
