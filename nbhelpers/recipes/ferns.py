"""Random ferns (Özuysal, Fua and Lepetit): groups of yes-or-no questions about a neighbourhood.

The maps that they look into have the images last, so that one look-up copies a run of memory.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..errors import InputError
from ..features import MAX_PATCH_AREA, FeatureSet, join_bits
from ..images import image_batches

MAX_FERNS = 2**16
PIXELS_AT_ONCE = 2**17  # each pixel becomes a dozen maps or more
MARGIN = 0.075  # ferns are centred at least this share of a side from the border
REACH = 3  # a map's pixel depends on the image's pixels up to this far away
DIRECTIONS = 12
STEPS = 15  # to a level, so that sums of four pixels fit a signed byte
LEAST_SLOPE = 1.6  # of those sums over two pixels, which is 0.2 levels a pixel
WITHIN = 0.924  # the cosine of 22.5°


@dataclass(eq=False, repr=False)
class Ferns(FeatureSet):
    """Each feature joins `bits` look-ups in the edge maps, about `spread` pixels from one point."""

    n_ferns: int = 1024
    bits: int = 10
    spread: float = 2
    seed: int = 0
    reads_fractions = True

    def count_values(self) -> int:
        return 2**self.bits

    def lay_out(self) -> None:
        self.scatter(np.random.default_rng(self.seed), self.spread, DIRECTIONS)

    def scatter(self, rng: np.random.Generator, spread: float | np.ndarray, n_maps: int) -> None:
        """Choose each look-up's map, row and column. Each array is (bits, n_ferns)."""
        if not (1 <= self.n_ferns <= MAX_FERNS and 1 <= self.bits <= MAX_PATCH_AREA):
            raise InputError(f"Take up to {MAX_FERNS:,} ferns, of up to {MAX_PATCH_AREA} bits.")
        last = np.array(self.shape_) - 1
        centres = rng.uniform(MARGIN, 1 - MARGIN, (self.n_ferns, 1, 2)) * last
        points = centres + rng.normal(0, spread, (self.n_ferns, self.bits, 2))
        self.rows_, self.columns_ = np.rint(points).clip(0, last).astype(int).T
        self.maps_ = rng.integers(n_maps, size=self.rows_.shape)

    def answers(self, images: np.ndarray) -> list[np.ndarray]:
        """For each bit, yes or no: (n_ferns, n)."""
        return list(self.look_up(edge_maps(images)))

    def look_up(self, maps: np.ndarray) -> np.ndarray:
        """(n_maps, rows, columns, n) to (bits, n_ferns, n)."""
        places = np.ravel_multi_index((self.maps_, self.rows_, self.columns_), maps.shape[:3])
        return maps.reshape(-1, maps.shape[3]).take(places, axis=0)

    def codes(self, images: np.ndarray) -> np.ndarray:
        codes = np.empty((self.n_ferns, len(images)), np.min_scalar_type(self.n_values - 1))
        for batch in image_batches(images, pixels=PIXELS_AT_ONCE):
            answers = [answer.view(np.uint8) for answer in self.answers(images[batch])]
            codes[:, batch] = join_bits(answers, bits=1)
        return codes.T

    def pixels_read(self) -> np.ndarray:
        """The square round each look-up. A pixel that several of them read is listed as often."""
        side = 2 * REACH + 1
        down, across = np.indices((side, side)).reshape(2, -1, 1, 1) - REACH
        points = self.rows_ + down, self.columns_ + across
        return np.ravel_multi_index(points, self.shape_, "clip").reshape(-1, self.n_ferns).T


def edge_maps(images: np.ndarray) -> np.ndarray:
    """Is there an edge nearby that faces this way? (DIRECTIONS, rows, columns, n)."""
    ink = (images * STEPS + np.float32(0.5)).astype(np.int8)
    sums = framed(ink.transpose(1, 2, 0), REACH)
    sums = sums[1:] + sums[:-1]
    sums = sums[:, 1:] + sums[:, :-1]
    down = sums[2:, 1:-1] - sums[:-2, 1:-1]
    across = sums[1:-1, 2:] - sums[1:-1, :-2]
    slopes = down.view(np.uint8) * np.uint16(256) + across.view(np.uint8)
    faces = _directions_faced().take(slopes)
    for step in 1, 2:  # each edge spreads over 4×4 pixels
        faces = faces[step:] | faces[:-step]
        faces = faces[:, step:] | faces[:, :-step]
    maps = np.empty((DIRECTIONS, *faces.shape), bool)
    for direction in range(DIRECTIONS):
        np.not_equal(faces & (1 << direction), 0, out=maps[direction])
    return maps


def framed(plane: np.ndarray, width: int) -> np.ndarray:
    """(rows, columns, n) in a frame of zeros. np.pad takes longer to start than to copy."""
    rows, columns, n = plane.shape
    larger = np.zeros((rows + 2 * width, columns + 2 * width, n), plane.dtype)
    larger[width:-width, width:-width] = plane
    return larger


@cache
def _directions_faced() -> np.ndarray:
    """For each pair of slopes, a bit for each direction that the edge faces."""
    down, across = np.indices((256, 256)).astype(np.int8).reshape(2, -1, 1) / STEPS
    angles = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
    least = np.maximum(np.hypot(down, across) * WITHIN, LEAST_SLOPE)
    faced = across * np.cos(angles) + down * np.sin(angles) > least
    return (faced @ (1 << np.arange(DIRECTIONS))).astype(np.uint16)
