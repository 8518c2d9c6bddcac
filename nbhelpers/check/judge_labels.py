"""The finding on labels or a confusion matrix. They prove little, so only a list is tried."""

from functools import lru_cache

import numpy as np
from numpy import ndarray

from . import program as ways
from .assignment import Assignment
from .finding import Finding, common_slips, either
from .outputs import Match, as_labels, as_matrix, fault_in_sums
from .program import Program

Ks = tuple[float, ...]
LEAST_DOUBLE = np.log(5e-324)
FEW = 4  # images; any small mistake, or a k that is not round, may change so many labels
NEAR = 0.03  # of the images
ASK = "Print scores, and check can read your formula."
TOO_SLIGHT = *ways.LINE_ENDS, *ways.LAST_MISSED[1:]
# The slips that change many labels, besides those in the features.
LARGE_SLIPS = [
    Program(order=ways.SHIFTS[0]),
    Program(order=ways.SHIFTS[1]),
    Program(blanks=ways.LEFT_OUT),
    Program(terms=ways.NO_LOGS),
    Program(terms=ways.INTEGERS),
    ways.NO_SMOOTHING,
    ways.NO_SMOOTHING._replace(smoothing=ways.ZEROS_SKIPPED),
]


def judge_labels(table: ndarray, assignment: Assignment, k: float | None) -> Finding:
    n = len(assignment.truth)
    is_matrix = table.shape[1] > 1
    compare = as_matrix if is_matrix else as_labels

    def match(slips: list[str], labels: ndarray) -> Match:
        """The nearest way of printing these labels. If none is near, then one without a slip."""
        matches = compare(table, labels, assignment)
        best = min(matches, key=lambda m: (min(*m.misses, NEAR * n), len(m.slips), min(m.misses)))
        return best._replace(slips=slips + best.slips)

    ks = (k,) if k else ways.ROUND_KS
    right = match([], _labels(Program(), ks, assignment))
    misses = right.misses.min()
    finding = Finding("slip", ASK, form=right.form, accuracy=right.accuracy)
    finding.agreement = max(0, 1 - misses / n)
    if not misses:
        finding.verdict = "slip" if right.slips else "right"
        finding.slips = right.slips
        finding.k = ks[right.misses.argmin()]
        finding.note = f"A small slip may change no label, and k is only roughly known. {ASK}"
        return finding

    # The two numbers in a matrix of two classes, or one class for every image, fit by chance.
    if misses > FEW and table.size > 4 and np.ptp(table) > 0:
        ks = (k,) if k else ways.USUAL_KS
        features = [Program(way) for way in assignment.feature_slips if way not in TOO_SLIGHT]
        matches = [match(p.slips, _labels(p, ks, assignment)) for p in features + LARGE_SLIPS]
        matches.append(match(["underflow"], _labels(Program(), ks, assignment, LEAST_DOUBLE)))
        if exact := [each for each in matches if 0 in each.misses]:
            explanations = [each.slips for each in exact]
            finding.slips = common_slips(explanations)
            finding.form, finding.accuracy = exact[0].form, exact[0].accuracy
            finding.note = f"It fits {either(explanations)}. {ASK}"
            return finding

    finding.verdict = "differs"
    agreeing = f"{finding.agreement * n:.0f} of {n} labels agree with the right classifier's. {ASK}"
    finding.note = (
        f"{fault_in_sums(table, assignment)}At most {agreeing}" if is_matrix else agreeing
    )
    return finding


@lru_cache(64)
def _labels(program: Program, ks: Ks, assignment: Assignment, least: float = -np.inf) -> ndarray:
    """(ks, images)"""
    if "{k}" not in program.smoothing.text:
        ks = ks[:1]
    return np.array([assignment.labels(program._replace(k=k), least) for k in ks])
