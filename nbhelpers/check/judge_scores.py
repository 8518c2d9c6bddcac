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
UNRELATED = 0.25  # of the labels that chance would get wrong, fewer than this share agree
# A program's slips are given as a lead if it is so near, and so many times nearer than without.
NEAR, MUCH_NEARER = 2, 3


def judge_scores(table: ndarray, assignment: Assignment, k: float | None) -> Finding:
    scores = read_scores(table)
    reader = FormulaReader(scores, assignment)
    fits = reader.read()
    if not fits:
        return _differs(reader)

    program = _rounded(fits[0], reader, k)
    explanations = [reader.slips(each.program) for each in fits]
    right = Program(k=program.k if program.smoothing == ways.ADD_K else k or 1)
    finding = _finding("slip", scores, program, right.k, assignment)
    finding.k = program.k if program.uses_k else None
    finding.formula = assignment.formula(program)
    finding.slips = common_slips(explanations)

    if k and finding.k and finding.k != k and not explanations[0]:
        finding.verdict = "differs"
        finding.note = f"These scores are right for k = {decimal(program.k)}, not {decimal(k)}."
    elif program.prior == ways.ANY_CONSTANT:
        finding.note = (
            "Each class's scores are off by a constant: check the prior and the denominator."
        )
    elif len(fits) > 1:
        finding.formula = ""
        finding.note = f"It is {either(explanations)}: these scores cannot tell which."
    elif not finding.slips:
        finding.verdict = "right"
        if scores.is_relative or np.median(scores.tolerance) > COARSE:
            finding.note = "Joint scores with four decimals or more would rule out small slips."
        elif not scores.known.all():
            finding.note = "Some of the probabilities underflow to 0. Add their logarithms instead."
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


def _finding(
    verdict: str, scores: Scores, program: Program, k: float, assignment: Assignment
) -> Finding:
    """With the share of labels that are true, and that agree with the right classifier's at k."""
    signed = np.where(np.isfinite(scores.logs), scores.logs / program.scale, -np.inf)
    labels = signed.argmax(axis=1)
    right_labels = assignment.scores(Program(k=k), scores.rows).argmax(axis=1)
    return Finding(
        verdict,
        form=scores.form(program.scale),
        accuracy=np.mean(labels == assignment.truth[: len(labels)]),
        agreement=np.mean(labels == right_labels),
    )


def _differs(reader: FormulaReader) -> Finding:
    """Say how far the scores are from the right classifier's, at the k and scale that suit."""
    scores, assignment = reader.scores, reader.assignment
    printed = scores.as_printed(scores.logs)
    plain = fit_terms(Program(), reader.sample)
    fitted = reader.sample.fit(plain.program._replace(prior=ways.SHARES)).program
    for right in (
        fitted,
        Program(scale=np.sign(fitted.scale)),
    ):  # a k and a base that fit nothing mean nothing
        expected = scores.as_printed(assignment.scores(right, scores.rows))
        gaps = np.where(scores.known, np.abs(printed - expected), 0)
        typical_gap = np.median(gaps[scores.known])
        if typical_gap < NEARLY_RIGHT:
            break

    finding = _finding("differs", scores, right, right.k, assignment)
    if typical_gap < NEARLY_RIGHT:
        finding.k = float(f"{right.k:.2g}")
        kind = "nearly right, as after rounding the likelihoods, or a small slip"
    else:
        finding.form = "scores"
        kind = "related to the assignment's, but not close"
        chance = 1 / len(assignment.test_sizes)
        if (finding.agreement or 0) - chance < UNRELATED * (1 - chance):
            kind = "unrelated to the assignment's"
    image, c = np.unravel_index(gaps.argmax(), gaps.shape)
    finding.note = (
        f"The scores are {kind}. {pct(finding.agreement or 0)} of the labels agree with the right "
        f"classifier's, and a typical score is off by {typical_gap:.3g}. The furthest is for test "
        f"image {image} (counting from 0) and class {assignment.data.class_names[c]}: "
        f"{printed[image, c]:.6g}, not {expected[image, c]:.6g}."
    )
    nearest = reader.terms
    if nearest.program.slips and nearest.excess < min(NEAR, plain.excess / MUCH_NEARER):
        finding.note += f" {comes_near(nearest.program.slips)}"
    return finding
