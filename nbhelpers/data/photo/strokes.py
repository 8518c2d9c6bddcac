"""From a page's ink to the strokes of its one digit.

A mark is a connected patch of ink. Strengths are shares of the page's strongest ink.
"""

import numpy as np
from scipy import ndimage

from . import masks

LEAST_CONTRAST = 5  # of 255
FAINT, CLEAR, STRONG = 0.14, 0.25, 0.5
RIM = 0.15  # the outer share of a picture, where a form's borders and the neighbours lie
EDGE = 0.03  # and the share in which a mark counts as cut off
SPECK = 0.04  # of the heaviest mark's weight
GAP = 1.2  # a mark joins the digit across a gap of so many times its own extent
MOST_OF_THE_INK = 0.6
LONG, WINDING = 0.8, 0.75  # an outline's inside: its share of the digit's extent, and of its hull


def strokes_of(ink: np.ndarray) -> np.ndarray | None:
    """A mask, or None if there is no ink or it does not belong together."""
    inked = _inked(ink)
    digit = _belonging_together(inked, ink) if inked.any() else None
    return None if digit is None else _solid(_without_blur(digit, ink))


def _inked(ink: np.ndarray) -> np.ndarray:
    """Hysteresis: faint ink counts where it is joined to clear ink."""
    peak = ink.max()
    if peak < LEAST_CONTRAST:
        return np.zeros(ink.shape, bool)
    return masks.joined(ink > FAINT * peak, seeds=ink > CLEAR * peak)


def _belonging_together(inked: np.ndarray, ink: np.ndarray) -> np.ndarray | None:
    """The heaviest mark and those near it, or None if they leave much ink unexplained."""
    marks = masks.numbered(inked)
    weights = np.bincount(marks[inked], masks.steps(ink)[inked])  # a smudge has weak edges
    weights[_from_outside(marks)] = 0
    weights[weights < SPECK * weights.max()] = 0
    extents = np.array([0, *(max(marks[box].shape) for box in ndimage.find_objects(marks))])

    chosen = np.arange(len(weights)) == max(1, weights.argmax())
    while weights[~chosen].any():
        distance = ndimage.distance_transform_cdt(~chosen[marks])
        near = marks[distance < GAP * extents[marks]]
        joining = near[(weights[near] > 0) & ~chosen[near]]
        if not len(joining):
            break
        chosen[joining] = True
    return chosen[marks] if weights[chosen].sum() >= MOST_OF_THE_INK * weights.sum() else None


def _from_outside(marks: np.ndarray) -> np.ndarray:
    """For each mark, whether it only reaches into the rim of a picture that has a digit within."""
    areas = np.bincount(marks.ravel())

    def area_within(rim: float) -> np.ndarray:
        return np.bincount(masks.middle(marks, rim).ravel(), minlength=len(areas))

    cut = area_within(EDGE) < areas
    whole = ~cut[marks] & (marks > 0)
    has_digit = whole.any() and len(masks.cropped(masks.largest(whole))) > len(marks) / 4
    return cut & (area_within(RIM) < areas / 4) & has_digit


def _without_blur(digit: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """A stroke ends where it falls to half of its own strength, however faint that is."""
    pen = masks.width(digit & (ink > STRONG * ink[digit].max()))
    strength = ndimage.maximum_filter(ink * digit, 2 * round(pen / 2) + 3)
    return digit & (ink > strength / 2)


def _solid(digit: np.ndarray) -> np.ndarray:
    """An outlined digit is filled in. Its inside is a winding band, unlike that of a 0."""
    holes = masks.filled(digit) & ~digit
    if not holes.any():
        return digit
    inside = masks.largest(holes)
    is_long = masks.extent(inside) > LONG * masks.extent(digit)
    if is_long and inside.sum() < WINDING * masks.hull(inside).sum():
        return digit | inside
    return digit
