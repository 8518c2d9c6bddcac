"""Find one digit's ink, and scale and centre it as MNIST's was."""

import numpy as np
from PIL import Image
from scipy import ndimage

SIDE, BOX, PEN = 28, 20, 2.4  # in pixels of the finished image
ZOOM = 10


def centred(ink: np.ndarray) -> np.ndarray:
    """Fit the ink into a 20×20 box, with its centre of mass in the middle of 28×28 pixels."""
    fitted = _scaled(ink, BOX * ZOOM)
    canvas = Image.new("F", (SIDE * ZOOM, SIDE * ZOOM))
    top, left = np.rint((SIDE + 1) * ZOOM / 2 - np.array(ndimage.center_of_mass(fitted)))
    top, left = (round(x / ZOOM) * ZOOM for x in (top, left))  # MNIST moved by whole pixels
    canvas.paste(Image.fromarray(fitted), (left, top))
    return np.asarray(canvas.reduce(ZOOM))


def is_centred(ink: np.ndarray) -> bool:
    """Whether the image is in MNIST's form already."""
    if ink.shape != (SIDE, SIDE) or ink.max() < 192:
        return False
    offset = abs(np.array(ndimage.center_of_mass(ink)) - SIDE / 2).max()
    return offset <= 1 and BOX - 5 <= max(_cropped(ink >= 20).shape) <= BOX + 2


def strokes(ink: np.ndarray) -> np.ndarray | None:
    """The digit in a photo's ink, at full strength and in MNIST's pen. None if there is none."""
    ink = np.asarray(Image.fromarray(ink).reduce(1 + max(ink.shape) // 700))
    ink = ndimage.gaussian_filter(ink, min(max(ink.shape) / 150, 1))
    ink = ndimage.white_tophat(ink, max(ink.shape) // 3)  # shadows are wider than any pen
    for axis in 0, 1:  # ruled lines cross the whole picture
        ink = ink - np.quantile(ink, 0.05, axis, keepdims=True).astype(np.float32)
    ink -= np.median(ink)
    if ink.max() < max(8, 10 * np.median(abs(ink))):
        return None
    marks, count = ndimage.label(ink > 0.3 * ink.max(), np.ones((3, 3)))
    mass = np.append(0, ndimage.sum_labels(ink, marks, range(1, count + 1)))
    main = marks == mass.argmax()
    near = ndimage.distance_transform_edt(~main) < max(_cropped(main).shape) / 2
    digit = np.isin(marks, marks[near & (mass[marks] >= 0.05 * mass.max())])
    strength = ink * digit / np.quantile(ink[digit], 0.75)
    solid = _scaled(strength, BOX * ZOOM) > 0.4
    width = 4 * ndimage.distance_transform_edt(np.pad(solid, 1)).sum() / solid.sum()
    spread = max(0, PEN * ZOOM - width) / 2
    return np.float32(255) * (ndimage.distance_transform_edt(~np.pad(solid, 2 * ZOOM)) <= spread)


def _cropped(ink: np.ndarray) -> np.ndarray:
    return ink[ndimage.find_objects((ink > 0).view(np.uint8))[0]]


def _scaled(ink: np.ndarray, side: int) -> np.ndarray:
    crop = _cropped(ink).astype(np.float32)
    rows, columns = (max(1, round(side * length / max(crop.shape))) for length in crop.shape)
    return np.asarray(Image.fromarray(crop).resize((columns, rows), Image.Resampling.BILINEAR))
