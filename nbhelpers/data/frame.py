"""A frame is what lies round every image's ground: a form's line, or the margin of a plot."""

import numpy as np

from .ground import EDGE, border

Frame = tuple[int, int, int, int]  # its width at the top, at the bottom, on the left and the right

NO_FRAME: Frame = (0, 0, 0, 0)
SMALLEST = 4  # a narrower image is all border, so there is no telling its ground
ALL_ROUND = 0.75  # the share of a box's rim that stands out; ink and round corners take the rest
MOST = 0.5  # a panel spans more than this share of each side, and more of it stands out
MARKED = 0.05  # the share of a frame that may stand out too, as a plot's numbers do
BLURRED = 8  # greys: a rim that stands out so much less than the next ring is part of the frame


def find_frame(grey: np.ndarray) -> Frame:
    """Round a large, filled box that these images share."""
    outermost = np.median(border(grey), axis=1).astype(np.float32)[:, None, None]
    contrast = abs(grey - outermost)
    stands_out = contrast > EDGE
    top, bottom = _bare_ends(stands_out.mean(axis=(0, 2)))
    left, right = _bare_ends(stands_out.mean(axis=(0, 1)))
    frame = top, bottom, left, right
    if not _holds_a_panel(frame, stands_out):
        return NO_FRAME
    wider = _widened(frame, 1)
    rim = border(inside(contrast, frame)).mean()
    next_ring = border(inside(contrast, wider)).mean()
    return wider if next_ring - rim > BLURRED else frame


def _bare_ends(shares: np.ndarray) -> tuple[int, int]:
    """How many rows or columns at each end stand out clearly less than the fullest."""
    in_box = shares > ALL_ROUND * shares.max()
    return int(in_box.argmax()), int(in_box[::-1].argmax())


def _holds_a_panel(frame: Frame, stands_out: np.ndarray) -> bool:
    """It spans over half of each side, and nothing is written outside it."""
    within = inside(stands_out, frame)
    is_large = min(np.divide(within.shape, stands_out.shape)) > MOST
    is_filled = within.mean() > MOST and border(within).mean() > ALL_ROUND
    nearby = inside(stands_out, _widened(frame, -1))  # each image's box may lie a pixel off
    marks_outside = stands_out.sum() - nearby.sum()
    pixels_outside = stands_out.size - within.size
    is_bare_outside = marks_outside < MARKED * pixels_outside
    return bool(is_large and is_filled and is_bare_outside)


def _widened(frame: Frame, pixels: int) -> Frame:
    """A side without a frame stays without one."""
    top, bottom, left, right = (width + pixels if width else 0 for width in frame)
    return top, bottom, left, right


def inside(images: np.ndarray, frame: Frame) -> np.ndarray:
    """Images that are too small to have the frame stay whole."""
    top, bottom, left, right = frame
    _, rows, columns = images.shape
    if min(rows - top - bottom, columns - left - right) < SMALLEST:
        return images
    return images[:, top : rows - bottom, left : columns - right]
