"""Model files and cached data sets of versions up to 0.3, which cleaned images while loading.

Their training images were cleaned, so new images must be too.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from .flatten import EACH_IMAGE, WINDOW, without_lines
from .grey import BYTES, COURSE_THRESHOLDS, border

LEAST_BARE = 0.05  # of the border, where an object may reach it
SURELY_BARE = 0.4  # of the border
EDGE = 32  # greys; a steeper step counts no more
LEAST_ROOM = 64  # between the background and full ink
DEEPEST_SHADOW = 0.75  # of an image's contrast
FAINTEST_OBJECT = 128  # any fainter area may be a shadow
STRONG = 0.6  # of an image's strongest ink: such a mark is never a ruled line
NOISE = 6  # times the median step between neighbours on the border


@dataclass(frozen=True)
class Cleaning:
    frame: tuple[int, ...]  # the pixels that are blanked at the top, bottom, left and right
    thin: bool  # the ink is strokes
    ruled: bool  # what runs right across is a line, and no object
    gain: float

    def apply(self, ink: np.ndarray) -> np.ndarray:
        top, bottom, left, right = self.frame
        _, rows, columns = ink.shape
        inside = ink[:, top : rows - bottom, left : columns - right].astype(np.float32)
        is_opposite = self._is_opposite(inside)
        inside[is_opposite] = 255 - inside[is_opposite]
        bare = (border(inside) == 0).mean(axis=1)
        is_shaded = bare < (1 if self.ruled else LEAST_BARE)
        inside[is_shaded] = self._without_background(inside[is_shaded])

        strengthened = np.rint(inside * self.gain).clip(0, 255).astype(np.uint8)
        down, across = (top + bottom) // 2, (left + right) // 2
        margins = (0, 0), (down, top + bottom - down), (across, left + right - across)
        return np.pad(strengthened, margins)

    def _is_opposite(self, ink: np.ndarray) -> np.ndarray:
        """Exact black or white is the background. Else the ink is the tone that has the edges."""
        on_black = (border(ink) == 0).mean(axis=1)
        on_white = (border(ink) == 255).mean(axis=1)
        is_exact = np.maximum(on_black, on_white) > SURELY_BARE
        has_dark_edges = _edges(self._opening(ink)) > _edges(self._opening(255 - ink))
        return np.where(is_exact, on_white > on_black, has_dark_edges)

    def _opening(self, light: np.ndarray) -> np.ndarray:
        """The images without their light ink."""
        side = max(1, round(max(light.shape[1:]) * (WINDOW if self.thin else 1)))
        padded = np.pad(light, [(0, 0), (side, side), (side, side)], "edge")  # a shadow goes on
        return ndimage.grey_opening(padded, (1, side, side))[:, side:-side, side:-side]

    def _without_background(self, light: np.ndarray) -> np.ndarray:
        background = self._opening(light)
        darkest = light.min(axis=EACH_IMAGE, keepdims=True)
        contrast = light.max(axis=EACH_IMAGE, keepdims=True) - darkest
        is_object = background - darkest > np.maximum(DEEPEST_SHADOW * contrast, FAINTEST_OBJECT)
        background = np.where(is_object, darkest, background)

        ink = (light - background) * 255 / np.maximum(255 - background, LEAST_ROOM)
        noise = NOISE * np.median(abs(np.diff(border(ink))), axis=1)
        is_mark = (without_lines(ink) if self.ruled else ink) > noise[:, None, None]
        is_strong = ink > STRONG * ink.max(axis=EACH_IMAGE, keepdims=True)
        return np.where(is_mark | is_strong, ink, 0)


def _edges(images: np.ndarray) -> np.ndarray:
    down, across = (np.diff(images, axis=axis).clip(-EDGE, EDGE) for axis in EACH_IMAGE)
    return (down**2).sum(axis=EACH_IMAGE) + (across**2).sum(axis=EACH_IMAGE)


def migrated(stored: dict | list) -> dict:
    """The fields of a Preprocessing, from what any version stored."""
    if isinstance(stored, list):
        stored = _from_list(stored)
    if "ground" not in stored:
        return stored
    fields = {"span": stored["span"], "thresholds": stored["thresholds"]}
    if stored["ground"] == "none":
        return fields | {"background": None, "cleaning": None}
    cleaning = {name: stored[name] for name in ("frame", "thin", "gain")}
    cleaning["ruled"] = stored["thin"] or stored["ground"] == "margin"
    return fields | {"inverted": bool(stored["dark"]), "cleaning": cleaning}


def _from_list(stored: list) -> dict:
    """As 0.3 stored it, from the list of 0.2. That of 0.1 is empty."""
    fields = {"span": BYTES, "thresholds": COURSE_THRESHOLDS, "dark": False, "gain": 1}
    if stored:
        _, span, thresholds, dark, _, gain, _ = stored
        fields = {"span": span, "thresholds": thresholds, "dark": dark, "gain": gain}
    return fields | {"ground": "touched", "thin": False, "frame": [0, 0, 0, 0]}
