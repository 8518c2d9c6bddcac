"""From prepared images to fitted models: on all training images, or without a fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..features import FeatureSet
from ..images import image_blocks
from ..model import NaiveBayes, Priors
from ..selection import Folds, Scored
from ..validation import check_values, whole_numbers
from .boosting import BoostedBayes
from .steps import Copies

Model = NaiveBayes | BoostedBayes
BATCH = 2**15  # rows counted at once; few large batches are quicker than many small ones
MAX_CODES = 2**31  # bytes


def codes_of(features: FeatureSet, images: np.ndarray) -> np.ndarray:
    codes = features.encode(images) if features.built_in else features.transform(images)
    return whole_numbers(codes)


def training_codes(features: FeatureSet, images: np.ndarray) -> np.ndarray:
    codes = codes_of(features, images)
    if not features.built_in:  # the model checks this too, but cannot name the feature set
        check_values(features.n_values, codes, type(features).__name__)
    return codes


class Trained(NamedTuple):
    features: FeatureSet
    models: Sequence[Model]  # a boosted one for each k, or a plain one that serves them all

    def scores(self, images: np.ndarray, ks: Sequence[float]) -> np.ndarray:
        """(len(ks), n, n_classes). A class without training images never wins."""
        codes, first = codes_of(self.features, images), self.models[0]
        if isinstance(first, NaiveBayes):
            scores = first.log_prior() + first.summed_log_likelihood(codes, ks)
        else:
            scores = np.array([model.predict_joint_log_proba(codes) for model in self.models])
        scores[..., first.class_count_ == 0] = -np.inf
        return scores


@dataclass(frozen=True)
class Trainer:
    """Its fields are those of ImageClassifier."""

    features: FeatureSet
    copies: Copies | None
    boost: bool
    priors: Priors
    seed: int

    @property
    def only_counts(self) -> bool:
        """Whether each training image adds its own counts, whatever the other images are."""
        return not (self.features.learns or self.copies or self.boost)

    def train(
        self,
        images: np.ndarray,
        labels: np.ndarray,
        ks: Sequence[float],
        classes: np.ndarray | None = None,
    ) -> Trained:
        """`classes` may name some that these images lack."""
        features = self.features.fitted_copy(images, labels)
        if self.boost:  # it goes through all images in every round
            codes = _joined(self._versions(features, images))
            repeated = np.tile(labels, len(codes) // len(labels))
            models = [BoostedBayes(k, features.n_values, self.priors) for k in ks]
            return Trained(features, [model.fit(codes, repeated, classes) for model in models])

        model = NaiveBayes(ks[0], features.n_values, self.priors)
        for rows in image_blocks(images):
            versions = self._versions(features, images[rows])
            versions_at_once = BATCH // len(labels[rows]) + 1
            while batch := list(islice(versions, versions_at_once)):
                repeated = np.tile(labels[rows], len(batch))
                model.partial_fit(_joined(iter(batch)), repeated, classes)
        return Trained(features, [model])

    def held_out(
        self,
        images: np.ndarray,
        labels: np.ndarray,
        folds: Folds,
        ks: Sequence[float],
        whole: Trained | None = None,
    ) -> Scored:
        """Score each fold by a model that never saw it. From `whole`, it is only subtracted."""
        classes, truth = np.unique(labels, return_inverse=True)
        for kept, held in folds:
            held_images = images[held]
            if whole and self.only_counts and isinstance(counted := whole.models[0], NaiveBayes):
                codes = codes_of(whole.features, held_images)
                rest = Trained(whole.features, [counted.without(codes, labels[held])])
            else:
                rest = self.train(images[kept], labels[kept], ks, classes)
            for rows in image_blocks(held_images, len(ks) * len(classes)):
                yield rest.scores(held_images[rows], ks), truth[held[rows]]

    def _versions(self, features: FeatureSet, images: np.ndarray) -> Iterator[np.ndarray]:
        """The codes of the images, and then of each set of copies."""
        yield training_codes(features, images)
        if self.copies:
            for copy in self.copies(images, np.random.default_rng(self.seed)):
                yield training_codes(features, copy)


def _joined(versions: Iterator[np.ndarray]) -> np.ndarray:
    parts = [next(versions)]
    for part in versions:
        parts.append(part)
        if len(parts) * part.nbytes > MAX_CODES:
            raise InputError("The codes of all copies exceed 2 GiB. Leave out warps or mirrors.")
    return np.concatenate(parts) if len(parts) > 1 else parts[0]
