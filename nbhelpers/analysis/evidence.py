"""What a model has learned, and why it decides as it does, as arrays over the pixels."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..bayes.classifier import ImageClassifier
from ..bayes.model import log_likelihood
from ..bayes.parts import Counter
from ..errors import InputError
from ..features.sets import BLACK, Patches, Pixels
from .evaluation import Evaluation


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


class Evidence(NamedTuple):
    """map.sum() + log_prior_ratio == scores[first] - scores[second], which index the classes."""

    image: np.ndarray  # as the model saw it
    map: np.ndarray
    log_prior_ratio: float
    scores: np.ndarray
    first: int
    second: int


def evidence_map(
    model: ImageClassifier, image: ArrayLike, first: Any = None, second: Any = None
) -> Evidence:
    """Which pixels speak for the label `first` (above 0), and which for `second` (below 0).

    `first` defaults to the prediction. `second` defaults to the best other class, also when it
    equals `first`. With styles, each class is represented by its best style for this image.
    """
    images = np.asarray(image)[None]
    scores = model.predict_joint_log_proba(images)[0]
    ranking = np.argsort(-scores, kind="stable").tolist()
    a = ranking[0] if first is None else _index(model, first)
    b = a if second is None else _index(model, second)
    b = b if b != a else next(c for c in ranking if c != a)
    [seen], [ratios], [rest] = model.explain(images, [a, b])
    prior = model.log_prior()
    return Evidence(seen, _spread(model, ratios), float(prior[a] - prior[b] + rest), scores, a, b)


def mean_evidence(model: ImageClassifier, images: np.ndarray, *pair: int) -> np.ndarray:
    """The mean map between two class indices, of up to 50 images, or 20 as styles are slow."""
    spaced = images[:: -(-len(images) // (20 if model.styles > 1 else 50))]
    return _spread(model, model.explain(spaced, list(pair))[1].mean(axis=0))


def imagine(model: ImageClassifier, label: Any, n: int = 8, seed: int = 0) -> np.ndarray:
    """Draw n images from a class's likelihoods, one feature at a time, independently."""
    features, rng = model.features_, np.random.default_rng(seed)
    disjoint = isinstance(features, Patches) and not features.overlap
    drawable = (disjoint or isinstance(features, Pixels)) and features.n_values <= 2**16
    if not (drawable and isinstance(model.part_, Counter)):
        raise InputError("Only pixels, ternary and disjoint patches up to 4×4 can be drawn.")
    pixels = features.pixels_read()
    codes = model.part_.sample(_index(model, label), n, model.k_, rng)
    bits = codes[..., None] >> np.arange(pixels.shape[1])[::-1] & 1
    images = np.zeros((n, np.prod(features.shape_)), np.uint8)
    images[:, pixels] = codes[..., None] if features.n_values == 3 else BLACK * bits
    return images.reshape(n, *features.shape_)


def _spread(model: ImageClassifier, ratios: np.ndarray) -> np.ndarray:
    """Share each feature's ratio evenly among the pixels that it reads."""
    pixels, shape = model.features_.pixels_read(), model.features_.shape_
    each = np.repeat(ratios / pixels.shape[1], pixels.shape[1])
    return np.bincount(pixels.ravel(), each, shape[0] * shape[1]).reshape(shape)


def _index(model: ImageClassifier, label: Any) -> int:
    if label not in (classes := model.classes_.tolist()):
        raise InputError(f"No class {label!r}; the classes are {classes}.")
    return classes.index(label)
