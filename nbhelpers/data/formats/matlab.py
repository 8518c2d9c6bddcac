"""MATLAB's .mat files. MATLAB stores a matrix column by column, and often counts images last."""

import math
from collections.abc import Iterator

import numpy as np

from ...errors import InputError, refusing
from ..files import File
from ..grey import Shape
from ..layout import pair_up
from ..limits import check_limit
from ..stored import Part
from .arrays import as_part, shape_of_row

ADVICE = "Save the images and the labels as two full matrices: save(FILE, 'X', 'y', '-v7')."


def read_matlab(
    where: object, files: list[File], shape: Shape | None
) -> tuple[list[Part], list[str]]:
    arrays = dict(variable for file in files for variable in _variables(file))
    pairs, notes = pair_up(where, list(arrays))
    parts = []
    for pair in pairs:
        images, labels = arrays[pair.images], arrays[pair.labels]
        if labels.dtype.kind == "U":
            labels = np.strings.rstrip(labels)  # MATLAB pads names to one length
        if len(images) != len(labels) and images.shape[-1] == len(labels):
            images = np.moveaxis(images, -1, 0)
        if images.ndim == 2 and (size := shape_of_row(images.shape[1], shape)):
            images = images.reshape(len(images), *size, order="F")
            notes.append("As in MATLAB, flat rows were read down each image's columns.")
        parts.append(as_part(pair, images, labels, shape))
    return parts, notes


def _variables(file: File) -> Iterator[tuple[File, np.ndarray]]:
    """Each variable is named as if it were a file in an archive."""
    from scipy.io import loadmat, whosmat  # slow to import

    hdf5 = f"{file}: this is an HDF5 file, of MATLAB's version 7.3. {ADVICE}"
    with file.open() as stream, refusing(NotImplementedError, message=hdf5):
        for name, shape, kind in whosmat(stream):
            if kind in ("struct", "sparse"):
                raise InputError(f"{file}: holds a struct or a sparse matrix. {ADVICE}")
            size = math.prod(shape) * (8 if kind == "double" else 1)
            check_limit(file, size)
            array = loadmat(stream, variable_names=[name], squeeze_me=True)[name]
            yield File(file.source, (*file.parts, name), size), np.atleast_1d(array)
