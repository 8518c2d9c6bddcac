"""Preprocessing: steps that even out differences between images, in training and prediction."""

from collections.abc import Callable, Sequence
from math import ceil

import numpy as np
from scipy import ndimage

from ..data.flatten import flatten
from ..images import image_batches

Preparation = Callable[[np.ndarray], np.ndarray]

PIXELS_AT_ONCE = 2**20  # the steps work on copies in floating point
SMALL_SIDE = 72
SPREAD = np.array([0.215, 0.15])  # of a typical digit's ink, as a share of the height and width
LEAST_VARIANCE = 0.1  # in square pixels, so that a line or a dot has some


def prepare(steps: Sequence[Preparation], images: np.ndarray) -> np.ndarray:
    """Apply the steps in turn, to a batch of images at a time."""
    if not steps:
        return images
    prepared = []
    for rows in image_batches(images, pixels=PIXELS_AT_ONCE):
        batch = images[rows]
        for step in steps:
            batch = step(batch)
        prepared.append(batch)
    return np.concatenate(prepared)


def shrink(images: np.ndarray) -> np.ndarray:
    """Average squares of pixels, until no side is above SMALL_SIDE."""
    n, height, width = images.shape
    down = min(height, ceil(max(height, width) / SMALL_SIDE))
    across = min(width, ceil(max(height, width) / SMALL_SIDE))
    rows, columns = height // down, width // across
    whole_squares = images[:, : rows * down, : columns * across]
    strips = whole_squares.reshape(n, rows, down, -1).sum(axis=2, dtype=np.float32)
    return strips.reshape(n, rows, columns, across).sum(axis=3) / (down * across)


def deskew(images: np.ndarray) -> np.ndarray:
    """Centre each image's ink, and shear it upright. The pixels become fractions."""
    return normalise(images, resize=False)


def normalise(images: np.ndarray, resize: bool = True) -> np.ndarray:
    """Deskew, and scale to a common height. The width goes only half way, so a 1 stays thin."""
    images = images.astype(np.float32)
    shape = np.array(images.shape[1:])
    centres, (tall, covariance, wide) = _moments(images)
    slant = covariance / tall
    down = across = np.ones(len(images))
    if resize:
        down = np.sqrt(tall) / (shape * SPREAD)[0]
        across = np.sqrt(wide - slant * covariance) / (shape * SPREAD)[1]

    matrices = np.zeros((len(images), 2, 2))
    matrices[:, 0, 0] = down
    matrices[:, 1, 0] = slant * down
    matrices[:, 1, 1] = np.sqrt(down * across)
    offsets = centres - matrices @ (shape - 1) / 2
    darkest = images.max(axis=(1, 2), keepdims=True)
    for axis in 1, 2:  # the spline's coefficients, for all images at once
        images = ndimage.spline_filter1d(images, axis=axis, output=np.float32)
    for image, matrix, offset in zip(images, matrices, offsets, strict=True):
        image[:] = ndimage.affine_transform(image, matrix, offset, prefilter=False)
    return images.clip(0, darkest)


def _moments(images: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each image's centre of ink (n, 2), and its variance down, covariance and variance across."""
    rows, columns = np.indices(images.shape[1:]).reshape(2, -1).astype(float)
    ink = images.reshape(len(images), -1).astype(float)
    ink /= ink.sum(axis=1, keepdims=True).clip(np.finfo(float).tiny)
    row, column = ink @ rows, ink @ columns
    tall = ink @ rows**2 - row**2 + LEAST_VARIANCE
    covariance = ink @ (rows * columns) - row * column
    wide = ink @ columns**2 - column**2 + LEAST_VARIANCE
    return np.column_stack([row, column]), [tall, covariance, wide]


PREPARATIONS: dict[str, Preparation] = {
    "flatten": flatten,
    "shrink": shrink,
    "deskew": deskew,
    "normalise": normalise,
}
