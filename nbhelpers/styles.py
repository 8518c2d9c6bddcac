"""Writing styles: clusters of similar images within a class."""

import numpy as np


def find_styles(images: np.ndarray, truth: np.ndarray, n_styles: int, seed: int) -> np.ndarray:
    """Each image's style, from 0 to n_styles - 1, by k-means on its class's pixels."""
    from sklearn.cluster import KMeans

    styles = np.zeros(len(images), int)
    for c in np.unique(truth):
        members = images[truth == c].reshape(-1, images[0].size).astype(np.float32)
        n_clusters = min(n_styles, len(np.unique(members, axis=0)))
        styles[truth == c] = KMeans(n_clusters, random_state=seed).fit_predict(members)
    return styles
