"""Labels are whole numbers or names. Text stays text until all of it proves to be numbers."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import InputError

WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?")
ONE_HOT = "Make one-hot labels one column, with argmax(axis=1)."


def as_labels(array: ArrayLike, where: object) -> np.ndarray:
    labels = np.asarray(array)
    if len(missing := np.flatnonzero(pd.isna(labels))):
        raise InputError(f"{where}: the label at index {missing[0]} is missing.")
    if labels.dtype == object:
        labels = np.array(labels.tolist())
    if labels.shape[1:] == (1,):
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise InputError(f"{where}: expected one label an image, not {labels.shape}. {ONE_HOT}")
    if labels.dtype.kind == "S":
        return np.strings.decode(labels, "utf-8", "backslashreplace")
    if labels.dtype.kind == "U":
        return labels
    if labels.dtype.kind in "buif" and np.isfinite(labels).all() and not (labels % 1).any():
        return labels.astype(np.int64)
    raise InputError(f"{where}: each label must be a whole number or a name; found {labels.dtype}.")


def of_one_kind(splits: list[np.ndarray]) -> list[np.ndarray]:
    """Labels that all spell whole numbers become those numbers, so that 10 sorts after 9."""
    different = {str(label) for labels in splits for label in np.unique(labels)}
    kind = np.int64 if all(map(WHOLE.fullmatch, different)) else str
    return [labels.astype(kind) for labels in splits]


def from_cells(splits: list[np.ndarray], where: object) -> list[np.ndarray]:
    """In a table, 7, 7.0 and 7e0 each mean the number 7, unless they stand side by side."""
    spellings = [set(labels.tolist()) for labels in splits]
    every = sorted(set().union(*spellings))
    if not all(map(NUMBER.fullmatch, every)):
        check_no_typo(np.concatenate(splits).tolist(), where)
        return splits
    numbers = {text: Decimal(text.replace(",", ".")) for text in every}
    if any(len({numbers[text] for text in texts}) < len(texts) for texts in spellings):
        return splits
    if fractions := [text for text, number in numbers.items() if number != int(number)]:
        raise InputError(f"{where}: the label {fractions[0]} is neither a whole number nor a name.")
    return [np.array([str(int(numbers[text])) for text in labels.tolist()]) for labels in splits]


def check_no_typo(labels: Iterable[str], where: object) -> None:
    """One "Cat" among many "cat" is no class. Where both come again, as a and A do, both are."""
    counts = Counter(labels)
    plain = {text: normalize("NFKC", text).casefold().removesuffix(".") for text in counts}
    usual = {plain[text]: text for text in counts if counts[text] > 1}
    for text in counts:
        if counts[text] == 1 and (twin := usual.get(plain[text])):
            fault = f"one label is {text!r}, and others are {twin!r}"
            raise InputError(f"{where}: {fault}. Spell them alike, or give it a name of its own.")
