"""Arrays of grey values and of labels: in memory, in NumPy's files, or in MNIST's IDX files."""

import math
import re
import struct
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib import format as npy

from ..errors import InputError
from .dataset import check_bytes, check_size
from .files import File
from .grey import Shape

IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def read_array(file: File) -> np.ndarray:
    with file.open() as stream:
        read_header = _npy_header if file.name.endswith(".npy") else _idx_header
        shape, fortran_order, dtype = read_header(stream)
        if dtype.hasobject:
            raise InputError(f"{file}: holds pickled objects, which are never loaded.")
        sides = sorted(shape[1:])[-2:] if len(shape) > 2 else [1, 1]
        check_size(file, math.prod(shape[:1]), tuple(sides))
        check_bytes(file, size := math.prod(shape) * dtype.itemsize)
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
    start = stream.read(4)
    if len(start) < 4 or start[:2] != b"\0\0" or start[2] not in IDX_TYPES:
        raise ValueError("it does not begin as IDX files do")
    if len(sizes := stream.read(4 * start[3])) < 4 * start[3]:
        raise ValueError("its IDX header is incomplete")
    return struct.unpack(f">{start[3]}I", sizes), False, np.dtype(IDX_TYPES[start[2]])


def is_emnist(where: object) -> bool:
    """EMNIST's files, and the tables made of them, hold each image transposed."""
    return isinstance(where, File) and bool(re.match(r"emnist[-_].*(ubyte|csv)", where.name))


def as_images(array: Any, where: object, shape: Shape | None) -> np.ndarray:
    """(n, rows, columns) of grey values, from flat rows or images with 1, 3 or 4 channels."""
    try:
        x = np.asarray(array)
    except ValueError:
        raise InputError(f"{where}: the images differ in size.") from None
    if x.ndim == 4 and x.shape[1] in (1, 3) and x.shape[3] not in (1, 3):
        x = np.moveaxis(x, 1, 3)
    if x.ndim == 4 and x.shape[3] in (1, 3, 4) and x.dtype.kind in "buif":
        if x.shape[3] == 4 and x[..., 3].min() != x[..., 3].max():
            raise InputError(f"{where}: has transparency. Give grey or RGB values, or pictures.")
        x = x[..., 0] if x.shape[3] == 1 else (x[..., :3] @ LUMA).round(4)
    if x.ndim == 2 and math.prod(size := shape or (math.isqrt(x.shape[1]),) * 2) == x.shape[1] > 1:
        x = x.reshape(len(x), *size)
    right_size = x.ndim == 3 and x.size and x.shape[1:] == (shape or x.shape[1:])
    if not right_size or x.dtype.kind not in "buif":
        hints = {1: " Are images and labels swapped?", 2: " Flat rows need a matching --shape."}
        wanted = "{}, {}".format(*shape or ("rows", "columns"))
        raise InputError(
            f"{where}: expected grey images of shape (n, {wanted}), found {x.dtype} of shape "
            f"{x.shape}.{hints.get(x.ndim, '')}"
        )
    if not np.isfinite([x.min(), x.max()]).all():
        raise InputError(f"{where}: values must be finite; found {x.min()} to {x.max()}.")
    return x.transpose(0, 2, 1) if is_emnist(where) else x


def as_labels(array: Any, where: object) -> np.ndarray:
    y = np.asarray(array)
    y = y[:, 0] if y.ndim == 2 and y.shape[1] == 1 else y
    if len(missing := np.flatnonzero(pd.isna(y))):
        raise InputError(f"{where}: the label at index {missing[0]} is missing.")
    y = np.array(y.tolist()) if y.dtype == object else y
    whole = y.dtype.kind in "bui" or (y.dtype.kind == "f" and np.isin(np.modf(y)[0], 0).all())
    if y.ndim != 1 or not ((whole and np.isfinite(y).all()) or y.dtype.kind in "US"):
        found = f"found {y.dtype} of shape {y.shape}"
        raise InputError(f"{where}: expected for each image a whole number or a name; {found}.")
    if y.dtype.kind == "S":
        return np.strings.decode(y, "utf-8", "backslashreplace")
    return y.astype(np.int64) if whole else y
