"""The scale of grey values, and the three levels that are cut from ink."""

import math

import numpy as np

from ..images import image_batches

Shape = tuple[int, int]
Span = tuple[float, float]  # the stored values that stand for black and white
Thresholds = tuple[float, float]  # the ink at which grey and black begin

PIXELS_AT_ONCE = 2**19
BYTES: Span = (0, 255)
LEVELS: Span = (0, 2)
COURSE_THRESHOLDS: Thresholds = (20, 192)
LEVEL_INK = np.array([0, 128, 255], np.uint8)  # the ink of blank, grey and black


def span_of(low: float, high: float) -> Span:
    """The scale of images whose values run from `low` to `high`."""
    if low >= 0 and high <= 1:
        return 0, 1
    if low == high or (low >= 0 and 128 <= high <= 255):
        return BYTES
    return float(low), float(high)


def scaled(stored: np.ndarray, span: Span) -> np.ndarray:
    """Grey values of 0 to 255, as uint8."""
    if stored.dtype == np.uint8 and span == BYTES:
        return stored
    low, high = span
    grey = np.empty(stored.shape, np.uint8)
    for rows in image_batches(stored, pixels=PIXELS_AT_ONCE):
        part = (stored[rows].astype(np.float32) - low) * (255 / (high - low))
        grey[rows] = np.rint(part).clip(0, 255)
    return grey


def overflows(low: float, high: float, span: Span) -> bool:
    """Whether values from `low` to `high` lie so far outside the span that their scale differs."""
    leeway = (span[1] - span[0]) / 2
    return low < span[0] - leeway or high > span[1] + leeway


def are_levels(stored: np.ndarray) -> bool:
    return bool(stored.max() == 2 and np.isin(stored, (0, 1, 2)).all())


def to_levels(ink: np.ndarray, thresholds: Thresholds = COURSE_THRESHOLDS) -> np.ndarray:
    grey_begins, black_begins = map(math.ceil, thresholds)
    levels = (ink >= grey_begins).view(np.uint8)
    levels += (ink >= black_begins).view(np.uint8)
    return levels


def border(images: np.ndarray) -> np.ndarray:
    """The outermost pixels of one image, or of each of several."""
    sides = images[..., 0, :], images[..., -1, :], images[..., 0], images[..., -1]
    return np.concatenate(sides, axis=-1)
