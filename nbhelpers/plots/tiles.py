"""A grid of small captioned images, with their colour bars below.

All lie on one Axes, measured in image pixels, since an Axes for each image takes twice as long.
"""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from ..data.dataset import Dataset
from ..images import BLACK, FULL_INK
from .base import PAGE_INCHES, bare_axes
from .labels import verbatim, widest_inches

CAPTION_POINTS = 8.5
LINE_INCHES = 0.15
GAP_INCHES = 0.08
CAPTION_GAP_INCHES = 0.05
BAR_THICKNESS = 0.09  # inches
BAR_SHARE = 0.7  # of the width that it could take
BAR_INCHES = 0.58  # the height of a colour bar, with its numbers and title
FILLED = 0.92  # the share of a column's width that its image takes
TALLEST = 1.25  # an image's height, in column widths
OUTLINED_INK = 0.25
FRAME_COLOUR = "0.55"
DARK_INK = "gray_r"
CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2  # of a square, from its centre


class Scale(NamedTuple):
    """How numbers become colours. One with a title gets a colour bar."""

    cmap: str
    low: float
    high: float
    title: str = ""


class Tile(NamedTuple):
    image: np.ndarray
    caption: str = ""
    scale: Scale | None = None  # without one, the image is ink: levels, or 0 to 255
    colour: str = "black"  # of the caption
    greys: str = DARK_INK  # the colour map of ink
    outline: np.ndarray | None = None  # an image whose ink is traced on top
    sizes: np.ndarray | None = None  # the side, up to 1, of the square that each pixel is drawn as
    boxes: Sequence[tuple[slice, slice] | None] = ()  # a solid box and a dashed one


def greys_of(data: Dataset) -> str:
    """The colour map that shows a user's pictures as they were stored. Other ink is dark."""
    are_pictures = data.train.has_grey and not data.kind
    return "gray" if are_pictures and not data.preprocessing.inverted else DARK_INK


def fitting(tiles: Sequence[Tile], inches: float) -> int:
    """How many of these tiles fit side by side on the page."""
    return int(PAGE_INCHES / max(inches, _caption_inches(tiles))) or 1


def draw_tiles(tiles: Sequence[Tile], columns: int, inches: float, ax: Axes | None) -> Axes:
    """Rows of tiles about `inches` wide. Long captions widen the columns, as far as they can."""
    down, across = tiles[0].image.shape
    scales = list(dict.fromkeys(tile.scale for tile in tiles if tile.scale))
    caption_inches = _caption_inches(tiles)
    n_lines = max(len(tile.caption.splitlines()) for tile in tiles)

    column_inches = min(max(inches, caption_inches), PAGE_INCHES / columns)
    image_inches = FILLED * min(column_inches, inches)
    inch = max(across, down / TALLEST) / image_inches  # in image pixels, as are the lengths below
    column = column_inches * inch
    row = down + (n_lines * LINE_INCHES + GAP_INCHES) * inch
    width = column * columns
    bottom = row * ceil(len(tiles) / columns)
    height = bottom + (BAR_INCHES if scales else 0.02) * inch

    ax = ax or bare_axes(width / inch, height / inch)
    ax.set(xlim=(0, width), ylim=(height, 0), aspect="equal")
    ax.set_axis_off()

    points = CAPTION_POINTS * min(1, column_inches / caption_inches)
    for i, tile in enumerate(tiles):
        middle = (i % columns + 0.5) * column
        top = (i // columns + 1) * row - down
        baseline = top - CAPTION_GAP_INCHES * inch
        caption = ax.text(middle, baseline, tile.caption, ha="center", size=points)
        caption.set_color(tile.colour)
        verbatim(caption)
        _draw_tile(ax, tile, middle - across / 2, top)

    for i, scale in enumerate(scales):
        room = width / len(scales)
        length = BAR_SHARE * room
        left = (i + 0.5) * room - length / 2
        place = left, bottom + GAP_INCHES * inch, length, BAR_THICKNESS * inch
        _draw_bar(ax.inset_axes(place, transform=ax.transData), scale)
    return ax


def _caption_inches(tiles: Sequence[Tile]) -> float:
    lines = [line for tile in tiles for line in tile.caption.split("\n")]
    return widest_inches(lines, CAPTION_POINTS) + GAP_INCHES


def _black(ink: np.ndarray) -> int:
    return BLACK if ink.max() <= BLACK else FULL_INK


def _draw_tile(ax: Axes, tile: Tile, left: float, top: float) -> None:
    down, across = tile.image.shape
    y, x = np.indices((down, across)) + 0.5  # the pixels' centres
    x += left
    y += top
    cmap, low, high, _ = tile.scale or Scale(tile.greys, 0, _black(tile.image))
    norm = Normalize(low, high)
    if tile.sizes is None:
        extent = left, left + across, top + down, top
        ax.imshow(tile.image, cmap, norm, extent=extent, origin="upper", interpolation="none")
    else:
        centres = np.dstack([x, y]).reshape(-1, 1, 2)
        corners = centres + tile.sizes.reshape(-1, 1, 1) * CORNERS
        squares = PolyCollection(corners, cmap=cmap, norm=norm, snap=False, lw=0)
        squares.set_array(tile.image.ravel())
        ax.add_collection(squares, autolim=False)
    ax.add_artist(Rectangle((left, top), across, down, fill=False, ec=FRAME_COLOUR, lw=0.5))

    for box, style in zip(tile.boxes, ["-", "--"], strict=False):
        if box:
            rows, columns = box
            corner = left + columns.start, top + rows.start
            height, width = tile.image[box].shape
            ax.add_artist(Rectangle(corner, width, height, fill=False, ls=style))
    if tile.outline is not None and min(down, across) > 1:
        edge = OUTLINED_INK * _black(tile.outline)
        thickness = 0.6 if across < 40 else 0.25
        ax.contour(x, y, tile.outline, [edge], colors="0.15", linewidths=thickness)


def _draw_bar(ax: Axes, scale: Scale) -> None:
    colours = ScalarMappable(Normalize(scale.low, scale.high), scale.cmap)
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10])
    bar = ax.figure.colorbar(colours, ax, orientation="horizontal", ticks=ticks)
    bar.set_label(scale.title, size=CAPTION_POINTS)
    bar.outline.set(edgecolor=FRAME_COLOUR, linewidth=0.5)  # type: ignore[operator]
    ax.tick_params(labelsize=8, length=3, pad=2)
