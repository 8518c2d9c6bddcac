"""Fit the numbers in a Program to printed scores, by least squares."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.optimize import least_squares

from .assignment import Assignment
from .program import ANY_CONSTANT, Program
from .scores import Scores

LOG_K_RANGE = np.log(1e-12), np.log(1e4)
FAR = 1e15  # stands for an infinite difference
ENOUGH_GAIN = 0.01  # the fit ends when a step gains less than this share
EXACT = 1.1  # an error that leaves nothing to gain
MARGIN = 1.5  # times the tolerance, since the fitted numbers are not exact


class Fit(NamedTuple):
    program: Program
    error: float  # the largest difference from the printed scores, in tolerances; at least 1
    excess: float  # the most by which a difference exceeds what rounding explains
    constants: ndarray  # what ANY_CONSTANT adds to each class's scores


class Fitter(NamedTuple):
    scores: Scores
    assignment: Assignment

    def fit(self, program: Program, any_scale: bool = False) -> Fit:
        """Find k, and d if the denominator has one."""

        def with_numbers(numbers: ndarray) -> Program:
            k = np.exp(np.clip(numbers[0], *LOG_K_RANGE))
            return program._replace(k=k, d=numbers[-1])

        def residuals(numbers: ndarray) -> ndarray:
            return self._solve(with_numbers(numbers), any_scale)[0]

        as_it_is = self.compare(program, any_scale)
        if as_it_is.error <= EXACT:
            return as_it_is
        start = [np.log(program.k)]
        if program.denominator.is_fitted:
            start.append(program.d)
        found = least_squares(residuals, start, ftol=ENOUGH_GAIN, xtol=1e-11)
        return self.compare(with_numbers(found.x), any_scale)

    def compare(self, program: Program, any_scale: bool = False) -> Fit:
        """With k and d as they are. With `any_scale`, the program gets the nearest usual scale."""
        residuals, constants, scale = self._solve(program, any_scale)
        nearest = min(self.scores.scales, key=lambda usual: abs(usual - scale))
        errors = np.abs(residuals)
        excess = (errors - MARGIN) * self.scores.tolerance[self.scores.known]
        return Fit(program._replace(scale=nearest), max(1, errors.max()), excess.max(), constants)

    def _solve(self, program: Program, any_scale: bool) -> tuple[ndarray, ndarray, float]:
        """The residuals, with the constants and the scale that make them least."""
        scores = self.scores
        predicted = scores.in_tolerances(self.assignment.scores(program, scores.rows))
        predicted[~np.isfinite(predicted)] = FAR
        residuals = scores.target - predicted
        if program.prior != ANY_CONSTANT:
            return residuals, np.zeros(scores.logs.shape[1]), program.scale

        columns = np.vstack([scores.class_columns, any_scale * predicted]).T
        weights = np.linalg.lstsq(columns, residuals)[0]
        return residuals - columns @ weights, weights[:-1], program.scale * (1 + weights[-1])
