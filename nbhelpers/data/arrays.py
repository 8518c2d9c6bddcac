"""Grey values in arrays: in memory, in NumPy's files, or in MNIST's IDX files."""

import math
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib import format as npy

from ..errors import InputError
from .dataset import MAX_IMAGES, Shape, Split, check_bytes, check_size
from .files import File

Thresholds = tuple[float, float]
COURSE_THRESHOLDS = (20, 192)
KEYS = {
    "training images": "x_train",
    "training labels": "y_train",
    "test images": "x_test",
    "test labels": "y_test",
}
IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def read_array(file: File) -> np.ndarray:
    with file.open() as stream:
        read_header = _npy_header if file.name.endswith(".npy") else _idx_header
        shape, fortran_order, dtype = read_header(stream)
        if dtype.hasobject:
            raise InputError(f"{file}: holds pickled objects, which are never loaded.")
        if len(shape) == 3:
            check_size(str(file), shape[0], shape[1:])
        elif shape and shape[0] > MAX_IMAGES:
            raise InputError(f"{file}: {shape[0]:,} entries; the limit is {MAX_IMAGES:,}.")
        size = math.prod(shape) * dtype.itemsize
        check_bytes(str(file), size)
        data = stream.read(size + 1)  # the extra byte makes gzip and zip verify their checksums
        if len(data) != size:
            found = "more" if len(data) > size else f"only {len(data):,}"
            raise InputError(f"{file}: its header promises {size:,} bytes, but it has {found}.")
        return np.frombuffer(data, dtype).reshape(shape, order="F" if fortran_order else "C")


def _npy_header(stream: Any) -> tuple[tuple[int, ...], bool, np.dtype]:
    first_version = npy.read_magic(stream) == (1, 0)
    return (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(stream)


def _idx_header(stream: Any) -> tuple[tuple[int, ...], bool, np.dtype]:
    # Libraries for IDX read the pixels together with the header, too late to apply the limits.
    try:
        zero, kind, dimensions = struct.unpack(">HBB", stream.read(4))
        if zero or kind not in IDX_TYPES:
            raise ValueError("it does not begin as IDX files do")
        shape = struct.unpack(f">{dimensions}I", stream.read(4 * dimensions))
    except struct.error:
        raise ValueError("its IDX header is incomplete") from None
    return shape, False, np.dtype(IDX_TYPES[kind])


def to_splits(
    arrays: Mapping[str, Any], where: Mapping[str, Any], shape: Shape | None, cuts: Thresholds
) -> tuple[Split, Split, list[str]]:
    """Check an array for each role in KEYS, and cut grey values into levels. Also returns notes."""
    images, labels = [], []
    for x, y in ("training images", "training labels"), ("test images", "test labels"):
        images.append(_images(np.asarray(arrays[x]), str(where[x]), shape))
        labels.append(_labels(np.asarray(arrays[y]), str(where[y])))
        if len(images[-1]) != len(labels[-1]):
            raise InputError(
                f"{where[x]} has {len(images[-1]):,} images, but {where[y]} has "
                f"{len(labels[-1]):,} labels."
            )
    (_, *first), (_, *second) = images[0].shape, images[1].shape
    names = where["training images"], where["test images"]
    if first != second:
        raise InputError(
            f"Training and test images differ in size: {names[0]} has {first[0]}×{first[1]}, "
            f"{names[1]} has {second[0]}×{second[1]}."
        )
    scale, test_scale = (_scale(x) for x in images)
    if scale != test_scale and not (scale == 2 and np.isin(images[1], [0, 1]).all()):
        raise InputError(f"{names[0]} runs from 0 to {scale}, but {names[1]} to {test_scale}.")
    if scale == 2:
        levels, notes = [x.astype(np.uint8) for x in images], []
    else:
        grey = [_bytes(x, scale) for x in images]
        light = [(border(x) > 127).mean() for x in grey]
        if abs(light[0] - light[1]) >= 0.8:
            on_light, on_dark = names if light[0] > light[1] else names[::-1]
            raise InputError(f"{on_light} has a light background, but {on_dark} a dark one.")
        inverted = light[0] >= 0.9
        levels = [to_levels(clear_ground(~x) if inverted else x, cuts) for x in grey]
        notes = ["The ink is dark on a light ground, so grey values were inverted."] * int(inverted)
    return Split(levels[0], labels[0]), Split(levels[1], labels[1]), notes


def to_levels(grey: np.ndarray, cuts: Thresholds) -> np.ndarray:
    return (grey >= cuts[0]).view(np.uint8) + (grey >= cuts[1])


def clear_ground(ink: np.ndarray) -> np.ndarray:
    """Rescale, in place, images with an evenly tinted border, so that the tint is not ink."""
    rims = border(ink).astype(np.int16)
    ground = np.median(rims, axis=1).astype(np.int16)
    even = (abs(rims - ground[:, None]) <= 24).mean(axis=1) >= 0.9
    for i in np.flatnonzero(even & (ground >= 8) & (ground < 128)):
        ink[i] = np.rint((ink[i] - ground[i]).clip(0) * (255 / (255 - ground[i])))
    return ink


def border(images: np.ndarray) -> np.ndarray:
    sides = images[..., 0, :], images[..., -1, :], images[..., 0], images[..., -1]
    return np.concatenate(sides, axis=-1)


def _scale(images: np.ndarray) -> int:
    """The value of full ink: 1, 255, or 2 for images that hold the three levels already."""
    return 1 if images.max() <= 1 else 2 if images.max() == 2 and not (images % 1).any() else 255


def _bytes(images: np.ndarray, scale: int) -> np.ndarray:
    if images.dtype.kind == "f":
        return np.rint(images * np.float32(255 / scale)).astype(np.uint8)
    return images.astype(np.uint8) * np.uint8(255 // scale)


def _images(x: np.ndarray, where: str, shape: Shape | None) -> np.ndarray:
    if x.ndim == 4 and 1 in (x.shape[1], x.shape[3]):
        x = x.squeeze(3 if x.shape[3] == 1 else 1)
    if x.ndim == 2 and shape and x.shape[1] == math.prod(shape):
        x = x.reshape(len(x), *shape)
    if (
        x.ndim != 3
        or not x.size
        or x.dtype.kind not in "buif"
        or x.shape[1:] != (shape or x.shape[1:])
    ):
        hints = {1: " Are images and labels swapped?", 2: " Flat rows need a matching --shape."}
        wanted = "{}, {}".format(*shape or ("rows", "columns"))
        raise InputError(
            f"{where}: expected grey images of shape (n, {wanted}), found {x.dtype} of shape "
            f"{x.shape}.{hints.get(x.ndim, '')}"
        )
    check_size(where, len(x), x.shape[1:])
    if not 0 <= x.min().item() <= x.max().item() <= 255:
        raise InputError(f"{where}: values must lie in 0–1 or 0–255; found {x.min()} to {x.max()}.")
    return x


def _labels(y: np.ndarray, where: str) -> np.ndarray:
    y = y[:, 0] if y.ndim == 2 and y.shape[1] == 1 else y
    if len(missing := np.flatnonzero(pd.isna(y))):
        raise InputError(f"{where}: the label at index {missing[0]} is missing.")
    y = np.array(y.tolist()) if y.dtype == object else y
    whole = y.dtype.kind in "bui" or (y.dtype.kind == "f" and np.isin(np.modf(y)[0], 0).all())
    if y.ndim != 1 or not ((whole and np.isfinite(y).all()) or y.dtype.kind in "US"):
        raise InputError(
            f"{where}: expected one label an image, a whole number or a name; found {y.dtype} of "
            f"shape {y.shape}."
        )
    if y.dtype.kind == "S":
        return np.strings.decode(y, "utf-8", "backslashreplace")
    return y.astype(np.int64) if whole else y
