"""From grey to ink, alike for a whole data set: it is inverted if its ink is dark.

Nothing is removed from an image here. Grey and ink are uint8 (n, rows, columns).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..images import BLACK
from .grey import BYTES, COURSE_THRESHOLDS, Shape, Span, Thresholds, border, to_levels
from .migration import Cleaning, migrated

SAME_GREY = 8  # greys that differ by no more count as one background
PLAIN_SHARE = 0.6  # of the borders; the rest may be ink
MOST_OPPOSITE = 0.005  # of the training images; where more are, polarity may tell the class
OTSU_PIXELS = 2**24  # enough for a histogram


@dataclass(frozen=True)
class Preprocessing:
    """What the training images settled."""

    span: Span = BYTES
    thresholds: Thresholds = COURSE_THRESHOLDS
    inverted: bool = False
    background: int | None = 0  # as ink, if the training images share a plain one
    cleaning: Cleaning | None = None  # only in what versions up to 0.3 stored

    @classmethod
    def fit(cls, grey: np.ndarray, span: Span, thresholds: Thresholds | None) -> Self:
        inverted = bool(_has_dark_ink(grey).mean() > 0.5)
        ink = 255 - grey if inverted else grey
        background = int(np.median(border(ink)))
        is_plain = _share_near(ink, background).mean() >= PLAIN_SHARE

        if thresholds is None:
            is_black = is_plain and background <= SAME_GREY
            is_strong = ink.max() >= COURSE_THRESHOLDS[1]
            thresholds = COURSE_THRESHOLDS if is_black and is_strong else otsu_thresholds(ink)
        is_shared = is_plain and _is_opposite(ink, background).mean() <= MOST_OPPOSITE
        return cls(span, thresholds, inverted, background if is_shared else None)

    def ink(self, grey: np.ndarray) -> np.ndarray:
        return 255 - grey if self.inverted else grey

    def new_ink(self, grey: np.ndarray) -> np.ndarray:
        """As `ink`, but an image of the opposite polarity to the training images is inverted."""
        ink = self.ink(grey)
        if self.cleaning:
            return self.cleaning.apply(ink)
        if self.background is None:
            return ink
        is_opposite = _is_opposite(ink, self.background)
        return np.where(is_opposite[:, None, None], 255 - ink, ink)

    @classmethod
    def from_stored(cls, stored: dict | list) -> Self:
        """From the JSON in a model file or a cached data set."""
        fields = with_tuples(migrated(stored))
        if fields["cleaning"]:
            fields["cleaning"] = Cleaning(**with_tuples(fields["cleaning"]))
        return cls(**fields)


@dataclass(frozen=True)
class InputFormat:
    """All that reading a new image needs. `grey` says that the model takes ink, not levels."""

    shape: Shape
    kind: str
    preprocessing: Preprocessing
    grey: bool = False

    def for_model(self, ink: np.ndarray) -> np.ndarray:
        if not self.grey:
            return to_levels(ink, self.preprocessing.thresholds)
        is_blank = ink.max() <= BLACK  # a model would take so faint a trace for levels
        return np.zeros_like(ink) if is_blank else ink


def with_tuples(stored: dict) -> dict:
    """JSON has only lists."""
    return {name: tuple(x) if isinstance(x, list) else x for name, x in stored.items()}


def otsu_thresholds(ink: np.ndarray) -> Thresholds:
    """Otsu's method for three classes: the cuts that give most variance between the levels."""
    histogram = np.bincount(ink[:: 1 + ink.size // OTSU_PIXELS].ravel())
    greys = np.flatnonzero(histogram)
    if len(greys) == 1:
        return COURSE_THRESHOLDS
    counts = histogram[greys].cumsum()
    sums = (greys * histogram[greys]).cumsum().astype(float)

    # Every pair of the last blank and the last grey value. Black keeps one value at least.
    blank, grey = np.triu_indices(len(greys) - 1)
    level_counts = np.array(
        [counts[blank], counts[grey] - counts[blank], counts[-1] - counts[grey]]
    )
    level_sums = np.array([sums[blank], sums[grey] - sums[blank], sums[-1] - sums[grey]])
    between = (level_sums**2 / level_counts.clip(1)).sum(axis=0)
    best = between.argmax()
    cuts = np.ceil((greys[:-1] + greys[1:]) / 2)
    return int(cuts[blank[best]]), int(cuts[grey[best]])


def _has_dark_ink(grey: np.ndarray) -> np.ndarray:
    """For each image, whether it is darker as a whole than its border usually is."""
    return grey.mean(axis=(1, 2)) < np.median(border(grey), axis=1)


def _share_near(ink: np.ndarray, background: int) -> np.ndarray:
    """Of each image's border."""
    distance = abs(border(ink).astype(np.int16) - background)
    return (distance <= SAME_GREY).mean(axis=1)


def _is_opposite(ink: np.ndarray, background: int) -> np.ndarray:
    """The border shows the background or its inverse. Where it shows neither, the ink decides."""
    usual = _share_near(ink, background)
    inverse = _share_near(ink, 255 - background)
    return np.where(usual == inverse, _has_dark_ink(ink), inverse > usual)
