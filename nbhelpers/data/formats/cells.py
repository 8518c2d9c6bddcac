"""A text file as rows of cells, however a person or a spreadsheet saved it."""

import csv
import math
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TextIO
from unicodedata import normalize

import numpy as np

from ...errors import InputError
from ..files import File
from ..labels import NUMBER
from ..limits import MAX_IMAGES, MAX_SIDE, check_size

HEAD = 50  # lines that show how a table is laid out
GAP = "\x1f"  # between the cells of a row: one string needs far less memory than a list
TITLE_WIDTH = 0.75  # of the table's: shorter rows above it are titles
INDEX_NAME = re.compile(r"((image|row)_?)?id|index|file_?(name)?|unnamed: 0[.\d]*|")
MARKED = re.compile(r"[0-9]+[.,][0-9]+")
THOUSANDS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")


class Table:
    """`rows` holds the lines by their numbers, each with `width` cells.

    `names` are the header's, in lower case. `columns` leaves out empty margins and row numbers.
    """

    def __init__(self, file: File, spaces_separate: bool = True) -> None:
        self.file = file
        with file.text(MAX_IMAGES) as stream:
            separator = _separator(file, stream) or (" " if spaces_separate else ",")
            stream.seek(0)
            rows = dict(_rows(stream, separator))
        if not rows:
            raise InputError(f"{file}: the file is empty.")
        self.width = max(row.count(GAP) + 1 for row in islice(rows.values(), HEAD))
        self.names = [""] * self.width
        self.rows: dict[int, str] = {}
        for line, row in rows.items():
            missing = self.width - 1 - row.count(GAP)
            if missing < 0:
                raise InputError(f"{file}: line {line:,} has more cells than the first lines.")
            if self.rows or not _is_title(row, self.width):
                self.rows[line] = row + GAP * missing
        margin = min(len(row) - len(row.lstrip(GAP)) for row in self.rows.values())
        self.columns = list(range(margin, self.width))

    def first_row(self) -> list[str]:
        return _tidy(self.rows[min(self.rows)].split(GAP))

    def take_header(self) -> None:
        self.names = [name.lower() for name in self.first_row()]
        self.columns = [i for i in self.columns if not INDEX_NAME.fullmatch(self.names[i])]
        header = self.rows.pop(min(self.rows))
        if self.width > 1:  # where files were joined, the header comes again
            self.rows = {line: row for line, row in self.rows.items() if row != header}
        if not self.rows:
            raise InputError(f"{self.file}: has a header, but no rows.")

    def title(self, column: int) -> str:
        return f"column {self.names[column] or column + 1!r}"

    def texts(self, column: int) -> list[str]:
        """A column's cells. Rows may be very long, so each is split from its nearer end."""
        to_end = self.width - column
        if to_end <= column:
            return _tidy(row.rsplit(GAP, to_end)[1] for row in self.rows.values())
        return _tidy(row.split(GAP, column + 1)[column] for row in self.rows.values())

    def numbers(self, columns: list[int]) -> np.ndarray:
        values = _parse(self.rows.values(), columns)
        if values is None:
            line = next(line for line, row in self.rows.items() if _parse([row], columns) is None)
            cells = _tidy(self.rows[line].split(GAP))
            column = next((i for i in columns if not NUMBER.fullmatch(cells[i])), columns[0])
            fault = f"lacks a number in {self.title(column)}: it holds {cells[column][:30]!r}"
            raise InputError(f"{self.file}: line {line:,} {fault}.")
        if values.dtype != np.uint8:
            self._check_no_thousands()
        return values

    def _check_no_thousands(self) -> None:
        """Among whole numbers, 1,020 and 1.020 could each be a thousand and twenty."""
        head = GAP.join(islice(self.rows.values(), HEAD))
        marked = MARKED.search(head)
        if marked and all(THOUSANDS.fullmatch(each[0]) for each in MARKED.finditer(head)):
            doubt = f"{marked[0]} could be a fraction or a number with its thousands marked"
            raise InputError(f"{self.file}: {doubt}. Save it without thousands separators.")


def _separator(file: File, stream: TextIO) -> str | None:
    head = stream.read(16 * MAX_SIDE**2).split("\n", HEAD)[:HEAD]
    lines = sorted(filter(str.strip, head), key=len) or [","]
    typical = lines[len(lines) // 2]
    # Between semicolons or tabs, commas may be decimal commas.
    too_few = typical.count(",") / 2
    separator = next((mark for mark in "\t;|," if typical.count(mark) > too_few), None)
    side = math.isqrt(len(typical.split(separator)))
    check_size(file, 1, (side, side))
    return separator


def _rows(stream: TextIO, separator: str) -> Iterator[tuple[int, str]]:
    """The rows that hold anything. The csv module is slow, so it gets only lines that need it."""
    lines = enumerate(stream, start=1)
    for number, line in lines:
        if separator == " ":
            line = line.lstrip("# ")  # as numpy.savetxt begins a header
        if '"' in line or separator + " " in line:
            onward = chain([line], (text for _, text in lines))  # a quoted cell may span lines
            reader = csv.reader(onward, delimiter=separator, skipinitialspace=True, strict=True)
            row = GAP.join(next(reader)).replace("\n", " ")
        else:
            row = line.replace(separator, GAP)
        if row := row.rstrip():  # Python counts GAP as a space
            yield number, row


def _is_title(row: str, width: int) -> bool:
    cells = row.split(GAP)
    is_image_cut_short = len(cells) > 2 and all(map(NUMBER.fullmatch, cells[1:]))
    return len(cells) < TITLE_WIDTH * width and not is_image_cut_short


def _parse(rows: Iterable[str], columns: list[int]) -> np.ndarray | None:
    """None if a cell is no finite number. Bytes are tried first, since they are read faster."""
    with suppress(ValueError), warnings.catch_warnings(action="error"):  # NumPy 2.0 only warns
        return np.loadtxt(rows, np.uint8, comments=None, delimiter=GAP, usecols=columns, ndmin=2)
    rows = (row.replace(",", ".") for row in rows)
    with suppress(ValueError):
        grey = np.loadtxt(rows, np.float32, comments=None, delimiter=GAP, usecols=columns, ndmin=2)
        return np.asarray_chkfinite(grey)
    return None


def _tidy(cells: Iterable[str]) -> list[str]:
    return [normalize("NFC", cell.strip()) for cell in cells]
