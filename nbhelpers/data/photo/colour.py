"""A colour photograph as grey, such that ink shows even where it is as bright as its paper."""

import numpy as np
from PIL import Image
from scipy import ndimage

SIDE = 120  # pixels of the copy that tells the direction
NEIGHBOURHOOD = (15, 15, 1)


def along_strongest_colour(picture: Image.Image) -> np.ndarray:
    """The first principal component of the colours, as uint8. A grey picture stays as it is.

    Only departures from the neighbourhood count, so that uneven light does not decide.
    """
    picture = picture.convert("RGB")
    small = np.asarray(picture.reduce(1 + max(picture.size) // SIDE), np.float32)
    detail = (small - ndimage.uniform_filter(small, NEIGHBOURHOOD)).reshape(-1, 3)
    _, axes = np.linalg.eigh(detail.T @ detail)
    direction = axes[:, -1] if axes[:, -1].sum() >= 0 else -axes[:, -1]
    weights = direction / abs(direction).sum()
    offset = -255 * weights.clip(max=0).sum()  # so that no colour falls below 0
    return np.asarray(picture.convert("L", (*weights.tolist(), offset)))
