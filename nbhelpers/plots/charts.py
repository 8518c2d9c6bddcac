"""Charts of one run's results, and of several runs side by side."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from ..analysis.results import Result
from ..bayes.search import ASSIGNMENT_RANGE
from ..text import decimal
from .base import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PAGE_INCHES,
    PURPLE,
    RED,
    label,
    name_ticks,
    new_axes,
    new_figure,
    percent,
    side_legend,
    text_width,
    tidy,
)

FAMILIES = {
    "single pixels": (GREY, "s"),
    "disjoint": (ORANGE, "D"),
    "overlapping": (BLUE, "o"),
    "other": (GREEN, "^"),
}


def smoothing_curve(run: Result, ax: Axes | None = None) -> Axes:
    """Accuracy against k, in cross-validation and on the test set."""
    ax = new_axes(ax, PAGE_INCHES, 2.5)
    ax.axvspan(*ASSIGNMENT_RANGE, color="0.94", zorder=0, label="the assignment's range")
    if run.cv_curve:
        ax.plot(pd.Series(run.cv_curve), "o-", ms=4, color=BLUE, label="cross-validation")
    ax.plot(pd.Series(run.test_curve), "s--", ms=3, color=GREY, label="test (not used to choose)")
    ax.axvline(run.k, color=RED, lw=1, label=f"k = {decimal(run.k)}")
    ax.set(xscale="log", xlabel="smoothing constant k", ylabel="accuracy")
    ax.xaxis.minorticks_off()
    ax.set_ylim(None, min(ax.get_ylim()[1], 1.003))
    percent(ax.yaxis)
    return side_legend(ax)


def class_rates(run: Result, ax: Axes | None = None, width: float = PAGE_INCHES) -> Axes:
    """The classification rate of each class, against the overall accuracy."""
    rates = run.rates()
    width = min(PAGE_INCHES if len(rates) > 12 else width, 2.5 + 0.5 * len(rates))
    ax = new_axes(ax, width, 2.2 + _room_for(run.class_names, width - 1))
    bars = ax.bar(range(len(rates)), rates.fillna(0), color=BLUE)
    size = name_ticks(ax.xaxis, run.class_names, width - 1)
    if len(rates) <= 60:
        digits = int(len(rates) <= 12)
        texts = ["none" if np.isnan(rate) else f"{100 * rate:.{digits}f}" for rate in rates]
        white = {"fc": "white", "ec": "none", "pad": 0.5}
        ax.bar_label(
            bars, texts, size=size - 1, padding=2, bbox=white, rotation=90 * (len(rates) > 25)
        )
    ax.axhline(run.accuracy, color=RED, lw=1, zorder=0.9)
    ax.set_title(f"overall {run.accuracy:.1%}", loc="right", color=RED, size=9)
    ax.set(
        xlabel="true class",
        ylabel="classified correctly",
        ylim=(0, 1.13),
        xlim=(-0.6, len(rates) - 0.4),
    )
    ax.set_yticks(np.linspace(0, 1, 5))
    percent(ax.yaxis)
    return ax


def confusion_heatmap(run: Result, ax: Axes | None = None) -> Axes:
    """Row percentages. The colours follow their square root, so that small errors show."""
    rates, n = run.confusion().to_numpy(), len(run.class_names)
    side = min(PAGE_INCHES - 0.7, max(1.5, 0.38 * n))
    names_inches = _longest_inches(run.class_names)
    side = min(side, PAGE_INCHES - 0.5 - names_inches)
    ax = new_axes(ax, side + 0.5 + names_inches, side + 0.55 + _room_for(run.class_names, side))
    ax.imshow(
        np.sqrt(rates), cmap="Blues", vmin=0, vmax=10, interpolation="nearest", origin="upper"
    )
    size = name_ticks(ax.xaxis, run.class_names, side)
    name_ticks(ax.yaxis, run.class_names, side)
    least = 0 if n <= 16 else 0.5 if n <= 60 else np.inf
    for row, column in np.argwhere(rates >= least):
        rate = rates[row, column]
        text = f"{rate:.1f}" if n <= 16 and 0 < rate < 100 else f"{rate:.0f}"
        colour = "white" if rate > 40 else "black" if rate else "0.65"
        points = min(size - 1, 72 * side / n / (2.6 if n <= 16 else 1.7))
        ax.text(
            column, row, text, ha="center", va="center", size=points, color=colour, in_layout=False
        )
    for row in np.flatnonzero(np.isnan(rates[:, 0])).tolist():
        ax.text((n - 1) / 2, row, "no test images", ha="center", va="center", size=size - 1)
    ax.set(xlabel="predicted class", ylabel="true class")
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    return ax


def accuracy_chart(
    runs: Sequence[Result],
    names: Sequence[str] = (),
    ax: Axes | None = None,
    in_range: bool = False,
) -> Axes:
    """Each run's test accuracy with its 95% interval, and optionally (hollow) at k of 0.1 to 10."""
    ax = new_axes(ax, PAGE_INCHES, 0.85 + 0.19 * len(runs))
    for row, run in enumerate(runs):
        colour, marker = FAMILIES[_family(run)]
        ax.plot(run.interval, [row, row], color=colour, lw=1.2)
        if in_range and (k := run.k_in_range):
            ax.plot(run.test_curve[k], row, marker, mfc="white", mec=colour, ms=5)
        ax.plot(run.accuracy, row, marker, color=colour, ms=5.5)
        place = ax.get_yaxis_transform()
        ax.text(1.01, row, f"{run.accuracy:.1%}", va="center", size=9.5, transform=place)
    name_ticks(ax.yaxis, names or [run.title for run in runs], 0.19 * len(runs), longest=40)
    ax.set(
        xlabel="test accuracy",
        ylim=(len(runs) - 0.4, -0.6),
        xlim=(None, min(ax.get_xlim()[1], 1.002)),
    )
    percent(ax.xaxis)
    return ax


def timing_chart(runs: Sequence[Result], fig: Figure | None = None) -> Figure:
    """Training (filled) and testing (hollow) times, against the number of features and values."""
    fig = new_figure(fig, PAGE_INCHES, 2.9)
    by_features, by_values = map(tidy, fig.subplots(1, 2))
    for family, (colour, marker) in FAMILIES.items():
        if not (members := [run for run in runs if _family(run) == family]):
            continue
        table = pd.DataFrame([run.row() for run in members])
        for column, fill, name in ("train_seconds", colour, family), ("test_seconds", "none", None):
            style: dict[str, Any] = {
                "marker": marker,
                "ls": "",
                "color": colour,
                "mfc": fill,
                "ms": 5,
            }
            by_features.plot(table.n_features, 1e3 * table[column], label=name, **style)
            by_values.plot(table.n_values, 1e6 * table[column] / table.n_features, **style)
    by_features.set(
        xlabel="number of features", ylabel="milliseconds", xlim=(0, None), ylim=(0, None)
    )
    by_values.set(
        xlabel="values of a feature, V", ylabel="microseconds per feature", ylim=(0, None)
    )
    by_values.set_xscale("log", base=2)
    by_values.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    by_values.xaxis.set_major_locator(LogLocator(16))
    by_values.xaxis.set_minor_formatter(NullFormatter())
    fig.legend(frameon=False, fontsize=9, loc="outside upper center", ncols=4)
    return fig


def size_bias_chart(bias: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """How often each class is predicted, against its training size (see trends.size_bias)."""
    ax = new_axes(ax, PAGE_INCHES, 2.5)
    ax.axhline(1, color="0.6", lw=1)
    ax.plot(bias["size"], bias["as given"], "o", color=RED, label="sizes as given")
    ax.plot(bias["size"], bias["equalised"], "s", mfc="none", color=PURPLE, label="sizes equalised")
    ax.set(xlabel="training images of the class, as given", ylabel="predicted ÷ present")
    return side_legend(ax)


def _family(run: Result) -> str:
    if run.features in ("pixels", "ternary"):
        return "single pixels"
    return first if (first := run.title.split(" ")[0]) in FAMILIES else "other"


def _longest_inches(names: Sequence[str]) -> float:
    return 0.075 * max(text_width(label(name)) for name in names)


def _room_for(names: Sequence[str], inches: float) -> float:
    """The extra height that names need when they must be turned upright to fit."""
    width = _longest_inches(names)
    return width if 1.15 * width > inches / len(names) else 0
