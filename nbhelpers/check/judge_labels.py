"""The finding on labels or a confusion matrix. They prove little, so only a list is tried."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy import ndarray

from . import program as ways
from .assignment import Assignment
from .finding import Finding, comes_near, common_slips, either
from .outputs import Ks, Match, as_labels, as_matrix, faults_in_sums
from .program import Program

LEAST_DOUBLE = np.log(5e-324)
FEW = 4  # images; any small mistake, or a k that is not round, may change so many labels
NEAR = 0.03  # of the images
ASK = "Print scores, and check can read your formula."


def judge_labels(table: ndarray, assignment: Assignment, k: float | None) -> Finding:
    n = len(assignment.truth)
    ks = (k,) if k else ways.ROUND_KS
    right = _match(table, assignment, [], ks, _labels(Program(), ks, assignment))
    agreement = max(0, 1 - right.misses / n)
    finding = Finding("slip", ASK, form=right.form, accuracy=right.accuracy, agreement=agreement)
    if not right.misses:
        finding.verdict = "slip" if right.slips else "right"
        finding.slips, finding.k = right.slips, right.k
        finding.note = f"A small slip may change no label, and k is only roughly known. {ASK}"
        return finding

    variants = _variants((k,) if k else ways.USUAL_KS, assignment)
    matches = [_match(table, assignment, *variant) for variant in variants]
    best = min(matches, key=lambda match: match.misses)
    exact = [match.slips for match in matches if not match.misses]
    # The two numbers in a matrix of two classes, or one class for every image, fit by chance.
    may_be_chance = right.misses <= FEW or table.size == 4 or np.ptp(table) == 0
    if exact and not may_be_chance:
        finding.slips, finding.form, finding.accuracy = (
            common_slips(exact),
            best.form,
            best.accuracy,
        )
        if len(exact) == 1:
            finding.k = best.k
        else:
            finding.note = f"It fits {either(exact)}. {ASK}"
        return finding

    is_matrix = table.shape[1] > 1
    at_most = "At most " if is_matrix else ""
    leads = [f"{at_most}{agreement * n:.0f} of {n} labels agree with the right classifier's."]
    nearest = best if 2 * best.misses < right.misses else right
    if exact:
        leads.append(f"It fits {either(exact)}, but that may be chance.")
    elif nearest.slips and nearest.misses <= NEAR * n:
        leads.append(comes_near(nearest.slips))
    elif is_matrix:
        leads += faults_in_sums(table, assignment)
    finding.verdict, finding.note = "differs", " ".join([*leads, ASK])
    return finding


def _match(
    table: ndarray, assignment: Assignment, slips: list[str], ks: Ks, labels: ndarray
) -> Match:
    """The nearest way of printing these labels. If none is near, then one without a slip."""
    far = NEAR * len(assignment.truth)
    compare = as_matrix if table.shape[1] > 1 else as_labels
    best = min(
        compare(table, labels, ks, assignment),
        key=lambda m: (min(m.misses, far), len(m.slips), m.misses),
    )
    return best._replace(slips=list(dict.fromkeys(slips + best.slips)))


def _variants(ks: Ks, assignment: Assignment) -> Iterator[tuple[list[str], Ks, ndarray]]:
    """The slips that change many labels, each with its ks and its labels."""
    too_slight = *ways.LINE_ENDS, *ways.LAST_MISSED[1:]
    programs = [Program(features=way) for way in assignment.feature_ways if way not in too_slight]
    programs += [Program(order=way) for way in ways.ORDERS if way.lost_labels and way.is_n_lowered]
    programs += [Program(terms=ways.NO_LOGS), Program(terms=ways.INTEGERS)]
    programs += [Program(blanks=ways.LEFT_OUT)]
    for program in programs:
        yield program.slips, ks, _labels(program, ks, assignment)
    for smoothing in ways.UNSMOOTHED, ways.ZEROS_SKIPPED:
        program = Program(smoothing=smoothing, denominator=ways.JUST_N)
        yield program.slips, (0,), _labels(program, (0,), assignment)
    yield ["underflow"], ks, _labels(Program(), ks, assignment, LEAST_DOUBLE)


@lru_cache(64)
def _labels(program: Program, ks: Ks, assignment: Assignment, least: float = -np.inf) -> ndarray:
    """(ks, images). Scores below `least` underflow, and then tie."""
    scores = np.array([assignment.scores(program._replace(k=k), assignment.all_rows) for k in ks])
    return scores.clip(least).argmax(axis=2)
