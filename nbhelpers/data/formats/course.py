"""The course format: images stacked as lines of " ", "+" and "#", and one label a line."""

import math
import re
from collections import Counter

import numpy as np

from ...errors import InputError
from ..builtin import DIGESTS
from ..dataset import Split, digest_of
from ..files import File
from ..grey import LEVELS, Shape
from ..layout import Pair
from ..limits import MAX_IMAGES, MAX_SIDE, check_same_size, check_size
from ..stored import Part, Stored

KNOWN_SHAPES = [(28, 28), (70, 60)]
TO_LEVELS = bytes.maketrans(b" +#", bytes([0, 1, 2]))
IMAGES = r"[ +#\n]*"
LABELS = r"(?m)(?:[ \t]*-?[0-9]{1,18}[ \t]*$(?:\s*\Z|\n))*+"  # one a line, then any blank lines
IN_DOUBT = "Unless the images or the labels are cut short, give --shape ROWSxCOLUMNS."


def read_course(pairs: list[Pair], shape: Shape | None) -> Stored:
    train, test = sheets = [Sheet(*pair) for pair in pairs]
    # Whatever an editor did to the files' ends, the checksum tells if a reading is the course's.
    for size in [shape] if shape else KNOWN_SHAPES:
        if all(sheet.could_hold(size) for sheet in sheets):
            splits = [sheet.padded(size) for sheet in sheets]
            if digest_of(splits) in DIGESTS:
                return _as_stored(pairs, splits, [])
    first, second = (sheet.cut(shape or sheet.shape()) for sheet in sheets)
    size = first.images.shape[1:]
    check_same_size(test, second.images.shape[1:], train, size)
    is_proved = shape or size in KNOWN_SHAPES or size[0] == size[1]
    if not is_proved and _could_be_cut_short(size, sheets):
        found = "images of {}×{} pixels, but files cut short would too".format(*size)
        raise InputError(f"{train}. That gives {found}. {IN_DOUBT}")
    if not (train.width and test.width):
        _check_lined_up(sheets, first.images, second.images)
    note = "The lines and the number of labels give images of {}×{} pixels.".format(*size)
    return _as_stored(pairs, [first, second], [] if is_proved else [note])


def _as_stored(pairs: list[Pair], splits: list[Split], notes: list[str]) -> Stored:
    both = zip(pairs, splits, strict=True)
    parts = [Part(pair.images, split.images, split.labels) for pair, split in both]
    return Stored(parts, notes, LEVELS, are_levels=True)


def _could_be_cut_short(shape: tuple[int, ...], sheets: list["Sheet"]) -> bool:
    """Files that lost the same share of their labels or images pass for taller or flatter ones."""
    rows, columns = shape
    could_be_square = all(sheet.count * rows % columns == 0 for sheet in sheets)
    could_be_halved = max(shape) / min(shape) >= math.sqrt(2)  # half or twice is nearer a square
    return could_be_square or could_be_halved


def _check_lined_up(sheets: list["Sheet"], first: np.ndarray, second: np.ndarray) -> None:
    """Without their spaces, blank rows look like blank lines at the end of the file.

    Those could make up for lines that were added or lost above, which shifts all later images.
    """
    rows = first.shape[1]
    profiles = [(images[len(images) // 2 :] > 0).mean(axis=2) for images in (first, second)]
    ours, theirs = (profile.mean(axis=0) for profile in profiles)
    misfits = [np.square(np.roll(theirs, shift) - ours).sum() for shift in range(rows)]
    by_chance = sum(profile.var(axis=0).sum() / len(profile) for profile in profiles)
    spare = [sheet.most - sheet.count * rows for sheet in sheets]
    if misfits[0] > 2 * min(misfits) + 3 * by_chance:
        doubt = "The images of the two files do not line up, as if a line was added or lost"
    elif min(spare) > 1 and not any(sheet.lines[0] or sheet.lines[1] for sheet in sheets):
        doubt = "The lines to spare could be the blank ones at the top or those at the end"
    else:
        return
    advice = "Mend that, or fill every row of the images with spaces to its full width."
    raise InputError(f"{sheets[0]}, and {sheets[1]}. {doubt}. {advice}")


class Sheet:
    """The lines of a file of `count` images, not yet cut apart.

    The file has between `fewest` and `most` rows: blank lines at its end may or may not be rows.
    `width` is the length that nearly all rows share, or 0 if an editor has left them ragged.
    """

    def __init__(self, file: File, label_file: File | None = None) -> None:
        self.file, self.label_file = file, label_file
        labels = _text(label_file, LABELS, "a whole number") if label_file else ""
        self.labels = np.array(labels.split()).astype(np.int64)
        self.count = len(self.labels)
        most_lines = (self.count or MAX_IMAGES) * MAX_SIDE + MAX_IMAGES  # with lines to spare
        text = _text(file, IMAGES, "a space, '+' or '#'", most_lines)
        self.lines = lines = text.removesuffix("\n").split("\n")
        self.ink_width = max(map(len, map(str.rstrip, lines)))
        self.inked = self.fewest = text.rstrip().count("\n") + 1
        self.most = len(lines)
        [(usual, regular)] = Counter(map(len, lines[: self.inked])).most_common(1)
        self.width = usual if regular >= 0.98 * self.inked else 0
        if regular == self.inked:
            ends = (i for i in range(self.inked, self.most) if len(lines[i]) != self.width)
            self.fewest = self.most = next(ends, self.most)

    def __str__(self) -> str:
        labels = self.label_file and f" for the {self.count:,} labels in {self.label_file.name}"
        return f"{self.file} has {self.most:,} lines{labels or ''}"

    def shape(self) -> Shape:
        """A size of the course's that nearly fits, or else the one that accounts for every line."""
        height, rest = divmod(self.most, self.count)
        for rows, columns in KNOWN_SHAPES:  # cut will refuse what does not fit, with the counts
            near = self.fewest - rows / 2 < self.count * rows < self.most + rows / 2
            fits = near and self.ink_width <= columns <= (self.width or columns)
            if fits or (self.width == columns and (rest or self.most % rows == 0)):
                return rows, columns
        if rest or not self.width:
            raise InputError(f"{self}, which leaves the images' size in doubt. {IN_DOUBT}")
        return height, self.width

    def could_hold(self, shape: Shape) -> bool:
        return math.ceil(self.inked / shape[0]) == self.count and self.ink_width <= shape[1]

    def padded(self, shape: Shape) -> Split:
        (rows, columns), n = shape, self.count
        check_size(self.file, n, shape)
        lines = self.lines[: n * rows]
        if set(map(len, lines)) != {columns}:
            lines = [line[:columns].ljust(columns) for line in lines]
        text = "".join(lines)
        levels = bytearray(text.ljust(n * rows * columns).encode().translate(TO_LEVELS))
        return Split(np.frombuffer(levels, np.uint8).reshape(n, rows, columns), self.labels)

    def cut(self, shape: Shape) -> Split:
        """The images, if every line and every mark is accounted for."""
        rows, columns = shape
        self.count = self.count or math.ceil(self.fewest / rows)  # new images have no labels
        self._check_widths(columns)
        expected = self.count * rows
        # New images have no second file to line up with, so no line may be in doubt.
        could_be_shifted = not self.label_file and not self.width and not self.lines[0]
        fewest = self.most if could_be_shifted else self.fewest
        if not fewest <= expected <= self.most:
            cause = self._why_not(expected, shape)
            raise InputError(f"{self}, expected {expected:,} ({rows} an image). {cause}")
        return self.padded(shape)

    def _check_widths(self, columns: int) -> None:
        for number, line in enumerate(self.lines[: self.inked], 1):
            last = len(line.rstrip())
            if last > columns:
                fault = f"ink in column {last}, but the images are {columns} wide"
            elif 0 < last < len(line) < self.width:  # an editor strips all trailing spaces or none
                fault = f"{len(line)} characters, and the others {self.width}"
            else:
                continue
            raise InputError(f"{self.file}: line {number:,} has {fault}.")

    def _why_not(self, expected: int, shape: Shape) -> str:
        rows, columns = shape
        extra = self.most - expected
        if abs(extra) >= rows:
            more = "labels than images" if extra < 0 else "images than labels"
            return f"That is {self.most / rows:,.6g} images: there are more {more}. {IN_DOUBT}"
        if extra < 0:
            return (
                "Either the last image's blank rows were trimmed, or a line is missing above. "
                f"If trimmed, add lines of {columns} spaces at the end, {-extra} in all."
            )
        return f"A line too many has crept in. If blank rows were added, remove the last {extra}."


def _text(file: File, pattern: str, wanted: str, most_lines: int = MAX_IMAGES) -> str:
    """The file's text, or a refusal that points to where it departs from the pattern."""
    with file.text(most_lines) as stream:
        text = stream.read()
    if (at := next(re.finditer(pattern, text)).end()) < len(text):
        line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
        rest = text[at : at + 20].split("\n")[0]
        found = f"line {line:,}, column {column} holds {repr(rest) if rest else 'nothing'}"
        hint = " Are the image and label files swapped?" if at == 0 else ""
        raise InputError(f"{file}: {found}, not {wanted}.{hint}")
    return text
