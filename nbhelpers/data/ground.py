"""The ground is what is left of an image when its ink is rubbed out.

Images are (n, rows, columns) of 0 to 255. `reach` is the side of a square that fits into no ink.
"""

import numpy as np

from .clutter import backdrop, ruling

STROKE_REACH = 1 / 3  # of an image's side: wider than any pen, narrower than a shadow
STRONG = 128  # a fainter area may always be a shadow
SHADOW_SHARE = 0.75  # so may one below this share of the image's strongest ink
CLUTTER_SHARE = 0.6  # of the ink's strength: grain, ruled lines and the fringes of ink are fainter
GRAIN = 6  # grain stays below so many typical steps between neighbours
ABOVE_GRAIN = 1.75  # a faint image is blank unless its strongest mark is so many times as strong
GENTLE_STEPS = 2  # a backdrop's grain stays within so many typical steps
GENTLE_RISE = 1 / 3  # its slope gains at most this share of the ink's strength across the image
LEAST_ROOM = 64  # on a ground that is nearly white, grain would else become full ink
EDGE = 32  # a step of so many greys is an edge, and a steeper one counts no more


def stroke_reach(side: int) -> int:
    return max(1, round(STROKE_REACH * side))


def lean(grey: np.ndarray, reach: int) -> np.ndarray:
    """Up to 1 if an image's ink is lighter than its ground, and down to -1 if it is darker.

    Without its ink an image is plain. Rubbing out the other tone leaves the ink's edges.
    """
    without_light = _roughness(_rubbed_out(grey, reach))
    without_dark = _roughness(_rubbed_out(255 - grey, reach))
    return (without_dark - without_light) / (without_dark + without_light + 1)


def remove_ground(light: np.ndarray, reach: int, ruled: bool, faintest: float) -> np.ndarray:
    """The ink of images that are light on dark, without tint, shadows, grain and clutter.

    Clutter is lines that run right across, if the ground may be `ruled`. Where an object may run
    across too, it is the backdrop beside it. Strong marks stay whatever their shape, but an image
    with nothing above `faintest` has none.
    """
    darkest = light.min(axis=(1, 2), keepdims=True)
    contrast = light.max(axis=(1, 2), keepdims=True) - darkest
    ground = _rubbed_out(light, reach)
    is_ink = ground - darkest > np.maximum(SHADOW_SHARE * contrast, STRONG)
    ink = _above(light, np.where(is_ink, darkest, ground))

    step = _typical_step(ink)
    grain = GRAIN * step
    strongest = ink.max(axis=(1, 2), keepdims=True)
    if ruled:
        is_clutter = ink <= grain + ruling(ink, grain)
    else:
        gentle = GENTLE_STEPS * step + GENTLE_RISE * strongest / reach
        is_clutter = (ink <= grain) | backdrop(ink, gentle)
    is_strong = (ink > CLUTTER_SHARE * strongest) & (strongest > faintest)
    has_a_mark = (strongest > ABOVE_GRAIN * grain) | (contrast > STRONG)
    return np.where(has_a_mark & (is_strong | ~is_clutter), ink, 0)


def sides(images: np.ndarray) -> list[np.ndarray]:
    """Top, bottom, left and right."""
    return [images[..., 0, :], images[..., -1, :], images[..., 0], images[..., -1]]


def border(images: np.ndarray) -> np.ndarray:
    return np.concatenate(sides(images), axis=-1)


def corners(images: np.ndarray) -> np.ndarray:
    return images[..., [0, 0, -1, -1], [0, -1, 0, -1]]


def box(inked: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each image's first and last inked row, and column. A blank image's box is the whole."""
    top, bottom = _first_and_last(inked.max(axis=2))
    left, right = _first_and_last(inked.max(axis=1))
    return top, bottom, left, right


def _first_and_last(inked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first = inked.argmax(axis=1)
    from_the_end = inked[:, ::-1].argmax(axis=1)
    return first, inked.shape[1] - 1 - from_the_end


def _rubbed_out(light: np.ndarray, reach: int) -> np.ndarray:
    """Without the light marks that the square does not fit into: a morphological opening.

    Each square takes its darkest grey, and each pixel then the lightest square that covers it.
    A square is a run of rows by a run of columns, so each of the two steps takes two passes.
    """
    outside = [(0, 0), (reach - 1, reach - 1), (0, 0)]  # a shadow goes on there
    darkest = _of_runs(np.minimum, np.pad(light, outside, "edge"), reach)
    turned = np.pad(darkest.swapaxes(1, 2), outside, "edge")
    squares = _of_runs(np.minimum, turned, reach)
    lightest = _of_runs(np.maximum, squares, reach)
    return _of_runs(np.maximum, lightest.swapaxes(1, 2).copy(), reach)


def _of_runs(choose: np.ufunc, images: np.ndarray, length: int) -> np.ndarray:
    """The extreme of every run of so many rows. Doubling is several times as fast as SciPy."""
    covered = 1
    while covered < length:
        more = min(covered, length - covered)
        images = choose(images[:, :-more], images[:, more:])
        covered += more
    return images


def _above(light: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """Ink is a share of the room between ground and 255, since a shadow takes contrast away."""
    ground = ground.astype(np.float32)
    room = np.maximum(255 - ground, LEAST_ROOM)
    return (light - ground) * (255 / room)


def _typical_step(ink: np.ndarray) -> np.ndarray:
    """Between neighbours along each image's border."""
    steps = abs(np.diff(border(ink)))
    return np.median(steps, axis=1)[:, None, None]


def _roughness(grey: np.ndarray) -> np.ndarray:
    """Squares make a few edges count for more than a gentle slope."""
    grey = grey.astype(np.float32)
    total = np.zeros(len(grey))
    for axis in 1, 2:
        steps = np.diff(grey, axis=axis).clip(-EDGE, EDGE).reshape(len(grey), -1)
        total += np.vecdot(steps, steps)
    return total
