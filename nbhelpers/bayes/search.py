"""The rules of cross-validation: the folds, the values of k, and how a winner is chosen."""

import warnings

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.model_selection import StratifiedKFold

from ..errors import InputError

K_GRID = (1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0)
ASSIGNMENT_RANGE = (0.1, 10.0)
N_FOLDS = 10


def make_folds(labels: np.ndarray, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """(kept, held out) rows of ten stratified folds; fewer if no class has ten images."""
    n_folds = min(N_FOLDS, np.unique(labels, return_counts=True)[1].max())
    if n_folds < 2:
        raise InputError(
            "Cross-validation needs a class with two training images. Give a number for k."
        )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        return list(StratifiedKFold(n_folds, shuffle=True, random_state=seed).split(labels, labels))


def best_k(accuracy: dict[float, float], within: tuple[float, float] = (0, np.inf)) -> float:
    """The most accurate k. A tie goes to the larger."""
    return max((k for k in accuracy if within[0] <= k <= within[1]), key=lambda k: (accuracy[k], k))


def fit_temperature(scores: np.ndarray, truth: np.ndarray) -> float:
    """The T at which softmax(scores / T) gives the true classes the most probability."""
    possible = np.isfinite(scores[np.arange(len(truth)), truth])
    scores, truth = scores[possible], truth[possible]

    def loss(log_temperature: float) -> float:
        log_proba = log_softmax(scores / np.exp(log_temperature), axis=1)
        return -log_proba[np.arange(len(truth)), truth].mean()

    # T stays at 1 or more: folds without a mistake would otherwise drive it to 0.
    return float(np.exp(minimize_scalar(loss, bounds=(0, 14), method="bounded").x))
