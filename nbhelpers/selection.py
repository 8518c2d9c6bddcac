"""Choosing k by cross-validation, on the training images alone."""

import warnings
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from sklearn.model_selection import StratifiedKFold

from .errors import InputError
from .features import FeatureSet
from .images import image_batches, originals
from .model import NaiveBayes

K_GRID = (1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0)
ASSIGNMENT_RANGE = (0.1, 10.0)
N_FOLDS = 10
LEAST_OF_A_CLASS = 4  # in a sample

Folds = list[tuple[np.ndarray, np.ndarray]]  # the rows kept for training, and those held out
Scored = tuple[np.ndarray, np.ndarray]  # scores (len(ks), n, n_classes), and the true indices


def make_folds(images: np.ndarray, labels: np.ndarray, seed: int, n_folds: int = N_FOLDS) -> Folds:
    """Stratified folds, fewer if no class has that many images. Duplicates stay in one fold."""
    check_foldable(labels)
    original = originals(images)
    if _largest_class(labels[np.unique(original)]) < 2:  # nothing but duplicates to hold out
        original = np.arange(len(images))
    different = np.unique(original)
    n_folds = min(n_folds, _largest_class(labels[different]))

    splitter = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
    fold = np.empty(len(images), int)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of small classes
        for number, (_, held) in enumerate(splitter.split(different, labels[different])):
            fold[different[held]] = number
    fold = fold[original]
    return [(np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in range(n_folds)]


def held_out_scores(
    model: NaiveBayes,
    features: FeatureSet,
    images: np.ndarray,
    labels: np.ndarray,
    folds: Folds,
    ks: Sequence[float] = K_GRID,
) -> Iterator[Scored]:
    """Score each fold by the counts of the others. The model has counted all the images."""
    for _, held in folds:
        codes = features.transform(images[held])
        truth = model.classes_.searchsorted(labels[held])
        rest = model.without(codes, labels[held])
        for rows in image_batches(codes, len(ks) * len(model.classes_)):
            scores = rest.scores_by_k(codes[rows], ks)
            scores[..., rest.class_count_ == 0] = -np.inf  # an untrained class never wins
            yield scores, truth[rows]


def accuracy_by_k(scored: Iterable[Scored], ks: Sequence[float] = K_GRID) -> dict[float, float]:
    is_right = np.hstack([scores.argmax(axis=2) == truth for scores, truth in scored])
    return dict(zip(ks, is_right.mean(axis=1).tolist(), strict=True))


def best_k(accuracy: dict[float, float], within: tuple[float, float] = (0, np.inf)) -> float:
    """The most accurate k. A tie goes to the larger."""
    low, high = within
    allowed = [k for k in accuracy if low <= k <= high]
    return max(allowed, key=lambda k: (accuracy[k], k))


def sample(labels: np.ndarray, most: int, seed: int = 0) -> np.ndarray:
    """A stratified sample of about `most` rows, with a few of even the smallest class."""
    rng = np.random.default_rng(seed)
    share = most / len(labels)
    chosen = []
    for label in np.unique(labels):
        rows = rng.permutation(np.flatnonzero(labels == label))
        size = max(LEAST_OF_A_CLASS, round(share * len(rows)))
        chosen.append(rows[:size])
    return np.sort(np.hstack(chosen))


def check_foldable(labels: np.ndarray) -> None:
    if _largest_class(labels) < 2:
        raise InputError("Cross-validation needs two training images in a class. Give k a number.")


def _largest_class(labels: np.ndarray) -> int:
    _, sizes = np.unique(labels, return_counts=True)
    return int(sizes.max())
