"""From prepared images to fitted models: on all training images, or without a fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from numbers import Integral
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from ..errors import InputError, refusing
from ..features import FeatureSet
from ..images import image_batches
from ..model import NaiveBayes, Priors
from ..selection import Folds, Scored, make_folds
from ..validation import check_values, whole_numbers
from .augmentation import Augmentation
from .boosting import BoostedBayes
from .own import located

Model = NaiveBayes | BoostedBayes
ROWS_AT_ONCE = 2**15  # few large batches are quicker to count than many small ones
HELD_OUT = 1500  # enough images to judge by, where each fold needs a slow fit
MAX_CODES = 2**31  # bytes


def learns(features: FeatureSet) -> bool:
    return type(features).fit is not FeatureSet.fit


def fitted_copy(
    features: FeatureSet, images: np.ndarray, labels: np.ndarray, seed: int = 0
) -> FeatureSet:
    """The classifier's `seed` is added to the feature set's own, so that both count."""
    fitted = clone(features)
    own_seed = fitted.get_params().get("seed", "none")
    if isinstance(own_seed, Integral | None):
        fitted.set_params(seed=(own_seed or 0) + seed)
    if learns(features):
        fitted.fit(fitted.as_input(images), labels.copy())
    else:
        fitted.fit(images[:1])
    return fitted


def codes_of(features: FeatureSet, images: np.ndarray) -> np.ndarray:
    with refusing(Exception, message=partial(located, type(features))):
        codes = features.transform(images)
    return whole_numbers(codes)


def training_codes(features: FeatureSet, images: np.ndarray) -> np.ndarray:
    codes = codes_of(features, images)
    if not features.built_in:  # the model checks this too, but cannot name the feature set
        check_values(features.n_values, codes, type(features).__name__)
    return codes


def quick_folds(images: np.ndarray, labels: np.ndarray, seed: int, least: int = 5) -> Folds:
    """Of `least` folds or more, only as many as it takes to hold out about HELD_OUT images."""
    folds = make_folds(images, labels, seed, max(least, len(labels) // HELD_OUT))
    fold_size = len(labels) / len(folds)
    return folds[: max(1, round(HELD_OUT / fold_size))]


class Trained(NamedTuple):
    features: FeatureSet
    models: Sequence[Model]  # a boosted one for each k, or a plain one that serves them all

    def scores(self, images: np.ndarray, ks: Sequence[float]) -> np.ndarray:
        """(len(ks), n, n_classes). A class without training images never wins."""
        codes = codes_of(self.features, images)
        first = self.models[0]
        if isinstance(first, NaiveBayes):
            scores = first.scores_by_k(codes, ks)
        else:
            scores = np.array([model.predict_joint_log_proba(codes) for model in self.models])
        scores[..., first.class_count_ == 0] = -np.inf
        return scores


@dataclass(frozen=True)
class Trainer:
    """Its fields are those of ImageClassifier."""

    features: FeatureSet
    augment: Augmentation | None
    boost: bool
    priors: Priors
    seed: int

    @property
    def only_counts(self) -> bool:
        """Whether each training image adds its own counts, whatever the other images are."""
        return not (learns(self.features) or self.augment or self.boost)

    def train(
        self,
        images: np.ndarray,
        labels: np.ndarray,
        ks: Sequence[float],
        classes: np.ndarray | None = None,
    ) -> Trained:
        """`classes` may name some that these images lack."""
        features = fitted_copy(self.features, images, labels, self.seed)
        if self.boost:  # it goes through all images in every round
            codes, labels = _stacked(list(self._versions(features, images)), labels)
            boosted = [BoostedBayes(k, features.n_values, self.priors) for k in ks]
            return Trained(features, [each.fit(codes, labels, classes=classes) for each in boosted])

        model = NaiveBayes(ks[0], features.n_values, self.priors)
        for rows in image_batches(images):
            versions = self._versions(features, images[rows])
            versions_at_once = ROWS_AT_ONCE // len(labels[rows]) + 1
            while batch := list(islice(versions, versions_at_once)):
                model.partial_fit(*_stacked(batch, labels[rows]), classes)
        return Trained(features, [model])

    def held_out(
        self, images: np.ndarray, labels: np.ndarray, folds: Folds, ks: Sequence[float]
    ) -> Iterator[Scored]:
        """Score each fold by a model that was trained without it."""
        classes, truth = np.unique(labels, return_inverse=True)
        for kept, held in folds:
            trained = self.train(images[kept], labels[kept], ks, classes)
            held_images = images[held]
            for rows in image_batches(held_images, len(ks) * len(classes)):
                yield trained.scores(held_images[rows], ks), truth[held[rows]]

    def check_memory(self, images: np.ndarray, labels: np.ndarray, n_images: int) -> None:
        """Boosting holds all codes at once. A few of the images tell how large they would be."""
        features = fitted_copy(self.features, images, labels, self.seed)
        size = n_images * sum(codes.nbytes for codes in self._versions(features, images[:1]))
        if size > MAX_CODES:
            raise InputError(
                f"{n_images:,} images are too many for this classifier: with their augmentation "
                f"they need {size / 2**30:.1f} GiB, and the limit is 2. "
                "Use `best`, which chooses its steps to suit the number of images."
            )

    def _versions(self, features: FeatureSet, images: np.ndarray) -> Iterator[np.ndarray]:
        """The codes of the images, and then of each distorted copy of them."""
        yield training_codes(features, images)
        if self.augment:
            for copy in self.augment(images, np.random.default_rng(self.seed)):
                yield training_codes(features, copy)


def _stacked(versions: list[np.ndarray], labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if len(versions) == 1:  # a copy would double the memory
        return versions[0], labels
    return np.concatenate(versions), np.tile(labels, len(versions))
