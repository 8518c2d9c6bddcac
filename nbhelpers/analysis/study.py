"""A study is one data set with its runs: first planned and checked, then filled with results."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sklearn.base import clone

from ..bayes.parts import Counter
from ..bayes.search import make_folds
from ..data.builtin import default_datasets
from ..data.dataset import Dataset
from ..data.load import Source, load_datasets
from ..errors import InputError
from ..features.sets import GREY
from ..recipes import ASSIGNMENT_PATCHES, make_classifier, parse_k, parse_recipe
from ..text import slug
from .evaluation import Evaluation, evaluate, score_rungs

Names = Sequence[str] | str


@dataclass
class Study:
    data: Dataset
    features: list[str]
    left_out: list[str]  # the default feature sets that do not fit the data
    runs: list[Evaluation] = field(default_factory=list)

    def get(self, features: str) -> Evaluation | None:
        return next((run for run in self.runs if run.features == features), None)

    def family(self, *families: str) -> list[Evaluation]:
        return [run for run in self.runs if run.recipe.family in families]

    @property
    def patches(self) -> list[Evaluation]:
        return self.family("disjoint", "overlapping")


def plan_studies(sources: Sequence[Source], features: Sequence[str], **options: Any) -> list[Study]:
    studies: list[Study] = []
    found = [load_datasets(source, **options) for source in sources or default_datasets()]
    for data in (data for each in found for data in each.values()):
        if any(data.name == s.data.name and data.digest() == s.data.digest() for s in studies):
            continue
        if slug(data.name) in [slug(study.data.name) for study in studies]:
            data = replace(data, name=f"{len(studies) + 1}-{data.name}")
        singles = ["pixels", "ternary"] if GREY in data.train.images else ["pixels"]
        defaults = [*singles, *ASSIGNMENT_PATCHES, data_recipe(data)]
        left_out = [] if features else [name for name in defaults if not _fits(name, data)]
        names = [name for name in dict.fromkeys(features or defaults) if name not in left_out]
        studies.append(Study(data, names, left_out))
    return studies


def data_recipe(data: Dataset) -> str:
    return f"best-{data.kind}" if data.kind else "best"


def try_out(features: Any, data: Dataset, k: float | str = 1) -> bytes:
    """V and some codes, or many for a user's file. Refuses a feature set unfit for the data."""
    model, train = make_classifier(recipe := parse_recipe(features)), data.train
    if k == "cv" or getattr(model, "known_ks", {}) is None:
        make_folds(train.labels, seed=0)
    counter = Counter(clone(model.features).fit(train.images, train.labels))
    step = 1 if recipe.sources else len(train) // 20 + 1
    codes, _, V = next(counter.batches(train.images[::step]))
    return b"%d %b" % (V, codes.tobytes())


def gather(datasets: Names, features: Names, k: float | str, results: str = "") -> list[Study]:
    """The studies of a report. Runs that the batch's `results` file lacks are made here and now."""
    sources, names = ([x] if isinstance(x, str) else list(x) for x in (datasets, features))
    studies, stored = plan_studies(sources, [str(name) for name in names]), {}
    # While a batch is under way, its results lie in a folder that the notebook should not name.
    if (path := Path(os.environ.get("NBHELPERS_BATCH", ""), results)).is_file():
        saved = json.loads(path.read_text("utf-8"))
        runs = saved["runs"] if saved["k"] == parse_k(k) else []
        stored = {(run["data"], run["recipe"]["name"]): run for run in runs}
    for study in studies:
        digest = study.data.digest()
        for name in study.features:
            if plain := stored.get((digest, name)):
                study.runs.append(Evaluation.restored(plain, study.data))
            else:
                study.runs.append(score_rungs(evaluate(study.data, name, k)))
    return studies


def _fits(features: str, data: Dataset) -> bool:
    with suppress(InputError):
        return bool(try_out(features, data))
    return False
