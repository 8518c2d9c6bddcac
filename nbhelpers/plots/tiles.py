"""Many small captioned images in one Axes, which draws far faster than an Axes for each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle

from .base import PAGE_INCHES, Panel, Picture, text_width, verbatim

LINE_INCHES, LETTER_INCHES, BAR_INCHES = 0.15, 0.072, 0.6


def ink_scale() -> ScalarMappable:
    return ScalarMappable(Normalize(0, 2), "gray_r")


@dataclass
class Tile:
    """An image under its caption. `outline` is an image whose ink is traced on top."""

    image: np.ndarray
    caption: str = ""
    scale: ScalarMappable = field(default_factory=ink_scale)
    colour: str = "black"
    outline: np.ndarray | None = None


def cell_inches(tiles: Sequence[Tile | None], least: float) -> float:
    return max(least, *(LETTER_INCHES * text_width(tile.caption) for tile in tiles if tile))


def draw_tiles(
    tiles: Sequence[Tile | None],
    columns: int,
    inches: float,
    ax: Axes | None = None,
    bars: Sequence[tuple[ScalarMappable, str]] = (),
) -> Axes:
    """Rows of tiles in cells about `inches` wide, above labelled colour bars. None leaves a gap."""
    shown = [tile for tile in tiles if tile]
    height, width = shown[0].image.shape
    cell = min(cell_inches(shown, inches), PAGE_INCHES / columns)
    font = 8.5 * min(1, cell / cell_inches(shown, 0.1))
    pixel = 0.92 * min(cell, inches) / max(width, height / 1.25)
    header = LINE_INCHES * max(len(tile.caption.splitlines()) for tile in shown) + 0.08
    pitch = header + pixel * height
    right, bottom = cell * columns, pitch * math.ceil(len(tiles) / columns) + 0.04
    total = bottom + BAR_INCHES * bool(bars)
    ax = ax or Picture((right, total)).add_axes((0, 0, 1, 1), axes_class=Panel)
    for i, tile in enumerate(tiles):
        if tile:
            middle, top = (i % columns + 0.5) * cell, i // columns * pitch + header
            style = verbatim([tile.caption])
            style.update(size=font, color=tile.colour)
            ax.text(middle, top - 0.025, tile.caption, ha="center", va="bottom", **style)
            _draw_image(ax, tile, middle - pixel * width / 2, top, pixel)
    for i, (scale, title) in enumerate(bars):
        place = ((i + 0.1) * right / len(bars), bottom + 0.08, 0.8 * right / len(bars), 0.09)
        below = ax.inset_axes(place, transform=ax.transData)
        ax.figure.colorbar(scale, below, orientation="horizontal").set_label(title, size=8.5)
        below.tick_params(labelsize=8)
    ax.set(xlim=(0, right), ylim=(total, 0), aspect="equal")
    ax.set_axis_off()
    return ax


def _draw_image(ax: Axes, tile: Tile, left: float, top: float, pixel: float) -> None:
    height, width = tile.image.shape
    extent = (left, left + pixel * width, top + pixel * height, top)
    ax.imshow(
        tile.scale.to_rgba(tile.image, bytes=True),
        extent=extent,
        interpolation="nearest",
        origin="upper",
    )
    ax.add_patch(
        Rectangle((left, top), pixel * width, pixel * height, fill=False, ec="0.7", lw=0.5)
    )
    ink = tile.outline
    if ink is not None and min(ink.shape) > 1 and ink.min() < 0.5 < ink.max():
        x, y = left + pixel * (np.arange(width) + 0.5), top + pixel * (np.arange(height) + 0.5)
        ax.contour(x, y, ink, [0.5], colors="0.15", linewidths=0.6 if width < 40 else 0.25)
