"""Which pixels a feature reads. For a user's feature set, that is found by trial."""

import numpy as np

from ..features import FeatureSet
from ..images import BLACK, FULL_INK

DENSITIES = np.linspace(0, 1, 40)  # of the random images
REDRAWN_DENSITY = 0.4


def pixels_read(features: FeatureSet) -> np.ndarray:
    """Flat pixel indices: (n_features, pixels in a feature)."""
    if hasattr(features, "pixels_read"):
        return features.pixels_read()
    grid = features.pixel_grid()
    height = len(grid)
    boxes = [grid[np.ix_(lines[:height], lines[height:])] for lines in _lines_read(features).T]
    longest = max(box.size for box in boxes) or grid.size
    return np.array([np.resize(box if box.size else grid, longest) for box in boxes])


def _lines_read(features: FeatureSet) -> np.ndarray:
    """Whether redrawing a row, or a column, ever changes a code: (rows + columns, n_features)."""
    rng = np.random.default_rng(0)
    darkest = FULL_INK if features.reads_grey else BLACK
    down, across = np.indices(features.shape_)
    rows = [down == row for row in np.unique(down)]
    columns = [across == column for column in np.unique(across)]

    def random_image(density: float) -> np.ndarray:
        levels = rng.binomial(BLACK, density, features.shape_)
        return (levels * darkest // BLACK).astype(np.uint8)

    changed = np.array(False)
    for density in DENSITIES:
        image = random_image(density)
        redrawn = np.where(rows + columns, random_image(REDRAWN_DENSITY), image)
        changed = changed | (features.transform(redrawn) != features.transform(image[None]))
    return changed
