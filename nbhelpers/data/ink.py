"""The one rule from grey to ink, for training, test and new images.

An image is read alone: its ink depends on itself and on the Reading that the training images
taught. Grey values run from 0 to 255; ink runs from 0, the ground, to 255.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from .faults import Bounds
from .frame import NO_FRAME, Frame, inside
from .grey import BATCH, BYTES, COURSE_THRESHOLDS, Shape, Span, Thresholds
from .ground import STRONG, border, corners, lean, remove_ground, sides, stroke_reach

Images = np.ndarray | Sequence[np.ndarray]  # a sequence may mix sizes

VISIBLE = COURSE_THRESHOLDS[0]
STRAY = 0.05  # so much of a border may be exact black or white by chance
SURELY_GROUND = 0.5  # and so much of it always counts as ground
SMOOTH = 1  # along a shadow, each step differs from the last by at most so many greys
SHADED_SHARE, SHADED_PIXELS = 0.15, 16  # so much of a border that is dim and smooth is a shadow


class Ink(NamedTuple):
    """Images as uint8 ink, and for each image what became of it."""

    images: np.ndarray
    inverted: np.ndarray
    cleaned: np.ndarray  # a ground was removed
    faults: np.ndarray  # indices into faults.FAULTS


class Reading(NamedTuple):
    """What the training images taught.

    ground: "margin" if their ink keeps off the border, "touched" if it reaches the border, as
    garments do, and "none" if the grey is to stay as it is stored.
    """

    span: Span = BYTES
    thresholds: Thresholds = COURSE_THRESHOLDS
    ground: Literal["margin", "touched", "none"] = "touched"
    thin: bool = False  # the ink is strokes, and no solid object
    dark: bool = False  # most ink is darker than its ground
    gain: float = 1
    frame: Frame = NO_FRAME  # which is cut off
    bounds: Bounds = Bounds()
    size: float = 0  # of the objects in pixels, if they all have one

    @classmethod
    def from_stored(cls, stored: dict) -> "Reading":
        """From what JSON makes of `_asdict()`."""
        fields = with_tuples(stored)
        if "fullest" in fields:  # as in model files of format 1
            most_border, _, most_panel = fields.pop("fullest")
            fields["bounds"] = fields.pop("faintest"), most_border, most_panel
        if isinstance(fields["frame"], int):  # as in formats 1 and 2
            fields["frame"] = (fields["frame"],) * 4
        fields["bounds"] = Bounds(*fields["bounds"])
        return cls(**fields)

    def read(self, grey: Images, shape: Shape) -> Ink:
        """Images that are smaller than `shape` are set in its middle."""
        images = np.zeros((len(grey), *shape), np.uint8)
        start, told = 0, []
        for batch in _batches_of(grey):
            ink, inverted, cleaned = self.find_ink(batch)
            ink = self.with_gain(ink)
            faults = self.bounds.faults(ink, self.thresholds[0], self.ground == "touched")
            told.append((inverted, cleaned, faults))

            count, height, width = ink.shape
            top, left = (shape[0] - height) // 2, (shape[1] - width) // 2
            images[start : start + count, top : top + height, left : left + width] = ink
            start += count
        return Ink(images, *map(np.concatenate, zip(*told, strict=True)))

    def find_ink(self, grey: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ink without any gain, which images were inverted, and which lost a ground."""
        if self.ground == "none":
            return grey, np.zeros(len(grey), bool), np.zeros(len(grey), bool)
        grey = inside(grey, self.frame)
        inverted = self._is_dark(grey)
        ink = grey.copy()
        ink[inverted] = 255 - grey[inverted]

        cleaned = self._shows_ground(ink)
        if cleaned.any():
            before = ink[cleaned]
            ruled = self.thin or self.ground == "margin"  # else what runs across may be the object
            faintest = self.bounds.faintest / self.gain
            after = remove_ground(before, self.reach(grey), ruled, faintest)
            ink[cleaned] = after.round() if ink.dtype == np.uint8 else after
            cleaned[cleaned] = (ink[cleaned] != before).any(axis=(1, 2))  # if anything went
        return ink, inverted, cleaned

    def with_gain(self, ink: np.ndarray) -> np.ndarray:
        if ink.dtype == np.uint8 and self.gain == 1:
            return ink
        return np.rint(ink * np.float32(self.gain)).clip(0, 255).astype(np.uint8)

    def reach(self, grey: np.ndarray) -> int:
        """The side of a square that fits into no ink. A solid object may be of any size."""
        side = max(grey.shape[1:])
        return stroke_reach(side) if self.thin else side

    def _is_dark(self, grey: np.ndarray) -> np.ndarray:
        """Exact black or white is the ground, if it holds as much of the border as ground does."""
        rim = border(grey)
        always_bare = np.clip(1 - self.bounds.border, STRAY, SURELY_GROUND)
        on_black = (rim == 0).mean(axis=1) > always_bare
        on_white = (rim == 255).mean(axis=1) > always_bare
        is_dark = np.where(on_black & on_white, self.dark, on_white)
        neither = ~(on_black | on_white)
        if neither.any():
            is_dark[neither] = lean(grey[neither], self.reach(grey)) < 0
        return is_dark

    def _shows_ground(self, light: np.ndarray) -> np.ndarray:
        """Light ink on exact black has no ground to remove, and comes through bit for bit."""
        rim = border(light).astype(np.float32)
        is_lifted = (rim == 0).mean(axis=1) <= STRAY
        is_dim = (rim >= VISIBLE) & (rim < STRONG)
        is_smooth = abs(np.diff(rim, n=2)) <= SMOOTH
        in_shade = (is_dim[:, 1:-1] & is_smooth).sum(axis=1)
        is_shaded = in_shade > max(SHADED_SHARE * rim.shape[1], SHADED_PIXELS)
        has_inked_corner = (corners(light) >= VISIBLE).any(axis=1)
        shows = is_lifted | (is_shaded & has_inked_corner)
        if self.ground == "margin":  # ink may stray to one side, but a line reaches two
            marked_sides = np.sum([side.any(axis=1) for side in sides(light)], axis=0)
            shows |= marked_sides > 1
        return shows


def with_tuples(stored: dict) -> dict:
    """JSON has only lists."""
    return {name: tuple(x) if isinstance(x, list) else x for name, x in stored.items()}


def _batches_of(images: Images) -> Iterator[np.ndarray]:
    """Neighbouring images of one size, a few at a time."""
    runs: Iterable[Images] = [images]
    if not isinstance(images, np.ndarray):
        runs = (list(run) for _, run in groupby(images, lambda x: (x.shape, x.dtype)))
    for run in runs:
        size = max(1, BATCH // run[0].size)
        for start in range(0, len(run), size):
            yield np.asarray(run[start : start + size])
