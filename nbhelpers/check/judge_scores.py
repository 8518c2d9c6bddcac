"""The finding on a table of scores."""

import numpy as np
from numpy import ndarray

from ..text import decimal, pct
from . import program as ways
from .assignment import Assignment
from .finding import Finding, comes_near, common_slips, either
from .fitting import Fit
from .formula import FormulaReader
from .program import Program
from .scores import Scores, read_scores
from .terms import BETTER, fit_terms

COARSE = 0.001  # a tolerance that hides small slips
NEARLY_RIGHT = 0.5  # the typical difference, in natural logarithms
RELATED = 0.5  # the correlation with the assignment's scores, within an image
MUCH_NEARER = 3  # times; then the nearest program's slips are given as a lead


def judge_scores(table: ndarray, assignment: Assignment, k: float | None) -> Finding:
    scores = read_scores(table)
    reader = FormulaReader(scores, assignment)
    fits = reader.read()
    if not fits:
        return _differs(reader)

    program = _rounded(fits[0], reader, k)
    explanations = [reader.slips(each.program) for each in fits]
    right = Program(k=program.k if program.smoothing == ways.ADD_K else k or 1)
    finding = _with_shares("slip", scores, program, right, assignment)
    finding.k = program.k if program.uses_k else None
    finding.formula = assignment.formula(program)
    finding.slips = common_slips(explanations)

    if k and finding.k and finding.k != k and not explanations[0]:
        finding.verdict = "differs"
        finding.note = f"These scores are right for k = {decimal(program.k)}, not {decimal(k)}."
    elif program.prior == ways.ANY_CONSTANT:
        cause = "so the prior or the denominator is wrong"
        finding.note = f"Each class's scores are off by a constant, {cause}."
    elif len(fits) > 1:
        finding.formula = ""
        finding.note = f"It is {either(explanations)}: these scores cannot tell which."
    elif not finding.slips:
        finding.verdict = "right"
        if scores.is_relative or np.median(scores.tolerance) > COARSE:
            finding.note = "Joint scores with four decimals or more would rule out small slips."
    elif program.slips and finding.formula != assignment.formula(right):
        finding.note = f"Yours: {finding.formula}. The assignment: {assignment.formula(right)}."
    return finding


def _rounded(found: Fit, reader: FormulaReader, given_k: float | None) -> Program:
    """With the given k if it fits, or else the roundest numbers that do."""
    program = found.program
    candidates = [program._replace(k=given_k)] if given_k else []
    for digits in range(1, 7):
        k, d = (float(f"{number:.{digits}g}") for number in (program.k, program.d))
        candidates += [program._replace(k=k, d=d), program._replace(k=k)]
    fits = map(reader.whole(program).compare, candidates)
    return next((fit.program for fit in fits if fit.error <= BETTER * found.error), program)


def _with_shares(
    verdict: str, scores: Scores, program: Program, right: Program, assignment: Assignment
) -> Finding:
    signed = np.where(np.isfinite(scores.logs), scores.logs / program.scale, -np.inf)
    labels = signed.argmax(axis=1)
    right_labels = assignment.scores(right, scores.rows).argmax(axis=1)
    return Finding(
        verdict,
        form=scores.form(program.scale),
        accuracy=np.mean(labels == assignment.truth[: len(labels)]),
        agreement=np.mean(labels == right_labels),
    )


def _differs(reader: FormulaReader) -> Finding:
    """Say how far the scores are from the right classifier's, at the k and scale that suit."""
    scores, assignment = reader.scores, reader.assignment
    plain = fit_terms(Program(), reader.sample)
    right = reader.sample.fit(plain.program._replace(prior=ways.SHARES)).program
    printed = scores.as_printed(scores.logs)
    expected = scores.as_printed(assignment.scores(right, scores.rows))
    gaps = np.abs(printed - expected)
    is_near = np.median(gaps[scores.known]) < NEARLY_RIGHT * abs(right.scale)
    if not is_near:  # then the fitted k and scale mean nothing
        is_negated = np.median(scores.logs[scores.known]) > 0 and right.scale < 0
        right = Program(scale=-1.0 if is_negated else 1.0)
        expected = scores.as_printed(assignment.scores(right, scores.rows))
        gaps = np.abs(printed - expected)

    finding = _with_shares("differs", scores, right, right._replace(scale=1.0), assignment)
    if is_near:
        finding.k = float(f"{right.k:.2g}")
        kind = "nearly right, as after rounding the likelihoods"
    else:
        finding.form = "scores"
        is_related = _correlation(printed, expected, scores.known) > RELATED
        kind = (
            "related to the assignment's, but not close"
            if is_related
            else "unrelated to the assignment's"
        )
    image, c = np.unravel_index(np.where(scores.known, gaps, 0).argmax(), gaps.shape)
    finding.note = (
        f"The scores are {kind}. {pct(finding.agreement or 0)} of the labels agree with the right "
        f"classifier's, and a typical score is off by {np.median(gaps[scores.known]):.3g}. "
        f"The furthest is for test image {image} (from 0) and class "
        f"{assignment.data.class_names[c]}: {printed[image, c]:.6g}, not {expected[image, c]:.6g}."
    )
    nearest = reader.terms
    if nearest.program.slips and MUCH_NEARER * nearest.error < plain.error:
        finding.note += f" {comes_near(nearest.program.slips)}"
    return finding


def _correlation(printed: ndarray, expected: ndarray, known: ndarray) -> float:
    """Within images, since any two programs agree that much ink is unlikely."""
    centred = [
        each - each.sum(axis=1, where=known, keepdims=True) / known.sum(axis=1, keepdims=True)
        for each in (printed, expected)
    ]
    return np.corrcoef(centred[0][known], centred[1][known])[0, 1]
