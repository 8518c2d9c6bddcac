"""A verdict on one output, as a row for a table and as a few sentences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from ..text import decimal, escape, pct
from .slips import SLIPS

HOW_TO_WRITE = """\
with open("scores.txt", "w") as file:
    for row in scores:  # a row for each test image, with a score for each class
        print(*row, file=file)"""


@dataclass(repr=False)
class Finding:
    verdict: str  # "right", "slip", "differs" or "unreadable"
    note: str = ""  # what the verdict and the slips' names leave unsaid
    slips: Sequence[str] = ()
    k: float | None = None
    form: str = ""  # such as "joint scores, as logarithms to base 2"
    formula: str = ""
    accuracy: float | None = None
    agreement: float | None = None  # the share of labels that are the right classifier's

    def row(self) -> dict[str, str]:
        return {
            "verdict": self.verdict,
            "k": decimal(self.k) if self.k else "",
            "slips": "+".join(self.slips),
            "form": self.form,
            "note": self.note,
            "formula": self.formula,
            "accuracy": "" if self.accuracy is None else f"{self.accuracy:.4g}",
            "agreement": "" if self.agreement is None else f"{self.agreement:.4g}",
        }

    def paragraphs(self) -> Iterator[tuple[str, str]]:
        """Each with its lead-in."""
        at_k = f" at k = {decimal(self.k)}" if self.k else ""
        headlines = {
            "right": f"The assignment's classifier gives this output{at_k}, up to rounding.",
            "slip": "The program does not compute what the assignment asks.",
            "differs": "No known slip explains this output. Are the data set, the features and the "
            "order of the rows and columns right?",
            "unreadable": "The output could not be judged.",
        }
        yield f"{self.verdict.capitalize()}.", headlines[self.verdict]
        if self.note:  # two formulas are easier to compare on two lines
            yield from (("", line) for line in re.split(" (?=The assignment:)", self.note))
        for slip in self.slips:
            yield f"{slip}:", SLIPS[slip]
        if self.accuracy is not None:
            yield "", f"The output was read as {self.form}. Its accuracy is {pct(self.accuracy)}."

    def __repr__(self) -> str:
        return "\n".join(f"{lead} {text}".strip() for lead, text in self.paragraphs())

    def _repr_markdown_(self) -> str:
        lines = [f"**{lead}** " * bool(lead) + escape(text) for lead, text in self.paragraphs()]
        if self.verdict == "unreadable":
            lines.append(f"Write the scores like this:\n\n```python\n{HOW_TO_WRITE}\n```")
        return "\n\n".join(lines)


def common_slips(explanations: list[list[str]]) -> list[str]:
    """Only what every explanation has is proved."""
    return [slip for slip in explanations[0] if all(slip in each for each in explanations)]


def either(explanations: list[list[str]]) -> str:
    return " or ".join(dict.fromkeys("+".join(slips) for slips in explanations))


def table(findings: dict[str, Finding]) -> pd.DataFrame:
    return pd.DataFrame([{"file": name, **finding.row()} for name, finding in findings.items()])
