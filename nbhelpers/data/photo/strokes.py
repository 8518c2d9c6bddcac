"""From a page's ink to the strokes of its one digit. A mark is a connected patch of ink."""

import numpy as np
from scipy import ndimage

Box = tuple[slice, slice]

TOUCHING = np.ones((3, 3))  # diagonal neighbours are connected too
CLEAR = 10  # of 255: a mark needs some ink as strong as this
RIM = 0.1  # the outer share of a picture, where a form's borders and the neighbours lie
LEAST_WITHIN = 0.2  # of a mark's area, inside the rim
SPECK = 0.02  # of the heaviest mark's weight
GAP = 1.2  # a mark joins the digit across a gap of so many times its own extent
MOST_OF_THE_INK = 0.6
FRINGE = 1 / 3  # of a stroke's strength


def strokes_of(ink: np.ndarray) -> np.ndarray | None:
    """A mask, or None if there is no ink or it does not belong together."""
    marks, _ = ndimage.label(ink > 0, TOUCHING)
    numbers = np.arange(marks.max() + 1)
    edges = ndimage.morphological_gradient(ink, 3)  # a smudge has weak ones
    weights = ndimage.sum_labels(edges, marks, numbers)
    weights[0] = 0  # the background
    weights[ndimage.maximum(ink, marks, numbers) < CLEAR] = 0
    weights[_is_at_the_rim(marks)] = 0
    if not weights.any():
        return None
    weights[weights < SPECK * weights.max()] = 0

    chosen = _near_the_heaviest(marks, weights)
    if weights[chosen].sum() < MOST_OF_THE_INK * weights.sum():
        return None
    return _without_blur(chosen[marks], ink)


def _is_at_the_rim(marks: np.ndarray) -> np.ndarray:
    """For each mark, whether it lies mostly in the rim."""
    areas = np.bincount(marks.ravel())
    rows, columns = (slice(int(RIM * side), side - int(RIM * side)) for side in marks.shape)
    within = np.bincount(marks[rows, columns].ravel(), minlength=len(areas))
    return within < LEAST_WITHIN * areas


def _near_the_heaviest(marks: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each mark, whether a chain of short gaps joins it to the heaviest."""
    extents = np.array([0, *(max(marks[box].shape) for box in ndimage.find_objects(marks))])
    chosen = np.arange(len(weights)) == weights.argmax()
    while weights[~chosen].any():
        distance = ndimage.distance_transform_cdt(~chosen[marks])
        near = marks[distance < GAP * extents[marks]]
        joining = near[(weights[near] > 0) & ~chosen[near]]
        if not len(joining):
            break
        chosen[joining] = True
    return chosen


def _without_blur(digit: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """A stroke ends where it falls well below its own strength, however faint that is."""
    window = 2 * round(stroke_width(digit) / 2) + 3
    strength = ndimage.maximum_filter(ink * digit, window)
    return digit & (ink > FRINGE * strength)


def bounds(mask: np.ndarray) -> Box:
    [box] = ndimage.find_objects(mask.view(np.uint8))
    return box


def extent(mask: np.ndarray) -> int:
    """The longer of its height and width."""
    return max(mask[bounds(mask)].shape)


def stroke_width(mask: np.ndarray) -> float:
    """The mean width: a stroke's area is its width times half its outline."""
    padded = np.pad(mask, 1)
    steps = np.count_nonzero(np.diff(padded, axis=0)) + np.count_nonzero(np.diff(padded, axis=1))
    outline = steps * np.pi / 4  # steps along the grid overstate a slanting line
    return 2 * np.count_nonzero(mask) / outline
