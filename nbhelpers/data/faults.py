"""Whether ink has the training images' form. Images are (n, rows, columns) of uint8 ink."""

from typing import NamedTuple

import numpy as np

from .ground import STRONG, border, box

FAULTS = (
    "",
    "is blank",
    "is nearly blank, or much fainter than the training images",
    "has ink, a shadow or noise where the training images have bare ground",
)
NO_FAULT, BLANK, TOO_FAINT, CLUTTERED = range(4)

RARE = 0.01  # the share of training images that are too faint or too full to set the bounds
FAINTER = 3  # an image may be so many times fainter than a faint training image
BORDER_SLACK, PANEL_SLACK = 0.1, 0.25  # how far it may go beyond a full one
PANEL_CORNER = 64  # the least ink in a panel's corners, which shrinking blurs
TOUCHED_BORDER = 0.75  # always allowed where ink reaches the border, since a large bag inks that


class Bounds(NamedTuple):
    faintest: float = 0  # an image's strongest ink is at least this
    border: float = 1  # it inks at most this share of its border
    panel: float = 1  # and a solid box of ink covers at most this share of it
    may_be_empty: bool = False  # a class has no ink

    @classmethod
    def around(cls, ink: np.ndarray, visible: float) -> "Bounds":
        """Well beyond these training images. Ink that is weaker than `visible` is blank."""
        faint = np.quantile(ink.max(axis=(1, 2)), RARE)
        shares = _shares(ink, visible)
        full_border, full_panel = np.quantile(shares, 1 - RARE, axis=1, method="higher").tolist()
        faintest = max(float(faint) / FAINTER, visible)
        return cls(faintest, full_border + BORDER_SLACK, full_panel + PANEL_SLACK)

    def faults(self, ink: np.ndarray, visible: float, touched: bool) -> np.ndarray:
        """For each image, an index into FAULTS. `touched` says that ink reaches the border."""
        on_border, panel = _shares(ink, visible)
        most_border = max(self.border, TOUCHED_BORDER) if touched else self.border
        faults = np.where((on_border > most_border) | (panel > self.panel), CLUTTERED, NO_FAULT)
        if not self.may_be_empty:
            strongest = ink.max(axis=(1, 2))
            faults[strongest < self.faintest] = TOO_FAINT
            faults[strongest == 0] = BLANK
        return faults


def _shares(ink: np.ndarray, visible: float) -> tuple[np.ndarray, np.ndarray]:
    """For each image, the inked share of its border, and the share that is a panel within it."""
    on_border = (border(ink) >= visible).mean(axis=1)
    panel = np.zeros(len(ink))
    panel[on_border == 0] = _panel_share(ink[on_border == 0])
    return on_border, panel


def _panel_share(ink: np.ndarray) -> np.ndarray:
    """Ink that fills its box to the corners may really be a ground, as a plot's panel is."""
    count, rows, columns = ink.shape
    top, bottom, left, right = box(ink >= STRONG)
    corners = [ink[np.arange(count), y, x] for y in (top, bottom) for x in (left, right)]
    is_panel = np.min(corners, axis=0) >= PANEL_CORNER
    return is_panel * (bottom - top + 1) * (right - left + 1) / (rows * columns)
