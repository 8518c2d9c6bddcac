"""One digit, from a picture or from mouse strokes, scaled and centred as MNIST's were."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from ..grey import COURSE_THRESHOLDS
from .find import find_digit
from .strokes import bounds, extent, stroke_width

SIDE, BOX = 28, 20  # in pixels of the finished image
USUAL_WIDTH, BOLD_WIDTH = 2.4, 3.2  # of MNIST's strokes
LEAST_BOX, LARGEST_BOX = 15, 22  # of a digit that needs no scaling
SOLID = 0.4  # of a resized stroke's strength
ZOOM = 5  # strokes are worked on at this many times that size


def read_digit(grey: np.ndarray) -> np.ndarray | None:
    """The digit in a picture (0 to 255, any size), as 28×28 ink, or None if there is none."""
    strokes = find_digit(grey)
    return None if strokes is None else centred(with_mnist_width(strokes))


def is_centred(ink: np.ndarray) -> bool:
    """Whether 28×28 pixels of ink are in MNIST's format already."""
    grey_begins, black_begins = COURSE_THRESHOLDS
    if ink.max() < black_begins:
        return False
    offset = abs(np.array(ndimage.center_of_mass(ink)) - SIDE / 2).max()
    return offset <= 1 and LEAST_BOX <= extent(ink >= grey_begins) <= LARGEST_BOX


def centred(strokes: np.ndarray) -> np.ndarray:
    """Fit strokes (0 to 1) into a 20×20 box, with their centre of mass in the middle of 28×28."""
    fitted = _scaled(strokes)
    centre = np.array(ndimage.center_of_mass(fitted)) / ZOOM
    # MNIST moved its digits by whole pixels, to put their centre at index 14.
    top, left = (ZOOM * round(SIDE / 2 + 0.5 - place) for place in centre)
    canvas = Image.new("F", (SIDE * ZOOM, SIDE * ZOOM))
    canvas.paste(Image.fromarray(fitted), (left, top))
    small = canvas.resize((SIDE, SIDE), Image.Resampling.BILINEAR)  # with edges as soft as MNIST's
    return np.rint(255 * np.asarray(small)).astype(np.uint8)


def with_mnist_width(strokes: np.ndarray) -> np.ndarray:
    """Strokes (0 to 1) as a mask, made about as wide as MNIST's."""
    scaled = _scaled(strokes)
    solid = np.pad(scaled > SOLID * scaled.max(), 2 * ZOOM)
    width = stroke_width(solid) / ZOOM
    if width < USUAL_WIDTH:
        return ndimage.distance_transform_edt(~solid) <= ZOOM * (USUAL_WIDTH - width) / 2
    depth = ndimage.distance_transform_edt(solid)
    spine = ndimage.maximum_filter(depth, 2 * ZOOM + 1)
    # A pixel stays on each side of the spine, so that the thin parts of a bold digit survive.
    pared = np.minimum(ZOOM * (width - BOLD_WIDTH) / 2, spine - ZOOM)
    return depth > pared.clip(0)


def inked(paths: Sequence[np.ndarray], width: float = USUAL_WIDTH) -> np.ndarray:
    """Paths of (x, y) points, as 28×28 ink. They are scaled before they are drawn."""
    low, high = np.vstack(paths).min(axis=0), np.vstack(paths).max(axis=0)
    scale = ZOOM * (BOX - width) / max((high - low).max(), 1e-9)
    canvas = Image.new("L", (SIDE * ZOOM, SIDE * ZOOM))
    draw = ImageDraw.Draw(canvas)
    for path in paths:
        points = (path - (low + high) / 2) * scale + SIDE * ZOOM / 2
        draw.line(points.ravel().tolist(), fill=1, width=round(width * ZOOM))
        for point in points.tolist():
            draw.circle(point, (width * ZOOM - 1) / 2, fill=1)
    return centred(np.asarray(canvas))


def _scaled(strokes: np.ndarray) -> np.ndarray:
    crop = strokes[bounds(strokes > 0)].astype(np.float32)
    rows, columns = (max(1, round(BOX * ZOOM * side / max(crop.shape))) for side in crop.shape)
    return np.asarray(Image.fromarray(crop).resize((columns, rows), Image.Resampling.BILINEAR))
