"""Naive Bayes on images: preparation, copies, styles and features around the core model."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.base import clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..errors import InputError
from ..features.blocks import blocks
from ..features.sets import FeatureSet, check_images
from ..features.sliding import best_view, find_background, moved, torn
from .model import MapClassifier, NaiveBayes, Priors, check_k, check_labels, log_priors
from .search import K_GRID, best_k, fit_temperature, make_folds
from .styles import find_styles

Preparation = Callable[[np.ndarray], np.ndarray]
Copies = Callable[[np.ndarray, np.random.Generator], Iterator[np.ndarray]]
BLOCK_PIXELS = 2**24


class ImageClassifier(MapClassifier):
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

    bayes_: NaiveBayes
    cv_accuracy_: dict[float, float]

    def __init__(
        self,
        features: FeatureSet,
        k: float | str = "cv",
        priors: Priors = "empirical",
        calibrate: bool = False,
        prepare: Sequence[Preparation] = (),
        copies: Copies | None = None,
        styles: int = 1,
        slide: Sequence[int] = (),
        seed: int = 0,
    ) -> None:
        self.features = features
        self.k = k
        self.priors = priors
        self.calibrate = calibrate
        self.prepare = prepare
        self.copies = copies
        self.styles = styles
        self.slide = slide
        self.seed = seed

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Sets k_, temperature_ and, if k is "cv", cv_accuracy_ (a dict by k)."""
        images, labels = self._prepared(X), check_labels(y, X)
        self._start(images, labels)
        self._count(images, labels)
        self.bayes_.table_.settle()
        self.log_prior()  # refuses bad priors now
        truth = self.classes_.searchsorted(labels)
        if self.k == "cv":
            folds = self._out_of_fold(images, labels, K_GRID)
            correct = sum((scores.argmax(2) == truth[rows]).sum(1) for rows, scores in folds)
            self.cv_accuracy_ = dict(
                zip(K_GRID, np.divide(correct, len(truth)).tolist(), strict=True)
            )
            self.bayes_.k = best_k(self.cv_accuracy_)
        if self.calibrate:
            rows, scores = zip(*self._out_of_fold(images, labels, [self.k_]), strict=True)
            self.temperature_ = fit_temperature(np.hstack(scores)[0], truth[np.hstack(rows)])
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Add images to the counts, with exactly the result of one fit on all of them."""
        if self.k == "cv" or self.calibrate or not self.only_counts:
            raise InputError(
                "partial_fit needs a numeric k, and no calibration, copies, styles, sliding or "
                "learned features: those need all images at once."
            )
        images, labels = self._prepared(X), check_labels(y, X)
        if not hasattr(self, "bayes_"):
            self._start(images, labels)
        self.bayes_.k = check_k(self.k)
        self._count(images, labels, classes)
        return self

    def seen(self, X: ArrayLike) -> np.ndarray:
        """The images as the fitted model sees them: prepared, and slid to their best view."""
        images = self._prepared(X)
        if not self.slide:
            return images
        [chosen] = best_view(self._by_view(images, [self.k_]), self.background_)
        return np.array(list(self._views(images)))[chosen, np.arange(len(images))]

    def log_prior(self) -> np.ndarray:
        return log_priors(self.priors, self.classes_, self.class_count_)

    def log_style_share(self) -> np.ndarray:
        """log P(style | class), for each class of the core model."""
        count = self.bayes_.class_count_
        return np.log(np.maximum(count, 1) / np.bincount(self.owner_, count).clip(1)[self.owner_])

    def scores_by_k(self, X: ArrayLike, ks: Sequence[float]) -> np.ndarray:
        """The scores that each k would give: (len(ks), n, n_classes). Counts do not depend on k."""
        check_is_fitted(self, "bayes_")
        return self._log_likelihoods(self._prepared(X), ks) + self.log_prior()

    def predict_joint_log_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "bayes_")
        return self.scores_by_k(X, [self.k_])[0]

    def predict_log_proba(self, X: ArrayLike) -> np.ndarray:
        return log_softmax(self.predict_joint_log_proba(X) / self.temperature_, axis=1)

    @property
    def k_(self) -> float:
        return self.bayes_.k

    @property
    def only_counts(self) -> bool:
        """Whether each training image adds its own counts, whatever the other images are."""
        learns = type(self.features).fit is not FeatureSet.fit
        return not (learns or self.copies or self.styles > 1 or self.slide)

    def _prepared(self, X: ArrayLike) -> np.ndarray:
        images = check_images(X)
        if images.dtype.kind == "f" and (images % 1).any():
            raise InputError("Pixels must be 0, 1 or 2. load_dataset converts grey values.")
        images = images.astype(np.uint8, copy=False)
        for step in self.prepare:
            images = np.concatenate([step(images[rows]) for rows in _blocks(images, 2**20)])
        return images

    def _start(self, images: np.ndarray, labels: np.ndarray) -> None:
        if not isinstance(self.features, FeatureSet):
            raise InputError("features must be a FeatureSet. For a name, use make_classifier.")
        k = 1.0 if self.k == "cv" else check_k(self.k)
        self.features_ = clone(self.features).fit(images, labels)
        self.bayes_ = NaiveBayes(k, self.features_.n_values)
        self.cv_accuracy_ = {}
        self.temperature_ = 1.0

    def _count(self, images: np.ndarray, labels: np.ndarray, classes: Any = None) -> None:
        targets = labels
        if self.styles > 1:
            self.classes_, truth, count = np.unique(labels, return_inverse=True, return_counts=True)
            targets = truth * self.styles + find_styles(images, truth, self.styles, self.seed)
        rng = np.random.default_rng(self.seed)
        for rows in _blocks(images):
            self.bayes_.partial_fit(self.features_.transform(images[rows]), targets[rows], classes)
            for distorted in self.copies(images[rows], rng) if self.copies else ():
                self.bayes_.partial_fit(self.features_.transform(distorted), targets[rows])
        if self.styles > 1:
            self.class_count_, self.owner_ = count, self.bayes_.classes_ // self.styles
        else:
            self.classes_, self.owner_ = self.bayes_.classes_, np.arange(len(self.bayes_.classes_))
            copied = self.bayes_.class_count_.sum() // len(images) if self.copies else 1
            self.class_count_ = self.bayes_.class_count_ // copied
        if self.slide:
            self.background_ = find_background(self._in_place(torn(images), [1]))

    def _log_likelihoods(self, images: np.ndarray, ks: Sequence[float]) -> np.ndarray:
        """Σ log P(F | c) of each image's best view: (len(ks), n, n_classes)."""
        if not self.slide:
            return self._in_place(images, ks)
        scores = self._by_view(images, ks)
        chosen = best_view(scores, self.background_)[None, ..., None]
        return np.take_along_axis(scores, chosen, axis=0)[0]

    def _views(self, images: np.ndarray) -> Iterator[np.ndarray]:
        return (moved(images, 0, across) for across in self.slide)

    def _by_view(self, images: np.ndarray, ks: Sequence[float]) -> np.ndarray:
        return np.array([self._in_place(view, ks) for view in self._views(images)])

    def _in_place(self, images: np.ndarray, ks: Sequence[float]) -> np.ndarray:
        parts = (self.features_.transform(images[rows]) for rows in _blocks(images))
        by_style = np.hstack([self.bayes_.summed_log_likelihood(codes, ks) for codes in parts])
        if self.styles == 1:
            return by_style
        first_styles = self.owner_.searchsorted(np.arange(len(self.classes_)))
        return np.maximum.reduceat(by_style + self.log_style_share(), first_styles, axis=2)

    def _out_of_fold(
        self, images: np.ndarray, labels: np.ndarray, ks: Sequence[float]
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each fold's rows, with their scores from a model that has learned nothing from them."""
        truth = self.classes_.searchsorted(labels)
        for kept, held in make_folds(truth, self.seed):
            count = np.bincount(truth[kept], minlength=len(self.classes_))
            if self.only_counts:
                codes = self.features_.transform(images[held])
                scores = self.bayes_.without(codes, labels[held]).summed_log_likelihood(codes, ks)
            else:
                rest = clone(self)
                rest._start(images[kept], labels[kept])
                rest._count(images[kept], labels[kept])
                scores = np.zeros((len(ks), len(held), len(count)))
                scores[..., count > 0] = rest._log_likelihoods(images[held], ks)
            prior = log_priors(self.priors, self.classes_, count)
            yield held, scores + np.where(count > 0, prior, -np.inf)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


def _blocks(images: np.ndarray, pixels: int = BLOCK_PIXELS) -> list[slice]:
    return blocks(len(images), pixels // images[0].size)
