"""Judge files and folders, and put each verdict into a row and a few sentences."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from ..recipes.names import parse_k
from ..text import decimal, listing
from .exam import Exam
from .files import list_files, name_as_text, start_folder
from .judge import Explanation, Verdict, judge
from .outputs import Scores
from .program import REFERENCE, SCORING
from .search import distance
from .slips import Slip
from .working import Difference, first_difference, worked_score

FEW_CHANGES = 4  # labels, or images in a matrix


@dataclass
class Finding:
    file: str
    verdict: Verdict
    given_k: float | None

    def row(self) -> dict[str, str]:
        best = self.verdict.best
        return {
            "file": self.file,
            "verdict": self.verdict.word,
            "k": self.k,
            "slips": "+".join(slip.name for slip in self.verdict.slips),
            "form": best.output.form if best else "",
            "note": self.note,
        }

    @cached_property
    def k(self) -> str:
        """Empty if the best explanation does not smooth."""
        best = self.verdict.best
        if not best:
            return ""
        some = best.output.probes(best.program)[0]
        weak, strong = best.output.exam.scores(best.program, (1.0, 2.0), some)
        return decimal(best.k) if (weak != strong).any() else ""

    @cached_property
    def difference(self) -> Difference | None:
        """A slip's output against the assignment's; any other against its nearest explanation."""
        best = self.verdict.best
        if not best or self.verdict.word == "right":
            return None
        return first_difference(best, REFERENCE if self.verdict.word == "slip" else best.program)

    @property
    def to_explain(self) -> list[Slip]:
        """The slips of the simplest explanation, and of those that fit as well."""
        verdict = self.verdict
        if verdict.word != "slip" or not verdict.best:
            return []
        fitting = verdict.best, *verdict.rivals
        return list(verdict.slips or dict.fromkeys(s for each in fitting for s in each.slips))

    @property
    def has_working(self) -> bool:
        """False where the scores are right, and only their printing is not."""
        best = self.verdict.best
        in_printing = best and best.slips and best.program.only(SCORING) == REFERENCE
        return bool(best and not in_printing)

    @property
    def example(self) -> tuple[int, int]:
        """The test image and the class whose score is worth working out."""
        assert self.verdict.best
        if self.difference:
            return self.difference.image, self.difference.c
        return 0, int(self.verdict.best.output.exam.truth[0])

    def working(self) -> pd.DataFrame:
        assert self.verdict.best
        return worked_score(self.verdict.best, *self.example)

    @property
    def note(self) -> str:
        """What the verdict and the slips' names leave unsaid."""
        verdict, best = self.verdict, self.verdict.best
        if not best:
            return verdict.fault
        if verdict.word == "differs":
            return self._how_it_differs()

        has_scores = isinstance(best.output, Scores)
        ask = "Print joint scores with more digits" if has_scores else "Print scores"
        rivals = [rival.name for rival in verdict.rivals]
        if rivals and verdict.word == "right":
            hidden = f"It would look the same with the slips {listing(rivals)}."
            return f"{hidden} {ask} to rule them out."
        if rivals:
            return f"It fits {listing([best.name, *rivals])} alike. {ask} to tell them apart."
        if verdict.word == "slip" and (not verdict.slips or _barely_shows(best)):
            return f"It fits {best.name}, but that may be chance. {ask} to be sure."
        return ""

    def _how_it_differs(self) -> str:
        best = self.verdict.best
        assert best
        nearest = f"the slip {best.name}" if best.slips else "the assignment's classifier"
        if not self.difference:
            return f"It fits {nearest} at k = {decimal(best.k)}, but not at k = {self.given_k:g}."
        place, printed, expected, _, _ = self.difference
        return f"Nearest is {nearest}. At {place} that gives {expected}; the file has {printed}."


def _barely_shows(slip: Explanation) -> bool:
    """An unknown mistake would change the same few close calls."""
    output = slip.output
    if isinstance(output, Scores) or slip.program.only(SCORING) == REFERENCE:
        return False
    return distance(output, REFERENCE, (slip.k,), output.exam.everything)[0] <= FEW_CHANGES


def check_files(
    paths: str | Path | Iterable[str | Path], exam: Exam, k: float | str | None = None
) -> list[Finding]:
    """A finding for each file, also within folders. Without a k, it is found for each."""
    given = None if k in (None, "", "cv") else float(parse_k(k))
    files = list_files([paths] if isinstance(paths, str | Path) else paths)
    verdicts = {file: judge(start_folder() / file, exam, given) for file in files}
    return [Finding(name_as_text(file), verdict, given) for file, verdict in verdicts.items()]


def check_example(exam: Exam) -> Finding:
    """The finding on scores that leave out the prior."""
    no_prior = replace(REFERENCE, prior=lambda N, k: 0 * N)
    scores = exam.scores(no_prior, (0.5,), exam.everything)[0].T
    with TemporaryDirectory() as folder:
        path = Path(folder, "example.txt")
        np.savetxt(path, scores, "%.4f")
        return Finding(path.name, judge(path, exam), None)


def table(findings: Sequence[Finding]) -> pd.DataFrame:
    return pd.DataFrame([finding.row() for finding in findings])


def slips_named(findings: Sequence[Finding]) -> Counter[Slip]:
    return Counter(slip for finding in findings for slip in finding.verdict.slips)
