"""New images, without labels, read as a data set's training images were."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from .arrays import ARRAY_NAME, as_images, check_like_training, read_array
from .course import Sheet
from .dataset import Dataset, check_size
from .files import File, list_files
from .grey import are_levels, learn_from_array, to_levels
from .pictures import DOCUMENTS, is_picture, read_picture
from .tables import read_table

BLANK = "the image is blank, too faint or too cluttered."


def load_images(source: Any, like: Dataset) -> np.ndarray:
    """Levels of shape (n, rows, columns), for a model that was trained on `like`.

    source: a picture, a folder or zip of pictures, a table, a course-format image file, a list of
    such paths, or an array of grey values. Digits are scaled and centred as MNIST's were.
    """
    return read_images(source, like)[1]


def read_images(source: Any, like: Dataset) -> tuple[list[str], np.ndarray]:
    """The images of load_images, and each one's name: its file, or `file:row` from row 1."""
    paths = source if isinstance(source, list | tuple) else [source]
    if paths and all(isinstance(path, str | os.PathLike) for path in paths):
        found = [each for path in paths for each in _in_path(path, like)]
    else:
        found = _rows("array", _from_array(source, "array", like))
    return [name for name, _ in found], np.array([image for _, image in found])


def _in_path(path: Any, like: Dataset) -> Iterator[tuple[str, np.ndarray]]:
    with list_files(path) as files:
        if any(map(is_picture, files)):
            files = [file for file in files if not file.name.endswith(DOCUMENTS)]
        if not files:
            raise InputError(f"{path}: holds no images.")
        check_size(path, len(files), like.shape)
        for file in files:
            name = os.fspath(path) if str(file) == str(Path(path).expanduser()) else str(file)
            if is_picture(file):
                yield name, _from_picture(file, like)
            else:
                yield from _rows(name, _from_file(file, like))


def _from_file(file: File, like: Dataset) -> np.ndarray:
    if re.fullmatch(ARRAY_NAME, file.name):
        return _from_array(read_array(file), file, like)
    with file.open() as stream:
        start = stream.read(4096)
    if b"\0" in start:
        raise InputError(f"{file}: not UTF-8 text, nor a picture by its name, such as PNG or JPEG.")
    if re.search(rb"\d", start):
        return _from_array(read_table(file, like.shape, [])[0], file, like)
    if 0 < (sheet := Sheet(file)).width < like.shape[1]:
        raise InputError(f"{file}: its lines have {sheet.width} characters, not {like.shape[1]}.")
    return sheet.cut(like.shape).images


def _from_picture(file: File, like: Dataset) -> np.ndarray:
    grey, reading = read_picture(file, 1, like.shape)[None], like.reading._replace(pictures=True)
    [levels] = _digits(grey, like) if like.kind == "digits" else reading.levels(grey, like.shape)
    if levels.min() == levels.max():
        raise InputError(f"{file}: {BLANK}")
    return levels


def _from_array(array: Any, where: object, like: Dataset) -> np.ndarray:
    digits = like.kind == "digits"
    alone = getattr(array, "shape", None) == like.shape
    grey = as_images([array] if alone else array, where, None if digits else like.shape)
    if are_levels(grey) and grey.shape[1:] == like.shape:
        return grey.astype(np.uint8)
    levels = _digits(grey, like) if digits else like.reading.levels(grey)
    if not digits:
        check_like_training(where, grey, levels, like.reading, like.train.images, like.name)
    elif len(blank := np.flatnonzero(~levels.any(axis=(1, 2)))):
        raise InputError(f"{where}:{blank[0] + 1}: {BLANK}")
    return levels


def _digits(grey: np.ndarray, like: Dataset) -> np.ndarray:
    from .digit import centred, is_centred, strokes

    reading = learn_from_array(grey, None) if grey.shape[1:] == like.shape else None
    levels = np.zeros((len(grey), *like.shape), np.uint8)
    for i, image in enumerate(grey):
        if reading and is_centred(ink := reading.ink(image[None])[0]):
            levels[i] = to_levels(ink, like.reading.thresholds)
        elif (found := strokes(image)) is not None:
            levels[i] = to_levels(centred(found), like.reading.thresholds)
    return levels


def _rows(name: str, levels: np.ndarray) -> list[tuple[str, np.ndarray]]:
    return [(f"{name}:{row}", image) for row, image in enumerate(levels, 1)]
