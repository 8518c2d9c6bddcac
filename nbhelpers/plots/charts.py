"""Charts of one run's results, and of several runs side by side."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..analysis.evaluation import Evaluation
from ..bayes.search import ASSIGNMENT_RANGE
from ..text import decimal, pct
from . import base
from .base import BLUE, GREEN, GREY, ORANGE, PAGE_INCHES, RED, label, name_ticks, new_axes

FAMILIES = {"single pixels": (GREY, "s"), "disjoint": (ORANGE, "D"), "overlapping": (BLUE, "o")}
STYLES = [(BLUE, "o"), (ORANGE, "D"), (GREEN, "^"), (base.PURPLE, "v"), (GREY, "s")]
BESIDE = (0.9, 0.5, 2.3, 0.1)  # margins that leave room for a legend


def lines(
    curves: Any, xlabel: str, ylabel: str, ax: Any = None, log: bool = False, **style: Any
) -> Axes:
    """Fractions as percentages: a line for each column of a data frame, or series of a dict."""
    ax = new_axes(ax, (PAGE_INCHES - 3, 1.65), BESIDE)
    for (name, curve), (colour, marker) in zip(curves.items(), cycle(STYLES), strict=False):
        named = isinstance(curve.index[0], str)
        own = {"marker": marker, "ms": 4, "color": colour, "label": label(name, 30)}
        ax.plot(range(len(curve)) if named else curve.index, curve.to_numpy(), **own | style)
        if named:
            name_ticks(ax.xaxis, curve.index, PAGE_INCHES - 3)
    if log:
        ax.set_xscale("log", subs=[])
        ax.xaxis.set_major_formatter("{x:g}")  # powers of ten are slow to typeset
    legend = ax.legend(frameon=False, fontsize=9, loc="center left", bbox_to_anchor=(1, 0.5))
    for text in legend.get_texts():
        text.set(**base.verbatim([text.get_text()]))
    return _percent(ax.yaxis, xlabel=xlabel, ylabel=ylabel)


def smoothing_curve(run: Evaluation, ax: Axes | None = None) -> Axes:
    """Accuracy against k, in cross-validation and on the test set."""
    ax = new_axes(ax, (PAGE_INCHES - 3, 1.6), BESIDE)
    ax.axvspan(*ASSIGNMENT_RANGE, color="0.94", zorder=0, label="the assignment's range")
    ax.axvline(run.k, color=RED, lw=1, label=f"k = {decimal(run.k)}")
    curves = {"cross-validation": run.cv_curve, "test (not used to choose)": run.test_curve}
    series = {name: pd.Series(curve) for name, curve in curves.items() if curve}
    return lines(series, "smoothing constant k", "accuracy", ax, log=True)


def class_rates(run: Evaluation, ax: Axes | None = None, width: float = PAGE_INCHES) -> Axes:
    """The classification rate of each class, against the overall accuracy."""
    rates, n = run.rates(), len(run.class_names)
    width = min(PAGE_INCHES if n > 12 else width, 3 + 0.5 * n) - 1.35
    ax = new_axes(ax, (width, 1.3), (0.7, _below(run.class_names, width), 0.65, 0.1))
    ax.bar(range(n), rates.fillna(0), color=BLUE)
    style = {"size": name_ticks(ax.xaxis, run.class_names, width) - 1, "rotation": 90 * (n > 25)}
    for x, rate in enumerate(rates if n <= 60 else []):
        text, y = ("none", 0) if np.isnan(rate) else (pct(rate, int(n <= 12))[:-1], rate)
        ax.text(x, y + 0.04, text, style, ha="center", bbox={"fc": "w", "lw": 0, "pad": 0.5})
    ax.axhline(run.accuracy, color=RED, lw=1, zorder=0.9)
    _beside(ax, run.accuracy, f"overall\n{pct(run.accuracy)}").set_color(RED)
    ax.set(xlim=(-0.6, n - 0.4), ylim=(0, 1.15), yticks=[0, 0.5, 1])
    return _percent(ax.yaxis, xlabel="true class", ylabel="rate")


def confusion_heatmap(run: Evaluation, ax: Axes | None = None) -> Axes:
    """Row percentages. The colours follow their square root, so that small errors show."""
    rates, n = run.confusion().to_numpy(), len(run.class_names)
    left = _inches(run.class_names) + 0.45
    side = min(max(1.5, 0.33 * n), PAGE_INCHES - 0.1 - left)
    ax = new_axes(ax, (side, side), (left, _below(run.class_names, side), 0.1, 0.1))
    ax.imshow(np.sqrt(rates), "Blues", vmin=0, vmax=10, interpolation="nearest", origin="upper")
    size = max(name_ticks(axis, run.class_names, side) for axis in (ax.xaxis, ax.yaxis))
    points = min(size - 1, 72 * side / n / (2.6 if n <= 16 else 1.7))
    for row, column in np.argwhere(rates > (0 if n <= 16 else 0.5 if n <= 60 else 100)):
        rate = rates[row, column]
        text, colour = pct(rate / 100, int(n <= 16 and rate < 100))[:-1], "w" if rate > 40 else "k"
        ax.text(column, row, text, ha="center", va="center", size=points, color=colour)
    for row in np.flatnonzero(np.isnan(rates[:, 0])).tolist():
        ax.text((n - 1) / 2, row, "no test images", ha="center", va="center", size=size - 1)
    ax.set(xlabel="predicted class", ylabel="true class", frame_on=False)
    return ax


def accuracy_chart(
    runs: Sequence[Evaluation], names: Sequence[str] = (), ax: Any = None, in_range: bool = False
) -> Axes:
    """Each run's test accuracy with its 95% interval, and optionally (hollow) at k of 0.1 to 10."""
    ax = _rows(names or [run.title for run in runs], ax)
    for row, run in enumerate(runs):
        colour, marker = FAMILIES.get(run.recipe.family, (GREEN, "^"))
        ax.plot(run.interval, [row, row], color=colour, lw=1.2)
        if in_range and (k := run.k_in_range):
            ax.plot(run.test_curve[k], row, marker, mfc="white", mec=colour, ms=5)
        ax.plot(run.accuracy, row, marker, color=colour, ms=5.5)
        _beside(ax, row, pct(run.accuracy))
    return _percent(ax.xaxis, xlabel="test accuracy")


def timing_chart(runs: Sequence[Evaluation], fig: Any = None) -> Any:
    ax = _rows([run.title for run in runs], fig and fig.add_subplot())
    train, test = 1000 * np.transpose([(run.train_seconds, run.test_seconds) for run in runs])
    ax.barh(range(len(runs)), train, color=BLUE, label="training")
    ax.barh(range(len(runs)), test, left=train, color=ORANGE, label="testing")
    ax.set_xlabel("milliseconds")
    return ax.legend(frameon=False, fontsize=9).figure


def _rows(names: Sequence[str], ax: Axes | None) -> Axes:
    height, left = 0.19 * len(names), 0.3 + _inches(names, 40)
    ax = new_axes(ax, (PAGE_INCHES - left - 0.6, height), (left, 0.5, 0.6, 0.1))
    name_ticks(ax.yaxis, names, height, longest=40)
    ax.set_ylim(len(names) - 0.4, -0.6)
    return ax


def _beside(ax: Axes, y: float, text: str) -> Any:
    return ax.text(1.01, y, text, va="center", size=9.5, transform=ax.get_yaxis_transform())


def _percent(axis: Any, **settings: Any) -> Axes:
    most = 1.0001 if axis.get_data_interval()[1] <= 1 else np.inf  # no accuracy is 105%
    axis.set_major_formatter(lambda value, _: f"{round(100 * value, 3):g}%" * int(value < most))
    axis.grid(color="0.9")
    axis.axes.set(**settings)
    return axis.axes


def _inches(names: Sequence[str], longest: int = 24) -> float:
    return max(base.text_inches(label(name, longest)) for name in names)


def _below(names: Sequence[str], inches: float) -> float:
    """The margin under an axis, where names may have to be turned upright to fit."""
    return 0.5 + (width := _inches(names)) * (1.1 * width > inches / len(names))
