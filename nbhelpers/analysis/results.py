"""What a run found, and the tables that follow from it. A Result travels as JSON."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix

from ..bayes.search import ASSIGNMENT_RANGE, best_k
from ..recipes import LADDERS
from ..text import decimal, escape, html_table


@dataclass(eq=False, repr=False)
class Result:
    """`truth` and `predicted` index class_names. The two curves give accuracy by k.

    cv_curve is empty if k was given. `ladder` holds the steps that lead to a best-… recipe.
    """

    dataset: str
    features: str
    k: float
    class_names: list[str]
    truth: np.ndarray
    predicted: np.ndarray
    cv_curve: dict[float, float]
    test_curve: dict[float, float]
    n_features: int
    n_values: int
    train_seconds: float
    test_seconds: float
    ladder: list["Result"]

    @property
    def title(self) -> str:
        """The feature set in words: overlapping 3×3."""
        family, _, size = self.features.partition("-")
        words = {"overlap": "overlapping", "disjoint": "disjoint"}.get(family)
        return f"{words} {size.replace('x', '×')}" if words and "+" not in size else self.features

    @property
    def is_recipe(self) -> bool:
        return self.features in LADDERS

    @property
    def correct(self) -> np.ndarray:
        return self.truth == self.predicted

    @property
    def accuracy(self) -> float:
        return float(self.correct.mean())

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.correct)

    @property
    def k_in_range(self) -> float | None:
        """The k that cross-validation prefers within the assignment's 0.1 to 10."""
        return best_k(self.cv_curve, ASSIGNMENT_RANGE) if self.cv_curve else None

    @property
    def mistakes(self) -> np.ndarray:
        return np.flatnonzero(~self.correct)

    def confusion_counts(self) -> pd.DataFrame:
        counts = confusion_matrix(self.truth, self.predicted, labels=range(len(self.class_names)))
        rows, columns = (pd.Index(self.class_names, name=name) for name in ("true", "predicted"))
        return pd.DataFrame(counts, rows, columns)

    def confusion(self) -> pd.DataFrame:
        """Row percentages. A class without test images has a row of NaN."""
        counts = self.confusion_counts()
        return 100 * counts.div(counts.sum(axis=1), axis=0)

    def rates(self) -> pd.Series:
        """The fraction of each class's test images that was classified correctly."""
        return pd.Series(np.diag(self.confusion()) / 100, self.class_names, name="rate")

    def confused_pairs(self, n: int = 4) -> list[tuple[int, int]]:
        """The (true, predicted) cells with the highest rates, without zeros or mirror images."""
        rates = np.nan_to_num(self.confusion().to_numpy())
        pairs: list[tuple[int, int]] = []
        for cell in np.argsort(-rates, axis=None, kind="stable"):
            true, predicted = divmod(int(cell), len(rates))
            if len(pairs) == n or not rates[true, predicted]:
                break
            if true != predicted and (predicted, true) not in pairs:
                pairs.append((true, predicted))
        return pairs

    def outcomes(self) -> dict[str, int]:
        """tp, fp, fn and tn of two classes, where the second is the positive one."""
        tn, fp, fn, tp = self.confusion_counts().to_numpy().ravel().tolist()
        return {"tp": tp, "fp": fp, "fn": fn, "tn": tn}

    def row(self) -> dict[str, Any]:
        """This run's line of results.csv."""
        k_in_range = self.k_in_range
        return {
            "dataset": self.dataset,
            "features": self.features,
            "k": self.k,
            "accuracy": self.accuracy,
            "accuracy_low": self.interval[0],
            "accuracy_high": self.interval[1],
            "cv_accuracy": self.cv_curve.get(self.k),
            "k_in_range": k_in_range,
            "accuracy_in_range": self.test_curve[k_in_range] if k_in_range else None,
            "correct": int(self.correct.sum()),
            "n_test": len(self.truth),
            "n_features": self.n_features,
            "n_values": self.n_values,
            "train_seconds": self.train_seconds,
            "test_seconds": self.test_seconds,
        }

    def save(self, path: str) -> None:
        Path(path).write_text(json.dumps(self.to_dict()))

    def to_dict(self) -> dict[str, Any]:
        plain = {field.name: getattr(self, field.name) for field in fields(Result)}
        plain |= {name: plain[name].tolist() for name in ("truth", "predicted")}
        return plain | {"ladder": [rung.to_dict() for rung in self.ladder]}

    @staticmethod
    def from_dict(plain: dict[str, Any]) -> "Result":
        rich: dict[str, Any] = {name: np.array(plain[name]) for name in ("truth", "predicted")}
        for name in "cv_curve", "test_curve":
            rich[name] = {float(k): accuracy for k, accuracy in plain[name].items()}
        rich["ladder"] = [Result.from_dict(rung) for rung in plain["ladder"]]
        return Result(**plain | rich)

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"{self.features} on {self.dataset}, k = {decimal(self.k)}: {self.accuracy:.1%} of "
            f"{len(self.truth):,} test images (95% interval {low:.1%} to {high:.1%})"
        )

    def _repr_html_(self) -> str:
        rates = self.rates().map("{:.1%}".format, na_action="ignore").to_frame().T
        return f"<p>{escape(repr(self))}</p>{html_table(rates.reset_index(names=''))}"


def wilson_interval(correct: np.ndarray) -> tuple[float, float]:
    """The 95% interval of an accuracy."""
    low, high = binomtest(int(correct.sum()), len(correct)).proportion_ci(method="wilson")
    return float(low), float(high)


def mcnemar(before: Result, after: Result) -> tuple[int, int, float]:
    """The test images mended and broken, and the exact two-sided p-value of that split."""
    mended = int((after.correct & ~before.correct).sum())
    broken = int((before.correct & ~after.correct).sum())
    return mended, broken, binomtest(mended, mended + broken).pvalue if mended + broken else 1.0
