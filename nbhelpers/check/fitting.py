"""Fit the numbers in a Program to printed scores, by least squares."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.optimize import least_squares

from .assignment import Assignment
from .counts import Counts
from .program import ANY_CONSTANT, Program
from .scores import SCALES, Scores

LOG_K_RANGE = np.log(1e-12), np.log(1e4)
FAR = 1e15  # stands for an infinite difference
ENOUGH_GAIN = 0.01  # the fit ends when a step gains less than this share


class Fit(NamedTuple):
    error: float  # the largest difference from the printed scores, in tolerances; at least 1
    program: Program


class Fitter:
    def __init__(self, scores: Scores, assignment: Assignment) -> None:
        self.scores = scores
        self.assignment = assignment
        self.target = scores.in_tolerances(scores.logs)
        ones = np.eye(scores.logs.shape[1])[:, None].repeat(len(scores.rows), axis=1)
        self.class_columns = scores.in_tolerances(ones)  # what adding 1 to each class's scores does

    def counts(self, program: Program) -> Counts:
        return self.assignment.counts(program.features, program.order, self.scores.rows)

    def predict(self, program: Program) -> ndarray:
        return self.counts(program).scores(program)

    def gaps(self, program: Program) -> ndarray:
        """The printed scores less the program's, and NaN where they are not known."""
        gaps = self.scores.as_printed(self.scores.logs - self.predict(program))
        return np.where(self.scores.known, gaps, np.nan)

    def fit(self, program: Program) -> Fit:
        """Find k, and d if the program has one."""

        def with_numbers(numbers: ndarray) -> Program:
            k = np.exp(np.clip(numbers[0], *LOG_K_RANGE))
            return program._replace(k=k, d=np.sinh(numbers[-1]))

        def residuals(numbers: ndarray) -> ndarray:
            return self._solve(with_numbers(numbers))[0]

        start = [np.log(program.k)]
        if first_d := program.denominator.first_d or program.prior.first_d:
            start.append(np.arcsinh(program.d or first_d))  # like a logarithm, but d may be 0
        found = least_squares(residuals, start, ftol=ENOUGH_GAIN, xtol=1e-11)
        return self.compare(with_numbers(found.x))

    def compare(self, program: Program) -> Fit:
        """With k and d as they are."""
        residuals, scale = self._solve(program)
        nearest = min(SCALES, key=lambda usual: abs(usual - scale))
        return Fit(np.abs(residuals).max(initial=1), program._replace(scale=nearest))

    def _solve(self, program: Program) -> tuple[ndarray, float]:
        """The residuals and the scale. ANY_CONSTANT gets the constants and scale that suit best."""
        predicted = self.scores.in_tolerances(self.predict(program))
        predicted[~np.isfinite(predicted)] = FAR
        if program.prior != ANY_CONSTANT:
            return self.target - predicted, program.scale
        columns = np.vstack([self.class_columns, predicted]).T
        weights = np.linalg.lstsq(columns, self.target)[0]
        return self.target - columns @ weights, program.scale * weights[-1]
