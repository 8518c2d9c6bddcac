"""UCI's bitmaps: lines of 0 and 1, and after each image a line with its label."""

import re
from itertools import dropwhile, groupby, zip_longest

import numpy as np

from ...errors import InputError
from ..files import File
from ..limits import MAX_IMAGES, check_size

BITS = re.compile("[01]{4,}")
START = 2**16  # bytes that show whether a file holds bitmaps


def holds_bitmaps(file: File) -> bool:
    with file.open() as stream:
        lines = stream.read(START).decode("ascii", "replace").splitlines()
    rows = [line.strip() for line in lines[:50] if BITS.fullmatch(line.strip())]
    if len(rows) > 3:
        check_size(file, 1, (len(rows[0]), len(rows[0])))
    return len(rows) > 3


def read_bitmaps(file: File) -> tuple[np.ndarray, list[str]]:
    """The images and their labels. A preamble is passed over."""
    with file.text(MAX_IMAGES) as stream:
        lines = dropwhile(_is_text, filter(None, map(str.strip, stream)))
        runs = [list(run) for _, run in groupby(lines, _is_text)]
    images, labels = runs[::2], runs[1::2]
    rows, columns = len(images[0]), len(images[0][0])
    for number, (image, label) in enumerate(zip_longest(images, labels, fillvalue=()), 1):
        has_label = len(label) == 1 and len(label[0]) < columns
        if list(map(len, image)) != [columns] * rows or not has_label:
            wanted = f"{rows} lines of {columns} bits and then a label"
            raise InputError(f"{file}: image {number:,} is not {wanted}.")
    bits = np.array(images, bytes).view("S1").reshape(-1, rows, columns)
    return bits == b"1", [label for [label] in labels]


def _is_text(line: str) -> bool:
    return not BITS.fullmatch(line)
