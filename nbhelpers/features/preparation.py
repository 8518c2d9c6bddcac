"""Steps that remove differences of slant and size, which say nothing about the class."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import ndimage

from .blocks import image_blocks
from .sets import BLACK

Preparation = Callable[[np.ndarray], np.ndarray]
SPREAD = np.array([0.215, 0.15])  # of a typical digit's ink, as a share of the height and width


def prepare(steps: Sequence[Preparation], images: np.ndarray) -> np.ndarray:
    for step in steps:
        images = np.concatenate([step(images[rows]) for rows in image_blocks(images, 2**20)])
    return images


def deskew(images: np.ndarray) -> np.ndarray:
    """Centre each image's ink, and shear it upright. Returns fractional levels."""
    return _straighten(images, resize=False)


def normalise(images: np.ndarray) -> np.ndarray:
    """Deskew, and scale to a common height. The width goes only half way, so a 1 stays thin."""
    return _straighten(images, resize=True)


def _straighten(images: np.ndarray, resize: bool) -> np.ndarray:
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
