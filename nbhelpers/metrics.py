"""What the assignment asks about the results: rates, confusion, prototypes and odds ratios.

`truth` and `predicted` hold each test image's class, as an index from 0. `scores` has a row for
each test image and a column for each class.
"""

import numpy as np
import pandas as pd
import sklearn.metrics


def confusion_counts(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """At [r, c], the number of images of class r that were classified as c."""
    return sklearn.metrics.confusion_matrix(truth, predicted, labels=np.arange(n_classes))


def confusion_matrix(counts: np.ndarray) -> np.ndarray:
    """The counts as percentages of their row. A class without test images has a row of NaN."""
    with np.errstate(invalid="ignore"):
        return 100 * (counts / counts.sum(axis=1, keepdims=True))


def classification_rates(counts: np.ndarray) -> np.ndarray:
    """The fraction of each class's images that was classified correctly: its recall."""
    with np.errstate(invalid="ignore"):
        return counts.diagonal() / counts.sum(axis=1)


def most_confused_pairs(confusion: np.ndarray, n: int = 4) -> list[tuple[int, int]]:
    """The n pairs (true, predicted) with the highest rates. No pair comes again in reverse."""
    rates = np.nan_to_num(confusion)
    np.fill_diagonal(rates, 0)
    cells = np.argwhere(rates > 0)
    highest_first = np.argsort(-rates[rates > 0], kind="stable")
    pairs: list[tuple[int, int]] = []
    for true, predicted in cells[highest_first].tolist():
        if len(pairs) < n and (predicted, true) not in pairs:
            pairs.append((true, predicted))
    return pairs


def log_posterior_odds(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """log P(c | image) - log P(not c | image), for each image's true class c.

    This orders the images as their posteriors do, but many posteriors would round to exactly 1.
    """
    is_true_class = np.arange(scores.shape[1]) == truth[:, None]
    other_scores = np.where(is_true_class, -np.inf, scores)
    return scores[is_true_class] - np.logaddexp.reduce(other_scores, axis=1)


def prototypes(values: np.ndarray, truth: np.ndarray) -> pd.DataFrame:
    """For each class, the index of its image with the highest value, and with the lowest."""
    by_class = pd.Series(values).groupby(truth)
    return pd.DataFrame({"highest": by_class.idxmax(), "lowest": by_class.idxmin()})


def log_odds_ratio(log_likelihoods: np.ndarray, c1: int, c2: int) -> np.ndarray:
    """log(P(F = 1 | c1) / P(F = 1 | c2)) for each pixel F, from log P(F = 1 | c) at [c]."""
    return log_likelihoods[c1] - log_likelihoods[c2]
