"""The scikit-learn classifiers for images: a facade over the parts, and one that climbs."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, repeat
from time import perf_counter
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from ..errors import InputError
from ..features.sets import FeatureSet, TakesImages, check_images, image_blocks
from ..features.steps import Preparation, prepare
from . import search
from .checks import check_k, check_labels
from .model import MapClassifier, Priors
from .parts import Copies, Counter, Explanation, Sliding, Styled

TRIAL_PIXELS = 2**23  # a climb tries its steps on a sample of this size: 10,700 images of 28×28
HELD_OUT = 2000


@dataclass(eq=False, repr=False)
class ImageClassifier(MapClassifier, TakesImages):
    """A classifier for images (n, rows, columns) of levels 0 blank, 1 grey, 2 black.

    features: turns images into codes.
    k: the smoothing constant, or "cv" to choose it by ten-fold cross-validation.
    priors: as in NaiveBayes.
    calibrate: soften the probabilities by a temperature fitted on out-of-fold scores.
    prepare: functions applied in turn to every image, in training and in prediction.
    copies: yields distorted versions of the training images, which are counted too.
    styles: split each class in so many Naive Bayes classes; it scores as its best one.
    slide: sideways shifts, in pixels. The one that looks least like background is classified.
    seed: for the folds, the copies and the styles.
    """

    features: FeatureSet
    k: float | str = "cv"
    priors: Priors = "empirical"
    calibrate: bool = False
    prepare: Sequence[Preparation] = ()
    copies: Copies | None = None
    styles: int = 1
    slide: Sequence[int] = ()
    seed: int = 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Sets k_, temperature_ and, if k was searched for, cv_accuracy_ (a dict by k)."""
        return self._fit(as_levels(X), check_labels(y, X), self, self.k)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Add images to the counts, with exactly the result of one fit on all of them."""
        part = getattr(self, "part_", None) or self.part()
        plain = isinstance(part, Counter) and part.only_counts and not self.slide
        if self.k == "cv" or self.calibrate or not plain:
            steps = "calibration, copies, styles, sliding or learned features"
            raise InputError(f"partial_fit needs a numeric k, and no {steps}: they use all images.")
        self.prepare_, self.k_ = self.prepare, check_k(self.k)
        self.cv_accuracy_: dict[float, float] = {}
        count = part.add if part.table.bands else part.fit
        self.part_ = count(prepare(self.prepare, as_levels(X)), check_labels(y, X), classes)
        self.classes_, self.class_count_ = self.part_.table.classes, self.part_.table.class_count
        return self

    def with_k(self, k: float | str, images: np.ndarray, labels: np.ndarray) -> Self:
        """The same counts under another k. Calibration and "cv" need the training images again."""
        steps = self.prepare_ if self.calibrate or k == "cv" else ()
        return copy(self).set_params(k=k)._smooth(k, prepare(steps, images), labels)

    @property
    def features_(self) -> FeatureSet:
        part = self.part_
        while not isinstance(part, Counter):
            part = part.inner
        return part.features

    def scores_by_k(self, X: ArrayLike, ks: Sequence[float]) -> Iterator[np.ndarray]:
        """The scores that each k would give, block by block: (len(ks), rows, n_classes)."""
        for rows in image_blocks(images := as_levels(X), len(ks) * len(self.classes_)):
            yield self.part_.scores(prepare(self.prepare_, images[rows]), ks) + self.log_prior()

    def predict_joint_log_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "k_")
        return np.vstack([scores[0] for scores in self.scores_by_k(X, [self.k_])])

    def explain(self, X: ArrayLike, pair: list[int]) -> Explanation:
        """What speaks for the first of two class indices against the second, priors apart."""
        return self.part_.explain(prepare(self.prepare_, as_levels(X)), pair, self.k_)

    def part(self) -> Any:
        """The unfitted part that these parameters describe."""
        if not isinstance(self.features, FeatureSet):
            raise InputError("features must be a FeatureSet. For a name, use make_classifier.")
        counter = Counter(self.features, self.copies, self.seed)
        part = Styled(counter, self.styles) if self.styles > 1 else counter
        return Sliding(part, self.slide) if self.slide else part

    def _fit(self, images: np.ndarray, labels: np.ndarray, steps: Any, k: float | str) -> Self:
        self.classes_, self.class_count_ = np.unique(labels, return_counts=True)
        self.log_prior()  # refuses bad priors now
        start, prepared = perf_counter(), prepare(steps.prepare, images)
        self.prepare_, self.part_ = steps.prepare, steps.part().fit(prepared, labels)
        self.fit_seconds_ = perf_counter() - start
        return self._smooth(k, prepared, labels)

    def _folds(self, labels: np.ndarray) -> search.Folds:
        return search.make_folds(labels, self.seed)

    def _smooth(self, k: float | str, images: np.ndarray, labels: np.ndarray) -> Self:
        def scored(ks: Sequence[float]) -> search.Scored:
            return search.out_of_fold(self.part_, images, labels, self._folds, self.priors, ks)

        self.cv_accuracy_ = search.accuracy_by_k(scored, search.K_GRID) if k == "cv" else {}
        self.k_ = search.best_k(self.cv_accuracy_) if k == "cv" else check_k(k)
        self.temperature_ = 1.0
        if self.calibrate:
            scores, truth = map(np.hstack, zip(*scored([self.k_]), strict=True))
            self.temperature_ = search.fit_temperature(scores[0], truth)
        return self


def as_levels(X: ArrayLike) -> np.ndarray:
    images = check_images(X)
    if images.dtype.kind == "f" and (images % 1).any():
        raise InputError("Pixels must be 0, 1 or 2. load_images converts grey values.")
    return images.astype(np.uint8, copy=False)


@dataclass(eq=False, repr=False)
class Climber(ImageClassifier):
    """An ImageClassifier whose `ladder_` tells how its steps were reached, with a dict a rung.

    stages: each lists steps to add to the name. The best is kept if it validates better. The last
        stage makes copies, and is skipped on large data: a small sample would overrate them.
    join, make: give the name with a step added, and the classifier that a name stands for.
    known_ks: if given, every step is kept, and leads to this classifier's own parameters. It holds
        each rung's k, by the fingerprint of any training data that was searched beforehand.
    """

    stages: Sequence[str] = ()
    join: Any = None
    make: Any = None
    known_ks: dict[str, Sequence[float]] | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        images, labels = as_levels(X), check_labels(y, X)
        if self.known_ks is None:
            self.ladder_ = list(self._climb(images, labels))
            *_, top = (rung for rung in self.ladder_ if rung["kept"])
            return self._fit(images, labels, self.make(top["features"], seed=self.seed), top["k"])
        ks = self.known_ks.get(fingerprint(images, labels)) if self.k == "cv" else None
        self._fit(images, labels, self, ks[-1] if ks else self.k)
        rungs = zip(accumulate(self.stages, self.join), ks or repeat(self.k_), strict=False)
        self.ladder_ = [{"features": name, "k": k, "kept": True} for name, k in rungs]
        return self

    def _climb(self, images: np.ndarray, labels: np.ndarray) -> Iterator[dict[str, Any]]:
        rows = _sample(labels, max(TRIAL_PIXELS // images[0].size, 500), self.seed)
        prepared, labels = cache(partial(prepare, images=images[rows])), labels[rows]
        stages = self.stages[:-1] if len(images) > 2 * len(rows) else self.stages
        top, record = "", -1.0
        for stage in tqdm(stages, "Climbing", unit="step", leave=False, delay=2):
            tried = {}
            for name in dict.fromkeys(self.join(top, step) for step in stage.split()):
                with suppress(InputError):  # such as a patch that does not fit
                    model = self.make(name, seed=self.seed)
                    grid = search.COARSE_KS if model.styles > 1 else search.K_GRID
                    ks: Any = grid if self.k == "cv" else [self.k]
                    data = model.part(), prepared(model.prepare), labels, self._folds, self.priors
                    tried[name] = search.accuracy_by_k(partial(search.out_of_fold, *data), ks)
            name = max(tried, key=lambda name: max(tried[name].values()))
            score = tried[name][k := search.best_k(tried[name])]
            yield {"features": name, "k": k, "validation": score, "kept": score > record}
            top, record = (name, score) if score > record else (top, record)

    def _folds(self, labels: np.ndarray) -> search.Folds:
        """Of five folds or more, only as many as it takes to hold out enough images."""
        folds = search.make_folds(labels, self.seed, max(5, len(labels) // HELD_OUT))
        return folds[: max(1, round(HELD_OUT / len(folds[0][1])))]


def fingerprint(images: np.ndarray, labels: np.ndarray) -> str:
    truth = np.unique(labels, return_inverse=True)[1].astype("<i8")
    return hashlib.sha256(images.tobytes() + truth.tobytes()).hexdigest()[:16]


def _sample(labels: np.ndarray, most: int, seed: int) -> np.ndarray:
    """About `most` rows, with each class's share, and at least ten of each where there are."""
    rng, share = np.random.default_rng(seed), most / len(labels)
    classes = (rng.permutation(np.flatnonzero(labels == c)) for c in np.unique(labels))
    return np.sort(np.hstack([rows[: max(10, round(share * len(rows)))] for rows in classes]))
