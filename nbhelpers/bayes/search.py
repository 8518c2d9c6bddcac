"""The rules of cross-validation: the folds, the values of k, and how a winner is chosen."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.model_selection import StratifiedKFold

from ..errors import InputError
from ..features.sets import image_blocks
from .model import Priors, log_prior
from .parts import Counter

K_GRID = (1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0)
COARSE_KS = (1e-4, 0.01, 1.0)  # where scoring is slow
ASSIGNMENT_RANGE = (0.1, 10.0)
Folds = list[tuple[np.ndarray, np.ndarray]]  # the rows kept for training, and those held out
Scored = Iterator[tuple[np.ndarray, np.ndarray]]  # scores (ks, n, classes), and the true indices


def make_folds(labels: np.ndarray, seed: int, n_folds: int = 10) -> Folds:
    """Stratified folds; fewer if no class has that many images."""
    n_folds = min(n_folds, np.unique(labels, return_counts=True)[1].max())
    if n_folds < 2:
        raise InputError("Cross-validation needs two training images in a class. Give k a number.")
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of small classes
        return list(StratifiedKFold(n_folds, shuffle=True, random_state=seed).split(labels, labels))


def best_k(accuracy: dict[float, float], within: tuple[float, float] = (0, np.inf)) -> float:
    """The most accurate k. A tie goes to the larger."""
    return max((k for k in accuracy if within[0] <= k <= within[1]), key=lambda k: (accuracy[k], k))


def fit_temperature(scores: np.ndarray, truth: np.ndarray) -> float:
    """The T at which softmax(scores / T) gives the true classes the most probability."""
    possible = np.flatnonzero(np.isfinite(scores[np.arange(len(truth)), truth]))

    def loss(log_temperature: float) -> float:
        return -log_softmax(scores / np.exp(log_temperature), 1)[possible, truth[possible]].mean()

    # T stays at 1 or more: folds without a mistake would otherwise drive it to 0.
    return float(np.exp(minimize_scalar(loss, bounds=(0, 14), method="bounded").x))


def out_of_fold(
    part: Any, images: np.ndarray, labels: np.ndarray, folds: Any, priors: Priors, ks: Any
) -> Scored:
    """Score each fold by a model that never saw it. A fitted Counter only subtracts the fold."""
    classes, truth = np.unique(labels, return_inverse=True)
    for kept, held in folds(labels):
        count = np.bincount(truth[kept], minlength=len(classes))
        if isinstance(part, Counter) and part.table.bands and part.only_counts:
            rest, columns = part.without(images[held], labels[held]), np.s_[:]
        else:  # a class that is missing borrows a neighbour's column, and loses by its prior
            rest, columns = part.fit(images[kept], labels[kept]), (count > 0).cumsum() - 1
        prior = np.where(count > 0, log_prior(count, priors, classes), -np.inf)
        for rows in (held[block] for block in image_blocks(images[held], len(ks) * len(classes))):
            yield rest.scores(images[rows], ks)[..., columns] + prior, truth[rows]


def accuracy_by_k(scored: Callable[..., Scored], ks: Sequence[float]) -> dict[float, float]:
    right = np.hstack([scores.argmax(axis=2) == truth for scores, truth in scored(ks)])
    return dict(zip(ks, right.mean(axis=1).tolist(), strict=True))
