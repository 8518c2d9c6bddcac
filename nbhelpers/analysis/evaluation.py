"""Train on a data set, and score on its test images. Test labels are read here, after fitting."""

import time
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logsumexp
from sklearn.base import clone

from ..bayes.classifier import ImageClassifier
from ..bayes.search import K_GRID
from ..data.dataset import Dataset
from ..data.load import Source, load_dataset
from ..errors import InputError
from ..features.sets import FeatureSet
from ..recipes import LADDERS, make_classifier
from .results import Result


@dataclass(eq=False, repr=False)
class Evaluation(Result):
    """A Result together with its data, its fitted model and the test scores (n, n_classes)."""

    data: Dataset
    model: ImageClassifier
    scores: np.ndarray

    def with_k(self, k: float) -> "Evaluation":
        """The same counts, smoothed by another k."""
        model = copy(self.model)
        model.bayes_ = copy(model.bayes_)
        model.k = model.bayes_.k = k
        scores = model.predict_joint_log_proba(self.data.test.images)
        return replace(
            self, k=k, cv_curve={}, model=model, scores=scores, predicted=scores.argmax(1)
        )

    def log_odds(self) -> np.ndarray:
        """Each test image's log posterior odds for its true class. Posteriors would round to 1."""
        own = np.arange(len(self.class_names)) == self.truth[:, None]
        return self.scores[own] - logsumexp(np.where(own, -np.inf, self.scores), axis=1)

    def prototypes(self, by: str = "posterior") -> pd.DataFrame:
        """The indices of each class's highest and lowest test image, by "posterior" or "joint"."""
        if by not in ("posterior", "joint"):
            raise InputError(f'by must be "posterior" or "joint"; got {by!r}.')
        joint = self.scores[np.arange(len(self.truth)), self.truth]
        rank = pd.Series(joint if by == "joint" else self.log_odds()).groupby(self.truth)
        table = pd.DataFrame({"highest": rank.idxmax(), "lowest": rank.idxmin()})
        return table.rename(index=dict(enumerate(self.class_names)))


def evaluate(
    data: Source, features: str | FeatureSet = "pixels", k: float | str = "cv", **options: Any
) -> Evaluation:
    """Fit make_classifier(features, k, **options), and score it. Times leave out any search."""
    data, model = load_dataset(data), make_classifier(features, k, **options)
    train_seconds = stopwatch(lambda: model.fit(data.train.images, data.train.labels))
    if model.cv_accuracy_ or model.calibrate:
        train_seconds = stopwatch(_refit(model, data))
    found = []
    test_seconds = stopwatch(lambda: found.append(model.predict_joint_log_proba(data.test.images)))
    scores, truth = found[0], data.classes.searchsorted(data.test.labels)
    ks = sorted({*K_GRID, model.k_})
    curve = (model.scores_by_k(data.test.images, ks).argmax(axis=2) == truth).mean(axis=1)
    return Evaluation(
        dataset=data.name,
        features=features if isinstance(features, str) else type(features).__name__,
        k=model.k_,
        class_names=data.class_names,
        truth=truth,
        predicted=scores.argmax(axis=1),
        cv_curve=model.cv_accuracy_,
        test_curve=dict(zip(ks, curve.tolist(), strict=True)),
        n_features=model.bayes_.n_features_in_,
        n_values=int(model.features_.n_values),
        train_seconds=train_seconds,
        test_seconds=test_seconds,
        ladder=[],
        data=data,
        model=model,
        scores=scores,
    )


def climb(run: Evaluation) -> None:
    """For a best-… recipe, evaluate the lower rungs of its ladder into run.ladder."""
    for rung in LADDERS.get(run.features, [])[:-1]:
        run.ladder.append(Result.from_dict(evaluate(run.data, rung.features, rung.k).to_dict()))


def retime(result: Result, data: Dataset) -> None:
    """Measure a quick run again, as the best of up to five. Call it when nothing else runs."""
    model = make_classifier(result.features, result.k)
    if not model.only_counts:
        return
    times: list[tuple[float, float]] = []
    while len(times) < 5 and np.sum(times) < 0.3:
        training = stopwatch(lambda: model.fit(data.train.images, data.train.labels))
        times.append((training, stopwatch(lambda: model.predict(data.test.images))))
    result.train_seconds, result.test_seconds = np.min(times, axis=0).tolist()


def stopwatch(work: Callable[[], object]) -> float:
    """Seconds taken, less any time spent waiting for a core (for work long enough to tell)."""
    wall, processor = time.perf_counter(), time.process_time()
    work()
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    return min(wall, processor) if processor > 0.2 else wall


def _refit(model: ImageClassifier, data: Dataset) -> Callable[[], object]:
    plain = clone(model).set_params(k=model.k_, calibrate=False)
    return lambda: plain.fit(data.train.images, data.train.labels)
