"""The course format: images stacked as lines of " ", "+" and "#", and one label a line."""

import re
from collections import Counter

import numpy as np

from ..errors import InputError
from .builtin import DIGESTS
from .dataset import MAX_IMAGES, MAX_SIDE, Split, check_size, digest
from .files import File
from .grey import Shape

KNOWN_SHAPES = [(28, 28), (70, 60)]
LEVELS = bytes.maketrans(b" +#", bytes([0, 1, 2]))
SWAPPED = " Are the image and label files swapped?"


def read_course(pairs: list[list[File]], shape: Shape | None) -> list[Split]:
    """The training and test sets, each from an image file and a label file."""
    labels = [read_labels(file) for _, file in pairs]
    sheets = [Sheet(x, len(y), f.parts[-1]) for (x, f), y in zip(pairs, labels, strict=True)]
    # Whatever an editor did to the files' ends, the checksum tells if a reading is the course's.
    for size in [shape] if shape else KNOWN_SHAPES:
        if all(-(-s.inked // size[0]) == s.count and s.ink_width <= size[1] for s in sheets):
            splits = list(map(Split, (sheet.padded(size) for sheet in sheets), labels))
            if digest(*splits) in DIGESTS:
                return splits
    shape = shape or _common_shape(*sheets)
    return list(map(Split, (sheet.cut(shape) for sheet in sheets), labels))


class Sheet:
    """The lines of a file of `count` images, not yet cut apart.

    The file has between `fewest` and `most` rows: blank lines at its end may or may not be rows.
    `width` is the length that all rows share, or 0 if an editor has left them ragged.
    """

    def __init__(self, file: File, count: int, label_file: str = "") -> None:
        with file.text((count + 1) * MAX_SIDE, f"{MAX_SIDE} rows an image") as stream:
            text = stream.read()
        if text.encode().translate(None, b" +#\n"):
            at = len(text) - len(text.lstrip(" +#\n"))
            line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
            hint = SWAPPED * bool(re.fullmatch(r"[\d\s-]+", text))
            found = f"line {line:,}, column {column} holds {text[at]!r}"
            raise InputError(f"{file}: {found}; an image has only spaces, '+' and '#'.{hint}")
        self.file, self.count, self.label_file = file, count, label_file
        self.lines = lines = text.removesuffix("\n").split("\n")
        self.ink_width = max(len(line.rstrip()) for line in lines)
        self.inked = self.fewest = text.rstrip().count("\n") + 1
        self.most = len(lines)
        self.width = len(lines[0]) if len(set(map(len, lines[: self.inked]))) == 1 else 0
        if self.width:
            ends = (i for i in range(self.inked, self.most) if len(lines[i]) != self.width)
            self.fewest = self.most = next(ends, self.most)

    def __str__(self) -> str:
        labels = f" for the {self.count:,} labels in {self.label_file}" * bool(self.label_file)
        return f"{self.file} has {self.most:,} lines{labels}"

    def shape(self) -> Shape | None:
        """The one image size that accounts for every line, if there is one."""
        for rows, columns in KNOWN_SHAPES:
            wide_enough = self.ink_width <= columns <= (self.width or columns)
            if wide_enough and self.fewest <= self.count * rows <= self.most:
                return rows, columns
        rows, rest = divmod(self.most, self.count)
        return (rows, self.width) if self.width and not rest else None

    def padded(self, shape: Shape) -> np.ndarray:
        (rows, columns), n = shape, self.count
        check_size(self.file, n, shape)
        text = "".join([line[:columns].ljust(columns) for line in self.lines[: n * rows]])
        levels = bytearray(text.ljust(n * rows * columns).encode().translate(LEVELS))
        return np.frombuffer(levels, np.uint8).reshape(n, rows, columns)

    def cut(self, shape: Shape) -> np.ndarray:
        """The images, if every line and every mark is accounted for."""
        (rows, columns), lines = shape, self.lines[: self.inked]
        [(usual, regular)] = Counter(map(len, lines)).most_common(1)
        for number, line in enumerate(lines, 1):
            if (last := len(line.rstrip())) > columns:
                fault = f"ink in column {last}, but the images are {rows}×{columns}"
                raise InputError(f"{self.file}: line {number:,} has {fault}.")
            # An editor strips all trailing spaces or none, so such a line has lost others.
            if 0 < last < len(line) < usual and regular >= 0.98 * len(lines):
                fault = f"{len(line)} characters, and the others {usual}"
                raise InputError(f"{self.file}: line {number:,} has {fault}.")
        if self.fewest <= (expected := self.count * rows) <= self.most:
            return self.padded(shape)
        if abs(extra := self.most - expected) >= rows:
            more = "labels than images" if extra < 0 else "images than labels"
            cause = f"That is {self.most / rows:,.6g} images: there are more {more}."
        elif extra < 0:
            cause = "Either the last image's blank rows were trimmed, or a line is missing above. "
            cause += f"If trimmed, add lines of {columns} spaces at the end, {-extra} in all."
        else:
            spare = f", or blank rows were added at the end: then remove the last {extra}"
            cause = f"A line too many has crept in{spare * (self.inked <= expected)}."
        raise InputError(f"{self}, expected {expected:,} ({rows} an image). {cause}")


def _common_shape(train: Sheet, test: Sheet) -> Shape:
    first, second = train.shape(), test.shape()
    for rows, columns in KNOWN_SHAPES:  # cut will refuse what does not fit, with the counts
        near = train.width == columns or abs(train.most - train.count * rows) < rows / 2
        if near and {first, second} == {None}:
            return rows, columns
        if (rows, columns) in (first, second) and train.width == test.width > 0:
            return rows, columns
    if first and second and first != second:
        sizes = "{}, so {}×{}; {}, so {}×{}".format(train, *first, test, *second)
        raise InputError(f"The images differ in size, or the labels are not one an image: {sizes}.")
    if not (found := first or second):
        cause = "they do not divide evenly" if train.width else "they differ in length"
        raise InputError(f"{train}, and {cause}. Give the images' size with --shape ROWSxCOLUMNS.")
    # Files cut short by the same factor would pass for taller or flatter images.
    (rows, columns), usual = found, 70 if found[1] == 60 else found[1]
    multiple = columns >= 16 and max(rows, usual) % min(rows, usual) == 0
    as_course = columns in (28, 60) and 0 in (train.most % usual, test.most % usual)
    if rows != usual and (multiple or as_course):
        raise InputError(
            f"{train}. Either the images are {usual}×{columns}, and they or the labels are cut "
            f"short, or they are {rows}×{columns}: then say so with --shape {rows}x{columns}."
        )
    return found


def read_labels(file: File) -> np.ndarray:
    with file.text(MAX_IMAGES, f"{MAX_IMAGES:,} labels") as stream:
        if len(text := stream.read(32 * MAX_IMAGES)) == 32 * MAX_IMAGES:
            raise InputError(f"{file}: longer than the limit of {MAX_IMAGES:,} labels.")
    lines = [line.strip() for line in text.rstrip().split("\n")]
    for number, line in enumerate(lines, 1):
        if not re.fullmatch(r"-?[0-9]{1,18}", line):
            found = repr(line[:20]) if line else "nothing"
            hint = SWAPPED * (set(text) <= set(" +#\n") and not text.isspace())
            raise InputError(f"{file}: line {number:,} holds {found}, not a whole number.{hint}")
    return np.array(lines).astype(np.int64)
