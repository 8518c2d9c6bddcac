"""Results as data frames of formatted text, for the notebooks."""

from collections.abc import Sequence
from importlib.metadata import version
from platform import python_version

import pandas as pd

from ..analysis.evaluation import compare
from ..analysis.results import Evaluation, Predictions
from ..text import decimal, pct
from .words import fixed, p


def accuracies(runs: Sequence[Evaluation]) -> pd.DataFrame:
    rows = []
    for run in runs:
        row: dict[str, object] = {"features": run.title, "k": decimal(run.k)}
        if run.cv_accuracy is not None:
            digits = max(2, len(str(len(run.data.train))) - 2)  # so that only ties look alike
            row["cross-validation"] = pct(run.cv_accuracy, digits)
        row |= {"test": pct(run.accuracy), "95% interval": "–".join(map(pct, run.interval))}
        if len(run.class_names) == 2:
            row |= run.outcomes()
        elif k := run.k_in_range:
            row |= {"k in 0.1–10": decimal(k), "test at that k": pct(run.test_curve[k])}
        rows.append(row)
    return pd.DataFrame(rows)


def confusion(run: Evaluation) -> pd.DataFrame:
    """Each class's test images and rate and, if there is room, its row of the confusion matrix."""
    sizes, rates = run.confusion_counts().sum(axis=1), run.rates().map(pct, na_action="ignore")
    parts = [pd.DataFrame({"true class": run.class_names, "images": sizes, "rate": rates})]
    parts += [run.confusion().map(fixed, na_action="ignore")] if len(rates) <= 16 else []
    return pd.concat(parts, axis=1)


def ladder(run: Evaluation) -> pd.DataFrame:
    """A row for each rung. One that was kept is compared with the kept rung before it."""
    rows, before = [], None
    for rung in run.ladder:
        name = rung["features"] if rung["kept"] else f"{rung['features']} (not kept)"
        row = {"rung": name, "k": decimal(rung["k"])}
        row |= {"validation": pct(rung["validation"], 2)} if "validation" in rung else {}
        if rung["kept"]:
            row["test"] = pct((after := Predictions(run.data, rung["predicted"])).accuracy)
            if before:
                change = compare(before, after)
                row |= {"mended": str(change.mended), "broken": str(change.broken)}
                row["p"] = p(change.p).lstrip("= ")
            before = after
        rows.append(row)
    return pd.DataFrame(rows)


def versions() -> str:
    packages = "nbhelpers", "numpy", "scipy", "scikit-learn", "pandas", "matplotlib", "papermill"
    return ", ".join([f"Python {python_version()}", *(f"{p} {version(p)}" for p in packages)])
