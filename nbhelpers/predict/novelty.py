"""A novelty score: how unlike a class's training images is an image?

A classifier only says which class fits best, even where none fits. So each class also gets a
Gaussian (probabilistic PCA) over a histogram of the image's oriented gradients.
Model files hold these Gaussians, so the meaning of `describe` is fixed.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from ..images import image_batches
from ..recipes.steps import normalise, shrink

DIRECTIONS, CELLS = 8, 7  # the image is seen as CELLS × CELLS overlapping cells
BLUR = 0.7  # pixels
FACING = 0.7  # an edge counts for the directions whose cosine with its own exceeds this
N_AXES = 20  # the ways in which a class varies most; all others share one variance
LEAST_VARIANCE = 1e-5


@dataclass(frozen=True)
class Novelty:
    means: np.ndarray  # (n_classes, length of a description)
    axes: np.ndarray  # (n_classes, length, N_AXES), each scaled by how usual it is

    @classmethod
    def fit(cls, descriptions: np.ndarray, truth: np.ndarray, n_classes: int) -> Self:
        length = descriptions.shape[1]
        means = np.zeros((n_classes, length), np.float32)
        axes = np.zeros((n_classes, length, N_AXES), np.float32)
        for c in np.unique(truth):
            own = descriptions[truth == c]
            means[c] = own.mean(axis=0)
            offsets = own - means[c]
            variances, directions = np.linalg.eigh(offsets.T @ offsets / len(own))
            rest = max(variances[:-N_AXES].mean(), LEAST_VARIANCE)
            discount = 1 - rest / variances[-N_AXES:].clip(rest)
            axes[c] = directions[:, -N_AXES:] * np.sqrt(discount)
        return cls(means, axes)

    def scores(self, descriptions: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """Each image's squared Mahalanobis distance from its class's mean, up to a factor."""
        distances = np.empty(len(descriptions))
        for c in np.unique(classes):
            own = descriptions[classes == c]
            offsets = own - self.means[c]
            usual = offsets @ self.axes[c]
            usual[~own.any(axis=1)] = 0  # being blank is no usual variation
            distances[classes == c] = (offsets**2).sum(axis=1) - (usual**2).sum(axis=1)
        return distances


def describe(images: np.ndarray) -> np.ndarray:
    """A vector of length 1 for each image, whatever its size, slant and strength of ink."""
    parts = [_described(images[rows]) for rows in image_batches(images, pixels=2**19)]
    return np.concatenate(parts)


def _described(images: np.ndarray) -> np.ndarray:
    upright = ndimage.gaussian_filter(normalise(shrink(images)), (0, BLUR, BLUR))
    framed = np.pad(upright, [(0, 0), (1, 1), (1, 1)])
    down = framed[:, 2:, 1:-1] - framed[:, :-2, 1:-1]
    across = framed[:, 1:-1, 2:] - framed[:, 1:-1, :-2]
    least = FACING * np.hypot(down, across)
    rows, columns = (_cells(side) for side in upright.shape[1:])

    maps = []
    for angle in np.arange(DIRECTIONS, dtype=np.float32) * 2 * np.pi / DIRECTIONS:
        facing = across * np.cos(angle) + down * np.sin(angle) - least
        maps.append(rows @ facing.clip(0) @ columns.T)
    vectors = np.sqrt(np.stack(maps, axis=1).reshape(len(images), -1))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)


def _cells(side: int) -> np.ndarray:
    """Each cell's weight for each pixel along one side: (CELLS, side)."""
    places = (np.arange(side) + 0.5) * CELLS / side  # in cells
    middles = np.arange(CELLS)[:, None] + 0.5
    return np.exp(-2 * (places - middles) ** 2).astype(np.float32)
