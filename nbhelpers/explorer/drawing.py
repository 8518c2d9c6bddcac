"""Turn mouse strokes into an image like MNIST's."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from ..data.digit import BOX, PEN, SIDE, ZOOM, centred
from ..data.grey import to_levels


def digit_image(strokes: Sequence[Sequence[Sequence[float]]]) -> np.ndarray:
    """Fit strokes of (x, y) points into a 20×20 box, with their centre of mass mid-image.

    The path is scaled before it is inked, so a small drawing gets no fatter pen.
    """
    paths = [np.array(stroke, float) for stroke in strokes]
    low, high = np.vstack(paths).min(axis=0), np.vstack(paths).max(axis=0)
    scale = ZOOM * (BOX - PEN) / max((high - low).max(), 1e-9)
    canvas = Image.new("L", (SIDE * ZOOM, SIDE * ZOOM))
    pen = ImageDraw.Draw(canvas)
    for path in paths:
        points = (path - (low + high) / 2) * scale + SIDE * ZOOM / 2
        pen.line(points.ravel().tolist(), fill=255, width=round(PEN * ZOOM))
        for point in points.tolist():
            pen.circle(point, PEN * ZOOM / 2, fill=255)
    return to_levels(centred(np.asarray(canvas)))
