"""The cache key of a run. A stored run is used only where its key is the same."""

import site
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import scipy
import sklearn

from ..checksum import checksum
from ..data.dataset import Dataset
from ..features import FeatureSet
from ..recipes.names import Recipe, parse_recipe
from ..recipes.training import fitted_copy, training_codes
from ..selection import check_foldable

PACKAGE = Path(__file__).parents[1]
SAMPLE = 20  # images on which a built-in feature set is tried out


def run_key(data: Dataset, recipe: Recipe, k: float | str, options: Mapping) -> str:
    """A checksum of all that goes into a run, with the user's files as they were loaded."""
    sources = sorted(recipe.sources.items())
    return checksum(data.identity(), recipe.name, sources, k, sorted(options.items()), software())


def own_codes(data: Dataset, recipe: Recipe) -> str:
    """A checksum of what a user's feature set gives, since it may read a file of its own."""
    is_own = isinstance(recipe.base, FeatureSet) and not recipe.base.built_in
    return checksum(try_out(recipe, data)) if is_own else ""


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
    """A checksum of the package, the run's notebook, and the versions of all that is installed."""
    files = [path for path in PACKAGE.rglob("*.*") if path.suffix not in (".pyc", ".ipynb")]
    for folder in PACKAGE, PACKAGE.parent:  # installed, or in a checkout
        files += folder.glob("notebooks/feature_set.ipynb")
    contents = [path.read_bytes() for path in sorted(files) if path.is_file()]
    libraries = [*site.getsitepackages(), site.getusersitepackages()]
    installed = sorted(path.name for folder in libraries for path in Path(folder).glob("*-info"))
    imported = np.__version__, scipy.__version__, sklearn.__version__  # they may lie elsewhere
    return checksum(*contents, installed, imported, sys.version)
