"""The one store of finished runs. Each has a folder, and is used only while it is current."""

import json
import os
from pathlib import Path

import numpy as np

from ..data.dataset import Dataset
from ..errors import InputError
from ..recipes.factory import make_classifier
from ..recipes.names import Recipe, parse_k, parse_recipe
from ..recipes.state import restore_classifier, state_of
from ..text import slug
from .provenance import own_codes, run_key
from .run import Evaluation

RESULT = "result.json"
BOOSTED = ".boosted.npz"  # beside it, as boosting again would take seconds


def run_name(data: Dataset, recipe: Recipe) -> str:
    """The name of a run's folder."""
    return f"{slug(data.name)}-{slug(recipe.name)}"


def store_run(run: Evaluation, file: str) -> None:
    Path(file).write_text(run.to_json())
    if run.boosted and run.bayes.features_.built_in:
        np.savez(Path(file).with_suffix(BOOSTED), **state_of(run.bayes))  # type: ignore[arg-type]


def stored_run(results: str, data: Dataset, features: str, k: float | str) -> Evaluation | None:
    """The run in the folder `results`, unless anything that went into it has changed."""
    recipe, k = parse_recipe(features), parse_k(k)
    # While a batch is under way, its runs lie in a folder that the notebook should not name.
    batch = os.environ.get("NBHELPERS_BATCH", "")
    path = Path(batch, results, run_name(data, recipe), RESULT)
    if not results or not path.is_file():
        return None
    stored = json.loads(path.read_bytes())
    is_usable = _is_from_batch if batch else is_current
    if not is_usable(stored, data, recipe, k):
        return None
    run = Evaluation.restored(stored, data, recipe)
    if run.boosted and path.with_suffix(BOOSTED).is_file():
        _restore_model(run, path.with_suffix(BOOSTED))
    return run


def is_current(stored: dict, data: Dataset, recipe: Recipe, k: float | str) -> bool:
    """Whether a stored run would come out the same now. Of a whole classifier, none can tell."""
    if recipe.family == "classifier" or stored.get("key") != run_key(data, recipe, k, {}):
        return False
    return stored["codes"] == own_codes(data, recipe)


def _is_from_batch(stored: dict, data: Dataset, recipe: Recipe, k: float | str) -> bool:
    """The batch has just made or checked its runs, but a notebook may ask for others."""
    if stored["key"] == run_key(data, recipe, k, {}):
        return True
    if recipe.sources and stored["asked_k"] == k and stored["data"] == data.digest():
        raise InputError(f"{recipe.name} was edited while the report ran. Run it again.")
    return False


def _restore_model(run: Evaluation, path: Path) -> None:
    with np.load(path) as state:
        fitted = restore_classifier(state)
    run.model = fitted.set_params(augment=make_classifier(run.winner).augment)
