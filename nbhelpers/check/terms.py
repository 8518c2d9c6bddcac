"""Step 1 of reading a formula: the terms of the sum.

A score is a term for each feature, plus a constant for its class. Here the constants are left
free. Starting from the assignment, one step of the program is changed at a time, for as long as
that fits the scores better.
"""

from collections.abc import Iterator

import numpy as np

from . import program as ways
from .assignment import Assignment
from .fitting import Fit, Fitter
from .program import Program

BETTER = 1.25  # so many times smaller must an error be to count as smaller
MUCH_BETTER = 2.5  # and for a slip to beat a simpler program
TINY_K = 1e-4  # if it gives the same scores as no smoothing, then no smoothing is likelier
USUAL_K_RANGE = 0.01, 10
SMALL_K = 0.001  # a start from which no likelihood exceeds 1


def fit_terms(program: Program, fitter: Fitter) -> Fit:
    return fitter.fit(program._replace(prior=ways.ANY_CONSTANT, scale=1.0), any_scale=True)


def find_terms(fitter: Fitter) -> Fit:
    best = assigned = fit_terms(Program(), fitter)
    start = None
    while best is not start and best.error > BETTER:
        start = best
        for program in _neighbours(start.program, fitter.assignment):
            found = fit_terms(program, fitter)
            if BETTER * found.error < best.error:
                best = found
            if best.error <= BETTER:
                break

    plain = Program(best.program.features, best.program.order)
    simpler = [assigned, fit_terms(plain, fitter)]
    if best.program.k < TINY_K or best.program.smoothing != ways.ADD_K:
        unsmoothed = plain._replace(smoothing=ways.UNSMOOTHED, denominator=ways.JUST_N)
        if best.program.blanks == ways.LEFT_OUT:
            unsmoothed = unsmoothed._replace(blanks=ways.LEFT_OUT)
        simpler.insert(0, fit_terms(unsmoothed, fitter))
    simplest = next((fit for fit in simpler if fit.error <= MUCH_BETTER * best.error), best)
    return fitter.fit(simplest.program)


def _neighbours(program: Program, assignment: Assignment) -> Iterator[Program]:
    plain = Program(program.features, program.order, k=np.clip(program.k, *USUAL_K_RANGE))
    complement = [ways.COMPLEMENT] if assignment.model(program).V == 2 else []
    for blanks in *complement, ways.LEFT_OUT:  # under these rules, the terms show the denominator
        yield from assignment.with_fitted_denominators(plain._replace(blanks=blanks))
    yield from with_other_counts(program, assignment)

    rules = [ways.LEFT_OUT] if program.blanks == ways.LEFT_OUT else [ways.COUNTED, *complement]
    for blanks in rules:
        start = plain._replace(blanks=blanks)
        for smoothing in ways.WITHOUT_KV:
            yield start._replace(smoothing=smoothing, denominator=ways.JUST_N, k=SMALL_K)
        for smoothing in ways.WITH_KV:
            yield start._replace(smoothing=smoothing)
    yield plain._replace(terms=ways.NO_LOGS)
    yield plain._replace(terms=ways.TIMES_PRIOR)


def with_other_counts(program: Program, assignment: Assignment) -> Iterator[Program]:
    for features in assignment.feature_ways:
        yield program._replace(features=features)
    for order in ways.ORDERS[1:]:
        yield program._replace(order=order)
