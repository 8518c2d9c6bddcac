"""Figures that show themselves in a notebook, without pyplot or any global setting."""

import io
from typing import cast

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

PAGE_INCHES = 7.5  # a figure of this width fills the text width of the exports
SCREEN_DPI = 100
DPI = 150
X_MARGIN = 0.55  # inches, for the ticks and the title of an x axis


class Picture(Figure):
    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        picture = png(self)
        inches = Image.open(io.BytesIO(picture)).width / DPI
        return picture, {"width": round(SCREEN_DPI * inches)}


class Panel(Axes):
    _repr_png_ = Picture._repr_png_


def new_figure(width: float, height: float) -> Figure:
    return Picture((width, height), facecolor="white", layout="compressed")


def new_axes(width: float, height: float) -> Axes:
    """The only axes of a figure of this size, in inches."""
    return new_figure(width, height).add_subplot(axes_class=Panel)


def bare_axes(width: float, height: float) -> Axes:
    """Axes that fill their figure, and so need no layout."""
    return Picture((width, height), facecolor="white").add_axes((0, 0, 1, 1), axes_class=Panel)


def despine(ax: Axes) -> Axes:
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    return ax


def png(drawing: Axes | Figure, dpi: int = DPI) -> bytes:
    """The whole figure that holds a drawing."""
    figure = cast(Figure, drawing.figure)
    file = io.BytesIO()
    if not isinstance(figure, Picture):  # a user's own, whose labels may reach beyond it
        figure.savefig(file, format="png", dpi=dpi, bbox_inches="tight")
        return file.getvalue()

    # savefig would draw it twice, and add an alpha channel, which slows the PDF.
    figure.set_dpi(dpi)
    canvas = FigureCanvasAgg(figure)
    with rc_context({"text.hinting": "none"}):
        canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    image.save(file, "png", compress_level=1, dpi=(dpi, dpi))
    return file.getvalue()
