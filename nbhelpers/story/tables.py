"""Results as data frames of formatted text, for the notebooks."""

import platform
from collections.abc import Sequence
from importlib.metadata import version

import pandas as pd

from ..analysis.results import Result, mcnemar
from ..recipes import LADDERS
from ..text import decimal
from .many_runs import p_value

PACKAGES = [
    "nbhelpers",
    "numpy",
    "scipy",
    "scikit-learn",
    "pandas",
    "matplotlib",
    "papermill",
    "nbconvert",
]


def accuracies(runs: Sequence[Result]) -> pd.DataFrame:
    rows = []
    for run in runs:
        row: dict[str, object] = {"features": run.title, "k": decimal(run.k)}
        if run.cv_curve:
            row["cross-validation"] = f"{run.cv_curve[run.k]:.1%}"
        row |= _test_score(run)
        if k := run.k_in_range:
            row |= {"k in 0.1–10": decimal(k), "test at that k": f"{run.test_curve[k]:.1%}"}
        if len(run.class_names) == 2:
            row |= {name: str(number) for name, number in run.outcomes().items()}
        rows.append(row)
    fullest = max(rows, key=len)
    return pd.DataFrame(rows, columns=list(fullest))


def times(runs: Sequence[Result]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "features": run.title,
            "number": f"{run.n_features:,}",
            "values V": f"{run.n_values:,}",
            "training (ms)": f"{1000 * run.train_seconds:,.1f}",
            "testing (ms)": f"{1000 * run.test_seconds:,.1f}",
        }
        for run in runs
    )


def ladder(recipe: Result) -> pd.DataFrame:
    runs, rows = [*recipe.ladder, recipe], []
    for rung, run, before in zip(LADDERS[recipe.features], runs, [None, *runs], strict=False):
        rows.append({"step": rung.idea, "k": decimal(run.k)} | _test_score(run))
        if before:
            mended, broken, p = mcnemar(before, run)
            rows[-1] |= {"mended": str(mended), "broken": str(broken), "p": p_value(p).lstrip("= ")}
    return pd.DataFrame(rows)


def versions() -> str:
    return ", ".join(
        [f"Python {platform.python_version()}", *(f"{p} {version(p)}" for p in PACKAGES)]
    )


def _test_score(run: Result) -> dict[str, str]:
    low, high = run.interval
    return {"test": f"{run.accuracy:.1%}", "95% interval": f"{100 * low:.1f}–{high:.1%}"}
