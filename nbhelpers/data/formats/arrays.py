"""Arrays of grey values and of labels: in memory, or in NumPy's or MNIST's files."""

import math
import re
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import ArrayLike

from ...errors import InputError, refusing
from ..files import File
from ..grey import BYTES, LEVELS, Shape, are_levels, overflows, scaled, span_of
from ..labels import as_labels
from ..layout import Pair, pair_up
from ..limits import check_limit, check_same_size, check_size
from ..stored import Options, Part, Stored

IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
NARROWER = 3  # test values whose range is so many times narrower are on another scale
LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def read_memory(source: object, options: Options) -> Stored:
    match source:
        case [[x, y], [x_test, y_test]]:  # as Keras gives them
            source = {"x_train": x, "y_train": y, "x_test": x_test, "y_test": y_test}
        case [x, y]:
            source = {"X": x, "y": y}
    if not isinstance(source, Mapping) or not source:
        raise InputError("Give a name, a path, (X, y) or a dict of images and labels.")
    keys = [key for key in source if key != "data" or "images" not in source]  # a Bunch has both
    arrays = {File(Path(), (str(key),)): source[key] for key in keys}
    pairs, notes = pair_up("The arrays", list(arrays))
    parts = []
    for pair in pairs:
        parts.append(as_part(pair, arrays[pair.images], arrays[pair.labels], options.shape))
    return on_one_scale(parts, notes, options)


def read_arrays(
    where: object, files: list[File], shape: Shape | None
) -> tuple[list[Part], list[str]]:
    pairs, notes = pair_up(where, files)
    parts = []
    for pair in pairs:
        parts.append(as_part(pair, read_array(pair.images), read_array(pair.labels), shape))
    return parts, notes


def as_part(pair: Pair, images: ArrayLike, labels: ArrayLike, shape: Shape | None) -> Part:
    """One split's arrays, checked. `pair` says where they come from."""
    images = as_images(images, pair.images, shape)
    labels = as_labels(labels, pair.labels)
    check_size(pair.images, len(images), images.shape[1:])
    if len(images) != len(labels):
        counts = f"{len(images):,} images, but {pair.labels} has {len(labels):,} labels"
        raise InputError(f"{pair.images} has {counts}.")
    return Part(pair.images, images, labels)


def on_one_scale(parts: list[Part], notes: list[str], options: Options) -> Stored:
    """The training images set the scale, and the test images must be on it."""
    train, *tests = parts
    low, high = float(train.grey.min()), float(train.grey.max())
    span = span_of(low, high)
    for test in tests:
        check_same_size(test.place, test.grey.shape[1:], train.place, train.grey.shape[1:])
        least, most = float(test.grey.min()), float(test.grey.max())
        is_narrower = 0 < most - least < (high - low) / NARROWER
        if is_narrower or overflows(least, most, span):
            ranges = f"from {low:g} to {high:g}, but {test.place} from {least:g} to {most:g}"
            raise InputError(f"{train.place} runs {ranges}. Put both on one scale.")
    if _is_emnist(train.place):
        notes = [*notes, "EMNIST's transposed images were turned upright."]
    if are_levels(train.grey):
        parts = [part._replace(grey=np.rint(part.grey).clip(0, 2).astype("u1")) for part in parts]
        return Stored(parts, notes, LEVELS, are_levels=True)
    if options.thresholds and low >= 0 and 1 < high <= 255:
        span = BYTES  # the thresholds are meant for the values as they are stored
    parts = [part._replace(grey=scaled(part.grey, span)) for part in parts]
    return Stored(parts, notes, span)


def as_images(array: ArrayLike, where: object, shape: Shape | None) -> np.ndarray:
    """(n, rows, columns) of grey values, from flat rows or images with 1 or 3 channels."""
    with refusing(ValueError, message=f"{where}: not one array of images of equal size."):
        x = np.asarray(array)
    is_numeric = x.dtype.kind in "buif"
    if x.ndim == 4 and x.shape[1] in (1, 3) and x.shape[3] not in (1, 3):
        x = np.moveaxis(x, 1, 3)
    if x.ndim == 4 and x.shape[3] in (1, 3) and is_numeric:
        x = x[..., 0] if x.shape[3] == 1 else (x @ LUMA).round(4)
    if x.ndim == 2 and (size := shape_of_row(x.shape[1], shape)):
        x = x.reshape(len(x), *size)
    if not (is_numeric and x.ndim == 3 and x.size and shape in (None, x.shape[1:])):
        hints = {1: " Are images and labels swapped?", 2: " Flat rows need a matching --shape."}
        wanted = "grey or RGB images of shape (n, {}, {})".format(*shape or ("rows", "columns"))
        found = f"{x.dtype} of shape {x.shape}.{hints.get(x.ndim, '')}"
        raise InputError(f"{where}: expected {wanted}, found {found}")
    if x.dtype.kind == "f" and not np.isfinite([x.min(), x.max()]).all():
        raise InputError(f"{where}: values must be finite; found {x.min()} to {x.max()}.")
    if x.dtype == bool:
        x = x.view(np.uint8)
    return x.transpose(0, 2, 1) if _is_emnist(where) else x


def shape_of_row(n_values: int, shape: Shape | None) -> Shape | None:
    """The given shape or else a square, if a flat row of so many values fills it."""
    rows, columns = shape or (math.isqrt(n_values), math.isqrt(n_values))
    return (rows, columns) if rows * columns == n_values > 1 else None


def _is_emnist(where: object) -> bool:
    """EMNIST's files, and the tables made of them, hold each image transposed."""
    return isinstance(where, File) and bool(re.match(r"emnist[-_].*(ubyte|csv)", where.name))


def read_array(file: File) -> np.ndarray:
    """NumPy's file, or MNIST's IDX. Libraries would read the pixels before the limits apply."""
    with file.open() as stream:
        shape, fortran_order, dtype = _header(stream, file.name)
        if dtype.hasobject:
            raise InputError(f"{file}: holds pickled objects, which are never loaded.")
        sides = sorted(shape[1:])[-2:] if len(shape) > 2 else [1, 1]
        check_size(file, math.prod(shape[:1]), tuple(sides))
        size = math.prod(shape) * dtype.itemsize
        check_limit(file, size)
        data = stream.read(size + 1)  # the extra byte makes gzip and zip verify their checksums
        if len(data) != size:
            found = "more" if len(data) > size else f"only {len(data):,}"
            raise InputError(f"{file}: its header promises {size:,} bytes, but it has {found}.")
        return np.frombuffer(data, dtype).reshape(shape, order="F" if fortran_order else "C")


def _header(stream: BinaryIO, name: str) -> tuple[tuple[int, ...], bool, np.dtype]:
    if name.endswith(".npy"):
        first_version = npy.read_magic(stream) == (1, 0)
        return (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(stream)
    kind, axes = struct.unpack(">IB", b"\0" + stream.read(4))
    if kind not in IDX_TYPES:
        raise ValueError("it does not begin as IDX files do")
    return struct.unpack(f">{axes}I", stream.read(4 * axes)), False, np.dtype(IDX_TYPES[kind])
