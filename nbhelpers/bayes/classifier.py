"""The scikit-learn classifier for images: a facade over the parts, and the search for k."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..features.preparation import Preparation, prepare
from ..features.sets import FeatureSet, TakesImages, check_fitted, check_images
from . import search
from .checks import check_k, check_labels
from .counter import Copies, Counter, Explanation
from .model import MapClassifier, Priors
from .sliding import Sliding
from .styles import Styled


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
        if self.k == "cv" or self.calibrate or not (isinstance(part, Counter) and part.only_counts):
            raise InputError(
                "partial_fit needs a numeric k, and no calibration, copies, styles, sliding or "
                "learned features: those need all images at once."
            )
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
        return self.part_.counter.features

    def scores_by_k(self, X: ArrayLike, ks: Sequence[float]) -> Iterator[np.ndarray]:
        """The scores that each k would give, block by block: (len(ks), rows, n_classes)."""
        for rows in search.score_blocks(images := as_levels(X), len(ks) * len(self.classes_)):
            yield self.part_.scores(prepare(self.prepare_, images[rows]), ks) + self.log_prior()

    def predict_joint_log_proba(self, X: ArrayLike) -> np.ndarray:
        check_fitted(self, "k_")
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
