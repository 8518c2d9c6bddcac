"""A student's program, as a row of steps. The defaults are the assignment's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..features import FeatureSet
from ..model import NaiveBayes, log_likelihood


class Training(NamedTuple):
    features: FeatureSet
    model: NaiveBayes
    codes: ndarray  # (images, features)
    labels: ndarray  # (images,)


Values = Callable[[Training], ndarray | int]


@dataclass(frozen=True)
class Program:
    """N holds each class's number of training images. The formulas take arrays, and broadcast."""

    # What it counts.
    read: Callable[[ndarray], ndarray] = lambda images: images
    pair: Callable[[ndarray, ndarray], tuple[ndarray, ndarray]] = lambda images, y: (images, y)
    features: Callable[[FeatureSet], FeatureSet] = lambda features: features
    # Which features enter a score: by their top left pixel, and by their value.
    places: Callable[[ndarray, ndarray], ndarray] = lambda row, column: row >= 0
    terms: Callable[[ndarray], ndarray] = lambda codes: codes >= 0
    # Its formulas. `values` gives V: a number, or one for each feature and class.
    likelihood: Callable[..., ndarray] = log_likelihood
    values: Values = lambda training: training.features.n_values
    prior: Callable[[ndarray, ndarray], ndarray] = lambda N, k: np.log(N / N.sum())
    # Its arithmetic: the least probability that it can hold, and who wins if all are 0.
    smallest: float = 0.0
    last_wins: bool = False
    # How it prints.
    shift: int = 0  # result i is about test image i + shift
    loses_one: bool = False  # the test image at one end has no result
    label_offset: int = 0
    transposed: bool = False
    divisor: str = "row total"  # of a matrix: or "column total", or "column's class"

    @lru_cache(2**14)  # noqa: B019
    def only(self, steps: tuple[str, ...]) -> "Program":
        """The program with these steps, and the assignment's for the rest. It keys the caches."""
        return Program(**{step: getattr(self, step) for step in steps})


REFERENCE = Program()

# The steps on which each stage of the work depends.
TRAINING = "read", "pair", "features"
COUNTING = *TRAINING, "places", "terms"
SUMMING = *COUNTING, "likelihood", "values"
SCORING = *SUMMING, "prior", "smallest", "last_wins"
PRINTING = "smallest", "shift", "loses_one", "label_offset", "transposed", "divisor"
