"""Whether ink has the training images' form. Images are (n, rows, columns) of uint8 ink."""

from typing import NamedTuple

import numpy as np

from .ground import STRONG, border

FAULTS = (
    "",
    "is blank",
    "is nearly blank, or much fainter than the training images",
    "has ink, a shadow or noise where the training images have bare ground",
)
NO_FAULT, BLANK, TOO_FAINT, CLUTTERED = range(4)

RARE = 0.01  # the share of training images that are too faint or too full to set the bounds
FAINTER = 3  # an image may be so many times fainter than a faint training image,
BORDER_SLACK, AREA_SLACK = 0.1, 0.25  # and ink so much more than a full one
TOUCHED_BORDER = 0.75  # or this much, where ink reaches the border: a large bag does
PANEL_AREA = 0.25  # of an image: a smaller box may be a part of an object


class Bounds(NamedTuple):
    faintest: float = 0  # an image's strongest ink is at least this
    border: float = 1  # it inks at most this share of its border,
    area: float = 1  # and of all its pixels

    @classmethod
    def around(cls, ink: np.ndarray, visible: float) -> "Bounds":
        """Well beyond these training images. Ink that is weaker than `visible` is blank."""
        faint = np.quantile(ink.max(axis=(1, 2)), RARE)
        shares = _inked_shares(ink, visible)
        full_border, full_area = np.quantile(shares, 1 - RARE, axis=1, method="higher").tolist()
        faintest = max(float(faint) / FAINTER, visible)
        return cls(faintest, full_border + BORDER_SLACK, full_area + AREA_SLACK)

    def faults(self, ink: np.ndarray, visible: float, touched: bool) -> np.ndarray:
        """For each image, an index into FAULTS. `touched` says that ink reaches the border."""
        on_border, area = _inked_shares(ink, visible)
        most_border = max(self.border, TOUCHED_BORDER) if touched else self.border
        cluttered = (on_border > most_border) | (area > self.area)
        if touched:
            for i in np.flatnonzero((on_border == 0) & (area > PANEL_AREA)):
                cluttered[i] |= _is_panel(ink[i])
        strongest = ink.max(axis=(1, 2))
        conditions = [strongest == 0, strongest < self.faintest, cluttered]
        return np.select(conditions, [BLANK, TOO_FAINT, CLUTTERED], NO_FAULT)


def _inked_shares(ink: np.ndarray, visible: float) -> tuple[np.ndarray, np.ndarray]:
    """Of each image's border, and of all its pixels."""
    inked = ink >= np.uint8(min(visible, 255))
    area = inked.sum(axis=(1, 2), dtype=np.int32) / inked[0].size
    return border(inked).mean(axis=1), area


def _is_panel(ink: np.ndarray) -> bool:
    """Whether the ink fills a large box to its corners, and so is really a plot's ground."""
    rows, columns = np.nonzero(ink >= STRONG)
    if not len(rows) or np.ptp(rows) * np.ptp(columns) < PANEL_AREA * ink.size:
        return False
    corners = np.ix_([rows.min(), rows.max()], [columns.min(), columns.max()])
    return bool(ink[corners].min() >= STRONG / 2)
