"""Data augmentation: steps that add distorted copies of the training images."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse

from ..counts.bands import indicator_matrix
from ..images import batches

Augmentation = Callable[[np.ndarray, np.random.Generator], Iterator[np.ndarray]]

N_WARPS = 20
SHARING_A_WARP = 200  # images; one warp is one sparse product
TURN, STRETCH, SHIFT = 0.08, 0.1, 1  # standard deviations: radians, shares and pixels
SHIFTS = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1), (1, -1), (-1, 1)]


def warped(images: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Random affine copies: each is slightly turned, stretched, sheared and moved."""
    shape = images.shape[1:]
    middle = (np.array(shape)[:, None] - 1) / 2
    grid = np.indices(shape).reshape(2, -1) - middle
    flat = images.reshape(len(images), -1)
    darkest = images.max()
    for _ in range(N_WARPS):
        order = rng.permutation(len(images))
        copy = np.empty(flat.shape, np.float32)
        for group in batches(len(images), SHARING_A_WARP):
            turn = rng.normal(0, TURN) * np.array([[0, 1], [-1, 0]])
            matrix = np.eye(2) + turn + rng.normal(0, STRETCH, (2, 2))
            points = matrix @ grid + middle + rng.normal(0, SHIFT, (2, 1))
            copy[order[group]] = flat[order[group]] @ _bilinear(points, shape)
        yield copy.clip(0, darkest, out=copy).reshape(images.shape)


def mirrored(images: np.ndarray, _: np.random.Generator) -> Iterator[np.ndarray]:
    """The mirror image, and every shift by one pixel of that and of the original."""
    _n, height, width = images.shape
    yield images[:, :, ::-1]
    framed = np.pad(images, [(0, 0), (1, 1), (1, 1)])
    for down, across in SHIFTS:
        copy = framed[:, 1 - down :, 1 - across :][:, :height, :width]
        yield copy
        yield copy[:, :, ::-1]


def _bilinear(points: np.ndarray, shape: tuple[int, ...]) -> sparse.csc_array:
    """The matrix that interpolates a flat image at fractional (row, column) points."""
    corners = np.floor(points) + np.array([[0, 0], [0, 1], [1, 0], [1, 1]])[:, :, None]
    weights = (1 - abs(points - corners)).prod(axis=1).astype(np.float32)
    rows, columns = corners.astype(int).swapaxes(0, 1)
    pixels = np.ravel_multi_index((rows, columns), shape, mode="clip")
    return indicator_matrix(pixels.T, points.shape[1], weights.T.ravel()).T


AUGMENTATIONS: dict[str, Augmentation] = {"warps": warped, "mirrors": mirrored}
