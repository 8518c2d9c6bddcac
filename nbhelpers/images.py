"""Arrays of images, (n, rows, columns): their two scales, and batches that bound the memory."""

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError

BLANK, GREY, BLACK = 0, 1, 2  # the three levels
FULL_INK = 255  # grey runs from 0 to here
MOST_SCORES = 2**23  # in a batch


def check_images(X: ArrayLike, grey: bool, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """Images of grey or else of levels, and of this shape if one is given."""
    images = np.asarray(X)
    if images.ndim != 3 or not images.size or images.dtype.kind not in "buif":
        found = f"{images.dtype} of shape {images.shape}"
        raise InputError(f"Images must be numbers of shape (n, rows, columns); got {found}.")
    if shape and images.shape[1:] != shape:
        sizes = "{}×{} images, but these are {}×{}".format(*shape, *images.shape[1:])
        raise InputError(f"The model was fitted on {sizes}.")
    if images.dtype == bool:
        return images * np.uint8(BLACK)

    is_negative = images.dtype.kind != "u" and images.min() < 0
    if images.max() <= (FULL_INK if grey else BLACK) and not is_negative:
        return images
    low, high = images.min(), images.max()
    wanted = "ink from 0 to 255" if grey else "0 (blank), 1 (grey) or 2 (black)"
    advice = f"Pass a split's `{'grey' if grey else 'images'}`, or what load_images gives."
    raise InputError(f"Pixels must be {wanted}, without NaN; found {low} to {high}. {advice}")


def batches(length: int, size: int) -> list[slice]:
    """Slices that cut so many rows into batches. A batch holds one row at least."""
    size = max(1, size)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def image_batches(images: np.ndarray, scores_each: int = 1, pixels: int = 2**24) -> list[slice]:
    """Batches of at most so many pixels, and of at most MOST_SCORES scores."""
    size = min(pixels // images[0].size, MOST_SCORES // scores_each)
    return batches(len(images), size)


def originals(images: np.ndarray) -> np.ndarray:
    """For each image, the index of the first that is identical to it."""
    first: dict[bytes, int] = {}
    return np.array([first.setdefault(image.tobytes(), i) for i, image in enumerate(images)])
