"""The course format: images stacked as lines of " ", "+" and "#", and one label a line."""

import io
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from .dataset import MAX_IMAGES, MAX_SIDE, Shape, Split, check_size
from .files import File

KNOWN_SHAPES = [(28, 28), (70, 60)]
LEVELS = bytes.maketrans(b" +#", bytes([0, 1, 2]))
SWAPPED = " Are the image and label files swapped?"


def read_course(files: dict[str, File], shape: Shape | None) -> tuple[Split, Split]:
    train, test = (
        Sheet.read(files[f"{split} images"], files[f"{split} labels"])
        for split in ("training", "test")
    )
    shape = shape or _common_shape(train, test)
    return train.cut(shape), test.cut(shape)


@dataclass
class Sheet:
    """The lines of an image file, not yet cut into images.

    The file has between `fewest` and `most` rows: blank lines at its end may or may not be rows.
    `width` is the length that all rows share, or None if an editor has left them ragged.
    """

    file: File
    label_file: File
    labels: np.ndarray
    lines: list[str]
    ink_width: int
    width: int | None
    fewest: int
    most: int

    @classmethod
    def read(cls, file: File, label_file: File) -> "Sheet":
        labels = _read_labels(label_file)
        text = _read_text(file)
        if text.encode().translate(None, b" +#\n"):
            raise _stray_character(file, text)
        if (count := text.count("\n")) > (len(labels) + 1) * MAX_SIDE:
            raise InputError(
                f"{file}: {count:,} lines for the {len(labels):,} labels in {label_file.parts[-1]};"
                f" the limit is {MAX_SIDE} rows an image."
            )
        lines = text.removesuffix("\n").split("\n")
        inked = text.rstrip().count("\n") + 1
        ink_width = max(len(line.rstrip()) for line in lines)
        width = len(lines[0])
        if not width or set(map(len, lines[:inked])) != {width}:
            _refuse_lone_short_line(file, lines[:inked])
            return cls(file, label_file, labels, lines, ink_width, None, inked, len(lines))
        rows = next((i for i in range(inked, len(lines)) if len(lines[i]) != width), len(lines))
        return cls(file, label_file, labels, lines, ink_width, width, rows, rows)

    def shape(self) -> Shape | None:
        """The one image size that accounts for every line, if there is one."""
        n = len(self.labels)
        for rows, columns in KNOWN_SHAPES:
            wide_enough = self.ink_width <= columns <= (self.width or columns)
            if wide_enough and self.fewest <= n * rows <= self.most:
                return rows, columns
        return (self.most // n, self.width) if self.width and self.most % n == 0 else None

    def cut(self, shape: Shape) -> Split:
        (rows, columns), n = shape, len(self.labels)
        check_size(str(self.file), n, shape)
        if self.ink_width > columns:
            number = next(i for i, line in enumerate(self.lines, 1) if line[columns:].strip())
            raise InputError(
                f"{self.file}: line {number:,} has ink in column "
                f"{len(self.lines[number - 1].rstrip())}, but the images are {rows}×{columns}."
            )
        if not self.fewest <= n * rows <= self.most:
            raise self._wrong_count(rows)
        text = "".join([line[:columns].ljust(columns) for line in self.lines[: n * rows]])
        levels = np.frombuffer(bytearray(text.encode().translate(LEVELS)), np.uint8)
        return Split(levels.reshape(n, rows, columns), self.labels)

    def counts(self) -> str:
        labels = f"{len(self.labels):,} labels in {self.label_file.parts[-1]}"
        return f"{self.most:,} lines for the {labels}"

    def _wrong_count(self, rows: int) -> InputError:
        expected = len(self.labels) * rows
        if self.most % rows == 0 or abs(self.most - expected) > rows:
            more = "labels than images" if self.most < expected else "images than labels"
            cause = f"That is {self.most / rows:,.6g} images: there are more {more}."
        elif self.most < expected:
            cause = "Either the last image's blank rows were trimmed, or a line is missing above."
        elif "".join(self.lines[expected:]).strip():
            cause = "A line too many has crept in."
        else:
            cause = "Either blank rows were added at the end, or a line too many crept in above."
        return InputError(
            f"{self.file}: found {self.counts()}, expected {expected:,} ({rows} an image). {cause}"
        )


def _common_shape(train: Sheet, test: Sheet) -> Shape:
    first, second = train.shape(), test.shape()
    if first and second and first != second:
        for shape, other in (first, test), (second, train):
            if shape in KNOWN_SHAPES and other.width == shape[1] and other.most % shape[0] == 0:
                other.cut(shape)  # whole images of the course's size: it is the counts that differ
        raise InputError(
            f"Training and test images differ in size: {train.file} has {train.counts()}, so "
            f"{first[0]}×{first[1]}; {test.file} has {test.counts()}, so {second[0]}×{second[1]}."
            + " Or one of them has more or fewer labels than images."
            * (first[1] == second[1])
        )
    if found := first or second:
        return found
    for rows, columns in KNOWN_SHAPES:  # will be refused by cut, with the counts expected
        if train.width == columns or abs(train.most - len(train.labels) * rows) < rows / 2:
            return rows, columns
    if train.width:
        raise InputError(f"{train.file}: found {train.counts()}, which does not divide evenly.")
    raise InputError(
        f"{train.file}: its lines differ in length, so the images' size cannot be told "
        f"({train.counts()}). Give it with --shape ROWSxCOLUMNS."
    )


def _refuse_lone_short_line(file: File, lines: list[str]) -> None:
    """An editor strips all trailing spaces or none, so such a line has lost other characters."""
    [(width, regular)] = Counter(map(len, lines)).most_common(1)
    for number, line in enumerate(lines if regular >= 0.98 * len(lines) else [], 1):
        if len(line) < width and line.endswith(" ") and line.strip():
            raise InputError(
                f"{file}: line {number:,} has {len(line)} characters, and the others {width}."
            )


def _read_text(file: File, most: int = -1) -> str:
    with file.open() as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace").read(most)
    if not text:
        raise InputError(f"{file}: the file is empty.")
    return text


def _read_labels(file: File) -> np.ndarray:
    most = 16 * MAX_IMAGES
    text = _read_text(file, most)
    if len(text) == most or text.rstrip().count("\n") >= MAX_IMAGES:
        raise InputError(f"{file}: longer than the limit of {MAX_IMAGES:,} labels.")
    lines = [line.strip() for line in text.rstrip().split("\n")]
    for number, line in enumerate(lines, 1):
        if not re.fullmatch(r"-?[0-9]{1,18}", line):
            found = repr(line[:20]) if line else "nothing"
            hint = SWAPPED if set(text) <= set(" +#\n") and text.strip() else _encoding_hint(line)
            raise InputError(f"{file}: line {number:,} holds {found}, not a whole number.{hint}")
    return np.array(lines).astype(np.int64)


def _stray_character(file: File, text: str) -> InputError:
    at = len(text) - len(text.lstrip(" +#\n"))
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    hint = SWAPPED if re.fullmatch(r"[\d\s-]+", text) else _encoding_hint(text[at])
    return InputError(
        f"{file}: line {line:,}, column {column} holds {text[at]!r}; "
        f"an image has only spaces, '+' and '#'.{hint}"
    )


def _encoding_hint(text: str) -> str:
    return " Save the file as plain UTF-8 text." if {"\0", "\ufffd"} & set(text) else ""
