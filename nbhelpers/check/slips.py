"""The known slips. To add one, add an entry to SLIPS: see docs/check.md.

Each way of making a slip replaces some steps of the assignment's Program.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy import log, ndarray, where

from ..features import Patches, Pixels, Ternary
from ..images import BLACK, BLANK, GREY
from .exam import Exam
from .program import Training


@dataclass(frozen=True, eq=False)
class Slip:
    name: str
    what: str  # a sentence on what the program does
    remedy: str  # and one on what it should do, with the formula
    ways: list[dict[str, Any]]  # each gives some of Program's fields
    applies: Callable[[Exam], bool] = lambda exam: True


def distinct(codes: ndarray) -> ndarray:
    """The number of different values in each column, as a column."""
    ordered = np.sort(np.ascontiguousarray(codes.T), kind="stable")
    return 1 + (ordered[:, 1:] != ordered[:, :-1]).sum(axis=1, keepdims=True)


def distinct_in_each_class(training: Training) -> ndarray:
    classes = training.model.classes_
    return np.hstack([distinct(training.codes[training.labels == c]) for c in classes])


def without_last(images: ndarray, labels: ndarray) -> tuple[ndarray, ndarray]:
    return images[:-1], labels[:-1]


def has_grey(exam: Exam) -> bool:
    return GREY in exam.data.train.images


def has_patches(exam: Exam) -> bool:
    return isinstance(exam.features, Patches)


def has_oblong_patches(exam: Exam) -> bool:
    patch = exam.features
    if not isinstance(patch, Patches):
        return False
    return patch.rows != patch.columns and max(patch.rows, patch.columns) <= min(exam.data.shape)


LIKELIHOOD = "P(F = v | c) = (count + k) / (N + kV)"
SCORE = "log P(c) + Σ log P(F = v | c)"
LEAST_DOUBLE, LEAST_SINGLE = 5e-324, 1.4e-45

SLIPS = [
    Slip(
        "no-prior",
        "The prior is left out, or is the same for every class.",
        f"The score is {SCORE}, where P(c) is the class's share of the training images.",
        [{"prior": lambda N, k: 0 * N}, {"prior": lambda N, k: 0 * N - log(N.size)}],
    ),
    Slip(
        "prior-not-logged",
        "The prior itself is added to a sum of logarithms.",
        f"Take its logarithm too: the score is {SCORE}.",
        [{"prior": lambda N, k: N / N.sum()}],
    ),
    Slip(
        "prior-as-count",
        "The prior is the class's number of images, which changes every score but no label.",
        "Divide it by the number of all training images: P(c) = N / Σ N.",
        [{"prior": lambda N, k: log(N)}],
    ),
    Slip(
        "prior-smoothed",
        "The prior is smoothed as well, which does little harm.",
        "The assignment asks for the plain share of the training images: P(c) = N / Σ N.",
        [
            {"prior": lambda N, k: log((N + k) / (N.sum() + k * N.size))},
            {"prior": lambda N, k: log((N + 1) / (N.sum() + N.size))},
        ],
    ),
    Slip(
        "k-not-kv",
        "The denominator gains k where kV belongs, so a feature's probabilities sum to over 1.",
        f"Each of the V values gains k, so {LIKELIHOOD}.",
        [{"values": lambda training: 1}],
    ),
    Slip(
        "no-kv",
        "The counts gain k, but the denominator gains nothing.",
        f"Each of the V values gains k, so {LIKELIHOOD}.",
        [{"values": lambda training: 0}],
    ),
    Slip(
        "values-seen",
        "V is taken to be the number of values that were seen in training.",
        f"In {LIKELIHOOD}, V counts every value that a feature could take.",
        [
            {"values": lambda training: distinct(training.codes)},
            {"values": distinct_in_each_class},
            {"values": lambda training: len(pd.unique(training.codes.ravel("K")))},
        ],
    ),
    Slip(
        "wrong-v",
        "V is taken to be the number of classes, of features, of shades, or of a patch's pixels.",
        f"In {LIKELIHOOD}, V counts a feature's values: 2 for a pixel, 2^(nm) for an n×m patch.",
        [
            {"values": lambda training: len(training.model.classes_)},
            {"values": lambda training: training.codes.shape[1]},
            {"values": lambda training: 3 if training.features.n_values == 2 else 2},
            {"values": lambda training: max(2, training.features.pixels_read().shape[1])},
        ],
    ),
    Slip(
        "no-smoothing",
        "Nothing is smoothed, so one value that a class never showed rules that class out.",
        f"Add k to every count: {LIKELIHOOD}.",
        [
            {"likelihood": lambda count, N, k, V: log(count / N)},
            {"likelihood": lambda count, N, k, V: log(count / N), "last_wins": True},
        ],
    ),
    Slip(
        "zeros-only",
        "Only the counts of 0 are smoothed, so a feature's probabilities no longer sum to 1.",
        f"Add k to every count: {LIKELIHOOD}.",
        [
            {"likelihood": lambda count, N, k, V: log(where(count, count / N, k / (N + k * V)))},
            {"likelihood": lambda count, N, k, V: log(where(count, count, k) / N)},
            {"likelihood": lambda count, N, k, V: log(where(count, count, k) / (N + k * V))},
            {"likelihood": lambda count, N, k, V: log(where(count, count / N, np.fmin(k, 0.5)))},
        ],
    ),
    Slip(
        "zeros-skipped",
        "A value that a class never showed is skipped, as if it were certain.",
        f"Smooth it instead, so that it counts against the class: {LIKELIHOOD}.",
        [{"likelihood": lambda count, N, k, V: log(where(count, count / N, 1))}],
    ),
    Slip(
        "all-images",
        "The counts are divided by the number of all training images.",
        f"In {LIKELIHOOD}, N is the number of images of class c alone.",
        [{"likelihood": lambda count, N, k, V: log((count + k) / (N.sum() + k * V))}],
    ),
    Slip(
        "no-logs",
        "The likelihoods themselves are added up, not their logarithms.",
        f"A product becomes a sum only in logarithms: the score is {SCORE}.",
        [{"likelihood": lambda count, N, k, V: (count + k) / (N + k * V)}],
    ),
    Slip(
        "grey-as-blank",
        "Grey pixels (+) are read as background.",
        "Both shades are ink: F = 1 for + and for #, and F = 0 only for a space.",
        [{"read": lambda images: images * (images == BLACK)}],
        has_grey,
    ),
    Slip(
        "grey-as-third-value",
        "Grey (+) and black (#) are counted apart, which makes the feature set ternary.",
        "Single pixels have two values: F = 1 for + and for #, and F = 0 for a space.",
        [{"features": lambda pixels: Ternary()}],
        lambda exam: type(exam.features) is Pixels and has_grey(exam),
    ),
    Slip(
        "ink-only",
        "Only the features that hold ink enter the score.",
        f"Blank ones are evidence too: in {SCORE}, each adds log P(F = 0 | c).",
        [{"terms": lambda codes: codes != BLANK}],
    ),
    Slip(
        "underflow",
        "A product of probabilities gets too small to be told from 0.",
        f"Add their logarithms instead: the score is {SCORE}.",
        [
            {"smallest": LEAST_DOUBLE},
            {"smallest": LEAST_DOUBLE, "last_wins": True},
            {"smallest": LEAST_SINGLE},
        ],
    ),
    Slip(
        "patch-swapped",
        "The rows and columns of a patch are swapped.",
        "An n×m patch has n rows and m columns: image[i : i + n, j : j + m].",
        [{"features": lambda patch: Patches(patch.columns, patch.rows, patch.overlap)}],
        has_oblong_patches,
    ),
    Slip(
        "wrong-stride",
        "The patches overlap where they should be disjoint, or the other way round.",
        "Overlapping n×m patches step by 1, and disjoint ones by n rows and m columns.",
        [{"features": lambda patch: Patches(patch.rows, patch.columns, not patch.overlap)}],
        has_patches,
    ),
    Slip(
        "last-missed",
        "The last row or column of features is missed.",
        "An n×m patch fits for as long as i + n ≤ height and j + m ≤ width; a pixel is 1×1.",
        [
            {"places": lambda row, column: (row < row.max()) & (column < column.max())},
            {"places": lambda row, column: row < row.max()},
            {"places": lambda row, column: column < column.max()},
        ],
    ),
    Slip(
        "training-off-by-one",
        "Each training image is paired with its neighbour's label.",
        "Image i goes with label i, and neither file has a header.",
        [
            {"pair": lambda images, labels: (images[1:], labels[:-1])},
            {"pair": lambda images, labels: (images[:-1], labels[1:])},
            {"pair": lambda images, labels: (images, np.roll(labels, 1))},
            {"pair": lambda images, labels: (images, np.roll(labels, -1))},
        ],
    ),
    Slip(
        "test-off-by-one",
        "Each test image's result stands in its neighbour's place.",
        "Result i belongs to test image i and to label i, for every image.",
        [
            {"shift": 1},
            {"shift": -1},
            {"shift": 1, "loses_one": True},
            {"shift": -1, "loses_one": True},
        ],
    ),
    Slip(
        "last-image-lost",
        "The last image of a file is never used.",
        "A loop that stores an image when the next one begins must store the last one after it.",
        [
            {"loses_one": True},
            {"pair": without_last},
            {"pair": without_last, "loses_one": True},
        ],
    ),
    Slip(
        "class-off-by-one",
        "Each label names the class next to the right one.",
        "Where positions count from 1, as in R or MATLAB, the label is the best position − 1.",
        [{"label_offset": 1}, {"label_offset": -1}],
    ),
    Slip(
        "matrix-transposed",
        "The confusion matrix has the predicted classes as its rows.",
        "Row r, column c is about the images of class r that were classified as c.",
        [{"transposed": True}],
    ),
    Slip(
        "matrix-by-columns",
        "Each entry of the confusion matrix is divided by a total that belongs to its column.",
        "Divide by the row's total: entry (r, c) = 100 × count(r, c) / test images of class r.",
        [{"divisor": "column total"}, {"divisor": "column's class"}],
    ),
]
