"""The step `flatten`: photographed writing becomes light strokes on black, each image by itself.

Images are (n, rows, columns), with grey values from 0 to 255 and of either polarity.
"""

import numpy as np
from scipy import ndimage

EACH_IMAGE = (1, 2)  # the axes
WINDOW = 1 / 3  # of the image's side: wider than a pen, narrower than a shadow
LINE_QUANTILE = 0.25  # a ruled line fills its row or column, and a stroke does not
STRONGEST_LINE = 0.5  # of the strongest ink
PEAK_QUANTILE = 0.98
LEAST_PEAK = 8  # so that a blank image stays blank
FAINTEST = 20  # of 255: an image with nothing stronger shows only noise
NOISE = 3  # times the median departure from the background
LEAST_FLOOR, HIGHEST_FLOOR = 0.2, 0.4  # of the peak


def flatten(images: np.ndarray, peak_quantile: float = PEAK_QUANTILE) -> np.ndarray:
    """Ink as uint8, without tint, shadows, ruled lines or noise, and at full contrast."""
    ink = without_lines(top_hat(images))
    peak = np.quantile(ink, peak_quantile, axis=EACH_IMAGE, keepdims=True)
    peak = np.maximum(peak, LEAST_PEAK)
    noise = NOISE * np.median(abs(ink), axis=EACH_IMAGE, keepdims=True)
    floor = noise.clip(LEAST_FLOOR * peak, HIGHEST_FLOOR * peak)
    strength = (ink - floor) / (peak - floor)
    flat = np.rint(255 * strength.clip(0, 1)).astype(np.uint8)
    flat[flat.max(axis=EACH_IMAGE) < FAINTEST] = 0
    return flat


def top_hat(images: np.ndarray) -> np.ndarray:
    """How far the marks that are narrower than the window stand out from their background."""
    grey = images.astype(np.float32)
    side = max(1, int(WINDOW * max(grey.shape[1:])))
    window = 1, side, side

    # Ink is the rare, strong departure from the local mean, so the skewness gives its polarity.
    detail = grey - ndimage.uniform_filter(grey, window)
    skewness = (detail * detail * detail).sum(axis=EACH_IMAGE, keepdims=True)
    light_ink = np.where(skewness < 0, -grey, grey)
    return ndimage.white_tophat(light_ink, window)


def without_lines(ink: np.ndarray) -> np.ndarray:
    """A stroke that does fill its row, as in a tight crop, keeps a part of its strength."""
    strongest_line = STRONGEST_LINE * ink.max(axis=EACH_IMAGE, keepdims=True)
    for axis in EACH_IMAGE:
        lines = np.quantile(ink, LINE_QUANTILE, axis=axis, keepdims=True)
        ink = ink - np.minimum(lines, strongest_line)
    return ink
