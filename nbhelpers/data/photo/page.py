"""Finding the page in a picture: a sheet on a desk, a box on a form, a plot's panel, a badge."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..ground import border
from . import masks

EDGE = 0.15  # of the picture's steepest step
LEAST_AREA, LARGE_AREA, MOST_AREA = 0.08, 0.25, 0.97  # of the picture
FOUR_CORNERED = 0.92  # the share of a box that lies between its corners; of a disc, 0.64
NARROWEST_BOX, NARROWEST_DISC = 0.6, 0.85  # width to height; what is narrower may be a 0 or a 1
FENCED_BOX, FENCED_DISC = 0.6, 0.95  # the share that its ground encloses; a digit may touch a box
LEAST_DIGIT = 0.12  # of a small page's extent
DIAGONALS = np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]])


@dataclass
class Page:
    bare: np.ndarray  # a mask of its ground
    whole: np.ndarray  # and one with all that is written on it
    is_box: bool

    def spread(self, grey: np.ndarray) -> np.ndarray:
        """The picture as if the page's ground went on to its edges."""
        nearest = ndimage.distance_transform_edt(
            ~self.bare, return_distances=False, return_indices=True
        )
        return np.where(self.whole, grey, grey[tuple(nearest)])

    @property
    def is_large_box(self) -> bool:
        return self.is_box and self.whole.mean() > LARGE_AREA

    @property
    def is_framed(self) -> bool:
        """Whether it is a sheet or a box with a rim all round, which no digit's hole resembles."""
        return self.is_large_box and not border(masks.grown(self.whole, 1)).any()

    @property
    def is_bare(self) -> bool:
        return not (masks.shrunk(self.whole, 3) & ~self.bare).any()

    def holds(self, digit: np.ndarray) -> bool:
        """Whether that is the picture's digit, and not a part of it or a speck inside it."""
        if masks.width(digit) > masks.width(self.bare):  # the page is a bold digit, round its hole
            return False
        if (digit & ~masks.shrunk(self.whole, 2)).any():
            return self.is_framed
        is_small = masks.extent(digit) < LEAST_DIGIT * masks.extent(self.whole)
        return self.is_large_box or not (is_small or masks.is_blot(digit))


def pages(grey: np.ndarray) -> Iterator[Page]:
    """The areas that edges fence off and that have a page's shape, the smallest first."""
    steps = masks.steps(grey)
    areas, _ = ndimage.label(steps <= EDGE * steps.max())
    sizes = np.bincount(areas.ravel())
    sizes[0] = 0  # the edges themselves
    plain = [areas == number for number in np.flatnonzero(sizes > LEAST_AREA * grey.size)]
    for bare in sorted(plain, key=masks.extent):
        whole = masks.hull(bare)
        if whole.mean() < MOST_AREA:
            page = Page(bare, whole, _is_box(whole))
            if _has_page_shape(page):
                yield page


def _is_box(shape: np.ndarray) -> bool:
    points = np.argwhere(shape)
    first, second, third, fourth = points[(points @ DIAGONALS.T).argmax(axis=0)]
    between_corners = abs(np.linalg.det([third - first, fourth - second])) / 2
    return bool(between_corners > FOUR_CORNERED * len(points))


def _has_page_shape(page: Page) -> bool:
    tall, wide = masks.cropped(page.whole).shape
    enclosed = masks.filled(page.bare)
    fenced = enclosed.sum() / page.whole.sum()
    if page.is_box:
        return wide > NARROWEST_BOX * tall and fenced > FENCED_BOX
    has_content = (enclosed & ~page.bare).any()
    return bool(wide >= NARROWEST_DISC * tall and fenced >= FENCED_DISC and has_content)
