"""The scikit-learn classifier for images: steps, a feature set, and the model of its codes."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from .. import selection
from ..data.flatten import flatten
from ..data.grey import COURSE_THRESHOLDS, LEVEL_INK, Thresholds, to_levels
from ..errors import InputError
from ..features import FeatureSet, TakesImages
from ..images import BLACK, check_images, image_batches
from ..model import MapClassifier, NaiveBayes, Priors
from ..validation import as_labels, check_k
from .augmentation import Augmentation
from .calibration import fit_temperature
from .steps import Preparation, prepare
from .threads import clock, one_thread
from .training import Model, Trainer, codes_of, fitted_copy, quick_folds, training_codes

PIXELS_AT_ONCE = 2**22  # in prediction, so that the codes need little memory
BOOSTED_KS = (0.1, 1.0, 10.0)  # few, as each needs a fit of its own
LEAST_BOOSTED_TEMPERATURE = 0.5  # boosted scores are often too modest, and plain ones never
MEMORY_SAMPLE = 200  # images


@dataclass(eq=False, repr=False)
class ImageClassifier(MapClassifier, TakesImages):
    """A classifier for images (n, rows, columns). Every score comes from `model_`.

    features: turns images into codes.
    k: the smoothing constant, or "cv" to choose it by cross-validation.
    priors: as in NaiveBayes.
    calibrate: scale the probabilities by a temperature fitted on held-out scores.
    prepare: functions applied in turn to every image, in training and in prediction.
    augment: yields distorted copies of the training images, which are counted too.
    boost: `model_` is a BoostedBayes, in place of a NaiveBayes.
    seed: for the folds, the augmentation and the feature set.

    Images are levels: 0 blank, 1 grey, 2 black. If `reads_grey`, they may be ink from 0 to 255.
    """

    features: FeatureSet
    k: float | str = "cv"
    priors: Priors = "empirical"
    calibrate: bool = False
    prepare: Sequence[Preparation] = ()
    augment: Augmentation | None = None
    boost: bool = False
    seed: int = 0

    @property
    def reads_grey(self) -> bool:
        if not isinstance(self.features, FeatureSet):
            raise InputError("features must be a FeatureSet. For a name, use make_classifier.")
        return self.features.reads_grey or flatten in self.prepare

    @one_thread
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Sets model_, k_, temperature_ and cv_accuracy_ (by k, if k was searched for)."""
        images = self._first_images(X)
        return self._fit(images, as_labels(y, images), self.k)

    @one_thread
    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Add images to the counts, with exactly the result of one fit on all of them."""
        if self.k == "cv" or self.calibrate or not self.trainer().only_counts:
            steps = "calibration, augmentation, boosting or learned features"
            raise InputError(f"partial_fit needs a numeric k, and no {steps}: they use all images.")
        is_first = not hasattr(self, "model_")
        images = self.as_seen(self._first_images(X) if is_first else X)
        if is_first:
            self.features_ = fitted_copy(self.features, images, np.asarray(y), self.seed)
            self.model_: Model = NaiveBayes(1, self.features_.n_values, self.priors)
        assert isinstance(self.model_, NaiveBayes)
        self.k_ = self.model_.k = check_k(self.k)
        self.cv_accuracy_: dict[float, float] = {}
        self.model_.partial_fit(training_codes(self.features_, images), y, classes)
        return self

    @one_thread
    def with_k(self, k: float | str, images: np.ndarray, labels: np.ndarray) -> Self:
        """The same counts under another k. Calibration, "cv" and boosting need the images again."""
        other = copy(self).set_params(k=k)
        if self.boost:
            return other._fit(self._checked(images), labels, k)
        needs_images = self.calibrate or k == "cv"
        other._choose(k, self.as_seen(images) if needs_images else images, labels)
        other.model_ = copy(self.model_).set_params(k=other.k_)
        return other

    @property
    def classes_(self) -> np.ndarray:
        return self.model_.classes_

    @property
    def class_count_(self) -> np.ndarray:
        return self.model_.class_count_

    @property
    def feature_log_prob_(self) -> np.ndarray:
        return self.model_.feature_log_prob_  # type: ignore[union-attr]  # boosting has none

    @one_thread
    def predict_joint_log_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "model_")
        return np.vstack([self.model_.predict_joint_log_proba(c) for c in self._code_batches(X)])

    def scores_by_k(self, X: ArrayLike, ks: Sequence[float]) -> Iterator[np.ndarray]:
        """The scores that plain counts give under each k, by batch: (len(ks), rows, n_classes)."""
        if not isinstance(self.model_, NaiveBayes):
            raise InputError("Boosted counts hold for one k only. with_k fits them again.")
        for codes in self._code_batches(X, len(ks)):
            yield self.model_.scores_by_k(codes, ks)

    def explain(self, X: ArrayLike, pair: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The images as seen, and each feature's term for one class index less that for another."""
        seen = self.as_seen(X)
        model = self.model_
        terms_of = model.log_likelihood if isinstance(model, NaiveBayes) else model.terms
        first, second = pair
        codes = codes_of(self.features_, seen)
        differences = []
        for rows in image_batches(codes, scores_each=codes.shape[1] * len(self.classes_)):
            terms = terms_of(codes[rows])
            differences.append(terms[..., first] - terms[..., second])
        return seen, np.vstack(differences)

    def as_seen(self, X: ArrayLike) -> np.ndarray:
        """The images as the feature set gets them."""
        return self._prepared(self._checked(X))

    def flattened(self, images: np.ndarray) -> np.ndarray:
        """Ink after the step `flatten`, or the images as they are if the model lacks that step."""
        if flatten not in self.prepare:
            return images
        ink = images if self.fitted_on_grey_ else LEVEL_INK[images.astype(np.uint8)]
        return prepare([flatten], ink)

    def from_ink(self, ink: np.ndarray, thresholds: Thresholds) -> np.ndarray:
        """What follows `flattened`: the cut into levels, if needed, and then the other steps."""
        if flatten in self.prepare:
            thresholds = COURSE_THRESHOLDS  # flattened ink lies on black
        images = ink if self.features.reads_grey else to_levels(ink, thresholds)
        other_steps = [step for step in self.prepare if step is not flatten]
        return prepare(other_steps, images)

    def trainer(self) -> Trainer:
        return Trainer(self.features, self.augment, self.boost, self.priors, self.seed)

    def _code_batches(self, X: ArrayLike, n_ks: int = 1) -> Iterator[np.ndarray]:
        images = self._checked(X)
        for rows in image_batches(images, n_ks * len(self.classes_), PIXELS_AT_ONCE):
            yield codes_of(self.features_, self._prepared(images[rows]))

    def _first_images(self, X: ArrayLike) -> np.ndarray:
        """The training images settle what the model takes."""
        images = check_images(X, self.reads_grey)
        self.shape_ = images.shape[1:]
        self.fitted_on_grey_ = self.reads_grey and bool(images.max() > BLACK)
        self.thresholds_: Thresholds = COURSE_THRESHOLDS
        return _as_bytes(images)

    def _checked(self, X: ArrayLike) -> np.ndarray:
        images = check_images(X, self.fitted_on_grey_, self.shape_)
        if self.fitted_on_grey_ and 0 < images.max() <= BLACK:
            advice = "Pass a split's `grey`, or what load_images gives with like=run."
            raise InputError(f"The model was fitted on grey, but these are levels. {advice}")
        return _as_bytes(images)

    def _prepared(self, images: np.ndarray) -> np.ndarray:
        if self.fitted_on_grey_ or flatten in self.prepare:
            return self.from_ink(self.flattened(images), self.thresholds_)
        if self.features.reads_grey:
            images = LEVEL_INK[images]
        return prepare(self.prepare, images)

    def _fit(self, images: np.ndarray, labels: np.ndarray, k: float | str) -> Self:
        trainer = self.trainer()
        if self.boost and self.augment:
            rows = selection.sample(labels, MEMORY_SAMPLE)
            trainer.check_memory(self._prepared(images[rows]), labels[rows], len(images))

        start = clock()
        seen = self._prepared(images)
        preparing = clock() - start
        if self.boost:  # its counts depend on k, while plain counts make the search quick
            self._choose(k, seen, labels)

        start = clock()
        ks = [self.k_ if self.boost else 1.0]
        self.features_, [self.model_] = trainer.train(seen, labels, ks)
        self.fit_seconds_ = preparing + clock() - start
        self.log_prior()  # refuses bad priors now

        if not self.boost:
            self._choose(k, seen, labels)
            self.model_.k = self.k_
        return self

    def _choose(self, k: float | str, seen: np.ndarray, labels: np.ndarray) -> None:
        """Settle k and the temperature, on held-out training images where they are not given."""
        self.cv_accuracy_ = {}
        if k == "cv":
            ks = BOOSTED_KS if self.boost else selection.K_GRID
            self.cv_accuracy_ = selection.accuracy_by_k(self._held_out(seen, labels, ks), ks)
            k = selection.best_k(self.cv_accuracy_)
        self.k_ = check_k(k)

        self.temperature_ = 1.0
        if self.calibrate:
            scores, truth = zip(*self._held_out(seen, labels, [self.k_]), strict=True)
            least = LEAST_BOOSTED_TEMPERATURE if self.boost else 1
            self.temperature_ = fit_temperature(np.hstack(scores)[0], np.hstack(truth), least)

    def _held_out(
        self, seen: np.ndarray, labels: np.ndarray, ks: Sequence[float]
    ) -> Iterator[selection.Scored]:
        make_folds = quick_folds if self.boost else selection.make_folds
        folds = make_folds(seen, labels, self.seed)
        if self.trainer().only_counts and isinstance(self.model_, NaiveBayes):
            return selection.held_out_scores(self.model_, self.features_, seen, labels, folds, ks)
        return self.trainer().held_out(seen, labels, folds, ks)


def _as_bytes(images: np.ndarray) -> np.ndarray:
    if images.dtype.kind == "f" and (images % 1).any():
        raise InputError("Pixels must be whole numbers. load_images converts grey values.")
    return images.astype(np.uint8, copy=False)
