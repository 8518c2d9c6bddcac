"""The verdict on a file: try the reference, then each slip, then each pair of slips."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..recipes.threads import one_thread
from .exam import Exam
from .forms import readings
from .outputs import Matrix, Output, Scores
from .program import PRINTING, REFERENCE, SCORING, Program
from .reading import read_printed
from .search import distance, find_k, fits, is_vague, nearest_k
from .slips import SLIPS, Slip

Slips = tuple[Slip, ...]
FINE = 2.5e-4  # nats; a number that is rounded so little may show the least of slips
ENOUGH_FINE_NUMBERS = 100


class Explanation(NamedTuple):
    slips: Slips
    program: Program
    k: float
    output: Output

    @property
    def name(self) -> str:
        return "+".join(slip.name for slip in self.slips)


@dataclass(frozen=True)
class Verdict:
    word: str  # "right", "slip", "differs" or "unreadable"
    best: Explanation | None = None  # the simplest explanation, or for "differs" the nearest
    slips: Slips = ()  # those that the output proves, since every explanation has them
    rivals: Sequence[Explanation] = ()  # other explanations that give the same output
    fault: str = ""  # why it is unreadable


@one_thread
def judge(path: Path | str, exam: Exam, k: float | None = None) -> Verdict:
    try:
        with np.errstate(all="ignore"):  # a file may hold any number
            outputs = readings(read_printed(Path(path), exam.data), exam)
    except InputError as error:
        return Verdict("unreadable", fault=str(error))

    precise = [replace(output, in_doubles=True) for output in outputs if _is_fine(output)]
    return _explain(precise, k) or _explain(outputs, k) or Verdict("differs", _nearest(outputs, k))


def _is_fine(output: Output) -> bool:
    """Whether the numbers are so long that double precision can be told from single."""
    if not isinstance(output, Scores):
        return False
    low, high = output.logs
    telling = high < -0.01  # a posterior of 1 says little
    return (telling & (high - low < FINE)).sum() >= ENOUGH_FINE_NUMBERS


def _explain(outputs: list[Output], k: float | None) -> Verdict | None:
    right = next(_explanations(outputs, 0, k), None)
    if right:
        return Verdict("right", right, rivals=_hidden_slips(right))

    found = list(_explanations(outputs, 1, k))
    # A pair of other slips may give the same labels as one slip, but not the same long numbers.
    if not found or (len(found) == 1 and not _is_fine(found[0].output)):
        for pair in _explanations(outputs, 2, k, without=found[0].slips if found else ()):
            found.append(pair)
            if not _proven(found):
                break
    return Verdict("slip", found[0], _proven(found), found[1:]) if found else None


def _proven(found: list[Explanation]) -> Slips:
    best = found[0]
    two_numbers = isinstance(best.output, Matrix) and best.output.exam.n_classes == 2
    if two_numbers and best.program.only(SCORING) != REFERENCE:
        return ()  # some k would let many a slip hit them by chance
    return tuple(slip for slip in best.slips if all(slip in each.slips for each in found))


def _explanations(
    outputs: list[Output], n_slips: int, given_k: float | None, without: Slips = ()
) -> Iterator[Explanation]:
    """One for each set of so many slips that gives the output."""
    found = set()
    is_possible = cache(lambda output, printing: output.is_possible(printing))
    for slips, program, output in _cases(outputs, n_slips):
        if slips in found or set(slips) & set(without):
            continue
        if not is_possible(output, program.only(PRINTING)):
            continue
        if given_k:
            k = given_k if fits(output, program, given_k) else None
        else:
            k = find_k(output, program)
        if k and not (slips and is_vague(output, program, k)):
            found.add(slips)
            yield Explanation(slips, program, k, output)


def _cases(outputs: list[Output], n_slips: int) -> Iterator[tuple[Slips, Program, Output]]:
    for output in outputs:
        for slips, program in _suspects(output.exam, n_slips):
            if output.can_come_from(program):
                yield slips, program, output


@lru_cache(8)
def _suspects(exam: Exam, n_slips: int) -> list[tuple[Slips, Program]]:
    """Every program with so many slips, where no two change the same step."""
    ways = [(slip, way) for slip in SLIPS if slip.applies(exam) for way in slip.ways]
    suspects = []
    for chosen in combinations(ways, n_slips):
        slips = tuple(slip for slip, _ in chosen)
        changes = [change for _, way in chosen for change in way.items()]
        steps = dict(changes)
        one_formula = {"likelihood", "values"} <= steps.keys()  # V is a part of the likelihood
        if len(set(slips)) == n_slips and len(steps) == len(changes) and not one_formula:
            suspects.append((slips, replace(REFERENCE, **steps)))
    return suspects


def _hidden_slips(right: Explanation) -> list[Explanation]:
    """The slips that change the scores, yet give this same output at the same k."""
    exam = right.output.exam

    def scores(program: Program) -> np.ndarray:
        return exam.scores(program, (right.k,), right.output.probes(REFERENCE)[0])

    same_output = _explanations([right.output], 1, right.k)
    return [each for each in same_output if (scores(each.program) != scores(REFERENCE)).any()]


def _nearest(outputs: list[Output], given_k: float | None) -> Explanation:
    """The reference, unless a slip is less than half as far from the output."""
    at_another_k = next(_explanations(outputs, 0, None), None) if given_k else None
    if at_another_k:
        return at_another_k

    def at_nearest_k(slips: Slips, program: Program, output: Output) -> Explanation:
        return Explanation(slips, program, given_k or nearest_k(output, program), output)

    def how_far(found: Explanation) -> float:
        return distance(found.output, found.program, (found.k,), found.output.exam.everything)[0]

    plain = min((at_nearest_k(*case) for case in _cases(outputs, 0)), key=how_far)
    ks = (given_k,) if given_k else (plain.k, 0.1, 1.0)

    def roughly(case: tuple[Slips, Program, Output]) -> float:
        _, program, output = case
        return distance(output, program, ks, output.probes(program)[:2][-1]).min()

    slip = at_nearest_k(*min(_cases(outputs, 1), key=roughly))
    return slip if how_far(slip) < how_far(plain) / 2 else plain
