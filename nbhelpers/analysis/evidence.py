"""What a fitted model has learned, and why it decides as it does, as arrays over the pixels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..bayes.classifier import ImageClassifier
from ..errors import InputError
from ..features.sets import BLACK, Patches, Pixels
from ..recipes import make_classifier


@dataclass(frozen=True)
class Evidence:
    """map.sum() + log_prior_ratio == scores[first] - scores[second].

    `image` is what the model saw, and `first` and `second` index its classes_.
    """

    image: np.ndarray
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
    seen = model.seen(images)
    ratios, prior_ratios = _ratios(model, seen, a, b)
    spread = _spread(model, ratios[0])
    return Evidence(seen[0], spread, float(prior_ratios[0]), scores, a, b)


def mean_evidence(
    model: ImageClassifier, images: np.ndarray, first: int, second: int
) -> np.ndarray:
    """The mean evidence map of up to 100 evenly spaced images, between two class indices."""
    spaced = images[np.unique(np.linspace(0, len(images) - 1, 100).astype(int))]
    return _spread(model, _ratios(model, model.seen(spaced), first, second)[0].mean(axis=0))


def ink_log_likelihoods(images: np.ndarray, labels: np.ndarray, k: float) -> np.ndarray:
    """log P(F = 1 | c) of single pixels: (n_classes, rows, columns)."""
    bayes = make_classifier("pixels", k).fit(images, labels).bayes_
    all_ink = np.ones((1, images[0].size), np.uint8)
    return bayes.log_likelihood(all_ink)[0].T.reshape(-1, *images.shape[1:])


def imagine(model: ImageClassifier, label: Any, n: int = 8, seed: int = 0) -> np.ndarray:
    """Draw n images from a class's likelihoods, one feature at a time, independently."""
    features, rng = model.features_, np.random.default_rng(seed)
    disjoint = isinstance(features, Patches) and not features.overlap
    if (
        not (disjoint or isinstance(features, Pixels))
        or features.n_values > 2**16
        or model.styles > 1
    ):
        raise InputError(
            "Only pixels, ternary and disjoint patches of up to 16 pixels can be drawn."
        )
    values, pixels = np.arange(features.n_values), features.pixels_read()
    images = np.zeros((n, np.prod(features.shape_)), np.uint8)
    for feature, read in enumerate(pixels):
        weights = model.bayes_.table_.of_feature(feature)[:, _index(model, label)] + model.k_
        codes = rng.choice(values, (n, 1), p=weights / weights.sum())
        bits = codes >> np.arange(len(read))[::-1] & 1
        images[:, read] = codes if features.n_values == 3 else BLACK * bits
    return images.reshape(n, *features.shape_)


def _ratios(
    model: ImageClassifier, seen: np.ndarray, first: int, second: int
) -> tuple[np.ndarray, np.ndarray]:
    """The log-likelihood ratio of each image's features, and the log prior ratio of each image."""
    codes, share = model.features_.transform(seen), model.log_style_share()
    by_style = model.bayes_.summed_log_likelihood(codes, [model.k_])[0] + share
    a, b = (np.where(model.owner_ == c, by_style, -np.inf).argmax(axis=1) for c in (first, second))
    ratios = np.empty(codes.shape)
    for pair in set(zip(a, b, strict=True)):
        rows = (a == pair[0]) & (b == pair[1])
        ratios[rows] = model.bayes_.log_likelihood(codes[rows], list(pair)) @ [1, -1]
    prior = model.log_prior()
    return ratios, prior[first] - prior[second] + share[a] - share[b]


def _spread(model: ImageClassifier, ratios: np.ndarray) -> np.ndarray:
    """Share each feature's ratio evenly among the pixels that it reads."""
    pixels, shape = model.features_.pixels_read(), model.features_.shape_
    each = np.repeat(ratios / pixels.shape[1], pixels.shape[1])
    return np.bincount(pixels.ravel(), each, shape[0] * shape[1]).reshape(shape)


def _index(model: ImageClassifier, label: Any) -> int:
    if label not in (classes := model.classes_.tolist()):
        raise InputError(f"No class {label!r}; the classes are {classes}.")
    return classes.index(label)
