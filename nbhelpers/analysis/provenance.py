"""Checksums of all that goes into a run. A stored run is used only where they are the same."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import scipy
import sklearn

from ..data.dataset import Dataset
from ..features import FeatureSet
from ..recipes.names import Recipe, parse_recipe
from ..recipes.training import fitted_copy, training_codes
from ..selection import check_foldable

PACKAGE = Path(__file__).parents[1]
SAMPLE = 20  # images on which a built-in feature set is tried out


def provenance(
    data: Dataset, recipe: Recipe, k: float | str, options: Mapping, with_codes: bool = True
) -> dict[str, str]:
    """`sources` are the user's files as they were run. `codes` notice any file that those read."""
    found = {
        "run": checksum(data.identity(), recipe.name, k, sorted(options.items()), software()),
        "sources": checksum(sorted(recipe.sources.items())),
    }
    if with_codes and isinstance(recipe.base, FeatureSet) and not recipe.base.built_in:
        found["codes"] = checksum(try_out(recipe, data))
    return found


def try_out(features: object, data: Dataset, k: float | str = 1) -> bytes:
    """V and some codes, or all for a user's feature set. Refuses what is unfit for the data."""
    recipe, train = parse_recipe(features), data.train
    if recipe.name == "best" or (k == "cv" and recipe.family not in ("recipe", "classifier")):
        check_foldable(train.labels)
    if not isinstance(recipe.base, FeatureSet):
        return b""
    some = train[:: len(train) // SAMPLE + 1] if recipe.base.built_in else train
    images = some.grey if recipe.base.reads_grey else some.images
    fitted = fitted_copy(recipe.base, images, some.labels)
    return b"%d %b" % (fitted.n_values, training_codes(fitted, images).tobytes())


@cache
def software() -> str:
    """The package's source, and the versions of the libraries that compute."""
    sources = [path.read_bytes() for path in sorted(PACKAGE.rglob("*.py"))]
    return checksum(sources, np.__version__, scipy.__version__, sklearn.__version__)


def checksum(*parts: object) -> str:
    state = hashlib.sha256()
    for part in parts:
        state.update(part if isinstance(part, bytes) else repr(part).encode())
    return state.hexdigest()
