"""A standard classifier to hold a run against, at a cost that no data set can raise much."""

from dataclasses import replace
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..recipes.threads import one_thread
from ..selection import sample
from .predictions import Comparison, Predictions, compare

MOST_TRAINING = 3000
MOST_TEST = 2000
MOST_VOTES = 200_000  # test images times classes, as every pair of classes votes on each image
LONGEST_SIDE = 64  # larger images are shrunk


class Baseline(NamedTuple):
    n_train: int
    n_test: int
    comparison: Comparison  # of the run with the baseline, on those test images


@one_thread
def svm_baseline(run: Predictions) -> Baseline:
    """scikit-learn's SVC(C=10) on the grey values of some images, with every class among them."""
    from sklearn.metrics.pairwise import rbf_kernel  # slow, and only some reports need them
    from sklearn.svm import SVC

    data = run.data
    train = data.train[sample(data.train.labels, MOST_TRAINING)]
    n_test = min(MOST_TEST, MOST_VOTES // len(data.classes))
    rows = sample(np.zeros(len(data.test)), n_test)  # not by class, which would favour rare ones
    test = data.test[rows]

    known, new = _vectors(train.grey), _vectors(test.grey)
    gamma = 1 / (known.shape[1] * float(known.var()) or 1)  # SVC's default, "scale"
    kernel = partial(rbf_kernel, gamma=gamma)  # the same numbers as SVC's own, much sooner
    predicted = SVC(C=10, kernel=kernel).fit(known, train.labels).predict(new)

    part = replace(data, test=test)
    ours = Predictions(part, run.predicted[rows])
    theirs = Predictions(part, data.classes.searchsorted(predicted))
    return Baseline(len(train), len(test), compare(ours, theirs))


def _vectors(grey: np.ndarray) -> np.ndarray:
    """A row for each image, shrunk by averaging where it has too many pixels."""
    factor = ceil(max(grey.shape[1:]) / LONGEST_SIDE)
    shrunk = [np.asarray(Image.fromarray(image).reduce(factor)).ravel() for image in grey]
    return np.array(shrunk, np.float32)
