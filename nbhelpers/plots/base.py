"""Figures that show themselves in a notebook, without pyplot or any global setting."""

import io
import unicodedata
from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .fonts import code_point, plot_family

PAGE_INCHES = 7.5  # a figure of this width fills the text width of the exports
DPI = 150
LONGEST_NAME = 24
BLUE, ORANGE, GREEN, RED, PURPLE, GREY = [
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#777777",
]  # Okabe and Ito's colours


class Picture(Figure):
    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return png(self), {"width": round(100 * self.get_figwidth())}


class Panel(Axes):
    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return Picture._repr_png_(self.figure)  # type: ignore[arg-type]


def png(drawing: Any, dpi: int = DPI) -> bytes:
    """A figure, or the figure of an Axes, as a PNG file's bytes."""
    file = io.BytesIO()
    drawing.figure.savefig(file, format="png", dpi=dpi, pil_kwargs={"compress_level": 3})
    return file.getvalue()


def new_figure(fig: Figure | None, width: float, height: float) -> Figure:
    return fig or Picture((width, height), layout="constrained")


def new_axes(ax: Axes | None, width: float, height: float) -> Axes:
    if ax is None:
        ax = new_figure(None, width, height).add_subplot(axes_class=Panel)
    return tidy(ax)


def tidy(ax: Axes) -> Axes:
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    return ax


def side_legend(ax: Axes) -> Axes:
    ax.legend(frameon=False, fontsize=9, loc="center left", bbox_to_anchor=(1, 0.5))
    return ax


def percent(axis: Any) -> None:
    """Read an axis's fractions as percentages, with faint grid lines."""
    axis.set_major_formatter(lambda value, _: f"{round(100 * value, 3):g}%")
    axis.grid(color="0.9")


def label(name: str, longest: int = LONGEST_NAME) -> str:
    """Users' text for a plot: shortened in the middle, and with unprintable characters named."""
    name = " ".join(name.split())
    name = (
        name
        if len(name) <= longest
        else f"{name[: longest - longest // 3 - 1]}…{name[-(longest // 3) :]}"
    )
    return "".join(c if c.isascii() or plot_family(c) else code_point(c) for c in name)


def verbatim(texts: Iterable[str]) -> dict[str, Any]:
    """Text properties that print these labels as they are: no maths, and a font for each script."""
    families = (plot_family(c) for c in dict.fromkeys("a" + "".join(texts)) if c == "a" or c > "~")
    return {
        "parse_math": False,
        "usetex": False,
        "family": [*filter(None, dict.fromkeys(families))],
    }


def text_width(text: str) -> int:
    """The widest line, in Latin letters."""
    lines = text.split("\n")
    return max(sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) for line in lines)


def name_ticks(
    axis: Any, names: Iterable[str], inches: float, longest: int = LONGEST_NAME
) -> float:
    """Put a name at each whole number of an axis that is `inches` long. Returns the font size."""
    labels = [label(name, longest) for name in names]
    points = 72 * inches / len(labels)
    size, step = min(10, max(0.8 * points, 6)), int(6 // points) + 1
    crowded = axis.axis_name == "x" and 0.62 * size * max(map(text_width, labels)) > points
    turn = {"rotation": 90} if crowded else {}
    axis.set_ticks(
        range(0, len(labels), step), labels[::step], size=size, **turn, **verbatim(labels)
    )
    return size
