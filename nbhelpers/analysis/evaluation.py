"""A run: how it is made, and all that follows from its predictions."""

import json
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.base import clone

from ..bayes.classifier import ImageClassifier
from ..bayes.search import ASSIGNMENT_RANGE, COARSE_KS, K_GRID, best_k
from ..data.dataset import Dataset
from ..data.load import Source, load_dataset
from ..errors import InputError
from ..features.steps import prepare
from ..recipes import Recipe, make_classifier, parse_recipe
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
        test = binomtest(int(self.correct.sum()), len(self.truth))
        self.interval = tuple(map(float, test.proportion_ci(0.95, "wilson")))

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
        run = f"{self.features} on {self.data.name}, k = {decimal(self.k)}"
        interval = f"95% interval {' to '.join(map(pct, self.interval))}"
        return f"{run}: {pct(self.accuracy)} of {len(self.truth):,} test images ({interval})"


def evaluate(data: Source, features: Any = "pixels", k: Any = "cv", **options: Any) -> Evaluation:
    """Fit make_classifier(features, k, **options), and score it. Times leave out any search."""
    data, recipe = load_dataset(data), parse_recipe(features, options.get("seed", 0))
    train, images = data.train, data.test.images
    model = timed = make_classifier(recipe, k, **options).fit(train.images, train.labels)
    times: list[tuple[float, float]] = []
    while True:  # quick work is timed up to five times, and the best counts
        start, scores = perf_counter(), model.predict_joint_log_proba(images)
        times.append((timed.fit_seconds_, perf_counter() - start))
        if len(times) == 5 or np.sum(times) > 0.05 or recipe.family == "recipe":
            break
        timed = clone(model).set_params(k=model.k_, calibrate=False).fit(train.images, train.labels)
    in_range = best_k(model.cv_accuracy_ or {1.0: 0}, ASSIGNMENT_RANGE)
    ks = sorted({*(COARSE_KS if recipe.family == "recipe" else K_GRID), model.k_, in_range})
    by_k = np.hstack([block.argmax(axis=2) for block in model.scores_by_k(images, ks)])
    curve = dict(zip(ks, (data.classes[by_k] == data.test.labels).mean(1).tolist(), strict=True))
    sizes = model.features_.transform(images[:1]).size, int(model.features_.n_values)
    seconds, ladder = np.min(times, axis=0).tolist(), getattr(model, "ladder_", [])
    found: Any = recipe, model.k_, model.cv_accuracy_, curve, *sizes, *seconds, ladder
    run = Evaluation(data, scores.argmax(axis=1), *found)
    run.model, run.scores = model, scores
    return run


def score_rungs(run: Evaluation) -> Evaluation:
    """Add to each rung that a recipe kept its test accuracy, and what it changed from the last."""
    train, test, before = run.data.train, run.data.test, None
    prepared = cache(lambda steps: [prepare(steps, split.images) for split in (train, test)])
    for rung in (kept := [rung for rung in run.ladder if rung["kept"]]):
        after: Predictions = run
        if rung is not kept[-1]:
            known, new = prepared((model := make_classifier(rung["features"])).prepare)
            [scores] = model.part().fit(known, train.labels).scores(new, [rung["k"]])
            after = Predictions(run.data, (scores + run.model.log_prior()).argmax(axis=1))
        rung["test"] = after.accuracy
        if before:
            *_, rung["mended"], rung["broken"], rung["p"] = compare(before, after)
        before = after
    return run


class Comparison(NamedTuple):
    accuracy: float
    other_accuracy: float
    differing: np.ndarray  # the test images on which the two predictions differ
    mended: int  # those that only the other gets right
    broken: int  # those that only the run gets right
    p: float  # McNemar's exact test, two-sided


def compare(run: Predictions, other: Any) -> Comparison:
    """Set a run against another, or against predicted labels or class names, one a test image."""
    data = run.data
    if isinstance(other, Predictions):
        if not np.array_equal(data.test.images, other.data.test.images):
            raise InputError("The two runs were tested on different images.")
        other = other.data.classes[other.predicted]
    if len(labels := np.ravel(other)) != len(data.test):
        raise InputError(f"{len(labels):,} predictions for {len(data.test):,} test images.")
    spellings = data.classes, data.class_names, data.classes.astype(str)
    indices = min((pd.Index(s).get_indexer(labels) for s in spellings), key=lambda i: sum(i < 0))
    if indices.min() < 0:
        raise InputError(f"{labels.tolist()[indices.argmin()]!r} is no class of {data.name}.")
    other, differing = Predictions(data, indices), np.flatnonzero(indices != run.predicted)
    mended, broken = (int(each.correct[differing].sum()) for each in (other, run))
    p = float(binomtest(mended, mended + broken).pvalue) if mended + broken else 1.0
    return Comparison(run.accuracy, other.accuracy, differing, mended, broken, p)
