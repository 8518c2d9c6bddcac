"""Ferns that read grey. Each asks whether a map, at one point, is stronger than it usually is."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..images import FULL_INK, check_images
from .ferns import Ferns, framed

N_MAPS = 27
WIDTHS = (0.5, 1, 1.8)  # a fern is narrow, middling or wide
SAMPLE_PIXELS = 2**18  # the thresholds come from this many: 334 images of 28×28
HIGHEST_RANK = 0.8  # a threshold is a value that at least a fifth of the non-zero ones exceed
# The root brings out faint texture. With a top of 100, sums over 81 pixels fit 16 bits.
ROOT = np.rint(100 * np.sqrt(np.arange(FULL_INK + 1) / FULL_INK)).astype(np.int16)


@dataclass(eq=False, repr=False)
class GreyFerns(Ferns):
    """Each feature joins `bits` look-ups, about `spread` times the image's side from one point."""

    n_ferns: int = 4096
    bits: int = 6
    spread: float = 0.1
    reads_grey = True
    reads_fractions = False

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        images = check_images(X, grey=True)
        self.shape_ = images.shape[1:]
        rng = np.random.default_rng(self.seed)
        widths = rng.choice(WIDTHS, (self.n_ferns, 1, 1))
        self.scatter(rng, self.spread * widths * self.shape_, N_MAPS)

        n_sampled = max(8, SAMPLE_PIXELS // images[0].size)
        sample = images[rng.permutation(len(images))[:n_sampled]]
        values = np.sort(self.look_up(grey_maps(np.rint(sample).astype(np.uint8))), axis=2)
        n_zeros = np.count_nonzero(values == 0, axis=2)
        ranks = n_zeros + (len(sample) - n_zeros) * rng.uniform(0, HIGHEST_RANK, n_zeros.shape)
        below = (ranks - 1).clip(0).astype(int)
        self.thresholds_ = np.take_along_axis(values, below[..., None], axis=2)
        return self

    def answers(self, images: np.ndarray) -> list[np.ndarray]:
        return list(self.look_up(grey_maps(images)) > self.thresholds_)


def grey_maps(images: np.ndarray) -> np.ndarray:
    """The ink, and 13 measures that are each summed near and widely: (N_MAPS, rows, columns, n)."""
    ink = framed(ROOT.take(images.transpose(1, 2, 0)), 1)
    centre = ink[1:-1, 1:-1]
    above, below = ink[:-2, 1:-1], ink[2:, 1:-1]
    left, right = ink[1:-1, :-2], ink[1:-1, 2:]
    measures = [
        *_edges(below - above, right - left),
        *_curves(2 * centre - above - below, 2 * centre - left - right),
        centre,
    ]
    maps = np.empty((N_MAPS, *centre.shape), np.int16)
    maps[-1] = centre
    for number, measure in enumerate(measures):
        near, wide = maps[2 * number], maps[2 * number + 1]
        _sum_3x3(measure, out=near)
        _sum_3x3(near, out=wide)
    return maps


def _edges(down: np.ndarray, across: np.ndarray) -> list[np.ndarray]:
    """A slope, split between the nearest two of eight directions."""
    up, back = -down, -across
    steep, flat = abs(down), abs(across)
    straight = [down - flat, up - flat, across - steep, back - steep]
    diagonal = [np.minimum(one, other) for one in (down, up) for other in (across, back)]
    return [_positive(strength) for strength in straight + diagonal]


def _curves(upright: np.ndarray, level: np.ndarray) -> list[np.ndarray]:
    """How much the ink bends in each direction, and how much it peaks or dips."""
    both = upright + level
    return [abs(upright), abs(level), _positive(both), _positive(-both)]


def _positive(values: np.ndarray) -> np.ndarray:
    """Against a row of zeros, this is several times as fast as against the number 0."""
    return np.maximum(values, np.zeros(values.shape[1:], values.dtype))


def _sum_3x3(plane: np.ndarray, out: np.ndarray) -> None:
    columns = plane.copy()
    columns[1:] += plane[:-1]
    columns[:-1] += plane[1:]
    out[:] = columns
    out[:, 1:] += columns[:, :-1]
    out[:, :-1] += columns[:, 1:]
