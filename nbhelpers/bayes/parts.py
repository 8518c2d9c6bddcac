"""The classifier's parts, which share fit, scores and explain: one counts, and two wrap it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from math import isqrt
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.extmath import randomized_svd

from ..features.ferns import edge_maps
from ..features.sets import FeatureSet, image_blocks
from ..features.steps import moved
from .checks import check_values, whole_numbers
from .counts import CountTable
from .model import log_likelihood, summed_log_likelihood

Copies = Callable[[np.ndarray, np.random.Generator], Iterator[np.ndarray]]
# The images as seen, each feature's log-likelihood ratio (n, n_features), and any rest (n,).
Explanation = tuple[np.ndarray, np.ndarray, np.ndarray]
BATCH = 2**15  # rows counted at once; few large batches are quicker than many small ones
IMAGES_PER_STYLE = 10
MEMBERS = 8
DIMENSIONS = 24  # k-means runs on so many principal components, which is far quicker


@dataclass
class Counter:
    """Counts the codes of the training images, and of their copies."""

    features: FeatureSet
    copies: Copies | None = None
    seed: int = 0
    table: CountTable = field(default_factory=CountTable)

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
                V = check_values(self.features.n_values, codes, type(self.features).__name__)
                yield codes, np.tile(index[rows], len(batch)), V


def log_ratios(table: CountTable, codes: np.ndarray, pairs: Any, k: float) -> np.ndarray:
    """log P(F = v | first class) − log P(F = v | second), for a pair a row: (n, n_features)."""
    pairs = np.reshape(pairs, (-1, 1, 2))
    counts = np.take_along_axis(table.lookup(codes), pairs, axis=2)
    return log_likelihood(counts, table.class_count[pairs], k, table.V) @ [1, -1]


@dataclass
class Styled:
    """A class scores as its best style. So that no one grouping decides, several members each take
    a share of the features and find their own styles, and their scores are added."""

    inner: Counter
    styles: int
    tables: Sequence[CountTable] = ()

    def fit(self, images: np.ndarray, labels: np.ndarray) -> Self:
        truth = np.unique(labels, return_inverse=True)[1]
        targets = truth * self.styles + find_styles(images, truth, self.styles, self.inner.seed)
        counter = replace(self.inner, features=clone(self.inner.features).fit(images, labels))
        tables = [CountTable() for _ in counter.codes(images[:1])[0, :MEMBERS]]
        for codes, rows, V in counter.batches(images):
            for i, table in enumerate(tables):
                table.add(codes[:, i::MEMBERS], targets[i, rows], V)
        return replace(self, inner=counter, tables=[table.settle() for table in tables])

    def scores(self, images: np.ndarray, ks: Sequence[float]) -> np.ndarray:
        codes, total = self.inner.codes(images), []
        for i, table in enumerate(self.tables):
            by_style = summed_log_likelihood(table, codes[:, i::MEMBERS], ks) + self._share(table)
            starts = np.unique(table.classes // self.styles, return_index=True)[1]
            total.append(np.maximum.reduceat(by_style, starts, axis=2))
        return np.sum(total, axis=0)

    def explain(self, images: np.ndarray, pair: list[int], k: float) -> Explanation:
        """Each class is represented by its best style; the rest is the ratio of their shares."""
        codes = self.inner.codes(images)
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
        maps = [edge_maps(own[rows])[:, ::2, ::2] for rows in image_blocks(own, pixels=2**17)]
        points = np.concatenate(maps, axis=-1).reshape(-1, len(own)).T
        distinct = len({point.tobytes() for point in points})
        n_styles = min(most, distinct, len(own) // IMAGES_PER_STYLE, isqrt(2 * len(own)))
        centred = points - points.mean(axis=0, dtype=np.float32)
        axes, lengths, _ = randomized_svd(centred, DIMENSIONS, n_iter=1, random_state=rng)
        for member in styles:
            means = KMeans(n_styles, n_init=1, random_state=rng)
            member[truth == c] = means.fit_predict(axes * lengths)
    return styles


@dataclass
class Sliding:
    """Judges the view that speaks most against the background: the class with no fixed shape."""

    inner: Counter | Styled
    shifts: Sequence[int]
    background: int = 0

    def fit(self, images: np.ndarray, labels: np.ndarray) -> Self | Counter | Styled:
        """Where no class is a background, images stay in place."""
        part, some = self.inner.fit(images, labels), np.s_[:: len(images) // 200 + 1]
        images, truth = images[some], np.unique(labels, return_inverse=True)[1][some]
        as_torn = part.scores(np.roll(images, images.shape[2] // 2, axis=2), [1])[0].argmax(axis=1)
        slid = replace(self, inner=part, background=int(np.bincount(as_torn).argmax()))
        takes_all = all((as_torn[truth == c] == slid.background).mean() > 0.5 for c in set(truth))
        right = [(each.scores(images, [1])[0].argmax(1) == truth).mean() for each in (part, slid)]
        return slid if takes_all and right[1] >= right[0] - 0.02 else part

    def scores(self, images: np.ndarray, ks: Sequence[float]) -> np.ndarray:
        scores, chosen = self._by_view(images, ks)
        return np.take_along_axis(scores, chosen[None, ..., None], axis=0)[0]

    def explain(self, images: np.ndarray, pair: list[int], k: float) -> Explanation:
        [chosen] = self._by_view(images, [k])[1]
        views = [moved(x[None], 0, self.shifts[i]) for x, i in zip(images, chosen, strict=True)]
        return self.inner.explain(np.vstack(views), pair, k)

    def _by_view(self, images: np.ndarray, ks: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
        """The scores (views, ks, n, classes), and the best view (ks, n)."""
        scores = np.array([self.inner.scores(moved(images, 0, by), ks) for by in self.shifts])
        others = np.delete(scores, self.background, axis=-1).max(axis=-1, initial=-np.inf)
        return scores, (others - scores[..., self.background]).argmax(axis=0)
