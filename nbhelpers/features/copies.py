"""More training images from the same ones. Each step yields whole sets, in the images' order."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import ndimage, sparse

from .blocks import blocks
from .sets import BLACK

N_WARPS = 20


def warped(images: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Copies that are each slightly turned, stretched, sheared and moved, at random."""
    n, shape = len(images), images.shape[1:]
    middle = (np.array(shape)[:, None] - 1) / 2
    grid, flat = np.indices(shape).reshape(2, -1) - middle, images.reshape(n, -1)
    for _ in range(N_WARPS):
        order, copy = rng.permutation(n), np.empty(flat.shape, np.float32)
        for group in blocks(n, 200):  # a group shares one warp, which is one sparse product
            turn = rng.normal(0, 0.08) * np.array([[0, 1], [-1, 0]])
            matrix = np.eye(2) + turn + rng.normal(0, 0.1, (2, 2))
            points = matrix @ grid + middle + rng.normal(0, 1, (2, 1))
            copy[order[group]] = flat[order[group]] @ _bilinear(points, shape)
        yield copy.clip(0, BLACK, out=copy).reshape(images.shape)


def mirrored(images: np.ndarray, _: np.random.Generator) -> Iterator[np.ndarray]:
    """Every shift by one pixel, and the mirror image of those and of the original."""
    for down, across in product([-1, 0, 1], repeat=2):
        copy = moved(images, down, across)
        yield copy[:, :, ::-1]
        if down or across:
            yield copy


def moved(images: np.ndarray, down: int, across: int) -> np.ndarray:
    return ndimage.shift(images, (0, down, across), order=0)


def _bilinear(points: np.ndarray, shape: tuple[int, ...]) -> sparse.csc_array:
    """The matrix that reads a flat image at fractional (row, column) points."""
    corners = np.floor(points) + np.array([[0, 0], [0, 1], [1, 0], [1, 1]])[:, :, None]
    weights = (1 - abs(points - corners)).prod(axis=1).astype(np.float32)
    pixels = np.ravel_multi_index(tuple(corners.astype(int).swapaxes(0, 1)), shape, mode="clip")
    starts = 4 * np.arange((size := points.shape[1]) + 1)
    return sparse.csc_array((weights.T.ravel(), pixels.T.ravel(), starts), (size, size))
