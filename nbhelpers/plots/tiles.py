"""Rows of small captioned images, with colour bars below, all on one Axes measured in inches."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.image import AxesImage
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator

from ..images import BLACK, FULL_INK
from .base import PAGE_INCHES, Margins, new_axes
from .labels import LARGEST_TYPE, text_inches, verbatim

Box = tuple[slice, slice]  # rows and columns
CAPTION_POINTS = 8.5
LINE_INCHES = 0.15
BAR_INCHES = 0.58  # the height of a colour bar, with its numbers and title
FILLED = 0.92  # the share of a column's width that its image takes
TALLEST = 1.25  # an image's height, in column widths
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


class Tile(NamedTuple):
    image: np.ndarray
    caption: str = ""
    scale: ScalarMappable | None = None  # without one, the image is ink: levels, or 0 to 255
    colour: str = "black"  # of the caption
    outline: np.ndarray | None = None  # an image whose ink is traced on top
    sizes: np.ndarray | None = None  # the side, up to 1, of the square that each pixel is drawn as
    boxes: Sequence[Box | None] = ()  # a solid box, and a dashed one


class Bar(NamedTuple):
    scale: ScalarMappable
    title: str


def fitting(tiles: Sequence[Tile], inches: float) -> int:
    """How many of these tiles fit side by side on the page."""
    return max(1, int(PAGE_INCHES / max(inches, _caption_inches(tiles))))


def draw_tiles(
    tiles: Sequence[Tile], columns: int, inches: float, ax: Axes | None, bars: Sequence[Bar] = ()
) -> Axes:
    """Rows of tiles about `inches` wide. Long captions widen the columns, as far as they can."""
    down, across = tiles[0].image.shape
    column = min(max(inches, _caption_inches(tiles)), PAGE_INCHES / columns)
    pixel = FILLED * min(column, inches) / max(across, down / TALLEST)
    header = LINE_INCHES * max(len(tile.caption.splitlines()) for tile in tiles) + 0.08
    row = header + pixel * down
    width, height = column * columns, row * ceil(len(tiles) / columns) + 0.02
    whole_height = height + (BAR_INCHES if bars else 0)

    ax = new_axes(ax, width, whole_height, Margins())
    ax.set(xlim=(0, width), ylim=(whole_height, 0), aspect="equal")
    ax.set_axis_off()
    points = CAPTION_POINTS * min(1, column / _caption_inches(tiles))
    frames = []
    for i, tile in enumerate(tiles):
        middle, top = (i % columns + 0.5) * column, i // columns * row + header
        corner = np.array([middle - pixel * across / 2, top])
        _write(ax, middle, top - 0.05, tile.caption, points, tile.colour)
        _draw_tile(ax, tile, corner, pixel)
        frames.append(corner + pixel * SQUARE * (across, down))
    for i, bar in enumerate(bars):
        room = width / len(bars)
        frames.append(_draw_bar(ax, bar, (i + 0.15) * room, 0.7 * room, height + 0.08))
    ax.add_collection(PolyCollection(frames, fc="none", ec="0.55", lw=0.5, zorder=3), False)
    return ax


def _caption_inches(tiles: Sequence[Tile]) -> float:
    return max(text_inches(tile.caption) for tile in tiles) * CAPTION_POINTS / LARGEST_TYPE + 0.08


def _write(ax: Axes, x: float, y: float, text: str, points: float, colour: str = "black") -> None:
    ax.text(x, y, text, ha="center", size=points, color=colour, **verbatim([text]))


def _darkness(ink: np.ndarray) -> np.ndarray:
    """Levels, or grey ink, as fractions of black."""
    return ink / (BLACK if ink.max() <= BLACK else FULL_INK)


def _draw_tile(ax: Axes, tile: Tile, corner: np.ndarray, pixel: float) -> None:
    rows, columns = np.indices(tile.image.shape)
    x, y = corner[0] + pixel * (columns + 0.5), corner[1] + pixel * (rows + 0.5)
    scale = tile.scale or ScalarMappable(None, "gray_r")
    if tile.sizes is not None:
        centres = np.stack([x, y], axis=-1).reshape(-1, 1, 2)
        sides = pixel * tile.sizes.reshape(-1, 1, 1)
        outlines = centres + sides * (SQUARE - 0.5)
        squares = PolyCollection(outlines, snap=False, lw=0)  # type: ignore[arg-type]
        squares.set(array=tile.image.ravel(), cmap=scale.cmap, norm=scale.norm)
        ax.add_collection(squares, False)
    else:
        shades = scale.norm(tile.image) if tile.scale else _darkness(tile.image)
        colours = np.asarray(scale.cmap(shades, bytes=True))
        _paint(ax, colours, corner, pixel * np.array(x.T.shape))
    for box, style in zip(tile.boxes, ["-", "--"], strict=False):
        if box:
            down, across = box
            size = across.stop - across.start, down.stop - down.start
            corners = corner + pixel * ((across.start, down.start) + SQUARE * size)
            ax.add_artist(Polygon(corners, fill=False, ls=style))
    if tile.outline is not None and min(x.shape) > 1:
        ink, edge = _darkness(tile.outline), 0.25
        if ink.min() < edge < ink.max():
            ax.contour(x, y, ink, [edge], colors="0.15", linewidths=0.6 if len(x.T) < 40 else 0.25)


def _paint(ax: Axes, colours: np.ndarray, corner: np.ndarray, size: np.ndarray) -> None:
    (left, top), (right, bottom) = corner, corner + size
    image = AxesImage(ax, extent=(left, right, bottom, top), interpolation="none", origin="upper")
    image.set_data(colours)
    ax.add_image(image)


def _draw_bar(ax: Axes, bar: Bar, left: float, length: float, top: float) -> np.ndarray:
    """Returns its frame. Figure.colorbar would build an Axes for it, at five times the cost."""
    corner, size = np.array([left, top]), np.array([length, 0.09])
    _paint(ax, bar.scale.cmap(np.linspace(0, 1, 256)[None], bytes=True), corner, size)
    low, high = bar.scale.get_clim()
    marks = []
    for value in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high):
        if low <= value <= high:
            x = left + length * (value - low) / (high - low)
            marks.append([(x, top + 0.09), (x, top + 0.13)])
            _write(ax, x, top + 0.26, f"{round(value, 9):zg}".replace("-", "−"), 8)
    ax.add_collection(LineCollection(marks, colors="black", lw=0.6), False)
    _write(ax, left + length / 2, top + 0.43, bar.title, CAPTION_POINTS)
    return corner + SQUARE * size
