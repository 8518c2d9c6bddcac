"""Marks that come in from the border, and so are no ink. Images are (n, rows, columns)."""

import numpy as np
from scipy import ndimage

SHORTEST_RUN = 3  # pixels of a backdrop: fewer may be an object's own edge on the border
STRETCH = 4  # a ruled line climbs by at most one pixel in so many


def backdrop(ink: np.ndarray, gentle: np.ndarray) -> np.ndarray:
    """Whether each pixel is reached from a side in a straight run, by `gentle` steps alone."""
    found = np.zeros(ink.shape, bool)
    for turns in range(4):
        turned = np.rot90(ink, turns, axes=(1, 2))
        is_gentle = abs(np.diff(turned, axis=1, prepend=turned[:, :1])) <= gentle
        reached = np.logical_and.accumulate(is_gentle, axis=1)
        reached &= is_gentle[:, :SHORTEST_RUN].all(axis=1, keepdims=True)
        found |= np.rot90(reached, -turns, axes=(1, 2))
    return found


def ruling(ink: np.ndarray, grain: np.ndarray) -> np.ndarray:
    """For each pixel, the strength of the level or upright line that it lies on.

    `grain` has the shape (n, 1, 1). Lines that are no stronger are not looked for.
    """
    upright = _level_lines(ink.swapaxes(1, 2), grain).swapaxes(1, 2)
    return np.maximum(_level_lines(ink, grain), upright)


def _level_lines(ink: np.ndarray, grain: np.ndarray) -> np.ndarray:
    at_each_side = ink[..., [0, -1]].max(axis=1, keepdims=True)
    at_both_sides = at_each_side.min(axis=2, keepdims=True)
    crossed = (at_both_sides > grain).ravel()
    lines = np.zeros_like(ink)
    if crossed.any():
        # A tilted line may leave by the top or the bottom, so it goes on in a row outside.
        outside = at_both_sides[crossed]
        row = outside.repeat(ink.shape[2], axis=2)
        taller = np.concatenate([row, ink[crossed], row], axis=1)
        lines[crossed] = _best_paths(taller)
    return lines


def _best_paths(ink: np.ndarray) -> np.ndarray:
    """For each pixel of the inner rows, the strength of its best path from left to right."""
    pairs = ink[:, :-1] + ink[:, 1:]  # a tilted line spreads its strength over two rows
    columns = np.moveaxis(pairs, 2, 0).copy()
    stretches = [
        columns[start : start + STRETCH].min(axis=0) for start in range(0, len(columns), STRETCH)
    ]
    from_left = _reached(stretches)
    from_right = _reached(stretches[::-1])[..., ::-1]
    through = np.minimum(from_left, from_right)
    of_either_pair = np.maximum(through[:, :-1], through[:, 1:])
    return of_either_pair.repeat(STRETCH, axis=2)[..., : len(columns)]


def _reached(stretches: list[np.ndarray]) -> np.ndarray:
    """A path is as strong as its faintest stretch, so one that breaks off counts for nothing."""
    reached = [stretches[0]]
    for stretch in stretches[1:]:
        best_before = ndimage.maximum_filter1d(reached[-1], 3, axis=1)
        reached.append(np.minimum(stretch, best_before))
    return np.stack(reached, axis=2)
