"""MATLAB's .mat files. MATLAB stores a matrix column by column, and often counts images last."""

import math
from functools import partial

import numpy as np

from ...errors import InputError
from ..files import File
from ..grey import Shape
from ..layout import Pair
from ..limits import check_limit
from ..stored import Part
from .arrays import as_part, shape_of_row

NOTE = "As in MATLAB, flat rows were read down each image's columns."


def variables(file: File) -> list[File]:
    """Each variable as if it were a file, whose opener gives its array."""
    from scipy.io import matlab

    advice = "Save the images and the labels as two full matrices: save(FILE, 'X', 'y', '-v7')."
    with file.open() as stream:
        if matlab.matfile_version(stream)[0] == 2:
            raise InputError(f"{file}: this is an HDF5 file, of MATLAB's version 7.3. {advice}")
        listed = matlab.whosmat(stream)
    if not listed or any(kind in ("struct", "sparse") for _, _, kind in listed):
        raise InputError(f"{file}: holds a struct, a sparse matrix or nothing. {advice}")
    found = []
    for name, shape, kind in listed:
        size = math.prod(shape) * (8 if kind == "double" else 1)
        check_limit(file, size)
        found.append(File(file.source, (*file.parts, name), size, partial(_load, file, name)))
    return found


def _load(file: File, name: str) -> np.ndarray:
    from scipy.io import loadmat

    with file.open() as stream:
        array = np.atleast_1d(loadmat(stream, variable_names=[name], squeeze_me=True)[name])
    return np.strings.rstrip(array) if array.dtype.kind == "U" else array  # rows are padded


def read_variables(pairs: list[Pair], shape: Shape | None) -> tuple[list[Part], list[str]]:
    parts, notes = [], []
    for pair in pairs:
        images, labels = pair.images.opener(), pair.labels.opener()
        if len(images) != len(labels) and images.shape[-1] == len(labels):
            images = np.moveaxis(images, -1, 0)
        if images.ndim == 2 and (size := shape_of_row(images.shape[1], shape)):
            images = images.reshape(len(images), *size, order="F")
            notes = [NOTE]
        parts.append(as_part(pair, images, labels, shape))
    return parts, notes
