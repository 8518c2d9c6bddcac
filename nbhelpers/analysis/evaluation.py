"""Making a run: fit, time and score a classifier, and each step of a recipe."""

from time import perf_counter
from typing import Unpack

import numpy as np
from sklearn.base import clone

from ..data.dataset import Dataset
from ..data.load import Source, load_dataset
from ..recipes.best import TRIAL_IMAGES, AblationStep, kept_steps
from ..recipes.classifier import ImageClassifier
from ..recipes.factory import make_classifier
from ..recipes.names import Recipe, parse_k, parse_recipe
from ..recipes.recipe_classifier import RecipeClassifier
from ..recipes.threads import clock, one_thread
from ..selection import K_GRID
from .own_classifier import OwnClassifier
from .predictions import Predictions, class_indices, compare
from .run import Evaluation, Options, classifier_for, images_of

# Quick work is timed again, and the best time counts.
MOST_TIMINGS = 5
ENOUGH_SECONDS = 0.05


@one_thread
def evaluate(
    data: Source, features: object = "pixels", k: float | str = "cv", **options: Unpack[Options]
) -> Evaluation:
    """Fit and score a name, a feature set or your own classifier. Times leave out any search."""
    data = load_dataset(data)
    recipe = parse_recipe(features)
    if recipe.family == "classifier":
        return _evaluate_own(data, recipe, parse_k(k))

    model = classifier_for(data, recipe, k, options)
    on_grey = model.reads_grey and data.train.has_grey and data.test.has_grey
    train_images, test_images = images_of(data.train, on_grey), images_of(data.test, on_grey)
    model.fit(train_images, data.train.labels)
    ablation = model.ladder_ if isinstance(model, RecipeClassifier) else []
    scores, times = _timed_scores(model, test_images)
    timings = [times]
    while len(timings) < MOST_TIMINGS and np.sum(timings) < ENOUGH_SECONDS and not ablation:
        again = clone(model).set_params(k=model.k_, calibrate=False)
        _, times = _timed_scores(again.fit(train_images, data.train.labels), test_images)
        timings.append(times)
    train_seconds, test_seconds = np.min(timings, axis=0).tolist()

    run = Evaluation(
        data,
        scores.argmax(axis=1),
        recipe=recipe,
        train_seconds=train_seconds,
        test_seconds=test_seconds,
        asked_k=parse_k(k),
        options=options,
        on_grey=on_grey,
        k=model.k_,
        n_features=model.model_.n_features_in_,
        n_values=int(model.features_.n_values),
        cv_curve=model.cv_accuracy_,
        ladder=ablation,
    )
    run.model, run.scores = model, scores
    run.test_curve = _test_curve(run, model)
    return run


def _timed_scores(model: ImageClassifier, images: np.ndarray) -> tuple[np.ndarray, list[float]]:
    """The scores, and the seconds of training and of testing."""
    start = clock()
    scores = model.predict_joint_log_proba(images)
    return scores, [model.fit_seconds_, clock() - start]


def _test_curve(run: Evaluation, model: ImageClassifier) -> dict[float, float]:
    if model.boost:
        return {model.k_: run.accuracy}
    ks = sorted({*K_GRID, model.k_})
    batches = model.scores_by_k(run.test_images, ks)
    predicted = np.hstack([scores.argmax(axis=2) for scores in batches])
    accuracies = (predicted == run.truth).mean(axis=1)
    return dict(zip(ks, accuracies.tolist(), strict=True))


def _evaluate_own(data: Dataset, recipe: Recipe, k: float | str) -> Evaluation:
    model = OwnClassifier(recipe.base)
    test_images = images_of(data.test, model.reads_grey)
    start = perf_counter()  # it may use other threads and processes
    model.fit(images_of(data.train, model.reads_grey), data.train.labels)
    fitted = perf_counter()
    labels = model.predict(test_images)
    tested = perf_counter()
    run = Evaluation(
        data,
        class_indices(labels, data, names=False),
        recipe=recipe,
        train_seconds=fitted - start,
        test_seconds=tested - fitted,
        asked_k=k,
        on_grey=model.reads_grey,
        has_joint_scores=model.score_method == "predict_joint_log_proba",
        log_ink=model.log_ink(data.shape),
    )
    run.model, run.scores = model, model.scores(test_images)
    return run


@one_thread
def score_rungs(run: Evaluation) -> Evaluation:
    """Add to each step that a recipe kept its test accuracy, and what it changed from the last."""
    kept = kept_steps(run.ladder)
    if all("test" in step for step in kept):
        return run
    if run.features == "best" and len(run.data.train) > TRIAL_IMAGES:
        # A trial on a sample would understate it, beside runs that were validated on all images.
        assert isinstance(run.model, RecipeClassifier)
        kept[-1]["validation"] = run.model.validate(run.train_images, run.data.train.labels)
    before = None
    for step in kept:
        after = run if step is kept[-1] else _predict_step(run, step)
        step["test"] = after.accuracy
        if before:
            change = compare(before, after)
            step.update({"mended": change.mended, "broken": change.broken, "p": change.p})
        before = after
    return run


def _predict_step(run: Evaluation, step: AblationStep) -> Predictions:
    options = run.options | Options(calibrate=False)
    model = make_classifier(step["features"], step["k"], **options)
    on_grey = run.on_grey and model.reads_grey
    model.fit(images_of(run.data.train, on_grey), run.data.train.labels)
    scores = model.predict_joint_log_proba(images_of(run.data.test, on_grey))
    return Predictions(run.data, scores.argmax(axis=1))
