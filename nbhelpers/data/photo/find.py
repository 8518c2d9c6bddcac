"""Finding the one digit in a photo, scan or drawing: the page, the ink on it, and its strokes."""

from collections.abc import Iterator

import numpy as np
from PIL import Image
from scipy import ndimage

from ..flatten import flatten
from ..grey import border
from .strokes import Box, bounds, extent, strokes_of

WORK_SIDE = 160  # pixels of the working copy
BLUR = 0.6  # against noise
MARGIN = 25  # round the working copy, for strokes that touch its edge
PEAK_QUANTILE = 1  # a small digit covers very few pixels
LEAST_EXTENT = 7  # pixels of the picture as stored: anything smaller is a speck
SMALL = 0.3  # of the picture: a smaller digit is looked at again, closer
EDGE = 0.15  # of the picture's steepest gradient
LEAST_PAGE, MOST_PAGE = 0.08, 0.97  # of the picture's area
LARGE_PAGE = 0.25
NARROWEST = 0.6  # width to height; a narrower rectangle may be a 1, or the hole of a 0
RECTANGULAR = 0.88  # the share of its bounding box that a page fills; the hole of a 0 fills 0.79


def find_digit(grey: np.ndarray) -> np.ndarray | None:
    """A mask of the digit's strokes, at any scale, or None if the picture shows no single digit."""
    if min(grey.shape) < 2 or max(grey.shape) < LEAST_EXTENT:
        return None
    digit = _on_a_page(_working_copy(grey))
    if digit is None:
        return None
    share = extent(digit) / WORK_SIDE
    if share * max(grey.shape) < LEAST_EXTENT:
        return None
    if share < SMALL:
        return find_digit(grey[_around(digit, grey.shape)])
    return digit


def _working_copy(grey: np.ndarray) -> np.ndarray:
    scale = WORK_SIDE / max(grey.shape)
    rows, columns = (max(2, round(scale * side)) for side in grey.shape)
    picture = Image.fromarray(grey.astype(np.float32))
    resized = picture.resize((columns, rows), Image.Resampling.BILINEAR, reducing_gap=2)
    return ndimage.gaussian_filter(np.asarray(resized), BLUR)


def _around(digit: np.ndarray, shape: tuple[int, ...]) -> Box:
    """The digit and a margin, in a picture of another size."""
    down, across = bounds(ndimage.maximum_filter(digit, extent(digit)))
    scale = max(shape) / WORK_SIDE
    rows = slice(int(scale * down.start), int(scale * down.stop) + 1)
    columns = slice(int(scale * across.start), int(scale * across.stop) + 1)
    return rows, columns


def _on_a_page(grey: np.ndarray) -> np.ndarray | None:
    """The digit on the smallest page that holds it, or else the one in the whole picture."""
    for page in _pages(grey):
        digit = _digit_on(page, grey)
        if page.mean() > LARGE_PAGE and not border(page).any():
            return digit  # or None, since an empty box would pass for a 0
        if digit is not None and ndimage.binary_erosion(page, iterations=2)[digit].all():
            return digit
    return _digit_on(np.ones(grey.shape, bool), grey)


def _pages(grey: np.ndarray) -> Iterator[np.ndarray]:
    """Masks of the rectangles that edges enclose: a sheet, a box or a plot's panel."""
    gradient = ndimage.morphological_gradient(grey, 3)
    areas, _ = ndimage.label(gradient <= EDGE * gradient.max())
    sizes = np.bincount(areas.ravel())
    sizes[0] = 0  # the edges themselves
    large = np.flatnonzero(sizes > LEAST_PAGE * grey.size)
    pages = [_filled(areas == number) for number in large]
    for page in sorted(pages, key=np.count_nonzero):
        boxed = page[bounds(page)]
        height, width = boxed.shape
        if page.mean() < MOST_PAGE and boxed.mean() > RECTANGULAR and width > NARROWEST * height:
            yield page


def _filled(area: np.ndarray) -> np.ndarray:
    """With all that lies between its pixels in a row or a column, as the writing on a page does."""
    filled = area.copy()
    for axis in 0, 1:
        after_first = np.logical_or.accumulate(area, axis)
        before_last = np.flip(np.logical_or.accumulate(np.flip(area, axis), axis), axis)
        filled |= after_first & before_last
    return filled


def _digit_on(page: np.ndarray, grey: np.ndarray) -> np.ndarray | None:
    """The page's background is first continued over the rest of the picture, and a margin."""
    nearest = ndimage.distance_transform_edt(~page, return_distances=False, return_indices=True)
    spread = np.pad(grey[tuple(nearest)], MARGIN, mode="edge")
    [ink] = flatten(spread[None], PEAK_QUANTILE)
    return strokes_of(ink[MARGIN : MARGIN + grey.shape[0], MARGIN : MARGIN + grey.shape[1]])
