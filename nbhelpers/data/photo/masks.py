"""Measuring and changing masks: boolean images that say which pixels belong to a shape."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import ConvexHull

Box = tuple[slice, slice]
TOUCHING = np.ones((3, 3))
STROKE_LENGTH = 3.3  # a stroke is at least so many times as long as it is wide


def bounds(mask: np.ndarray) -> Box:
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def cropped(mask: np.ndarray) -> np.ndarray:
    return mask[bounds(mask)]


def extent(mask: np.ndarray) -> int:
    """The longer of its height and width."""
    return max(cropped(mask).shape)


def width(mask: np.ndarray) -> float:
    """The mean width of its strokes: a stroke's area is its width times half its outline."""
    padded = np.pad(mask, 1)
    outline = np.count_nonzero(np.diff(padded, axis=0)) + np.count_nonzero(np.diff(padded, axis=1))
    outline_length = outline * np.pi / 4  # steps along the grid overstate a slanting line
    return 2 * np.count_nonzero(mask) / outline_length


def is_blot(mask: np.ndarray) -> bool:
    return extent(mask) < STROKE_LENGTH * width(mask)


def hull(mask: np.ndarray) -> np.ndarray:
    """What a rubber band round it would hold."""
    outline = np.argwhere(mask & ~shrunk(mask, 1))[:, ::-1]
    corners = outline[ConvexHull(outline, qhull_options="QJ").vertices]  # QJ allows a straight line
    canvas = Image.new("1", mask.shape[::-1])
    ImageDraw.Draw(canvas).polygon(corners.ravel().tolist(), fill=1)
    return np.asarray(canvas) | mask


def numbered(mask: np.ndarray) -> np.ndarray:
    """Each connected part with a number of its own, from 1."""
    return ndimage.label(mask, TOUCHING)[0]


def largest(mask: np.ndarray) -> np.ndarray:
    parts = numbered(mask)
    return parts == np.bincount(parts[mask]).argmax()


def joined(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """The parts of the mask that hold a seed."""
    parts = numbered(mask)
    seeded = np.zeros(parts.max() + 1, bool)
    seeded[parts[seeds & mask]] = True
    return seeded[parts]


def filled(mask: np.ndarray) -> np.ndarray:
    """With all that it encloses."""
    spaces, _ = ndimage.label(np.pad(~mask, 1, constant_values=True))
    return (spaces != spaces[0, 0])[1:-1, 1:-1]


def grown(mask: np.ndarray, pixels: int) -> np.ndarray:
    return ndimage.maximum_filter(mask, 2 * pixels + 1)


def shrunk(mask: np.ndarray, pixels: int) -> np.ndarray:
    return ndimage.minimum_filter(mask, 2 * pixels + 1, mode="constant")


def middle(image: np.ndarray, rim: float) -> np.ndarray:
    """Without that share of it on every side."""
    return image[tuple(slice(int(rim * side), side - int(rim * side)) for side in image.shape)]


def steps(grey: np.ndarray) -> np.ndarray:
    """How much the grey changes round each pixel. It is high along the edges of shapes."""
    return ndimage.morphological_gradient(grey, 3)
