"""Plain Naive Bayes on images. Like the parts that wrap it, it has fit, scores and explain."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from ..features.blocks import image_blocks
from ..features.sets import FeatureSet
from .checks import check_values, whole_numbers
from .counts import CountTable
from .model import log_likelihood, summed_log_likelihood

Copies = Callable[[np.ndarray, np.random.Generator], Iterator[np.ndarray]]
# The images as seen, each feature's log-likelihood ratio (n, n_features), and any rest (n,).
Explanation = tuple[np.ndarray, np.ndarray, np.ndarray]
BATCH = 2**15  # rows counted at once; few large batches are quicker than many small ones


@dataclass
class Counter:
    """Counts the codes of the training images, and of their copies."""

    features: FeatureSet
    copies: Copies | None = None
    seed: int = 0
    table: CountTable = field(default_factory=CountTable)

    @property
    def counter(self) -> Self:
        return self

    @property
    def only_counts(self) -> bool:
        """Whether each training image adds its own counts, whatever the other images are."""
        return type(self.features).fit is FeatureSet.fit and not self.copies

    def fit(self, images: np.ndarray, labels: np.ndarray, announced: Any = None) -> "Counter":
        """A fitted copy."""
        fitted = Counter(clone(self.features).fit(images, labels), self.copies, self.seed)
        fitted.add(images, labels, announced).table.settle()
        return fitted

    def add(self, images: np.ndarray, labels: np.ndarray, announced: Any = None) -> Self:
        for codes, rows, V in self.batches(images):
            self.table.add(codes, labels[rows], V, announced)
        return self

    def without(self, images: np.ndarray, labels: np.ndarray) -> Self:
        """The model as if these training images had not been counted, with no need to refit."""
        return replace(self, table=self.table.without(self.codes(images), labels))

    def scores(self, images: np.ndarray, ks: Sequence[float]) -> np.ndarray:
        """Σ log P(F = v | c) for each k: (len(ks), n, n_classes)."""
        return summed_log_likelihood(self.table, self.codes(images), ks)

    def explain(self, images: np.ndarray, pair: list[int], k: float) -> Explanation:
        return images, log_ratios(self.table, self.codes(images), pair, k), np.zeros(len(images))

    def sample(self, index: int, n: int, k: float, rng: np.random.Generator) -> np.ndarray:
        """Codes (n, n_features) drawn from the likelihoods of the class with this index."""
        weights = (self.table.of_feature(f)[:, index] + k for f in range(self.table.n_features))
        return np.transpose([rng.choice(len(w), n, p=w / w.sum()) for w in weights])

    def codes(self, images: np.ndarray) -> np.ndarray:
        return whole_numbers(self.features.transform(images))

    def batches(self, images: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
        """Codes of the images and their copies, the index of the image behind each row, and V."""
        rng, index = np.random.default_rng(self.seed), np.arange(len(images))
        for rows in image_blocks(images):
            copies = self.copies(images[rows], rng) if self.copies else ()
            versions = map(self.codes, chain([images[rows]], copies))
            while batch := list(islice(versions, BATCH // len(index[rows]) + 1)):
                codes = np.concatenate(batch) if len(batch) > 1 else batch[0]
                V = check_values(self.features.n_values, codes)
                yield codes, np.tile(index[rows], len(batch)), V


def log_ratios(table: CountTable, codes: np.ndarray, pairs: Any, k: float) -> np.ndarray:
    """log P(F = v | first class) − log P(F = v | second), for a pair a row: (n, n_features)."""
    pairs = np.reshape(pairs, (-1, 1, 2))
    counts = np.take_along_axis(table.lookup(codes), pairs, axis=2)
    return log_likelihood(counts, table.class_count[pairs], k, table.V) @ [1, -1]
