"""Data sets in the course's format. parse.py parses them; this file finds their images' size."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...parse import image_lines, parse_images, parse_labels
from ..builtin import DIGESTS
from ..dataset import Split, digest_of
from ..files import File
from ..grey import LEVELS, Shape
from ..layout import Pair, pair_up
from ..limits import MAX_IMAGES, MAX_SIDE, check_size
from ..stored import Part, Stored

COURSE_SHAPES = [(28, 28), (70, 60)]
ASK_FOR_SHAPE = "Unless the images or the labels are cut short, give --shape ROWSxCOLUMNS."


class Stack(NamedTuple):
    """One split's lines, not yet cut into images."""

    pair: Pair
    lines: list[str]
    labels: np.ndarray

    def __str__(self) -> str:
        labels = f"the {len(self.labels):,} labels in {self.pair.labels.name}"
        return f"{self.pair.images} has {len(self.lines):,} lines for {labels}"


def read_course(where: object, files: list[File], shape: Shape | None) -> Stored:
    pairs, _ = pair_up(where, files)
    if len(pairs) < 2:
        raise InputError(f"{where}: found no test images or test labels.")
    stacks = [_read_stack(pair) for pair in pairs]
    notes = []
    try:
        rows, columns = size = shape or _find_shape(*stacks)
        parts = [_cut(stack, size) for stack in stacks]
        if not (shape or size in COURSE_SHAPES or rows == columns):
            notes.append(f"The lines and the number of labels give {rows}×{columns} pixels.")
    except InputError:
        parts = _course_data_in(stacks, shape)
        if not parts:
            raise
    return Stored(parts, notes, LEVELS, are_levels=True)


def read_course_images(file: File, shape: Shape) -> np.ndarray:
    """Images that have no labels."""
    return _images(file, _read_lines(file, MAX_IMAGES), shape)


def _read_stack(pair: Pair) -> Stack:
    with pair.labels.text(MAX_IMAGES) as stream:
        labels = parse_labels(stream.read(), pair.labels)
    return Stack(pair, _read_lines(pair.images, len(labels)), labels)


def _read_lines(file: File, n_images: int) -> list[str]:
    with file.text(max(MAX_IMAGES, n_images * MAX_SIDE)) as stream:
        return image_lines(stream.read(), file)


def _images(file: File, lines: list[str], shape: Shape) -> np.ndarray:
    rows, columns = shape
    check_size(file, len(lines) // rows, shape)
    if 0 < (width := _width(lines)) < columns:
        raise InputError(f"{file}: its lines have {width} characters, not {columns}.")
    return parse_images(lines, shape, file)


def _width(lines: list[str]) -> int:
    """The length that all lines share, or 0."""
    lengths = set(map(len, lines))
    return lengths.pop() if len(lengths) == 1 else 0


def _find_shape(train: Stack, test: Stack) -> Shape:
    rows = round(len(train.lines) / len(train.labels))
    columns = _width(train.lines)
    if usual := dict(COURSE_SHAPES).get(rows):
        is_padded = columns > usual and not any(line[usual:].strip() for line in train.lines)
        if is_padded or columns in (0, usual):
            return rows, usual
    if rows and columns:
        # Where both splits lost a share of their labels or lines, images seem taller or flatter.
        could_be_square = len(train.lines) % columns == len(test.lines) % columns == 0
        could_be_halved = max(rows / columns, columns / rows) >= math.sqrt(2)
        if rows == columns or not (could_be_square or could_be_halved):
            return rows, columns
    raise InputError(f"{train}, which leaves the images' size in doubt. {ASK_FOR_SHAPE}")


def _cut(stack: Stack, shape: Shape) -> Part:
    file = stack.pair.images
    expected = shape[0] * len(stack.labels)
    if extra := len(stack.lines) - expected:
        advice = "Look for lost or added lines and labels."
        if 0 < extra < shape[0]:
            advice += f" If blank lines were added at the end, remove the last {extra}."
        if 0 < -extra < shape[0]:
            advice += f" If blank rows were trimmed from the end, add {-extra} like those above."
        raise InputError(f"{stack}, but images of {shape[0]} rows need {expected:,}. {advice}")
    return Part(file, _images(file, stack.lines, shape), stack.labels)


def _course_data_in(stacks: list[Stack], given: Shape | None) -> list[Part]:
    """The course's own data, with blank rows lost or added at the end. Its checksum proves it."""
    for shape in [given] if given else COURSE_SHAPES:
        with suppress(InputError):
            parts = [_cut(_with_blank_end(stack, shape), shape) for stack in stacks]
            if digest_of([Split(part.grey, part.labels) for part in parts]) in DIGESTS:
                return parts
    return []


def _with_blank_end(stack: Stack, shape: Shape) -> Stack:
    """The lines up to the last ink, and the blank rows that complete that image."""
    lines = "\n".join(stack.lines).rstrip().split("\n")
    missing = -len(lines) % shape[0]
    return stack._replace(lines=lines + [""] * missing)
