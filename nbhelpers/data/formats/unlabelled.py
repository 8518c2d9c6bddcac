"""New images, without labels, from any file or array: each as grey values of 0 to 255."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from ...errors import InputError, refusing
from ..files import File, PathLike, list_files
from ..grey import BYTES, LEVEL_INK, LEVELS, Span, are_levels, overflows, scaled, span_of
from ..layout import ARRAY_NAME, DOCUMENTS, PICTURE_NAME, matching, other_format
from ..limits import check_size
from ..preprocessing import InputFormat
from .arrays import as_images, read_array
from .course import read_course_images
from .pictures import as_grey, in_bytes, read_pages
from .tables import read_table

NewImages = PathLike | Sequence[PathLike] | ArrayLike | Image.Image

START = 4096  # bytes that show what kind of text a file holds


class Seen(NamedTuple):
    """One image as uint8 ink, or the error that says why there is none."""

    name: str
    ink: np.ndarray | None = None
    error: InputError | None = None
    stored: np.ndarray | None = None  # its grey, of any size, before it became ink


def read_unlabelled(
    source: NewImages, wanted: InputFormat, label_column: str | None
) -> Iterator[Seen]:
    given = _listed(source)
    paths = [path for path in given if isinstance(path, str | os.PathLike)]
    pictures = [picture for picture in given if isinstance(picture, Image.Image)]
    if 0 < len(paths) + len(pictures) < len(given):
        raise InputError("The list mixes arrays with paths or pictures. Give one kind at a time.")
    if not paths and not pictures:
        yield from _from_array("array", _as_several(source, wanted), "array", wanted)
    for number, picture in enumerate(pictures, 1):
        grey = as_grey(picture, wanted.kind == "digits")
        yield Seen(f"array:{number}", stored=in_bytes(grey, wanted.preprocessing.span))
    for path in paths:
        for name, file in _image_files(path, wanted):
            try:
                yield from _from_file(name, file, wanted, label_column)
            except InputError as error:
                yield Seen(name, error=error)


def check_label_column_is_used(source: NewImages, label_column: str | None) -> None:
    """The option is of use only to a table."""
    if label_column is None:
        return
    for path in _listed(source):
        if isinstance(path, str | os.PathLike):
            with list_files(path) as files:
                if any(map(_is_table, files)):
                    return
    raise InputError("The option label_column (--label-column) has no effect without a table.")


def _listed(source: NewImages) -> list:
    return list(source) if isinstance(source, list | tuple) else [source]


def _image_files(path: PathLike, wanted: InputFormat) -> Iterator[tuple[str, File]]:
    with list_files(path) as files:
        if matching(files, PICTURE_NAME):
            files = [f for f in files if f.ending not in DOCUMENTS and f.name != "readme"]
        if not files:
            raise InputError(f"{path}: holds no images.")
        check_size(path, len(files), wanted.shape)
        for file in files:
            was_named = str(file) == str(Path(path).expanduser())
            yield os.fspath(path) if was_named else str(file), file


def _from_file(
    name: str, file: File, wanted: InputFormat, label_column: str | None
) -> Iterator[Seen]:
    if re.fullmatch(PICTURE_NAME, file.name):
        for page, grey in read_pages(file, wanted.shape, of_a_digit=wanted.kind == "digits"):
            yield Seen(name + page, stored=in_bytes(grey, wanted.preprocessing.span))
    else:
        yield from _from_array(name, _array_in(file, wanted, label_column), file, wanted)


def _array_in(file: File, wanted: InputFormat, label_column: str | None) -> np.ndarray:
    if advice := other_format(file):
        raise InputError(advice)
    if file.ending == ".mat":
        raise InputError(f"{file}: new images are not read from MATLAB. Save each as a picture.")
    if re.fullmatch(ARRAY_NAME, file.name):
        return _as_several(read_array(file), wanted)
    if _is_table(file):
        return read_table(file, wanted.shape, label_column).pixels
    if b"\0" in _start(file):
        raise InputError(f"{file}: not UTF-8 text, nor a picture by its name, such as PNG or JPEG.")
    return read_course_images(file, wanted.shape)


def _is_table(file: File) -> bool:
    """Text with numbers. The course's image files have none."""
    if matching([file], f"{PICTURE_NAME}|{ARRAY_NAME}"):
        return False
    start = _start(file)
    return b"\0" not in start and bool(re.search(rb"\d", start))


def _start(file: File) -> bytes:
    with file.open() as stream:
        return stream.read(START)


def _as_several(source: object, wanted: InputFormat) -> np.ndarray:
    """An array that is one image, flat or with or without channels, gets a first axis."""
    with refusing(ValueError, message="array: not one array of images of equal size."):
        array = np.asarray(source)
    holds_several = array.shape[1:] in [(math.prod(wanted.shape),), wanted.shape]
    if holds_several or (isinstance(source, list | tuple) and array.ndim > 1):
        return array
    return array[None] if array.shape[2:] in [(), (1,), (3,), (4,)] else array


def _from_array(name: str, array: np.ndarray, where: object, wanted: InputFormat) -> Iterator[Seen]:
    if wanted.kind == "digits" and array.dtype == np.uint8 and array.shape[3:] == (3,):
        array = np.array([as_grey(Image.fromarray(rgb), of_a_digit=True) for rgb in array])
    images = as_images(array, where, None if wanted.kind == "digits" else wanted.shape)
    lows, highs = images.min(axis=(1, 2)).tolist(), images.max(axis=(1, 2)).tolist()
    for row, (image, low, high) in enumerate(zip(images, lows, highs, strict=True), 1):
        span = _span(image, low, high, wanted)
        if span == LEVELS and image.shape == wanted.shape and not (image % 1).any():
            ink = LEVEL_INK[image.astype(np.uint8)]
            yield Seen(f"{name}:{row}", ink, stored=ink)
        elif span:
            yield Seen(f"{name}:{row}", stored=scaled(image[None], span)[0])
        else:
            trained = "the training images from {:g} to {:g}".format(*wanted.preprocessing.span)
            fault = f"runs from {low:g} to {high:g}, but {trained}. Put both on one scale."
            yield Seen(f"{name}:{row}", error=InputError(f"{name}:{row}: {fault}"))


def _span(image: np.ndarray, low: float, high: float, wanted: InputFormat) -> Span | None:
    """The scale that one image of an array is on, or None if it is on none that is known."""
    trained = wanted.preprocessing.span
    if high == 2 and image.shape == wanted.shape and are_levels(image):
        return LEVELS
    if wanted.kind == "digits":
        return span_of(low, high)
    if trained == LEVELS:
        only_grey = high == 1 and image.dtype.kind in "ui"
        return LEVELS if only_grey else span_of(low, high)
    if (low, high) == (0, 1) and np.isin(image, (0, 1)).all():
        return 0, 1
    too_narrow = trained == BYTES and 0 < high <= 1
    return None if too_narrow or overflows(low, high, trained) else trained
