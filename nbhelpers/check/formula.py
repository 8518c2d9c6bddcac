"""Find the programs that give some printed scores.

A score is a term for each feature, plus a constant for its class. First the constants are left
free, and one step of the program is changed at a time, for as long as the terms then fit better.
After that, the constants show the denominator and the prior.
"""

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np

from . import program as ways
from .assignment import Assignment
from .fitting import Fit, Fitter
from .program import Program, Way
from .scores import SCALES, Scores

SAMPLE_SIZE = 32  # test images, on which programs are tried before all are scored
EXACT = 1.3  # tolerances: more than 1, since the fitted numbers are not exact
BETTER = 1.25  # so many times smaller must an error be to count as smaller
ALIKE = 3  # times the error of the best terms
WORTH_FITTING = 100  # likewise
TINY_K = 1e-4  # if it gives the same scores as no smoothing, then no smoothing is likelier
SMALL_K = 0.001  # a start from which no likelihood exceeds 1
SINGLE_ERROR = 6e-5  # of a score that was summed in single precision, relative to its size
SINGLE_BIAS = 20  # such a score may be off by so many times the error of the terms


class FormulaReader:
    def __init__(self, scores: Scores, assignment: Assignment) -> None:
        self.assignment = assignment
        self.whole = Fitter(scores, assignment)
        most_known = np.argsort(-scores.known.sum(axis=1), kind="stable")
        self.sample = Fitter(scores.part(most_known[:SAMPLE_SIZE]), assignment)
        self.terms = self._find_terms()

        # The program's own arithmetic may be coarser than its printing.
        size = np.median(np.abs(self.whole.predict(self.terms.program)[scores.known]))
        single = SINGLE_ERROR * size / np.median(scores.tolerance[scores.known])
        self.allowed_error = EXACT + min(single, SINGLE_BIAS * self.terms.error)

    def _find_terms(self) -> Fit:
        best = self._fit_terms(Program())
        if self.whole.scores.vanished.any() or best.program.k < TINY_K:
            best = self._fit_terms(ways.NO_SMOOTHING)
        improved = True
        while improved:
            improved = False
            for program in self._neighbours(best.program):
                if best.error <= EXACT:
                    return best
                found = self._fit_terms(program)
                if BETTER * found.error < best.error:
                    best, improved = found, True
        return best

    def _fit_terms(self, program: Program) -> Fit:
        return self.sample.fit(program._replace(prior=ways.ANY_CONSTANT))

    def _neighbours(self, program: Program) -> Iterator[Program]:
        plain = Program(program.features, program.order)
        yield plain
        is_binary = self.sample.counts(program).V == 2
        rules = [ways.COMPLEMENT, ways.LEFT_OUT] if is_binary else [ways.LEFT_OUT]
        for blanks in rules:  # with these, the terms show the denominator
            yield program._replace(blanks=blanks)
            for denominator in ways.FITTED_DENOMINATORS:
                yield plain._replace(blanks=blanks, denominator=denominator)
        for features in ways.ASSIGNED_FEATURES, *self.assignment.feature_slips:
            yield program._replace(features=features)
        for order in ways.IN_ORDER, *ways.SHIFTS, *ways.LAST_LOST:
            yield program._replace(order=order)

        start = plain._replace(blanks=program.blanks)
        for smoothing in ways.OVER_N:
            yield start._replace(smoothing=smoothing, denominator=ways.JUST_N, k=SMALL_K)
        for smoothing in ways.OVER_N_PLUS_D:
            yield start._replace(smoothing=smoothing, denominator=ways.PLUS_D)
        yield start._replace(terms=ways.NO_LOGS)

    def read(self) -> list[Fit]:
        """The programs that give every score, of the most specific kind that has any."""
        if self.terms.error > self.allowed_error:
            return self._explaining(self._with_integers())
        terms = self.terms.program
        fits = self._named([terms])
        if fits and fits[0].error <= EXACT:
            return fits

        # Some changes show only in the constants, such as one more column of blank pixels.
        others = map(self._fit_terms, self._neighbours(terms))
        alike = [fit for fit in [*others, self.terms] if fit.error <= ALIKE * self.terms.error]
        self.terms = min(alike, key=lambda fit: len(fit.program.slips))
        fits = self._named([fit.program for fit in alike])
        if not fits:
            fits = self._fitted(ways.FITTED_DENOMINATORS, [ways.SHARES])
            fits += self._fitted([self.terms.program.denominator], ways.FITTED_PRIORS)
        if not fits and len(self.assignment.data.classes) > 2:  # or two slips may fit by chance
            fits = self._fitted(ways.DENOMINATORS, ways.FITTED_PRIORS)
            fits += self._fitted(ways.FITTED_DENOMINATORS, ways.PRIORS)
        return fits or self._explaining([self.terms])

    def _named(self, all_terms: list[Program]) -> list[Fit]:
        programs = [
            terms._replace(denominator=denominator, prior=prior)
            for terms, denominator, prior in product(all_terms, ways.DENOMINATORS, ways.PRIORS)
        ]
        nearest: dict[str, Program] = {}  # for each set of slips
        for error, program in sorted(map(self.sample.compare, programs), key=lambda f: f.error):
            if error <= WORTH_FITTING * self.terms.error:
                nearest.setdefault(str(program.slips), program)
        return self._explaining(map(self.sample.fit, nearest.values()))

    def _fitted(self, denominators: list[Way], priors: list[Way]) -> list[Fit]:
        return self._explaining(
            self.sample.fit(self.terms.program._replace(denominator=denominator, prior=prior, d=0))
            for denominator, prior in product(denominators, priors)
        )

    def _with_integers(self) -> Iterator[Fit]:
        """Cutting off decimals leaves no slope to follow, so each round k is tried."""
        if (self.sample.scores.logs % 1 == 0).all():
            for k, scale, prior in product(ways.ROUND_KS, SCALES, [ways.SHARES, ways.NO_PRIOR]):
                yield self.sample.compare(
                    Program(terms=ways.INTEGERS, prior=prior, k=k, scale=scale)
                )

    def _explaining(self, on_sample: Iterable[Fit]) -> list[Fit]:
        """Those that give all the scores: exactly, if any does."""
        fits = []
        for error, program in on_sample:
            if error <= ALIKE:  # it may be exact, with a slightly better k
                fits.append(self.whole.fit(program))
            elif error <= self.allowed_error:
                fits.append(self.whole.compare(program))
        fits = [fit for fit in fits if self._explains(fit)]
        return [fit for fit in fits if fit.error <= EXACT] or fits

    def _explains(self, fit: Fit) -> bool:
        may_be_chance = len(fit.program.slips) >= len(self.assignment.data.classes)
        if fit.error > (EXACT if may_be_chance else self.allowed_error):
            return False
        return self.whole.scores.may_lose(self.whole.predict(fit.program))
