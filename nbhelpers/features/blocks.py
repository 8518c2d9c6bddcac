"""Work is done in blocks, so that temporary arrays do not grow with the data."""

import numpy as np


def blocks(length: int, size: int) -> list[slice]:
    """As sklearn.utils.gen_batches, whose checks of its arguments take a tenth of a small fit."""
    size = max(1, size)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def image_blocks(images: np.ndarray, pixels: int = 2**24) -> list[slice]:
    return blocks(len(images), pixels // images[0].size)
