"""A sliding window: an object that stands off-centre is judged where it fits best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..features.copies import moved
from .counter import Counter, Explanation
from .styles import Styled


@dataclass
class Sliding:
    """Judges the view that speaks most against the background: the class with no fixed shape."""

    part: Counter | Styled
    shifts: Sequence[int]
    background: int = 0

    @property
    def counter(self) -> Counter:
        return self.part.counter

    def fit(self, images: np.ndarray, labels: np.ndarray) -> Self | Counter | Styled:
        """Where no class is a background, images stay in place."""
        part, some = self.part.fit(images, labels), np.s_[:: len(images) // 200 + 1]
        images, truth = images[some], np.unique(labels, return_inverse=True)[1][some]
        as_torn = part.scores(np.roll(images, images.shape[2] // 2, axis=2), [1])[0].argmax(axis=1)
        slid = replace(self, part=part, background=int(np.bincount(as_torn).argmax()))
        takes_all = all((as_torn[truth == c] == slid.background).mean() > 0.5 for c in set(truth))
        right = [(each.scores(images, [1])[0].argmax(1) == truth).mean() for each in (part, slid)]
        return slid if takes_all and right[1] >= right[0] - 0.02 else part

    def scores(self, images: np.ndarray, ks: Sequence[float]) -> np.ndarray:
        scores, chosen = self._by_view(images, ks)
        return np.take_along_axis(scores, chosen[None, ..., None], axis=0)[0]

    def explain(self, images: np.ndarray, pair: list[int], k: float) -> Explanation:
        [chosen] = self._by_view(images, [k])[1]
        views = [moved(x[None], 0, self.shifts[i]) for x, i in zip(images, chosen, strict=True)]
        return self.part.explain(np.vstack(views), pair, k)

    def _by_view(self, images: np.ndarray, ks: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
        """The scores (views, ks, n, classes), and the best view (ks, n)."""
        scores = np.array([self.part.scores(moved(images, 0, by), ks) for by in self.shifts])
        others = np.delete(scores, self.background, axis=-1).max(axis=-1, initial=-np.inf)
        return scores, (others - scores[..., self.background]).argmax(axis=0)
