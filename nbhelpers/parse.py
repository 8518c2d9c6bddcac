"""The course's text files, parsed into arrays.

An image file stacks its images with no header, and has a line for each row of pixels.
A label file has a line for each image, with a whole number.
"""

import re
from pathlib import Path

import numpy as np

from .errors import InputError

SYMBOLS = b" +#"
VALUES = bytes([0, 1, 2])  # blank, grey, black
ENCODING = "utf-8-sig"  # UTF-8, with or without the byte-order mark that Windows adds


def read_images(path: str | Path, shape: tuple[int, int]) -> np.ndarray:
    """uint8 (n, rows, columns), with 0 for a space, 1 for "+" and 2 for "#"."""
    text = Path(path).read_text(ENCODING)
    lines = image_lines(text, path)
    return parse_images(lines, shape, path)


def read_labels(path: str | Path) -> np.ndarray:
    """int64 (n,), in the order of the images."""
    text = Path(path).read_text(ENCODING)
    return parse_labels(text, path)


def image_lines(text: str, file: object) -> list[str]:
    """A line for each row of pixels. `file` is only named in errors."""
    if text.encode().translate(None, SYMBOLS + b"\n"):  # far quicker than searching each line
        for number, line in enumerate(text.split("\n"), start=1):
            if stray := re.search(r"[^ +#]", line):
                place = f"line {number:,}, column {stray.end()}"
                raise InputError(f"{file}: {place} holds {stray[0]!r}, not a space, '+' or '#'.")
    lines = text.removesuffix("\n").split("\n")
    n_up_to_last_ink = text.rstrip().count("\n") + 1
    widths = set(map(len, lines[:n_up_to_last_ink]))
    if len(widths) > 1:
        return lines  # an editor stripped the trailing spaces, so any empty line may be a row
    return [line for line in lines if len(line) in widths]  # without empty lines at the end


def parse_images(lines: list[str], shape: tuple[int, int], file: object) -> np.ndarray:
    """Pad each line to the images' width, and cut the lines into images."""
    rows, columns = shape
    if len(lines) % rows:
        raise InputError(f"{file}: {len(lines):,} lines do not make whole images of {rows} rows.")
    padded = [line.rstrip().ljust(columns) for line in lines]
    for number, line in enumerate(padded, start=1):
        if len(line) > columns:
            fault = f"has ink in column {len(line)}, but the images are {columns} wide"
            raise InputError(f"{file}: line {number:,} {fault}.")
    symbols = bytearray("".join(padded), "ascii")
    values = symbols.translate(bytes.maketrans(SYMBOLS, VALUES))
    return np.frombuffer(values, np.uint8).reshape(-1, rows, columns)


def parse_labels(text: str, file: object) -> np.ndarray:
    lines = text.rstrip().split("\n")
    for number, line in enumerate(lines, start=1):
        if not re.fullmatch(r"-?[0-9]{1,18}", line.strip()):  # 18 digits fit into an int64
            raise InputError(f"{file}: line {number:,} holds {line[:20]!r}, not a whole number.")
    return np.array([int(line) for line in lines], np.int64)
