"""Ruled lines and bands: marks that run right across an image. Images are (n, rows, columns)."""

import numpy as np
from scipy import ndimage

RUN = 4  # a ruled line climbs by at most one pixel in so many


def ruling(ink: np.ndarray) -> np.ndarray:
    """For each pixel, the strength of the level or upright line that it lies on."""
    upright = _level_lines(ink.swapaxes(1, 2)).swapaxes(1, 2)
    return np.maximum(_level_lines(ink), upright)


def _level_lines(ink: np.ndarray) -> np.ndarray:
    """For each pixel, the strength of the best path through it from the left side to the right."""
    # A tilted line may leave by the top or the bottom. It goes on outside, as strong as it came in.
    at_sides = ink[..., [0, -1]].max(axis=1, keepdims=True)
    outside = at_sides.min(axis=2, keepdims=True)
    taller = np.pad(ink - outside, [(0, 0), (1, 1), (0, 0)]) + outside

    pairs = ndimage.correlate1d(taller, [1, 1], axis=1)  # a tilted line lies across two rows
    starts = range(0, ink.shape[2], RUN)
    stretches = [pairs[..., start : start + RUN].min(axis=2) for start in starts]
    from_left = _paths(stretches)
    from_right = _paths(stretches[::-1])[..., ::-1]
    through = np.minimum(from_left, from_right)
    both_rows = ndimage.maximum_filter1d(through, 2, axis=1, origin=-1)
    return both_rows.repeat(RUN, axis=2)[:, 1:-1, : ink.shape[2]]


def _paths(stretches: list[np.ndarray]) -> np.ndarray:
    """A path is as strong as its faintest stretch, so one that breaks off counts for nothing."""
    reached = [stretches[0]]
    for stretch in stretches[1:]:
        best_before = ndimage.maximum_filter1d(reached[-1], 3, axis=1)
        reached.append(np.minimum(stretch, best_before))
    return np.stack(reached, axis=2)
