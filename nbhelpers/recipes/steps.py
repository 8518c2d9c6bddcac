"""Steps that change images, of levels or of grey: they even out differences, or make copies."""

from collections.abc import Callable, Iterator, Sequence
from math import ceil

import numpy as np
from scipy import ndimage, sparse

from ..images import blocks, image_blocks

Preparation = Callable[[np.ndarray], np.ndarray]
Copies = Callable[[np.ndarray, np.random.Generator], Iterator[np.ndarray]]

PIXELS_AT_ONCE = 2**20  # the steps work on copies in floating point
SMALL_SIDE = 72
SPREAD = np.array([0.215, 0.15])  # of a typical digit's ink, as a share of the height and width
LEAST_VARIANCE = 0.1  # in square pixels, so that a line or a dot has some
N_WARPS = 20
SHARING_A_WARP = 200  # images; one warp is one sparse product
TURN, STRETCH, SHIFT = 0.08, 0.1, 1  # standard deviations: radians, shares and pixels
SHIFTS = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1), (1, -1), (-1, 1)]


def prepare(steps: Sequence[Preparation], images: np.ndarray) -> np.ndarray:
    """Apply the steps in turn, to a block of images at a time."""
    if not steps:
        return images
    prepared = []
    for rows in image_blocks(images, pixels=PIXELS_AT_ONCE):
        block = images[rows]
        for step in steps:
            block = step(block)
        prepared.append(block)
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
    centres, (tall, lean, wide) = _moments(images)
    slant = lean / tall
    down = across = np.ones(len(images))
    if resize:
        down = np.sqrt(tall) / (shape * SPREAD)[0]
        across = np.sqrt(wide - slant * lean) / (shape * SPREAD)[1]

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
    lean = ink @ (rows * columns) - row * column
    wide = ink @ columns**2 - column**2 + LEAST_VARIANCE
    return np.column_stack([row, column]), [tall, lean, wide]


def warped(images: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Copies that are each slightly turned, stretched, sheared and moved, at random."""
    shape = images.shape[1:]
    middle = (np.array(shape)[:, None] - 1) / 2
    grid = np.indices(shape).reshape(2, -1) - middle
    flat = images.reshape(len(images), -1)
    darkest = images.max()
    for _ in range(N_WARPS):
        order = rng.permutation(len(images))
        copy = np.empty(flat.shape, np.float32)
        for group in blocks(len(images), SHARING_A_WARP):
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
    """The matrix that reads a flat image at fractional (row, column) points."""
    size = points.shape[1]
    corners = np.floor(points) + np.array([[0, 0], [0, 1], [1, 0], [1, 1]])[:, :, None]
    weights = (1 - abs(points - corners)).prod(axis=1).astype(np.float32)
    rows, columns = corners.astype(int).swapaxes(0, 1)
    pixels = np.ravel_multi_index((rows, columns), shape, mode="clip")
    starts = 4 * np.arange(size + 1)
    return sparse.csc_array((weights.T.ravel(), pixels.T.ravel(), starts), (size, size))


PREPARATIONS: dict[str, Preparation] = {"shrink": shrink, "deskew": deskew, "normalise": normalise}
COPIES: dict[str, Copies] = {"warps": warped, "mirrors": mirrored}
