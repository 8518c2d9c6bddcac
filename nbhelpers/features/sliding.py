"""A sliding window: an object that stands off-centre is judged where it fits best."""

import numpy as np
from scipy import ndimage


def moved(images: np.ndarray, down: int, across: int) -> np.ndarray:
    return ndimage.shift(images, (0, down, across), order=0)


def find_background(scores_of_torn: np.ndarray) -> int:
    """The class that torn images resemble most often: the one that has no fixed shape."""
    return int(np.bincount(scores_of_torn.argmax(axis=-1).ravel()).argmax())


def torn(images: np.ndarray) -> np.ndarray:
    """The images with their left and right halves swapped."""
    return np.roll(images, images.shape[2] // 2, axis=2)


def best_view(scores: np.ndarray, background: int) -> np.ndarray:
    """Of scores (views, ..., classes), the view that speaks most against the background."""
    others = np.delete(scores, background, axis=-1).max(axis=-1, initial=-np.inf)
    return (others - scores[..., background]).argmax(axis=0)
