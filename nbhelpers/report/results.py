"""The table of all runs, for results.csv and the console."""

from collections.abc import Sequence

import pandas as pd

from ..analysis.run import Evaluation


def results_table(runs: Sequence[Evaluation]) -> pd.DataFrame:
    table = pd.DataFrame([_row(run) for run in runs])
    return table.astype({"n_features": "Int64", "n_values": "Int64"})  # these may be missing


def _row(run: Evaluation) -> dict[str, object]:
    return {
        "dataset": run.data.name,
        "features": run.features,
        "k": run.k,
        "accuracy": run.accuracy,
        "accuracy_low": run.interval[0],
        "accuracy_high": run.interval[1],
        "cv_accuracy": run.cv_accuracy,
        "k_in_range": run.k_in_range,
        "accuracy_in_range": run.test_curve.get(run.k_in_range or 0),
        "correct": int(run.correct.sum()),
        "n_test": len(run.truth),
        "n_features": run.n_features,
        "n_values": run.n_values,
        "train_seconds": run.train_seconds,
        "test_seconds": run.test_seconds,
    }


def print_results(table: pd.DataFrame) -> None:
    shown = table[["dataset", "features"]].copy()
    shown["k"] = ["" if pd.isna(k) else f"{k:g}" for k in table.k]
    shown["accuracy"] = table.accuracy.map("{:.1%}".format)
    for column in "train_seconds", "test_seconds":
        shown[column] = table[column].map("{:.3f}".format)
    print(f"\n{shown.to_string(index=False)}\n")
