"""Finding the one digit in a photo, scan or drawing: the page, the ink on it, and its strokes.

Lengths are in pixels of a working copy of the picture.
"""

import numpy as np
from PIL import Image
from scipy import ndimage

from ..ground import border, lean, remove_ground, stroke_reach
from . import masks
from .page import pages
from .strokes import STRONG, strokes_of

WORK_SIDE = 160
BLUR = 0.6  # against grain
REACH = stroke_reach(WORK_SIDE)
RULED_LINE = 90  # of 255: a fainter mark right across the picture is never a stroke
PENS_WIDE = 4  # the widest part of a digit, where its strokes run together
LEAST_EXTENT = 7  # pixels of the picture as stored: anything smaller is a speck
SMALL = 0.3  # of the picture: a smaller digit is looked at again, closer
WIDEST = 2.5  # times its height; what is wider is a line or a word
BORDERS = 0.09  # the outer share of a picture, which no digit keeps to
EDGED = 3  # a stroke's edge is so many times as steep as the smoother parts of the ground


def find_digit(grey: np.ndarray) -> np.ndarray | None:
    """A mask of the digit's strokes, at any scale, or None if the picture shows no single digit."""
    if min(grey.shape) < 2 or max(grey.shape) < LEAST_EXTENT:
        return None
    digit = _on_best_page(_working_copy(grey))
    if digit is None:
        return None
    share = masks.extent(digit) / WORK_SIDE
    if share * max(grey.shape) < LEAST_EXTENT:
        return None
    if share < SMALL:
        return find_digit(grey[_around(digit, grey.shape)])
    return digit


def _working_copy(grey: np.ndarray) -> np.ndarray:
    scale = WORK_SIDE / max(grey.shape)
    rows, columns = (max(2, round(scale * side)) for side in grey.shape)
    picture = Image.fromarray(grey.astype(np.float32, copy=False))
    resized = picture.resize((columns, rows), Image.Resampling.BILINEAR, reducing_gap=2)
    return ndimage.gaussian_filter(np.asarray(resized), BLUR)


def _around(digit: np.ndarray, shape: tuple[int, ...]) -> masks.Box:
    """The digit and a margin, in a picture of another size."""
    surroundings = masks.grown(digit, masks.extent(digit) // 2)
    down, across = masks.bounds(surroundings)
    scale = max(shape) / WORK_SIDE
    rows = slice(int(scale * down.start), int(scale * down.stop) + 1)
    columns = slice(int(scale * across.start), int(scale * across.stop) + 1)
    return rows, columns


def _on_best_page(grey: np.ndarray) -> np.ndarray | None:
    for page in pages(grey):
        digit = _digit_in(page.spread(grey))
        if digit is not None and page.holds(digit):
            return digit
        if digit is None and page.is_framed and page.is_bare:  # or its rim would pass for a 0
            return None
    return _digit_in(grey)


def _digit_in(grey: np.ndarray) -> np.ndarray | None:
    strokes = strokes_of(_without_blotches(_ink(grey)))
    return strokes if strokes is not None and _is_writing(strokes, grey) else None


def _ink(grey: np.ndarray) -> np.ndarray:
    """From 0 to 255, whichever way it departs from the ground."""
    [is_dark] = lean(grey[None, ::2, ::2], REACH // 2) < 0  # half the size tells it as well
    light = 255 - grey if is_dark else grey
    [ink] = remove_ground(light[None], REACH, ruled=True, faintest=RULED_LINE)
    return ink


def _without_blotches(ink: np.ndarray) -> np.ndarray:
    """Now that the pen shows, whatever is much wider than its strokes is ground too."""
    if ink.max() <= 0:
        return ink
    steps = masks.steps(ink)
    sharpest = masks.grown(steps >= STRONG * steps.max(), 1)
    pen = masks.width(masks.joined(ink > STRONG * ink[sharpest].max(), seeds=sharpest))
    return ndimage.white_tophat(ink, round(PENS_WIDE * pen) + 3, mode="constant")


def _is_writing(strokes: np.ndarray, grey: np.ndarray) -> bool:
    """And not a line, a cell's borders, a shadow that reaches in, or uneven light."""
    tall, wide = masks.cropped(strokes).shape
    is_shadow = border(strokes).any() and wide > tall and masks.is_blot(strokes)
    is_border = max(tall, wide) > SMALL * WORK_SIDE and not masks.middle(strokes, BORDERS).any()
    steps = masks.steps(grey)
    outline = masks.grown(strokes, 1) & ~masks.shrunk(strokes, 1)
    has_edges = np.median(steps[outline]) > EDGED * np.quantile(steps, 0.25)
    return bool(has_edges and wide <= WIDEST * tall and not (is_shadow or is_border))
