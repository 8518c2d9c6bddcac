"""Writing styles: clusters of similar images within a class."""

import numpy as np

from ..features.blocks import blocks
from ..features.ferns import edge_maps

IMAGES_PER_STYLE = 10


def find_styles(images: np.ndarray, truth: np.ndarray, most: int, seed: int) -> np.ndarray:
    """Each image's style, below `most`, by k-means on the edge maps of its class."""
    from sklearn.cluster import KMeans  # only recipes should wait for this import

    styles = np.zeros(len(images), int)
    for c in np.unique(truth):
        members = images[truth == c]
        maps = [edge_maps(members[rows])[:, ::2, ::2] for rows in blocks(len(members), 128)]
        points = np.concatenate(maps, axis=-1).reshape(-1, len(members)).T
        distinct = len({point.tobytes() for point in points})
        n_styles = min(most, distinct, max(1, len(members) // IMAGES_PER_STYLE))
        styles[truth == c] = KMeans(n_styles, n_init=1, random_state=seed).fit_predict(points)
    return styles
