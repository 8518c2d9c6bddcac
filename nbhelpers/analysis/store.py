"""The one store of finished runs. Each has a folder, and is used only while it is current."""

import json
import os
from pathlib import Path

import numpy as np

from ..data.dataset import Dataset
from ..errors import InputError
from ..recipes.factory import make_classifier
from ..recipes.names import Recipe
from ..recipes.state import restore_classifier, state_of
from ..text import slug
from .provenance import provenance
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


def stored_run(results: str, data: Dataset, recipe: Recipe, k: float | str) -> Evaluation | None:
    """The run in the folder `results`, unless anything that went into it has changed."""
    # While a batch is under way, its runs lie in a folder that the notebook should not name.
    batch = os.environ.get("NBHELPERS_BATCH", "")
    path = Path(batch, results, run_name(data, recipe), RESULT)
    if not results or not path.is_file():
        return None
    plain = json.loads(path.read_bytes())
    check = _is_the_batch_s if batch else is_current
    if not check(plain.get("provenance", {}), data, recipe, k):
        return None
    run = Evaluation.restored(plain, data, recipe)
    if run.boosted and path.with_suffix(BOOSTED).is_file():
        _restore_model(run, path.with_suffix(BOOSTED))
    return run


def is_current(stored: dict[str, str], data: Dataset, recipe: Recipe, k: float | str) -> bool:
    """Whether a stored run would come out the same now. Of a whole classifier, none can tell."""
    return recipe.family != "classifier" and stored == provenance(data, recipe, k, {})


def _is_the_batch_s(stored: dict[str, str], data: Dataset, recipe: Recipe, k: float | str) -> bool:
    """The batch has just made or checked its runs, but a notebook may ask for others."""
    now = provenance(data, recipe, k, {}, with_codes=False)
    if stored["run"] == now["run"] and stored["sources"] != now["sources"]:
        raise InputError(f"{recipe.name} was edited while the report ran. Run it again.")
    return stored["run"] == now["run"]


def _restore_model(run: Evaluation, path: Path) -> None:
    with np.load(path) as state:
        fitted = restore_classifier(state)
    run.model = fitted.set_params(augment=make_classifier(run.winner).augment)
