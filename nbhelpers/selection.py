"""The rules of cross-validation: the folds, the values of k, and how a winner is chosen."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import log_softmax

from .data.dataset import originals
from .errors import InputError

K_GRID = (1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0)
BOOSTED_KS = (0.1, 1.0, 10.0)  # few, as each needs a fit of its own
ASSIGNMENT_RANGE = (0.1, 10.0)
HIGHEST_TEMPERATURE = 1e6
LEAST_BOOSTED_TEMPERATURE = 0.5  # boosted scores are often too modest, and plain ones never
N_FOLDS = 10
HELD_OUT = 1500  # enough images to judge by, where each fold needs a slow fit
Folds = list[tuple[np.ndarray, np.ndarray]]  # the rows kept for training, and those held out
Scored = Iterator[tuple[np.ndarray, np.ndarray]]  # scores (ks, n, n_classes), and the true indices


def make_folds(images: np.ndarray, labels: np.ndarray, seed: int, n_folds: int = N_FOLDS) -> Folds:
    """Stratified folds, fewer if no class has that many images. Copies stay in one fold."""
    from sklearn.model_selection import StratifiedKFold  # slow, and often not needed

    check_foldable(labels)
    original = _groups(images, labels)
    different = np.unique(original)
    n_folds = min(n_folds, _largest_class(labels[different]))

    splitter = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
    fold = np.empty(len(images), int)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of small classes
        for number, (_, held) in enumerate(splitter.split(different, labels[different])):
            fold[different[held]] = number
    fold = fold[original]
    return [(np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in range(n_folds)]


def quick_folds(images: np.ndarray, labels: np.ndarray, seed: int, least: int = 5) -> Folds:
    """Of `least` folds or more, only as many as it takes to hold out about HELD_OUT images."""
    folds = make_folds(images, labels, seed, max(least, len(labels) // HELD_OUT))
    fold_size = len(labels) / len(folds)
    return folds[: max(1, round(HELD_OUT / fold_size))]


def count_folds(images: np.ndarray, labels: np.ndarray) -> int:
    """How many folds make_folds cuts."""
    return min(N_FOLDS, _largest_class(labels[np.unique(_groups(images, labels))]))


def _groups(images: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each image's first copy. If each class is just one image, its copies must be parted."""
    original = originals(images)
    can_be_folded = _largest_class(labels[np.unique(original)]) >= 2
    return original if can_be_folded else np.arange(len(images))


def check_foldable(labels: np.ndarray) -> None:
    if _largest_class(labels) < 2:
        raise InputError("Cross-validation needs two training images in a class. Give k a number.")


def _largest_class(labels: np.ndarray) -> int:
    return int(np.unique(labels, return_counts=True)[1].max())


def accuracy_by_k(scored: Scored, ks: Sequence[float]) -> dict[float, float]:
    right = np.hstack([scores.argmax(axis=2) == truth for scores, truth in scored])
    return dict(zip(ks, right.mean(axis=1).tolist(), strict=True))


def best_k(accuracy: dict[float, float], within: tuple[float, float] = (0, np.inf)) -> float:
    """The most accurate k. A tie goes to the larger."""
    low, high = within
    allowed = [k for k in accuracy if low <= k <= high]
    return max(allowed, key=lambda k: (accuracy[k], k))


def fit_temperature(scores: np.ndarray, truth: np.ndarray, least: float = 1) -> float:
    """The T at which softmax(scores / T) gives the true classes the most probability.

    It is at `least` this, since folds without a mistake would drive it to 0.
    """
    from scipy.optimize import minimize_scalar

    possible = np.flatnonzero(np.isfinite(scores[np.arange(len(truth)), truth]))

    def loss(log_temperature: float) -> float:
        return -log_softmax(scores / np.exp(log_temperature), 1)[possible, truth[possible]].mean()

    bounds = np.log([least, HIGHEST_TEMPERATURE])
    return float(np.exp(minimize_scalar(loss, bounds=bounds, method="bounded").x))
