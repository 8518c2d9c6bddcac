"""Which runs validation favours, and whether it kept its promise on the test set."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from .. import selection
from .run import Evaluation


def leaders(runs: Sequence[Evaluation]) -> list[Evaluation]:
    """The runs that tie for the best validation, the simplest first. None if none was validated."""
    validated = [run for run in runs if run.validation is not None]
    best = max((run.validation or 0 for run in validated), default=None)
    tied = [run for run in validated if run.validation == best]
    return sorted(tied, key=lambda run: (run.n_values or 0, run.n_features or 0))


def promise_p(promised: float, run: Evaluation) -> float:
    """The two-proportion test of a cross-validated accuracy against the test's, after Yates.

    Both are estimates. scipy.stats has this test, but takes half a second to import.
    """
    n_train, n_test = len(run.data.train), len(run.data.test)
    pooled = (promised * n_train + run.accuracy * n_test) / (n_train + n_test)
    inverse_sizes = 1 / n_train + 1 / n_test
    gap = abs(promised - run.accuracy) - inverse_sizes / 2
    if gap <= 0:
        return 1.0
    error = np.sqrt(pooled * (1 - pooled) * inverse_sizes)
    return float(2 * ndtr(-gap / error))


def count_folds(run: Evaluation) -> int:
    return selection.count_folds(run.train_images, run.data.train.labels)
