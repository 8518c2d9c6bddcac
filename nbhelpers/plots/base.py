"""Figures that show themselves in a notebook, without pyplot or any global setting."""

import io
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .fonts import code_point, ems, plot_family

PAGE_INCHES = 7.5  # a figure of this width fills the text width of the exports
# Okabe and Ito's colours
BLUE, ORANGE, GREEN = "#0072b2", "#e69f00", "#009e73"
RED, PURPLE, GREY = "#d55e00", "#cc79a7", "#777777"


class Picture(Figure):
    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return png(self), {"width": round(100 * self.figure.get_figwidth())}


class Panel(Axes):
    _repr_png_ = Picture._repr_png_


def png(drawing: Any, dpi: int = 150) -> bytes:
    file = io.BytesIO()
    with rc_context({"text.hinting": "none"}):  # a sixth quicker, and no worse at this size
        drawing.figure.savefig(file, format="png", dpi=dpi, pil_kwargs={"compress_level": 1})
    return file.getvalue()


def new_axes(ax: Any, size: tuple[float, float], margins: tuple[float, ...]) -> Any:
    """The margins left, below, right and above are given: a layout engine would draw twice."""
    whole = np.add(size, margins[:2]) + margins[2:]
    box = *(margins[:2] / whole), *(size / whole)
    ax = ax or Picture(tuple(whole)).add_axes(box, axes_class=Panel)
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    return ax


def label(name: str, longest: int = 24) -> str:
    """Users' text for a plot: shortened in the middle, and with unprintable characters named."""
    name = " ".join(name.split())
    if len(name) > longest:
        name = f"{name[: longest - longest // 3 - 1]}…{name[-(longest // 3) :]}"
    return "".join(c if c.isascii() or plot_family(c) else code_point(c) for c in name)


def verbatim(texts: Iterable[str]) -> dict[str, Any]:
    """Text properties that print these labels as they are: no maths, and a font for each script."""
    families = (plot_family(c) for c in dict.fromkeys("a" + "".join(texts)) if c == "a" or c > "~")
    family = [*filter(None, dict.fromkeys(families))]
    return {"parse_math": False, "usetex": False, "family": family}


def text_inches(text: str) -> float:
    """The width of the widest line, at 10 points."""
    return max(sum(map(ems, line)) for line in text.split("\n")) * 10 / 72


def name_ticks(axis: Any, names: Iterable[str], inches: float, longest: int = 24) -> float:
    """Put a name at each whole number of an axis that is `inches` long. Returns the font size."""
    labels = [label(name, longest) for name in names]
    points = 72 * inches / len(labels)
    size, step = min(10, max(0.8 * points, 6)), int(6 // points) + 1
    crowded = axis.axis_name == "x" and 8 * size * max(map(text_inches, labels)) > points
    style = verbatim(labels) | {"size": size, "rotation": 90 * crowded}
    axis.set_ticks(range(0, len(labels), step), labels[::step], **style)
    return size
