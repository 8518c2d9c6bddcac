"""Temperature scaling: the scores are divided by one number, so that probabilities are honest."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

HIGHEST_TEMPERATURE = 1e6


def fit_temperature(scores: np.ndarray, truth: np.ndarray, least: float = 1) -> float:
    """The T at which softmax(scores / T) gives the true classes the most probability.

    It is at `least` this, since folds without a mistake would drive it to 0.
    """
    is_possible = np.isfinite(scores[np.arange(len(truth)), truth])
    rows = np.flatnonzero(is_possible)

    def loss(log_temperature: float) -> float:
        log_posterior = log_softmax(scores / np.exp(log_temperature), axis=1)
        return -log_posterior[rows, truth[rows]].mean()

    bounds = np.log([least, HIGHEST_TEMPERATURE])
    best = minimize_scalar(loss, bounds=bounds, method="bounded")
    return float(np.exp(best.x))
