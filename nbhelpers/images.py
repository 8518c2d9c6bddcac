"""Arrays of images, (n, rows, columns): their two scales, and blocks that bound the memory."""

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError

BLANK, GREY, BLACK = 0, 1, 2  # the three levels
FULL_INK = 255  # grey runs from 0 to here
MOST_SCORES = 2**23  # in a block


def check_images(X: ArrayLike, grey: bool, shape: tuple[int, ...] | None = None) -> np.ndarray:
    images = np.asarray(X)
    if images.ndim != 3 or not images.size or images.dtype.kind not in "buif":
        found = f"{images.dtype} of shape {images.shape}"
        raise InputError(f"Images must be numbers of shape (n, rows, columns); got {found}.")
    if shape and images.shape[1:] != shape:
        sizes = "{}×{} images, but these are {}×{}".format(*shape, *images.shape[1:])
        raise InputError(f"The model was fitted on {sizes}.")
    if images.dtype == bool:
        return images * np.uint8(BLACK)
    highest = FULL_INK if grey else BLACK
    if not images.max() <= highest or (images.dtype.kind != "u" and images.min() < 0):
        wanted = "ink from 0 to 255" if grey else "0 (blank), 1 (grey) or 2 (black)"
        advice = f"Pass a split's `{'grey' if grey else 'images'}`, or what load_images gives."
        found = f"found {images.min()} to {images.max()}"
        raise InputError(f"Pixels must be {wanted}, without NaN; {found}. {advice}")
    return images


def as_bytes(images: np.ndarray) -> np.ndarray:
    if images.dtype.kind == "f" and (images % 1).any():
        raise InputError("Pixels must be whole numbers. load_images converts grey values.")
    return images.astype(np.uint8, copy=False)


def blocks(length: int, size: int) -> list[slice]:
    """As sklearn.utils.gen_batches, whose checks of its arguments take a tenth of a small fit."""
    size = max(1, size)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def image_blocks(images: np.ndarray, scores_each: int = 1, pixels: int = 2**24) -> list[slice]:
    return blocks(len(images), min(MOST_SCORES // scores_each, pixels // images[0].size))
