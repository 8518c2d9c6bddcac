"""Styles: clusters of similar images within a class. Each is a Naive Bayes class of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isqrt
from typing import Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.extmath import randomized_svd

from ..features.blocks import image_blocks
from ..features.ferns import edge_maps
from .counter import Counter, Explanation, log_ratios
from .counts import CountTable
from .model import summed_log_likelihood

IMAGES_PER_STYLE = 10
MEMBERS = 8
DIMENSIONS = 24  # k-means runs on so many principal components, which is far quicker


@dataclass
class Styled:
    """A class scores as its best style. So that no one grouping decides, several members each take
    a share of the features and find their own styles, and their scores are added."""

    counter: Counter
    styles: int
    tables: Sequence[CountTable] = ()

    def fit(self, images: np.ndarray, labels: np.ndarray) -> Self:
        truth = np.unique(labels, return_inverse=True)[1]
        targets = truth * self.styles + find_styles(images, truth, self.styles, self.counter.seed)
        counter = replace(self.counter, features=clone(self.counter.features).fit(images, labels))
        tables = [CountTable() for _ in counter.codes(images[:1])[0, :MEMBERS]]
        for codes, rows, V in counter.batches(images):
            for i, table in enumerate(tables):
                table.add(codes[:, i::MEMBERS], targets[i, rows], V)
        return replace(self, counter=counter, tables=[table.settle() for table in tables])

    def scores(self, images: np.ndarray, ks: Sequence[float]) -> np.ndarray:
        codes, total = self.counter.codes(images), []
        for i, table in enumerate(self.tables):
            by_style = summed_log_likelihood(table, codes[:, i::MEMBERS], ks) + self._share(table)
            starts = np.unique(table.classes // self.styles, return_index=True)[1]
            total.append(np.maximum.reduceat(by_style, starts, axis=2))
        return np.sum(total, axis=0)

    def explain(self, images: np.ndarray, pair: list[int], k: float) -> Explanation:
        """Each class is represented by its best style; the rest is the ratio of their shares."""
        codes = self.counter.codes(images)
        ratios, rest = np.empty(codes.shape), np.zeros(len(images))
        for i, table in enumerate(self.tables):
            share, owner, own = self._share(table), table.classes // self.styles, np.s_[i::MEMBERS]
            by_style = summed_log_likelihood(table, codes[:, own], [k])[0] + share
            best = np.transpose([np.where(owner == c, by_style, -np.inf).argmax(1) for c in pair])
            ratios[:, own] = log_ratios(table, codes[:, own], best, k)
            rest += share[best] @ [1, -1]
        return images, ratios, rest

    def _share(self, table: CountTable) -> np.ndarray:
        """log P(style | class)."""
        owner = table.classes // self.styles
        return np.log(table.class_count / np.bincount(owner, table.class_count)[owner])


def find_styles(images: np.ndarray, truth: np.ndarray, most: int, seed: int) -> np.ndarray:
    """Each image's style, below `most`, by k-means on its class's edge maps: (MEMBERS, n)."""
    from sklearn.cluster import KMeans  # only recipes should wait for this import

    styles, rng = np.zeros((MEMBERS, len(images)), int), np.random.RandomState(seed)
    for c in np.flatnonzero(np.bincount(truth) >= 2 * IMAGES_PER_STYLE):
        own = images[truth == c]
        maps = [edge_maps(own[rows])[:, ::2, ::2] for rows in image_blocks(own, 2**17)]
        points = np.concatenate(maps, axis=-1).reshape(-1, len(own)).T
        distinct = len({point.tobytes() for point in points})
        n_styles = min(most, distinct, len(own) // IMAGES_PER_STYLE, isqrt(2 * len(own)))
        centred = points - points.mean(axis=0, dtype=np.float32)
        axes, lengths, _ = randomized_svd(centred, DIMENSIONS, n_iter=1, random_state=rng)
        for member in styles:
            means = KMeans(n_styles, n_init=1, random_state=rng)
            member[truth == c] = means.fit_predict(axes * lengths)
    return styles
