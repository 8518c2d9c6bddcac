"""Whether a resized picture shows its object as large as the training images do.

A picture is resized together with its margin, so another margin gives another size.
Images are uint8 ink, in the data set's shape.
"""

import numpy as np

from .ground import border, box

OTHER_MARGIN = "has a much wider or narrower margin than the training images. Crop it as they are"

ONE_SIZE = 0.05  # objects have one size if their standard deviation is below this share of it
NEARLY = 0.85  # two sizes are alike if the smaller is this share of the larger
FRINGE = 8  # marks that are so many times fainter than the ink, as a plot's axes are, add no size
TRACE = 8  # fainter ink is only what rounding leaves of a ground


def usual_size(ink: np.ndarray) -> float:
    """In pixels, if all objects were brought to one size, as MNIST's were. Otherwise 0."""
    sizes = _sizes(ink)
    return float(sizes.mean()) if sizes.std() < ONE_SIZE * sizes.mean() else 0


def differs_in_size(image: np.ndarray, usual: float) -> bool:
    if not usual:
        return False
    [size] = _sizes(image[None])
    has_margin = border(image).max() < TRACE  # most of a dark garment may be very faint
    too_small = has_margin and size < NEARLY * usual
    too_large = usual < NEARLY * size
    return bool(too_small or too_large)


def _sizes(ink: np.ndarray) -> np.ndarray:
    """The longer side of the box round each image's ink."""
    strongest = ink.max(axis=(1, 2), keepdims=True)
    top, bottom, left, right = box(ink > strongest // FRINGE)
    return 1 + np.maximum(bottom - top, right - left)
