"""Charts of how one run did on each class."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ..analysis.run import Evaluation
from ..text import pct
from .base import PAGE_INCHES, X_MARGIN, despine, new_axes
from .charts import in_percent, write_beside
from .colours import BLUE, RED
from .labels import POINTS_PER_INCH, label, name_ticks, upright_inches, widest_inches

MOST_NUMBERED = 60  # with more classes, no number fits on a bar or in a cell
MOST_LEVEL_NUMBERS = 25
MOST_BARS_WITH_DECIMALS = 12
MOST_ROWS_WITH_DECIMALS = 16
DARK_RATE = 40  # percent; darker cells get white numbers

# Sizes, in inches.
CHART_HEIGHT = 1.9
NARROWEST_CHART = 3
BAR_INCHES = 0.5
SIDE_MARGINS = 1.4
CELL = 0.22
CELL_WITH_DECIMALS = 0.33
SMALLEST_MATRIX = 1.5

BACKING = {"fc": "white", "lw": 0, "pad": 0.5}  # hides the line of the overall accuracy


def class_rates(run: Evaluation, ax: Axes | None = None, width: float = PAGE_INCHES) -> Axes:
    """The classification rate of each class, against the overall accuracy."""
    labels = list(map(label, run.class_names))
    n = len(labels)
    few = n <= MOST_BARS_WITH_DECIMALS
    width = min(width if few else PAGE_INCHES, NARROWEST_CHART + BAR_INCHES * n)
    length = width - SIDE_MARGINS
    height = CHART_HEIGHT + upright_inches(labels, length)
    ax = despine(ax or new_axes(width, height))

    rates = run.rates()
    bars = ax.bar(range(n), rates.fillna(0), color=BLUE)
    size = name_ticks(ax.xaxis, labels, length) - 1
    if n <= MOST_NUMBERED:
        numbers = ["none" if np.isnan(rate) else _bare_percent(rate, few) for rate in rates]
        rotation = 90 if n > MOST_LEVEL_NUMBERS else 0
        ax.bar_label(bars, numbers, padding=2, size=size, rotation=rotation, bbox=BACKING)
    ax.axhline(run.accuracy, color=RED, lw=1, zorder=0.9)
    write_beside(ax, run.accuracy, f"overall\n{pct(run.accuracy)}", RED)
    ax.set(xlim=(-0.6, n - 0.4), ylim=(0, 1.15), xlabel="true class", ylabel="rate")
    in_percent(ax.yaxis)
    ax.set_yticks([0, 0.5, 1])
    return ax


def confusion_heatmap(run: Evaluation, ax: Axes | None = None, classes: Sequence[str] = ()) -> Axes:
    """Row percentages, of all classes or of those named.

    The colours follow the square root, so that small errors show.
    """
    names = list(classes) or run.class_names
    rates = run.confusion().loc[names, names].to_numpy()
    labels = list(map(label, names))
    n = len(labels)
    left = X_MARGIN + widest_inches(labels)
    cell = CELL_WITH_DECIMALS if n <= MOST_ROWS_WITH_DECIMALS else CELL
    side = min(max(SMALLEST_MATRIX, cell * n), PAGE_INCHES - left)
    below = X_MARGIN + upright_inches(labels, side)
    ax = ax or new_axes(left + side, side + below)

    ax.imshow(np.sqrt(rates), "Blues", vmin=0, vmax=10, interpolation="none", origin="upper")
    name_ticks(ax.xaxis, labels, side)
    size = name_ticks(ax.yaxis, labels, side) - 1
    if n <= MOST_NUMBERED:
        _number_cells(ax, rates, size, POINTS_PER_INCH * side / n)
    for row in np.flatnonzero(np.isnan(rates[:, 0])).tolist():
        ax.text((n - 1) / 2, row, "no test images", ha="center", va="center", size=size)
    ax.set(xlabel="predicted class", ylabel="true class", frame_on=False)
    return ax


def _number_cells(ax: Axes, rates: np.ndarray, largest_size: float, cell_points: float) -> None:
    few = len(rates) <= MOST_ROWS_WITH_DECIMALS
    number_ems = 2.6 if few else 1.7  # the width of 99.9, or of 100
    size = min(largest_size, cell_points / number_ems)
    rounds_to_zero = 0 if few else 0.5
    for row, column in np.argwhere(rates > rounds_to_zero):
        rate = rates[row, column]
        text = _bare_percent(rate / 100, decimals=few and rate < 100)
        colour = "white" if rate > DARK_RATE else "black"
        ax.text(column, row, text, ha="center", va="center", size=size, color=colour)


def _bare_percent(fraction: float, decimals: bool) -> str:
    return pct(fraction, 1 if decimals else 0).removesuffix("%")
