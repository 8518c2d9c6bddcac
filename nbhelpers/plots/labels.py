"""Users' names in a plot: printed as they are, shortened, and measured so that they fit."""

from collections.abc import Sequence

from matplotlib.axis import Axis
from matplotlib.text import Text

from .fonts import code_point, ems, plot_family

POINTS_PER_INCH = 72
LARGEST_FONT = 10  # in points
SMALLEST_FONT = 6


def label(name: str, longest: int = 24) -> str:
    """A name on one line, shortened in the middle, with unprintable characters spelled out."""
    name = " ".join(name.split())
    if len(name) > longest:
        tail = longest // 3
        name = f"{name[: longest - tail - 1]}…{name[-tail:]}"
    return "".join(c if plot_family(c) else code_point(c) for c in name)


def verbatim(*texts: Text) -> None:
    """Print these texts as they are: no maths, and with a font for each script."""
    for text in texts:
        families = dict.fromkeys(map(plot_family, "a" + text.get_text()))
        text.set(parse_math=False, usetex=False, family=list(filter(None, families)))


def widest_inches(lines: Sequence[str], points: float = LARGEST_FONT) -> float:
    widest = max(sum(map(ems, line)) for line in lines)
    return widest * points / POINTS_PER_INCH


def name_ticks(axis: Axis, labels: Sequence[str], inches: float) -> float:
    """Put a label at each whole number of an axis that is `inches` long. Returns the font size."""
    room = POINTS_PER_INCH * inches / len(labels)
    size = min(LARGEST_FONT, max(0.8 * room, SMALLEST_FONT))
    step = int(SMALLEST_FONT // room) + 1  # of very many labels, only some are printed
    upright = axis is axis.axes.xaxis and upright_inches(labels, inches)
    places = range(0, len(labels), step)
    ticks = axis.set_ticks(places, labels[::step], size=size, rotation=90 if upright else 0)
    verbatim(*(tick.label1 for tick in ticks))
    return size


def upright_inches(labels: Sequence[str], inches: float) -> float:
    """The height of labels that must be turned to fit along an x axis of this length, or else 0."""
    width = widest_inches(labels)
    return width if 1.1 * width > inches / len(labels) else 0
