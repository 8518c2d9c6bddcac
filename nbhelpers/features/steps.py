"""Steps that change images: removing differences of slant and size, and making copies."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np
from scipy import ndimage, sparse

from .sets import BLACK, blocks, image_blocks

Preparation = Callable[[np.ndarray], np.ndarray]
SPREAD = np.array([0.215, 0.15])  # of a typical digit's ink, as a share of the height and width
N_WARPS = 20


def prepare(steps: Sequence[Preparation], images: np.ndarray) -> np.ndarray:
    for step in steps:
        images = np.concatenate([step(images[rows]) for rows in image_blocks(images, pixels=2**20)])
    return images


def deskew(images: np.ndarray) -> np.ndarray:
    """Centre each image's ink, and shear it upright. Returns fractional levels."""
    return normalise(images, resize=False)


def normalise(images: np.ndarray, resize: bool = True) -> np.ndarray:
    """Deskew, and scale to a common height. The width goes only half way, so a 1 stays thin."""
    images, shape = images.astype(np.float32), np.array(images.shape[1:])
    grid = np.indices(images.shape[1:]).reshape(2, -1)
    for image in images:
        if not image.any():
            continue
        ink = image.ravel() / image.sum()
        centre = grid @ ink
        offsets = grid - centre[:, None]
        (tall, lean), (_, wide) = (offsets * ink) @ offsets.T + 0.1 * np.eye(2)
        slant = lean / tall
        down, across = np.sqrt([tall, wide - slant * lean]) / (shape * SPREAD) if resize else (1, 1)
        matrix = np.array([[down, 0], [slant * down, np.sqrt(down * across)]])
        image[:] = ndimage.affine_transform(image, matrix, centre - matrix @ (shape - 1) / 2)
    return images.clip(0, BLACK)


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
