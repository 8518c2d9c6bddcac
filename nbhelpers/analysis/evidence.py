"""What a model has learned, and why it decides as it does, as arrays over the pixels."""

from itertools import product
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..data.dataset import Split
from ..data.grey import LEVEL_INK, to_levels
from ..errors import InputError
from ..features import Patches, Pixels
from ..images import BLACK, FULL_INK
from ..metrics import log_odds_ratio
from ..model import NaiveBayes, log_likelihood
from ..recipes.classifier import ImageClassifier
from ..recipes.probing import pixels_read
from .run import Evaluation, images_of

Box = tuple[slice, slice]
BOX_SIZES = 7  # heights and widths that are tried, up to a third of the image
LEAST_STRENGTH = 1e-9  # above rounding errors
MOST_AVERAGED = 50
MOST_DRAWN_VALUES = 2**16


class Pair(NamedTuple):
    """Each field holds something for the first class, and for the second."""

    classes: tuple[int, int]
    names: list[str]
    ink: np.ndarray  # how often each pixel is inked in training
    log_likelihoods: np.ndarray  # log P(F = 1 | c), smoothed
    boxes: list[Box | None]  # where the class's ink most exceeds the other's

    @property
    def log_odds(self) -> np.ndarray:
        """The log odds ratio of ink in each pixel, for the first class over the second."""
        return log_odds_ratio(self.log_likelihoods, 0, 1)


def ink_pair(run: Evaluation, classes: tuple[int, int]) -> Pair:
    """Two classes, pixel by pixel. For a user's classifier, all is taken from its own table."""
    if run.log_ink is not None:
        log_likelihoods = run.log_ink[list(classes)]
        ink = np.exp(log_likelihoods)
    elif run.k is None:
        raise InputError(f"{run.title} has no feature_log_prob_ with a likelihood for each pixel.")
    else:
        train = run.data.train
        members = [foreground(run, train[train.labels == run.data.classes[c]]) for c in classes]
        count = np.array([np.count_nonzero(images, axis=0) for images in members])
        total = np.reshape([len(images) for images in members], (2, 1, 1))
        log_likelihoods = log_likelihood(count, total, run.k, V=2)
        ink = count / total
    names = [run.class_names[c] for c in classes]
    boxes = [strongest_box(ink[0] - ink[1]), strongest_box(ink[1] - ink[0])]
    return Pair(classes, names, ink, log_likelihoods, boxes)


def foreground(run: Evaluation, split: Split) -> np.ndarray:
    """The images' levels, without any background that the run's model removes."""
    if "flatten" in run.winner.split("+"):
        return to_levels(run.bayes.flattened(images_of(split, run.on_grey)))
    return split.images


def strongest_box(values: np.ndarray) -> Box | None:
    """The rows and columns with the highest sum ÷ √area, which balances contrast against size."""
    sums = np.pad(values.cumsum(0).cumsum(1), (1, 0))  # of all that lies above and to the left
    heights, widths = (_box_sides(side) for side in values.shape)
    best, box = LEAST_STRENGTH, None
    for h, w in product(heights, widths):
        in_box = sums[h:, w:] - sums[:-h, w:] - sums[h:, :-w] + sums[:-h, :-w]
        strength = in_box / np.sqrt(h * w)
        if strength.max() > best:
            top, left = np.unravel_index(strength.argmax(), strength.shape)
            best = strength.max()
            box = slice(top, top + h), slice(left, left + w)
    return box


def _box_sides(image_side: int) -> np.ndarray:
    return np.unique(np.geomspace(1, image_side // 3 + 1, BOX_SIZES).round().astype(int))


class Evidence(NamedTuple):
    """map.sum() + log_prior_ratio == scores[first] - scores[second], which index the classes."""

    image: np.ndarray  # as the model saw it, from 0 for blank to 2 for black
    map: np.ndarray
    log_prior_ratio: float
    scores: np.ndarray
    first: int
    second: int


def evidence_map(
    model: ImageClassifier, image: ArrayLike, first: object = None, second: object = None
) -> Evidence:
    """Which pixels speak for the label `first` (above 0), and which for `second` (below 0).

    `first` defaults to the prediction. `second` defaults to the best other class, also when it
    equals `first`.
    """
    images = _as_taken(model, np.asarray(image)[None])
    [scores] = model.predict_joint_log_proba(images)
    ranking = np.argsort(-scores, kind="stable").tolist()
    a = ranking[0] if first is None else _index(model, first)
    b = a if second is None else _index(model, second)
    if b == a:
        b = next(c for c in ranking if c != a)
    [seen], [ratios] = model.explain(images, [a, b])
    if model.features_.reads_grey:
        seen = seen * (BLACK / FULL_INK)
    prior = model.log_prior()
    return Evidence(seen, _spread(model, ratios), float(prior[a] - prior[b]), scores, a, b)


def mean_evidence(model: ImageClassifier, images: np.ndarray, *pair: int) -> np.ndarray:
    """The mean map between two class indices, of evenly spaced images."""
    spaced = images[:: ceil(len(images) / MOST_AVERAGED)]
    _, ratios = model.explain(_as_taken(model, spaced), pair)
    return _spread(model, ratios.mean(axis=0))


def imagine(model: ImageClassifier, label: object, n: int = 8, seed: int = 0) -> np.ndarray:
    """Draw n images from a class's likelihoods, one feature at a time, independently."""
    features = model.features_
    tiles = isinstance(features, Pixels) or (isinstance(features, Patches) and not features.overlap)
    if not tiles or features.n_values > MOST_DRAWN_VALUES:
        raise InputError("Only pixels, ternary and disjoint patches up to 4×4 can be drawn.")
    if not isinstance(model.model_, NaiveBayes):
        raise InputError("Boosted counts are no likelihoods, so no image can be drawn from them.")

    rng, index = np.random.default_rng(seed), _index(model, label)
    images = np.zeros((n, np.prod(features.shape_)), np.uint8)
    for feature, pixels in enumerate(features.pixels_read()):
        weights = model.model_.table_.of_feature(feature)[:, index] + model.k_
        codes = rng.choice(len(weights), (n, 1), p=weights / weights.sum())
        shifts = np.arange(len(pixels))[::-1]  # the first pixel is the highest bit
        bits = (codes >> shifts) & 1
        images[:, pixels] = codes if features.n_values == 3 else BLACK * bits
    return images.reshape(n, *features.shape_)


def _as_taken(model: ImageClassifier, images: np.ndarray) -> np.ndarray:
    """Levels can be explained by a model of grey too, as the ink that they stand for."""
    if not isinstance(model, ImageClassifier):
        raise InputError("Evidence maps need a model of this package, whose terms are known.")
    if model.fitted_on_grey_ and images.dtype.kind in "ui" and images.max() <= BLACK:
        return LEVEL_INK[images]
    return images


def _spread(model: ImageClassifier, ratios: np.ndarray) -> np.ndarray:
    """Share each feature's ratio evenly among the pixels that it reads."""
    pixels = pixels_read(model.features_)
    height, width = model.features_.shape_
    shares = np.repeat(ratios / pixels.shape[1], pixels.shape[1])
    return np.bincount(pixels.ravel(), shares, height * width).reshape(height, width)


def _index(model: ImageClassifier, label: object) -> int:
    classes = model.classes_.tolist()
    if label not in classes:
        raise InputError(f"No class {label!r}; the classes are {classes}.")
    return classes.index(label)
