"""Charts of curves, and of several runs side by side."""

import re
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TypeAlias

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..analysis.run import Evaluation
from ..errors import InputError
from ..selection import ASSIGNMENT_RANGE
from ..text import decimal, pct
from .base import PAGE_INCHES, X_MARGIN, despine, new_axes, new_figure
from .colours import BLUE, GREEN, GREY, ORANGE, PURPLE, RED
from .labels import label, name_ticks, verbatim

Curves: TypeAlias = pd.DataFrame | Mapping[str, pd.Series]
FAMILIES = {"pixels|ternary": (GREY, "s"), "disjoint": (ORANGE, "D"), "overlap": (BLUE, "o")}
STYLES = [(BLUE, "o"), (ORANGE, "D"), (GREEN, "^"), (PURPLE, "v"), (GREY, "s")]
CHART_HEIGHT = 2.25  # inches
LONGEST_NAME = 40  # characters
LONGEST_IN_LEGEND = 30
CURVE_INCHES = 4.5  # the legend takes most of what is left
ROW_INCHES = 0.19
K_TICKS = [1e-6, 1e-4, 0.01, 1, 10]


def lines(
    curves: Curves,
    xlabel: str,
    ylabel: str,
    ax: Axes | None = None,
    log: bool = False,
    **style: str | float,
) -> Axes:
    """Fractions as percentages: a line for each column of a data frame, or series of a dict."""
    ax = ax or new_axes(PAGE_INCHES, CHART_HEIGHT)
    _plot(ax, curves, log, **style)
    _legend(ax)
    in_percent(ax.yaxis)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    return ax


def learning_curves(panels: Mapping[str, pd.DataFrame], fig: Figure | None = None) -> Figure:
    """Accuracy by the number of training images: a panel for each set of images that is scored."""
    fig = fig or new_figure(PAGE_INCHES, CHART_HEIGHT)
    [axes] = fig.subplots(1, len(panels), sharey=True, squeeze=False)
    for ax, (scored, curves) in zip(axes, panels.items(), strict=True):
        _plot(ax, curves, log=True)
        ax.set(xlabel="training images", xticks=curves.index)
        ax.set_title(f"on the {scored} images", size=10)
        in_percent(ax.yaxis)
    axes[0].set_ylabel("accuracy")
    _legend(axes[-1])
    return fig


def smoothing_curve(run: Evaluation, ax: Axes | None = None) -> Axes:
    """Accuracy against k, in cross-validation and on the test set."""
    if run.k is None:
        raise InputError(f"{run.title} is a classifier of your own, whose k is unknown.")
    ax = ax or new_axes(PAGE_INCHES, CHART_HEIGHT)
    if run.data.kind:
        ax.axvspan(*ASSIGNMENT_RANGE, color="0.94", zorder=0, label="the assignment's range")
    ax.axvline(run.k, color=RED, lw=1, label=f"k = {decimal(run.k)}")
    curves = {"cross-validation": run.cv_curve, "test (not used to choose)": run.test_curve}
    series = {name: pd.Series(curve) for name, curve in curves.items() if curve}
    lines(series, "smoothing constant k", "accuracy", ax, log=True)
    ticks = [*run.cv_curve, run.k] if run.boosted else K_TICKS  # boosting tries only a few
    ax.set_xticks(ticks, [decimal(k) for k in ticks])
    return ax


def accuracy_chart(
    runs: Sequence[Evaluation],
    names: Sequence[str] = (),
    ax: Axes | None = None,
    in_range: bool = False,
) -> Axes:
    """Each run's test accuracy with its 95% interval, and optionally (hollow) at k of 0.1 to 10."""
    ax = _rows(names or [run.title for run in runs], ax)
    for row, run in enumerate(runs):
        colour, marker = _family_style(run.features)
        ax.plot(run.interval, [row, row], color=colour, lw=1.2)
        if in_range and run.k_in_range:
            accuracy = run.test_curve[run.k_in_range]
            ax.plot(accuracy, row, marker, color=colour, markerfacecolor="white", markersize=5)
        ax.plot(run.accuracy, row, marker, color=colour, markersize=5.5)
        write_beside(ax, row, pct(run.accuracy))
    in_percent(ax.xaxis)
    ax.set_xlabel("test accuracy")
    return ax


def timing_chart(runs: Sequence[Evaluation], fig: Figure | None = None) -> Figure:
    fig = fig or new_figure(PAGE_INCHES, X_MARGIN + ROW_INCHES * len(runs))
    ax = _rows([run.title for run in runs], fig.add_subplot())
    training = [1000 * run.train_seconds for run in runs]
    testing = [1000 * run.test_seconds for run in runs]
    ax.barh(range(len(runs)), training, color=BLUE, label="training")
    ax.barh(range(len(runs)), testing, left=training, color=ORANGE, label="testing")
    ax.set_xlabel("milliseconds")
    _legend(ax)
    return fig


def scaling_chart(tables: Sequence[pd.DataFrame], fig: Figure | None = None) -> Figure:
    """A panel for each table of seconds by size. Dotted lines show growth in proportion."""
    fig = fig or new_figure(PAGE_INCHES, CHART_HEIGHT)
    [panels] = fig.subplots(1, len(tables), squeeze=False)
    for ax, seconds in zip(panels, tables, strict=True):
        _plot(ax, 1000 * seconds)
        largest = seconds.index[-1]
        for last in 1000 * seconds.iloc[-1]:
            ax.plot([0, largest], [0, last], ":", color=GREY, lw=1)
        ax.set_xticks(seconds.index, [f"{size:,}" for size in seconds.index])
        ax.set(xlabel=seconds.index.name, xlim=(0, 1.08 * largest), ylim=(0, None))
        ax.locator_params(axis="y", nbins=4)
    panels[0].set_ylabel("milliseconds")
    panels[-1].lines[-1].set_label("in proportion")
    _legend(panels[-1])
    return fig


def write_beside(ax: Axes, y: float, text: str, colour: str = "black") -> None:
    """To the right of the axes, at the height y."""
    ax.text(1.01, y, text, va="center", size=9.5, color=colour, transform=ax.get_yaxis_transform())


def in_percent(axis: Axis) -> None:
    """Label an axis of fractions, and give it grid lines."""
    are_shares = axis.get_data_interval()[1] <= 1

    def percent(value: float, _: float) -> str:
        impossible = are_shares and value > 1.0001  # no accuracy is 105%
        return "" if impossible else f"{round(100 * value, 3):g}%"

    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(percent)
    axis.grid(color="0.9")


def _family_style(features: str) -> tuple[str, str]:
    for pattern, style in FAMILIES.items():
        if re.search(pattern, features):
            return style
    return GREEN, "^"


def _plot(ax: Axes, curves: Curves, log: bool = False, **style: str | float) -> None:
    despine(ax)
    for (name, curve), (colour, marker) in zip(curves.items(), cycle(STYLES), strict=False):
        places = curve.index
        if isinstance(places[0], str):
            name_ticks(ax.xaxis, list(map(label, places)), CURVE_INCHES)
            places = range(len(curve))
        [line] = ax.plot(places, curve, marker=marker, markersize=4, color=colour)
        line.set(label=label(name, LONGEST_IN_LEGEND), **style)
    if log:
        ax.set_xscale("log")
        ax.minorticks_off()
        ax.xaxis.set_major_formatter("{x:g}")


def _legend(ax: Axes) -> None:
    legend = ax.legend(frameon=False, fontsize=9, loc="center left", bbox_to_anchor=(1, 0.5))
    verbatim(*legend.get_texts())


def _rows(names: Sequence[str], ax: Axes | None) -> Axes:
    """Axes with a row for each name, from the top down."""
    height = ROW_INCHES * len(names)
    ax = despine(ax or new_axes(PAGE_INCHES, height + X_MARGIN))
    labels = [label(name, LONGEST_NAME) for name in names]
    name_ticks(ax.yaxis, labels, height)
    ax.set_ylim(len(names) - 0.4, -0.6)
    return ax
