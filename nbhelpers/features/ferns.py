"""Ferns: small random groups of yes-or-no questions about edges."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from .sets import FeatureSet, image_blocks, join_bits

DIRECTIONS = 12
STEPS = 15  # to a level, so that sums of four pixels fit a signed byte
REACH = 3  # an edge map's pixel depends on the image's pixels up to this far away


@dataclass(eq=False, repr=False)
class Ferns(FeatureSet):
    """Each feature joins `bits` look-ups in the edge maps, about `spread` pixels from one point."""

    n_ferns: int = 1024
    bits: int = 10
    spread: float = 2
    seed: int = 0
    reads_fractions = True

    @property
    def n_values(self) -> int:
        return 2**self.bits

    def lay_out(self) -> None:
        rng, last = np.random.default_rng(self.seed), np.array(self.shape_) - 1
        centres = rng.uniform(0.075, 0.925, (self.n_ferns, 1, 2)) * last
        points = centres + rng.normal(0, self.spread, (self.n_ferns, self.bits, 2))
        self.rows_, self.columns_ = np.rint(points).clip(0, last).astype(int).T
        self.directions_ = rng.integers(DIRECTIONS, size=self.rows_.shape)  # (bits, n_ferns)

    def codes(self, images: np.ndarray) -> np.ndarray:
        codes = np.empty((self.n_ferns, len(images)), np.min_scalar_type(self.n_values - 1))
        for block in image_blocks(images, pixels=2**18):
            answers = edge_maps(images[block])[self.directions_, self.rows_, self.columns_]
            codes[:, block] = join_bits(list(answers), bits=1)
        return codes.T

    def pixels_read(self) -> np.ndarray:
        """The square round each look-up. A pixel that several of them read is listed as often."""
        down, across = np.indices((2 * REACH + 1,) * 2).reshape(2, -1, 1, 1) - REACH
        points = self.rows_ + down, self.columns_ + across
        return np.ravel_multi_index(points, self.shape_, "clip").reshape(-1, self.n_ferns).T


def edge_maps(images: np.ndarray) -> np.ndarray:
    """Is there an edge nearby that faces this way? (DIRECTIONS, rows, columns, n).

    Images come last, so that one look-up copies a whole run of memory.
    """
    sums = (images.transpose(1, 2, 0) * STEPS + np.float32(0.5)).astype(np.int8, "C")
    sums = np.pad(sums, [(REACH, REACH), (REACH, REACH), (0, 0)])
    sums = sums[1:] + sums[:-1]
    sums = sums[:, 1:] + sums[:, :-1]
    down, across = sums[2:, 1:-1] - sums[:-2, 1:-1], sums[1:-1, 2:] - sums[1:-1, :-2]
    faces = _directions_faced().take(down.view(np.uint8) * np.uint16(256) + across.view(np.uint8))
    for step in 1, 2:  # each edge spreads over 4×4 pixels
        faces = faces[step:] | faces[:-step]
        faces = faces[:, step:] | faces[:, :-step]
    return np.array([faces & (1 << direction) != 0 for direction in range(DIRECTIONS)])


@cache
def _directions_faced() -> np.ndarray:
    """For each pair of slopes, a bit for each direction within 22.5°, if it climbs 0.2 a pixel."""
    down, across = np.indices((256, 256)).astype(np.int8).reshape(2, -1, 1) / STEPS
    angles = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
    least = np.maximum(np.hypot(down, across) * 0.924, 1.6)
    faced = across * np.cos(angles) + down * np.sin(angles) > least
    return (faced @ (1 << np.arange(DIRECTIONS))).astype(np.uint16)
