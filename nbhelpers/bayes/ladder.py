"""A ladder leads to a recipe one step at a time, and validation judges each rung."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, repeat
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from ..errors import InputError
from ..features.preparation import prepare
from . import search
from .checks import check_labels
from .classifier import ImageClassifier, as_levels

TRIAL_PIXELS = 2**23  # a climb tries its steps on a sample of this size: 10,700 images of 28×28
HELD_OUT = 2000


@dataclass(eq=False, repr=False)
class Climber(ImageClassifier):
    """An ImageClassifier whose `ladder_` tells how its steps were reached, with a dict a rung.

    stages: each lists steps to add to the name. The best is kept if it validates better.
    join, make: give the name with a step added, and the classifier that a name stands for.
    known_ks: if given, every step is kept, and leads to this classifier's own parameters. It holds
        each rung's k, by the fingerprint of any training data that was searched beforehand.
    """

    stages: Sequence[str] = ()
    join: Any = None
    make: Any = None
    known_ks: dict[str, Sequence[float]] | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        images, labels = as_levels(X), check_labels(y, X)
        if self.known_ks is None:
            self.ladder_ = list(self._climb(images, labels))
            *_, top = (rung["features"] for rung in self.ladder_ if rung["kept"])
            return self._fit(images, labels, self.make(top, seed=self.seed), self.k)
        ks = self.known_ks.get(fingerprint(images, labels)) if self.k == "cv" else None
        self._fit(images, labels, self, ks[-1] if ks else self.k)
        rungs = zip(accumulate(self.stages, self.join), ks or repeat(self.k_), strict=False)
        self.ladder_ = [{"features": name, "k": k, "kept": True} for name, k in rungs]
        return self

    def _climb(self, images: np.ndarray, labels: np.ndarray) -> Iterator[dict[str, Any]]:
        rows = _sample(labels, max(TRIAL_PIXELS // images[0].size, 500), self.seed)
        prepared, labels = cache(partial(prepare, images=images[rows])), labels[rows]
        ks: Any = search.COARSE_KS if self.k == "cv" else [self.k]
        top, record = "", -1.0
        for stage in tqdm(self.stages, "Climbing", unit="step", leave=False, delay=2):
            tried = {}
            for name in dict.fromkeys(self.join(top, step) for step in stage.split()):
                with suppress(InputError):  # such as a patch that does not fit
                    model = self.make(name, seed=self.seed)
                    data = model.part(), prepared(model.prepare), labels, self._folds, self.priors
                    tried[name] = search.accuracy_by_k(partial(search.out_of_fold, *data), ks)
            name = max(tried, key=lambda name: max(tried[name].values()))
            score = tried[name][k := search.best_k(tried[name])]
            yield {"features": name, "k": k, "validation": score, "kept": score > record}
            top, record = (name, score) if score > record else (top, record)

    def _folds(self, labels: np.ndarray) -> search.Folds:
        """Of five folds or more, only as many as it takes to hold out enough images."""
        folds = search.make_folds(labels, self.seed, max(5, len(labels) // HELD_OUT))
        return folds[: max(1, round(HELD_OUT / len(folds[0][1])))]


def fingerprint(images: np.ndarray, labels: np.ndarray) -> str:
    truth = np.unique(labels, return_inverse=True)[1].astype("<i8")
    return hashlib.sha256(images.tobytes() + truth.tobytes()).hexdigest()[:16]


def _sample(labels: np.ndarray, most: int, seed: int) -> np.ndarray:
    """About `most` rows, with each class's share, and at least ten of each where there are."""
    rng, share = np.random.default_rng(seed), most / len(labels)
    classes = (rng.permutation(np.flatnonzero(labels == c)) for c in np.unique(labels))
    return np.sort(np.hstack([rows[: max(10, round(share * len(rows)))] for rows in classes]))
