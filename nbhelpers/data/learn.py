"""What training images teach: their kind of ink and ground, and how strong and full they are."""

import math
import statistics

import numpy as np
import pandas as pd
from PIL import Image
from scipy import ndimage

from .dataset import Split
from .faults import FAINTER, Bounds
from .frame import SMALLEST, find_frame, inside
from .grey import COURSE_THRESHOLDS, Shape, Span, Thresholds
from .ground import CLUTTER_SHARE, border, lean, stroke_reach
from .ink import Reading
from .size import usual_size
from .stored import Part

SAMPLE = 500  # training images that tell how all are read
SAMPLE_PIXELS = 2**23  # or fewer, if they are large
FIRST_BOUNDS = Bounds(border=0.6)  # until the ink is known, 40% of a border is taken to be bare
CLEAR = 0.01  # the most ink, as a share of the border, that counts as a margin
SOLID = 0.2  # if so many images have a solid part, the ink is no strokes
WIDE_PEN = 7  # pixels: a smaller square fits into strokes too
FAINT, FAINT_ON_BLACK = 192, 128  # if a typical image has no ink so strong, all is strengthened
CROWDED = 0.7  # where a typical image has this share of ink, it has no ground
LEAST_LEAN = 0.45  # nor has it where neither tone stands out so clearly as the ink


def learn(train: Part, shape: Shape, span: Span, thresholds: Thresholds | None) -> Reading:
    """How these training images are to be read."""
    rows = _sample(len(train.labels), shape)
    sample = [train.grey[row] for row in rows]
    usual_shape = statistics.mode(image.shape for image in sample)
    grey = np.array([_stretched(image, usual_shape) for image in sample])
    start = Reading(span, thresholds or COURSE_THRESHOLDS)
    cuts_off_ground = thresholds and 0 < np.median(border(grey)) < thresholds[0]
    if min(shape) < SMALLEST or cuts_off_ground:
        return _reading_like(grey, start)._replace(ground="none")

    frame = find_frame(grey)
    reading = _fitted(inside(grey, frame), train.labels[rows], start, may_gain=not thresholds)
    if reading is None:
        thirds = np.quantile(grey, [1 / 3, 2 / 3]).round().clip(1).tolist()
        return Reading(span, thresholds or tuple(thirds), "none")
    reading = reading._replace(frame=frame)
    unstretched = reading.read(sample, shape).images  # stretching changes an object's size
    return reading._replace(size=usual_size(unstretched))


def _reading_like(ink: np.ndarray, reading: Reading) -> Reading:
    """From a sample that is ink already: the reading that gives new images its form."""
    bounds = Bounds.around(ink, reading.thresholds[0])
    return _with_kind_of(ink, reading)._replace(bounds=bounds, size=usual_size(ink))


def reading_of(train: Split, reading: Reading) -> Reading:
    """For training images that need no reading themselves, as levels do not."""
    sample = train[_sample(len(train), train.images.shape[1:])]
    return _reading_like(sample.grey, reading)


def _fitted(grey: np.ndarray, labels: np.ndarray, start: Reading, may_gain: bool) -> Reading | None:
    """None if the images have no ground."""
    # A wary reading keeps every mark that could be part of an object. It shows what the ink is.
    wary = start._replace(bounds=FIRST_BOUNDS)
    ink, inverted, cleaned = wary.find_ink(grey)
    shows_ink = ~_of_empty_classes(ink, labels)
    grey, ink, inverted, cleaned = (each[shows_ink] for each in (grey, ink, inverted, cleaned))
    as_stored = ~(inverted | cleaned)
    on_black = _most(as_stored)
    surely_ink = ink[as_stored] if on_black else _without_faint_marks(ink)
    reading = _with_kind_of(surely_ink, wary)._replace(dark=_most(inverted))

    ink, _, cleaned = reading.find_ink(grey)
    strongest = float(np.median(ink.max(axis=(1, 2))))
    if may_gain and 0 < strongest < (FAINT_ON_BLACK if on_black else FAINT):
        reading = reading._replace(gain=255 / strongest)
    ink = reading.with_gain(ink)
    if _most(cleaned) and _are_scenes(grey, ink, reading):
        return None

    bounds = Bounds.around(ink, reading.thresholds[0])
    return reading._replace(bounds=bounds._replace(may_be_empty=not shows_ink.all()))


def _sample(count: int, shape: tuple[int, ...]) -> np.ndarray:
    most = min(SAMPLE, SAMPLE_PIXELS // math.prod(shape))
    return np.random.RandomState(0).permutation(count)[:most]


def _stretched(image: np.ndarray, shape: Shape) -> np.ndarray:
    """An image of another shape is not padded, so that its border stays the border."""
    if image.shape == shape:
        return image
    return np.asarray(Image.fromarray(image).resize(shape[::-1], Image.Resampling.NEAREST))


def _of_empty_classes(ink: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Whether each image's class is far fainter than another, as an empty box is."""
    strongest = pd.Series(ink.max(axis=(1, 2)))
    of_its_class = strongest.groupby(labels).transform("median").to_numpy()
    return of_its_class < of_its_class.max() / FAINTER


def _without_faint_marks(ink: np.ndarray) -> np.ndarray:
    """Full ink where it is strong for its image. Fainter marks may be lines or uneven light."""
    weights = np.square(ink, dtype=np.float32)  # so that neither glint nor tint decides
    weights += 1e-9  # a blank image has none
    strength = np.average(ink, axis=(1, 2), weights=weights, keepdims=True)
    return np.where(ink > CLUTTER_SHARE * strength, 255, 0)


def _with_kind_of(ink: np.ndarray, reading: Reading) -> Reading:
    """Whether the ink keeps off the border, and whether it is thin."""
    inked = ink >= min(reading.thresholds[0], ink.max())
    has_margin = border(inked).mean() <= CLEAR

    blurred = ndimage.uniform_filter(ink.astype(np.float32), (1, 3, 3))  # against texture
    core = blurred > CLUTTER_SHARE * np.median(ink[inked])
    square = stroke_reach(max(ink.shape[1:]))
    fits = ndimage.minimum_filter(core, (1, square, square), mode="constant")
    is_thin = square >= WIDE_PEN and fits.any(axis=(1, 2)).mean() < SOLID
    return reading._replace(ground="margin" if has_margin else "touched", thin=bool(is_thin))


def _are_scenes(grey: np.ndarray, ink: np.ndarray, reading: Reading) -> bool:
    """Photographs of scenes have no ground: they are full of ink, or either tone could be it."""
    if reading.ground == "margin":
        return False
    inked = (ink >= reading.thresholds[0]).mean(axis=(1, 2))
    leans = lean(grey, reading.reach(grey))
    return _most(inked > CROWDED) or _most(abs(leans) < LEAST_LEAN)


def _most(holds: np.ndarray) -> bool:
    return bool(holds.mean() > 0.5)
