"""How sure an answer is. All of it is learned from held-out training images."""

from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np
from scipy.special import softmax

from ..errors import InputError, refusing
from ..images import image_batches
from ..recipes.augmentation import warped
from ..recipes.calibration import fit_temperature
from ..recipes.classifier import ImageClassifier
from ..recipes.threads import one_thread
from ..selection import Folds, make_folds
from .novelty import Novelty, describe

ENOUGH, MOST = 250, 2000  # held-out images
LEAST_FOLDS = 5
OUTLIERS = 0.01  # the share of held-out images that lie too far from their class
UNDECIDED = 0.01  # and the share in which no class stands out
LEAST_CONFIDENCE = 0.6, 0.9  # the range of that threshold, however hard or easy the data is
UNSURE_CONFIDENCE = 0.5  # the most that is claimed for an unsure answer
MOST_SOFTENING = 1.25  # a warp can ruin very small images, which says nothing about new ones
ERASED = 0.3  # of each side


@dataclass(frozen=True)
class Confidence:
    novelty: Novelty
    temperature: float
    farthest: float
    least_confidence: float

    def judge(self, images: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The confidence in each image's best class, and whether it is unsure."""
        confidence = _top_probability(scores, self.temperature)
        novelties = self.novelty.scores(describe(images), scores.argmax(axis=1))
        unsure = (novelties > self.farthest) | (confidence < self.least_confidence)
        return np.where(unsure, confidence.clip(max=UNSURE_CONFIDENCE), confidence), unsure

    @classmethod
    @one_thread
    def learn(cls, classifier: ImageClassifier, images: np.ndarray, labels: np.ndarray) -> Self:
        """From the images that the classifier was fitted on. It is fitted again without some."""
        classes, truth = np.unique(labels, return_inverse=True)
        seen = classifier.as_seen(images)
        descriptions = describe(classifier.flattened(images))
        rng = np.random.default_rng(classifier.seed)
        ks = [classifier.k_]

        clean, hard, held_truth, novelties = [], [], [], []
        for kept, held in _folds(images, labels, classifier.seed):
            pilot = classifier.trainer().train(seen[kept], labels[kept], ks, classes)
            novelty = Novelty.fit(descriptions[kept], truth[kept], len(classes))
            for rows in (held[batch] for batch in image_batches(images[held])):
                [scores] = pilot.scores(seen[rows], ks)
                clean.append(scores)
                hard.append(pilot.scores(_harder(seen[rows], rng), ks)[0])
                held_truth.append(truth[rows])
                novelties.append(novelty.scores(descriptions[rows], scores.argmax(axis=1)))

        on_clean = fit_temperature(np.vstack(clean), np.hstack(held_truth))
        on_both = fit_temperature(np.vstack(clean + hard), np.hstack(held_truth * 2))
        temperature = min(on_both, MOST_SOFTENING * on_clean)
        undecided = np.quantile(_top_probability(np.vstack(clean), temperature), UNDECIDED)
        return cls(
            Novelty.fit(descriptions, truth, len(classes)),
            temperature,
            farthest=float(np.quantile(np.hstack(novelties), 1 - OUTLIERS, method="higher")),
            least_confidence=float(np.clip(undecided, *LEAST_CONFIDENCE)),
        )


def _top_probability(scores: np.ndarray, temperature: float) -> np.ndarray:
    return softmax(scores / temperature, axis=1).max(axis=1)


def _folds(images: np.ndarray, labels: np.ndarray, seed: int) -> Folds:
    """As few as hold out enough images, since each needs a fit of its own."""
    too_few = "Judging a model's confidence needs two training images in a class."
    with refusing(InputError, message=too_few):
        folds = make_folds(images, labels, seed, max(LEAST_FOLDS, len(labels) // MOST))
    return folds[: ceil(ENOUGH * len(folds) / len(labels))]


def _harder(images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Warped, and with a patch erased: new pictures are less tidy than a data set's."""
    harder = next(warped(images, rng))
    shape = np.array(images.shape[1:])
    patch = (ERASED * shape).astype(int)
    for image in harder:
        top, left = rng.integers(shape - patch + 1)
        image[top : top + patch[0], left : left + patch[1]] = 0
    return harder
