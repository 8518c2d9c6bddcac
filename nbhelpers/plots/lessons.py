"""The figures of the lessons."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter
from sklearn.metrics import roc_curve

from ..analysis.evaluation import Evaluation
from ..analysis.lessons import calibration_error, reliability
from .base import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PAGE_INCHES,
    PURPLE,
    RED,
    name_ticks,
    new_axes,
    new_figure,
    percent,
    side_legend,
    tidy,
)

STYLES = [(GREY, "s"), (BLUE, "o"), (ORANGE, "D"), (GREEN, "^"), (PURPLE, "v")]


def products(runs: Sequence[Evaluation], ax: Axes | None = None) -> Axes:
    """How small the best class's joint probability is, for each test image."""
    ax = new_axes(ax, PAGE_INCHES, 2.4)
    for run, (colour, _) in zip(runs, STYLES, strict=False):
        exponents, name = run.scores.max(axis=1) / np.log(10), f"{run.dataset}, {run.title}"
        ax.ecdf(exponents, color=colour, label=name)
    ax.axvline(
        np.log10(np.finfo(float).smallest_subnormal), color=RED, lw=1, label="the smallest float"
    )
    ax.set(xlabel="log₁₀ of the best class's joint probability", ylabel="test images below")
    percent(ax.yaxis)
    return side_legend(ax)


def grouped_bars(table: pd.DataFrame, xlabel: str, ylabel: str, ax: Axes | None = None) -> Axes:
    """Two columns of fractions, side by side for each row."""
    ax = new_axes(ax, PAGE_INCHES, 2.4)
    for offset, column, colour in zip([-0.2, 0.2], table, [BLUE, ORANGE], strict=True):
        ax.bar(np.arange(len(table)) + offset, table[column], 0.4, color=colour, label=column)
    name_ticks(ax.xaxis, table.index, 5.6)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    percent(ax.yaxis)
    return side_legend(ax)


def learning_curves(curves: pd.DataFrame, fig: Figure | None = None) -> Figure:
    fig = new_figure(fig, PAGE_INCHES, 3.3)
    for ax, split in zip(fig.subplots(1, 2, sharey=True), ["training", "test"], strict=True):
        for (name, rows), (colour, marker) in zip(
            curves.groupby("model", sort=False), STYLES, strict=False
        ):
            name = name if split == "test" else None
            ax.plot(rows["size"], rows[split], marker=marker, ms=4, color=colour, label=name)
        tidy(ax).set(xscale="log", xlabel="training images", ylabel=f"{split} accuracy")
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        percent(ax.yaxis)
    fig.legend(frameon=False, fontsize=9, loc="outside upper center", ncols=3)
    return fig


def drift(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    ax = new_axes(ax, PAGE_INCHES, 2.4)
    for column, (colour, marker) in zip(table, STYLES, strict=False):
        ax.plot(table[column], marker=marker, ms=4, color=colour, label=column)
    ax.set(xlabel="the rising class's share of the images", ylabel="accuracy")
    percent(ax.xaxis)
    percent(ax.yaxis)
    return side_legend(ax)


def roc(run: Evaluation, costs: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The ROC curve, with a mark for each row of lessons.costs."""
    ax = new_axes(ax, 5.6, 3.1)
    ax.plot(*roc_curve(run.truth, run.scores[:, 1] - run.scores[:, 0])[:2], color=GREY)
    for (_, row), (colour, marker) in zip(costs.iterrows(), STYLES[1:], strict=False):
        point = row.fp / (row.fp + row.tn), row.tp / (row.tp + row.fn)
        ax.plot(*point, marker, color=colour, label=f"a false negative costs {row['cost of fn']:g}")
    ax.set(xlabel="false positive rate", ylabel="true positive rate")
    percent(ax.xaxis)
    percent(ax.yaxis)
    return side_legend(ax)


def reliability_diagram(runs: Sequence[Evaluation], fig: Figure | None = None) -> Figure:
    """Claimed confidence against accuracy, before and after calibration."""
    fig = new_figure(fig, PAGE_INCHES, 3.4)
    for ax, run in zip(fig.subplots(1, len(runs), squeeze=False)[0], runs, strict=True):
        ax.plot([0, 1], [0, 1], color="0.6", lw=1)
        for name, temperature, colour in (
            ("plain", 1, RED),
            ("calibrated", run.model.temperature_, BLUE),
        ):
            bins = reliability(run, temperature)
            ax.plot(
                bins.claimed,
                bins.right,
                color=colour,
                lw=1,
                label=f"{name}: error {calibration_error(bins):.1%}",
            )
            ax.scatter(bins.claimed, bins.right, 6 + 200 * bins.share, color=colour)
        tidy(ax).set(xlabel="claimed confidence", ylabel="right", title=run.title)
        ax.legend(frameon=False, fontsize=9, loc="upper left")
        percent(ax.xaxis)
        percent(ax.yaxis)
    return fig
