"""The finding on a table of scores."""

import numpy as np
from numpy import ndarray

from ..text import decimal, pct
from . import program as ways
from .assignment import Assignment
from .finding import Finding, common_slips, either
from .fitting import Fit, Fitter
from .formula import BETTER, FormulaReader
from .program import Program
from .scores import DOUBLE_ERROR, Scores, read_scores

NEARLY_RIGHT = 0.003  # the typical difference from the right score, relative to its size
RELATED = 0.25  # so much more often than by chance must the labels agree


def judge_scores(table: ndarray, assignment: Assignment, k: float | None) -> Finding:
    scores, slips = _in_order(read_scores(table), assignment)
    reader = FormulaReader(scores, assignment)
    fits = reader.read()
    if not fits:
        return _differs(reader)

    fits.sort(key=lambda fit: len(fit.program.slips))
    program = _rounded(fits[0], reader.whole, k)
    if np.isfinite(reader.whole.predict(program)[scores.vanished]).any():
        slips.append("underflow")
    simplest = [fit.program.slips for fit in fits if len(fit.program.slips) == len(program.slips)]
    right = Program(k=program.k if program.smoothing == ways.ADD_K else k or 1)
    assigned = reader.whole.counts(right).formula(right)

    finding = _finding("slip", reader.whole, right._replace(scale=program.scale))
    finding.slips = list(dict.fromkeys(common_slips(simplest) + slips))
    finding.formula = reader.whole.counts(program).formula(program)
    if "{k}" in program.smoothing.text:
        finding.k = program.k

    if program.prior == ways.ANY_CONSTANT:
        finding.note = "Each class is off by a constant: check the prior and the denominator."
        prior = np.exp(np.nanmean(reader.whole.gaps(program), axis=0) / program.scale)
        if np.isclose(prior.sum(), 1, atol=0.01) and not scores.is_relative:
            finding.slips.append("wrong-prior")
            finding.note = f"Your P(c) is {', '.join(f'{share:.4g}' for share in prior)}."
    elif program.slips != common_slips(simplest):
        finding.formula = ""
        finding.note = f"It is {either(simplest)}: these scores cannot tell which."
    elif finding.slips:
        if finding.formula != assigned:
            finding.note = f"Yours: {finding.formula}. The assignment: {assigned}."
    elif k and program.k != k:
        finding.verdict = "differs"
        finding.note = f"These scores are right for k = {decimal(program.k)}, not {decimal(k)}."
    else:
        finding.verdict, finding.formula = "right", assigned
        if hidden := _hidden_slips(fits, reader.whole):
            finding.note = (
                f"These scores cannot rule out {either(hidden)}. For that, add up the joint "
                "scores in double precision, and print more decimals."
            )
    return finding


def _in_order(scores: Scores, assignment: Assignment) -> tuple[Scores, list[str]]:
    """Give each row its test image, even if it stands in its neighbour's place."""
    n = len(scores.rows)
    right_labels = assignment.labels(Program())
    labels = np.abs(scores.logs).argmin(axis=1)
    inner = np.arange(1, n - 1)
    for step in 1, -1:
        agreement = np.mean(labels[inner] == right_labels[inner + step])
        if agreement > np.mean(labels == right_labels[:n]) + RELATED:
            return scores.part(inner)._replace(rows=tuple(inner + step)), ["test-off-by-one"]
    return scores, ["last-image-lost"] if n < len(right_labels) else []


def _hidden_slips(fits: list[Fit], fitter: Fitter) -> list[list[str]]:
    """The single slips that fit, without those that change nothing, as N + 2k for pixels."""
    hidden = []
    for _, program in fits:
        change = fitter.predict(program) - fitter.predict(Program(k=program.k, scale=program.scale))
        if len(program.slips) == 1 and np.abs(change).max() > DOUBLE_ERROR:
            hidden.append(program.slips)
    return hidden


def _rounded(found: Fit, fitter: Fitter, given_k: float | None) -> Program:
    """With the given k if it fits, or else the roundest numbers that do."""
    program = found.program
    candidates = [program._replace(k=given_k)] if given_k else []
    for digits in range(1, 7):
        k = float(f"{program.k:.{digits}g}")
        d = float(f"{program.d:.{digits}g}")
        candidates.append(program._replace(k=k, d=d))
    fits = map(fitter.compare, candidates)
    return next((fit.program for fit in fits if fit.error <= BETTER * found.error), program)


def _finding(verdict: str, fitter: Fitter, right: Program) -> Finding:
    """With the share of labels that are true, and that agree with the right classifier's."""
    scores = fitter.scores
    labels = np.nan_to_num(scores.logs / right.scale, posinf=-np.inf).argmax(axis=1)
    right_labels = fitter.predict(Program(k=right.k)).argmax(axis=1)
    return Finding(
        verdict,
        form=scores.form(right.scale),
        accuracy=np.mean(labels == fitter.assignment.truth.take(scores.rows)),
        agreement=np.mean(labels == right_labels),
    )


def _differs(reader: FormulaReader) -> Finding:
    """Say how far the scores are from the right classifier's."""
    fitter, scores = reader.whole, reader.whole.scores
    typical = np.median(scores.logs[scores.known])
    right = reader.sample.fit(Program(scale=reader.terms.program.scale)).program
    is_near = np.nanmedian(np.abs(fitter.gaps(right))) < NEARLY_RIGHT * abs(typical)
    if not is_near:  # a k and a base that fit nothing mean nothing
        right = Program(scale=-1 if typical > 0 else 1)

    finding = _finding("differs", fitter, right)
    agreement = finding.agreement or 0
    if is_near:
        finding.k = float(f"{right.k:.2g}")
        kind = "nearly right, as after rounding the likelihoods, or a small slip"
    else:
        finding.form = "scores"
        is_related = agreement > 1 / scores.logs.shape[1] + RELATED
        kind = "far from the assignment's" if is_related else "unrelated to the assignment's"
    gaps = np.abs(fitter.gaps(right))
    worst = scores.rows[np.nanargmax(gaps) // gaps.shape[1]]
    finding.note = (
        f"The scores are {kind}. {pct(agreement)} of the labels agree with the right classifier's. "
        f"A typical score is off by {np.nanmedian(gaps):.3g}, and one of test image {worst} "
        f"(counting from 0) by {np.nanmax(gaps):.3g}."
    )
    return finding
