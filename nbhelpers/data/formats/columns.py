"""Which columns are pixels, and which holds the labels. What a table does not prove is asked."""

import re
from collections import Counter

import pandas as pd

from ...errors import InputError
from ..files import a_few
from ..labels import ONE_HOT
from .cells import Table

LABELS_NOTE = "The labels are in"
SURE_NAMES = {"label", "labels"}
LIKELY_NAMES = set("class classes target targets y digit digits category character letter".split())  # noqa: SIM905
NO_LABEL = re.compile(r"|#(N/A|[A-Z/0]+[!?])")  # nothing, or a spreadsheet's error
ENDS = {"first": 0, "last": -1}
DIGITS = re.compile(r"\d+")
MOSTLY = 0.9


def pixel_columns(table: Table) -> list[int]:
    """The numbered columns, in order. Without such names, all that are not named as labels."""
    patterns = {i: DIGITS.sub("#", table.names[i]) for i in table.columns}
    for usual, count in Counter(patterns.values()).most_common(1):
        if "#" in usual and count > len(patterns) / 2:
            pixels = [i for i in patterns if patterns[i] == usual]
            by_number = {int(DIGITS.findall(table.names[i])[0]): i for i in pixels}
            if len(by_number) < len(pixels):  # as with 1x1, 1x2, …, which keep their order
                return pixels
            return [by_number[number] for number in sorted(by_number)]
    label_names = SURE_NAMES | LIKELY_NAMES
    return [i for i in table.columns if table.names[i] not in label_names]


def label_by_name(table: Table, candidates: list[int], given: str | None) -> int | None:
    """The column that the user names, or that alone among the candidates is named as labels are."""
    if given is not None:
        wanted = str(given).strip().lower()
        if wanted in table.names:
            return table.names.index(wanted)
        if wanted in ENDS:
            return table.columns[ENDS[wanted]]
        if candidates:
            found = titles(table, candidates)
            raise InputError(f"{table.file}: has no column {given!r}, but {found}.")
    likely = LIKELY_NAMES - {"y"} if "x" in table.names else LIKELY_NAMES  # y may be a coordinate
    for names in SURE_NAMES, likely:
        if named := [i for i in candidates if table.names[i] in names]:
            candidates = named
            break
    if len(candidates) > 1:
        doubt = f"{titles(table, candidates)} could each be the labels"
        raise InputError(f"{table.file}: {doubt}. Choose with --label-column. {ONE_HOT}")
    return candidates[0] if candidates else None


def label_by_values(table: Table, columns: list[int]) -> int:
    """The first column or the last: the one with names, or the only one that is no pixel."""
    ends = {end: _values(table, columns[at]) for end, at in ENDS.items()}
    proved = [end for end in ENDS if ends[end].isna().mean() > 0.5]
    if not proved:
        beside = {"first": columns[1], "last": columns[-2]}
        proved = [end for end in ENDS if not _is_pixel(ends[end], _values(table, beside[end]))]
    if len(proved) == 1:
        return columns[ENDS[proved[0]]]
    advice = "Say which, with --label-column first or --label-column last."
    raise InputError(f"{table.file}: the label could be in the first column or the last. {advice}")


def _values(table: Table, column: int) -> pd.Series:
    """A column's numbers, with NaN for each name."""
    texts = pd.Series(table.texts(column))
    return pd.to_numeric(texts.str.replace(",", "."), errors="coerce")


def _is_pixel(values: pd.Series, beside: pd.Series) -> bool:
    """Whether a column cannot be labels: it has fractions, or is a corner of the background."""
    if (values % 1).any():
        return True
    counts = values.value_counts()
    background = counts.idxmax()
    if len(counts) == 1:
        return (beside == background).any()
    # Where ink strays into a corner, its values are scattered. Classes come again and again.
    is_bare = min((values == background).mean(), (beside == background).mean()) > MOSTLY
    return is_bare and sum(counts == 1) >= max(3, len(counts) / 4)


def labels_in(table: Table, column: int) -> list[str]:
    labels = table.texts(column)
    for line, text in zip(table.rows, labels, strict=True):
        if NO_LABEL.fullmatch(text):
            raise InputError(f"{table.file}: line {line:,} lacks a label: it holds {text!r}.")
    return labels


def titles(table: Table, columns: list[int]) -> str:
    return a_few([table.title(column) for column in columns])
