"""Single pixels' likelihoods for a pair of classes, and the regions in which the two differ."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ..bayes.model import log_likelihood
from .results import Evaluation


class Pair(NamedTuple):
    """Each field holds something for the first class, and for the second."""

    classes: tuple[int, int]
    names: list[str]
    ink: np.ndarray  # how often each pixel is inked in training
    log_likelihoods: np.ndarray  # log P(F = 1 | c), smoothed
    boxes: list[Any]  # where the class's ink most exceeds the other's


def ink_pair(run: Evaluation, classes: tuple[int, int]) -> Pair:
    train = run.data.train
    members = [train.images[train.labels == run.data.classes[c]] for c in classes]
    count = np.array([np.count_nonzero(images, axis=0) for images in members])
    total = np.reshape([len(images) for images in members], (2, 1, 1))
    ink, names = count / total, [run.class_names[c] for c in classes]
    boxes = [strongest_box(ink[0] - ink[1]), strongest_box(ink[1] - ink[0])]
    return Pair(classes, names, ink, log_likelihood(count, total, run.k, V=2), boxes)


def strongest_box(values: np.ndarray) -> tuple[slice, slice] | None:
    """The rows and columns with the highest sum ÷ √area, which balances contrast against size."""
    sums, best, box = np.pad(values.cumsum(0).cumsum(1), (1, 0)), 1e-9, None
    sides = [{*np.geomspace(1, n // 3 + 1, 7).round().astype(int)} for n in values.shape]
    for h, w in product(*sides):
        found = (sums[h:, w:] - sums[:-h, w:] - sums[h:, :-w] + sums[:-h, :-w]) / (h * w) ** 0.5
        if found.max() > best:
            top, left = np.unravel_index(found.argmax(), found.shape)
            best, box = found.max(), np.s_[top : top + h, left : left + w]
    return box
