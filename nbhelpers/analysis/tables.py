"""Results as tables of text, ready for `show`. What a run does not offer is left empty."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import pandas as pd

from ..text import decimal, fixed, number, p, pct
from .classes import class_results, classes_to_show
from .evaluation import score_rungs
from .predictions import Predictions
from .run import Evaluation

Value = TypeVar("Value")
Row = dict[str, str | None]


def class_table(run: Predictions) -> pd.DataFrame:
    results = class_results(run).loc[classes_to_show(run)]
    columns = {
        "class": results.index,
        "test images": results["images"].map(number),
        "rate (recall)": results["recall"].map(pct, na_action="ignore"),
        "precision": results["precision"].map(pct, na_action="ignore"),
    }
    return pd.DataFrame(columns)


def confusion_table(run: Predictions) -> pd.DataFrame:
    """Row percentages, beside each row's class."""
    names = classes_to_show(run)
    table = run.confusion().loc[names, names].map(fixed, na_action="ignore")
    return table.add_prefix("read as ").reset_index(names="true class")


def accuracy_table(runs: Sequence[Evaluation], in_range: bool = False) -> pd.DataFrame:
    """`in_range` adds the results for the best k from 0.1 to 10."""
    digits = max(2, len(str(len(runs[0].data.train))) - 2)  # so that only ties look alike
    rows = []
    for run in runs:
        row = {"features": run.title, "k": _text(run.k, decimal)}
        row["validation"] = _text(run.validation, lambda share: pct(share, digits))
        row["test"] = pct(run.accuracy)
        row["95% interval"] = "–".join(map(pct, run.interval))
        if in_range and run.k_in_range and not run.boosted:
            row["k in 0.1–10"] = decimal(run.k_in_range)
            row["test at that k"] = pct(run.test_curve[run.k_in_range])
        rows.append(row)
    return _table(rows)


def time_table(runs: Sequence[Evaluation]) -> pd.DataFrame:
    rows = []
    for run in runs:
        row = {"feature set": run.title, "features F": _text(run.n_features, number)}
        row["values V"] = _text(run.n_values, number)
        row["training (ms)"] = fixed(1000 * run.train_seconds)
        row["testing (ms)"] = fixed(1000 * run.test_seconds)
        rows.append(row)
    return _table(rows)


def area_table(by_area: dict[str, pd.DataFrame]) -> pd.DataFrame:
    rows = []
    for family, table in by_area.items():
        for area, accuracy, unseen in table.itertuples():
            row = {"patches": family, "pixels": number(area), "values V": number(2**area)}
            rows.append(row | {"new test values": pct(unseen), "test accuracy": pct(accuracy)})
    return pd.DataFrame(rows)


def ladder_table(run: Evaluation) -> pd.DataFrame:
    """The ablation of a recipe: a row for each of its steps."""
    rows = []
    for step in score_rungs(run).ladder:
        name = step["features"] if step["kept"] else f"{step['features']} (not kept)"
        row: Row = {"step": name, "k": decimal(step["k"])}
        row["validation"] = _text(step.get("validation"), lambda share: pct(share, 2))
        row["test"] = _text(step.get("test"), pct)
        row["corrected"] = _text(step.get("mended"), number)
        row["new mistakes"] = _text(step.get("broken"), number)
        row["p"] = _text(step.get("p"), lambda value: p(value).removeprefix("= "))
        rows.append(row)
    return _table(rows)


def _text(value: Value | None, style: Callable[[Value], str]) -> str | None:
    return None if value is None else style(value)


def _table(rows: Sequence[Row]) -> pd.DataFrame:
    return pd.DataFrame(rows).dropna(axis="columns", how="all")
