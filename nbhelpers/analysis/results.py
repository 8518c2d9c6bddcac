"""A run: its predictions and times, which travel as JSON, and all that follows from them."""

import json
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from ..bayes.classifier import ImageClassifier
from ..bayes.search import ASSIGNMENT_RANGE, best_k
from ..data.dataset import Dataset
from ..errors import InputError
from ..recipes import Recipe, make_classifier
from ..text import decimal, pct


@dataclass(eq=False, repr=False)
class Predictions:
    """`predicted` and `truth` give each test image's class, as an index into class_names."""

    data: Dataset
    predicted: np.ndarray

    def __post_init__(self) -> None:
        self.class_names, self.predicted = self.data.class_names, np.asarray(self.predicted)
        self.truth = self.data.classes.searchsorted(self.data.test.labels)
        self.correct = self.truth == self.predicted
        self.accuracy, self.mistakes = float(self.correct.mean()), np.flatnonzero(~self.correct)

    @cached_property
    def interval(self) -> tuple[float, ...]:
        """The accuracy's 95% Wilson interval."""
        test = binomtest(int(self.correct.sum()), len(self.truth))
        return tuple(map(float, test.proportion_ci(method="wilson")))

    def confusion_counts(self) -> pd.DataFrame:
        n = len(self.class_names)
        counts = np.bincount(self.truth * n + self.predicted, minlength=n * n).reshape(n, n)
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
        for cell in np.argsort(-rates, axis=None, kind="stable")[: np.count_nonzero(rates)]:
            true, predicted = divmod(int(cell), len(rates))
            if len(pairs) < n and true != predicted and (predicted, true) not in pairs:
                pairs.append((true, predicted))
        return pairs

    def pairs_to_show(self) -> list[tuple[int, int]]:
        return self.confused_pairs() or [(0, 1)]

    def outcomes(self) -> dict[str, int]:
        """tp, fp, fn and tn of two classes, where the second is the positive one."""
        tn, fp, fn, tp = self.confusion_counts().to_numpy().ravel().tolist()
        return {"tp": tp, "fp": fp, "fn": fn, "tn": tn}


@dataclass(eq=False, repr=False)
class Evaluation(Predictions):
    """One run. The two curves give accuracy by k; cv_curve is empty if k was not searched for."""

    recipe: Recipe
    k: float
    cv_curve: dict[float, float]
    test_curve: dict[float, float]
    n_features: int
    n_values: int
    train_seconds: float
    test_seconds: float
    ladder: list[dict[str, Any]]  # a recipe's rungs

    def __post_init__(self) -> None:
        super().__post_init__()
        self.features, self.title = self.recipe.name, self.recipe.title
        self.cv_accuracy = self.cv_curve.get(self.k)
        self.k_in_range = best_k(self.cv_curve, ASSIGNMENT_RANGE) if self.cv_curve else None

    @cached_property
    def model(self) -> ImageClassifier:
        """`evaluate` sets this. A run that was read from a file is fitted again when asked."""
        *_, name = self.features, *(rung["features"] for rung in self.ladder if rung["kept"])
        return make_classifier(name, self.k).fit(self.data.train.images, self.data.train.labels)

    @cached_property
    def scores(self) -> np.ndarray:
        return self.model.predict_joint_log_proba(self.data.test.images)

    def with_k(self, k: float | str) -> "Evaluation":
        """The same counts, smoothed by another k, or by "cv"."""
        model = self.model.with_k(k, self.data.train.images, self.data.train.labels)
        scores = model.predict_joint_log_proba(self.data.test.images)
        run = replace(self, k=model.k_, cv_curve=model.cv_accuracy_, predicted=scores.argmax(1))
        run.model, run.scores = model, scores
        return run

    def log_odds(self) -> np.ndarray:
        """Each test image's log posterior odds for its true class. Posteriors would round to 1."""
        own = np.arange(len(self.class_names)) == self.truth[:, None]
        return self.scores[own] - np.logaddexp.reduce(np.where(own, -np.inf, self.scores), axis=1)

    def prototypes(self, by: str = "posterior") -> pd.DataFrame:
        """The indices of each class's highest and lowest test image, by "posterior" or "joint"."""
        if by not in ("posterior", "joint"):
            raise InputError(f'by must be "posterior" or "joint"; got {by!r}.')
        joint = self.scores[np.arange(len(self.truth)), self.truth]
        rank = pd.Series(joint if by == "joint" else self.log_odds()).groupby(self.truth)
        table = pd.DataFrame({"highest": rank.idxmax(), "lowest": rank.idxmin()})
        return table.rename(index=dict(enumerate(self.class_names)))

    def predictions(self) -> pd.DataFrame:
        """Each test image's file name or index, its two classes, and the true one's log odds."""
        files, names = self.data.test.files, np.array(self.class_names, object)
        image = np.arange(len(self.truth)) if files is None else files
        classes = {"truth": names[self.truth], "predicted": names[self.predicted]}
        return pd.DataFrame({"image": image, **classes, "log_odds": self.log_odds()})

    def to_json(self) -> str:
        plain = {field.name: getattr(self, field.name) for field in fields(self)}
        plain |= {"data": self.data.digest(), "recipe": vars(replace(self.recipe, settings={}))}
        return json.dumps(plain, default=np.ndarray.tolist)

    @classmethod
    def restored(cls, plain: dict[str, Any], data: Dataset) -> "Evaluation":
        rich: dict[str, Any] = {"data": data, "recipe": Recipe(**plain["recipe"])}
        for name in "cv_curve", "test_curve":
            rich[name] = {float(k): accuracy for k, accuracy in plain[name].items()}
        return cls(**plain | rich)

    def __repr__(self) -> str:
        return (
            f"{self.features} on {self.data.name}, k = {decimal(self.k)}: {pct(self.accuracy)} of "
            f"{len(self.truth):,} test images (95% interval {' to '.join(map(pct, self.interval))})"
        )
