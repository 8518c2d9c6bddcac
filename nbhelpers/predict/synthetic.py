"""Synthetic digits: the styles of handwriting that MNIST lacks, and print.

They are added to the training images for new pictures, and never to those of a report.
"""

import tomllib
from functools import cache
from importlib import resources

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.interpolate import CubicSpline

from ..data.dataset import Dataset, Split
from ..data.grey import to_levels
from ..data.photo.digit import centred, inked, with_mnist_width

WRITTEN, PRINTED = 400, 100  # images of each digit
FONTS = [
    *(f"DejaVuSans{style}" for style in ("", "-Bold", "-Oblique", "Mono", "Mono-Bold")),
    *(f"DejaVuSerif{style}" for style in ("", "-Bold", "-Italic")),
    *(f"STIXGeneral{style}" for style in ("", "Bol", "Italic", "BolIta")),
    *("cmr10", "cmb10", "cmss10", "cmtt10", "cmti10"),
]
FONT_SIZE = 96
OUTLINED = 0.1  # the share of printed digits that are hollow

TREMOR = 3.2  # how far each point of an outline strays, where a digit is 100 tall
SWAY = 5  # how far whole parts stray
STEPS = 6  # straight pieces from one point of a curve to the next
STROKE_WIDTHS = 1.3, 1.8, 2.4, 2.4, 2.4, 2.4, 2.8, 3.3, 4  # in pixels of the finished image


def with_synthetic(data: Dataset) -> Split:
    """The training images, and synthetic digits after them if the data set is one of digits."""
    if data.kind != "digits":
        return data.train
    ink, digits = synthetic_digits()
    levels = to_levels(ink, data.preprocessing.thresholds)
    images = np.concatenate([data.train.images, levels])
    labels = np.concatenate([data.train.labels, data.classes[digits]])
    return Split(images, labels).with_grey(np.concatenate([data.train.grey, ink]))


@cache
def synthetic_digits(seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Ink of shape (n, 28, 28), and the digit that each image shows."""
    rng = np.random.default_rng(seed)
    images, digits = [], []
    for digit in range(10):
        images += [written(digit, rng) for _ in range(WRITTEN)]
        images += [printed(digit, rng) for _ in range(PRINTED)]
        digits += [digit] * (WRITTEN + PRINTED)
    return np.array(images), np.array(digits)


def written(digit: int, rng: np.random.Generator) -> np.ndarray:
    """One of the digit's outlines, with random distortions."""
    outlines = _outlines()[digit]
    ways = [rng.choice(stroke.split("/")) for stroke in outlines[rng.integers(len(outlines))]]
    strokes = [way.split() for way in ways if way.strip() != "-"]

    names = list(dict.fromkeys(name for stroke in strokes for name in stroke))
    points = np.array([name.split(",") for name in names], float)
    points = _swayed(points, rng) + rng.normal(0, TREMOR, points.shape)
    moved = dict(zip(names, points @ _affine(rng).T, strict=True))

    curves = [_curve(np.array([moved[name] for name in stroke])) for stroke in strokes]
    return inked(curves, width=rng.choice(STROKE_WIDTHS))


def printed(digit: int, rng: np.random.Generator) -> np.ndarray:
    """The digit in one of matplotlib's fonts, as if photographed a little askew."""
    side = 3 * FONT_SIZE // 2
    middle = np.array([side / 2, side / 2])
    page = Image.new("L", (side, side))
    font = _font(rng.choice(FONTS))
    fill, rim = (0, 2) if rng.random() < OUTLINED else (255, int(rng.integers(3)))
    ImageDraw.Draw(page).text(
        tuple(middle), str(digit), fill, font, "mm", stroke_width=rim, stroke_fill=255
    )
    back = np.linalg.inv(_affine(rng, freedom=0.5))
    mapping = np.column_stack([back, middle - back @ middle]).ravel().tolist()
    page = page.transform(page.size, Image.Transform.AFFINE, mapping, Image.Resampling.BILINEAR)
    return centred(with_mnist_width(np.asarray(page) / 255))


def _affine(rng: np.random.Generator, freedom: float = 1) -> np.ndarray:
    """A matrix that widens or narrows, slants and turns points (x, y)."""
    widening, slant, turn = rng.normal(0, [0.22, 0.16, 0.08]) * freedom
    return np.array([[np.exp(widening), -slant - turn], [turn, 1]])


def _swayed(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Long random waves move neighbouring points together, which changes the proportions."""
    waves = rng.normal(0, np.pi / 100, (2, 2))
    phases = rng.uniform(0, 2 * np.pi, 2)
    return points + np.sin(points @ waves + phases) @ rng.normal(0, SWAY, (2, 2))


def _curve(points: np.ndarray) -> np.ndarray:
    return _spline(len(points)) @ points


@cache
def _spline(n_points: int) -> np.ndarray:
    """The matrix that takes so many points to a smooth curve through them."""
    along = np.linspace(0, n_points - 1, STEPS * (n_points - 1) + 1)
    return CubicSpline(np.arange(n_points), np.eye(n_points))(along)


@cache
def _outlines() -> dict[int, list[list[str]]]:
    text = resources.files(__package__).joinpath("synthetic.toml").read_text("utf-8")
    return {int(digit): list(outlines.values()) for digit, outlines in tomllib.loads(text).items()}


@cache
def _font(name: str) -> ImageFont.FreeTypeFont:
    from matplotlib import get_data_path

    return ImageFont.truetype(f"{get_data_path()}/fonts/ttf/{name}.ttf", FONT_SIZE)
