"""Make a run, and compare two. Test labels are read here, after fitting."""

from functools import cache
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.base import clone

from ..bayes.search import ASSIGNMENT_RANGE, COARSE_KS, K_GRID, best_k
from ..data.load import Source, load_dataset
from ..errors import InputError
from ..features.preparation import prepare
from ..recipes import make_classifier, parse_recipe
from .results import Evaluation, Predictions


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
    """Add its test predictions to each rung that a recipe kept."""
    train, test, kept = run.data.train, run.data.test, [rung for rung in run.ladder if rung["kept"]]
    prepared = cache(lambda steps: [prepare(steps, split.images) for split in (train, test)])
    for rung in kept[:-1]:
        known, new = prepared((model := make_classifier(rung["features"])).prepare)
        [scores] = model.part().fit(known, train.labels).scores(new, [rung["k"]])
        rung["predicted"] = (scores + run.model.log_prior()).argmax(axis=1)
    for rung in kept[-1:]:
        rung["predicted"] = run.predicted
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
