"""Read the one table in a file: scores, labels or a confusion matrix."""

import io
import json
import re

import numpy as np
from numpy import ndarray

from ..data.dataset import Dataset
from ..data.files import File
from ..errors import InputError, refusing
from ..text import counted

MAX_BYTES = 2**22  # or, if that is more, so many for each score:
BYTES_A_SCORE = 100
MAX_DECIMALS = 12
NUMBER = re.compile(
    r"(?:[-+]|(?<![\w.]))"  # not the end of a word, such as float64
    r"(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|(?:inf|infinity|nan)\b)"
)
DECIMAL_COMMAS = re.compile(r'\d,\d+%?(?:[ \t;]+|",")-?\d+,\d')  # as in 1,5;2,5


def read_table(file: File, data: Dataset) -> ndarray:
    """Labels as (images, 1), scores as (images, classes), or a matrix as (classes, classes)."""
    limit = max(MAX_BYTES, BYTES_A_SCORE * len(data.test) * len(data.classes))
    with file.open() as stream:
        content = stream.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"It exceeds the limit of {limit:,} bytes.")
    if content.startswith(np.lib.format.MAGIC_PREFIX):
        with refusing(Exception, message="It is not a plain array of numbers."):
            return from_array(np.load(io.BytesIO(content), allow_pickle=False), data)
    text = content.decode(json.detect_encoding(content), "replace")  # PowerShell writes UTF-16
    if "\0" in text:
        raise InputError("It is not text.")
    return _find_table(_numbers_by_line(text, data), data)


def from_array(array: object, data: Dataset) -> ndarray:
    with refusing(ValueError, TypeError, message="It is not a table of numbers."):
        numbers = np.atleast_1d(np.asarray(array, float))
    return _find_table([row.ravel().tolist() for row in numbers], data)


def class_numbers(data: Dataset) -> ndarray:
    """The number that stands for each class: its label, or else its position."""
    return data.classes if data.classes.dtype.kind in "iuf" else np.arange(len(data.classes))


def _numbers_by_line(text: str, data: Dataset) -> list[list[float]]:
    text = text.lower().replace("−", "-")
    if "." not in text and DECIMAL_COMMAS.search(text):
        text = re.sub(r"(?<![\d,])(\d+),(\d+)(?![\d,])", r"\1.\2", text)
    if data.names or data.classes.dtype.kind not in "iuf":
        text = _number_the_classes(text, data)
    lines = [list(map(float, NUMBER.findall(line))) for line in text.splitlines()]
    return [line for line in lines if line]


def _number_the_classes(text: str, data: Dataset) -> str:
    """Where there is a class's name for each image. Fewer names are a title or a header."""
    numbers = dict(zip(map(str.lower, data.class_names), class_numbers(data), strict=True))
    names = "|".join(map(re.escape, sorted(numbers, key=len, reverse=True)))
    numbered, n_found = re.subn(rf"(?<!\w)({names})(?!\w)", lambda m: str(numbers[m[0]]), text)
    return numbered if n_found >= len(data.test) - 1 else text


def _find_table(lines: list[list[float]], data: Dataset) -> ndarray:
    """Every number must belong to the table, but the first line may be its header."""
    table = _as_table(lines, data)
    header = np.array(lines[0] if lines else [np.nan])
    has_corner = len(header) == len(data.classes) + 1
    if table is None and _counts_up(header[1:] if has_corner else header):
        table = _as_table(lines[1:], data)
    if table is not None:
        return table
    n, n_classes = len(data.test), len(data.classes)
    found = f"{counted(sum(map(len, lines)), 'number')} on {counted(len(lines), 'line')}"
    wanted = f"{n:,} rows of {n_classes} scores, or {n:,} labels, or a confusion matrix"
    how = "numpy.savetxt('scores.txt', scores) writes such a file."
    raise InputError(f"It has {found}. It must have {wanted}, and no other number. {how}")


def _as_table(lines: list[list[float]], data: Dataset) -> ndarray | None:
    n, classes = len(data.test), class_numbers(data)
    numbers = np.array([number for line in lines for number in line])
    widths = set(map(len, lines))
    if len(lines) == len(classes) and widths == {n} and n != len(classes):
        return numbers.reshape(-1, n).T  # a row for each class

    for n_rows in n, n - 1:  # the last image may be lost
        if n_rows and numbers.size and numbers.size % n_rows == 0:
            table = _results_only(numbers.reshape(n_rows, -1), data)
            is_label = np.isin(table, [classes - 1, classes, classes + 1])
            are_labels = table.shape[1] == 1 and is_label.all()
            are_scores = table.shape[1] == len(classes) and (n_rows == n or len(lines) % n_rows < 2)
            if are_labels or are_scores:
                return table

    if numbers.size in (len(classes) ** 2, len(classes) ** 2 + len(classes)):
        table = numbers.reshape(len(classes), -1)
        if table.shape[1] == len(classes) or _counts_up(table[:, 0]):
            return np.nan_to_num(table[:, -len(classes) :], posinf=0, neginf=0)  # 0 / 0 is no image
    return None


def _results_only(table: ndarray, data: Dataset) -> ndarray:
    """Without an index, the true labels or a dict's keys."""
    classes = class_numbers(data)
    truth = classes[np.searchsorted(data.classes, data.test.labels)][: len(table)]
    others = [_counts_up(column) or np.array_equal(column, truth) for column in table.T]
    if not all(others):
        table = table[:, np.logical_not(others)]
    if table.shape[1] == 2 * len(classes) and (np.sort(table[:, ::2]) == classes).all():
        return np.take_along_axis(table[:, 1::2], np.argsort(table[:, ::2]), axis=1)
    return table


def _counts_up(numbers: ndarray) -> bool:
    return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def printed_unit(numbers: ndarray) -> float:
    """The first of 1, 0.1, 0.01 … of which all the numbers are multiples, or else 0."""
    for decimals in range(MAX_DECIMALS + 1):
        if np.allclose(numbers.round(decimals), numbers, rtol=1e-15, atol=0):
            return 10.0**-decimals
    return 0.0
