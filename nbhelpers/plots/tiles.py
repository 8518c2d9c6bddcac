"""Many small captioned images in one Axes, which draws far faster than an Axes for each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.patches import Polygon

from .base import PAGE_INCHES, new_axes, text_width, verbatim

LINE_INCHES, LETTER_INCHES = 0.15, 0.07
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


class Tile(NamedTuple):
    image: np.ndarray
    caption: str = ""
    scale: Any = ScalarMappable(Normalize(0, 2), "gray_r")
    colour: str = "black"
    outline: Any = None  # an image whose ink is traced on top
    sizes: Any = None  # the side, up to 1, of the square that each pixel is drawn as
    boxes: Sequence[Any] = ()  # the rows and columns of a solid box, and of a dashed one


def cell_inches(tiles: Sequence[Tile], least: float) -> float:
    return max(least, *(LETTER_INCHES * text_width(tile.caption) for tile in tiles))


def draw_tiles(
    tiles: Sequence[Tile], columns: int, inches: float, ax: Any, bars: Any = (), axes: bool = False
) -> Axes:
    """Rows of tiles about `inches` wide, above colour bars, given as (scale, title)."""
    size, margin, rows = np.array(tiles[0].image.T.shape), 0.5 * axes, -(-len(tiles) // columns)
    cell = min(cell_inches(tiles, inches), (PAGE_INCHES - margin) / columns)
    pixel = 0.92 * min(cell, inches) / max(size[0], size[1] / 1.25)
    header = LINE_INCHES * max(len(tile.caption.splitlines()) for tile in tiles) + 0.08
    lefts = (np.arange(columns) + 0.5) * cell - pixel * size[0] / 2
    tops = np.arange(rows) * (header + pixel * size[1]) + header
    width, height, below = cell * columns, tops[-1] + pixel * size[1] + 0.02, 0.55 * bool(bars)
    ax = new_axes(ax, (width, height), (margin, margin + below, 0, 0))
    ax.set(xlim=(0, width), ylim=(height, 0), aspect="equal", frame_on=False)
    for i, tile in enumerate(tiles):
        corner = np.array([lefts[i % columns], tops[i // columns]])
        style = verbatim([tile.caption]) | {"size": 8.5 * min(1, cell / cell_inches(tiles, 0.1))}
        middle = corner[0] + pixel * size[0] / 2
        ax.text(middle, corner[1] - 0.05, tile.caption, ha="center", c=tile.colour, **style)
        _draw_image(ax, tile, corner, pixel)
    sides = zip([ax.xaxis, ax.yaxis], ["column", "row"], [lefts, tops], size, strict=True)
    for axis, name, starts, length in sides:
        marks = np.arange(0, length, next(n for n in (1, 2, 5, 10, 20, 50, 200) if length <= 4 * n))
        places = np.add.outer(starts, pixel * (marks + 0.5)).ravel()
        axis.set_ticks(places, np.tile(marks, len(starts)), size=8) if axes else None
        axis.set(visible=axes, label_text=name)
    for i, (scale, title) in enumerate(bars):
        box = (i + 0.1) * width / len(bars), height + margin + 0.04, 0.8 * width / len(bars), 0.09
        bar = ax.inset_axes(box, transform=ax.transData)
        ax.figure.colorbar(scale, bar, location="bottom").set_label(title, size=8.5)
        bar.tick_params(labelsize=8)
    return ax


def _draw_image(ax: Axes, tile: Tile, corner: np.ndarray, pixel: float) -> None:
    x, y = corner[:, None, None] + pixel * (np.indices(tile.image.shape)[::-1] + 0.5)
    (left, top), _, (right, bottom), _ = frame = corner + pixel * SQUARE * tile.image.T.shape
    ax.add_artist(Polygon(frame, fill=False, ec="0.55", lw=0.5, zorder=3))
    if tile.sizes is None:
        colours = tile.scale.to_rgba(tile.image, bytes=True)
        ax.imshow(colours, extent=(left, right, bottom, top), interpolation="none", origin="upper")
    else:
        centres, sides = np.stack([x, y], -1).reshape(-1, 1, 2), tile.sizes.reshape(-1, 1, 1)
        squares = PolyCollection(centres + pixel * sides * (SQUARE - 0.5), snap=False, lw=0)
        squares.set(array=tile.image.ravel(), cmap=tile.scale.cmap, norm=tile.scale.norm)
        ax.add_collection(squares, False)
    for box, style in zip(tile.boxes, ["-", "--"], strict=False):
        if box:
            start, stop = np.array([(side.start, side.stop) for side in box[::-1]]).T
            corners = corner + pixel * (start + (stop - start) * SQUARE)
            ax.add_artist(Polygon(corners, fill=False, ls=style))
    ink = tile.outline
    if ink is not None and min(ink.shape) > 1 and ink.min() < 0.5 < ink.max():
        ax.contour(x, y, ink, [0.5], colors="0.15", linewidths=0.6 if len(ink.T) < 40 else 0.25)
