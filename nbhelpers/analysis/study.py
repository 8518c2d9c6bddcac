"""A study is one data set with its runs: first planned and checked, then filled with results."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..data.builtin import default_datasets
from ..data.dataset import Dataset
from ..data.load import Source, load_datasets
from ..errors import InputError
from ..images import GREY
from ..recipes.names import ASSIGNMENT_PATCHES, parse_k, parse_recipe
from ..text import slug
from .evaluation import evaluate, score_rungs
from .provenance import try_out
from .run import Evaluation
from .store import stored_run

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

    def detail(self, name: str = "") -> Evaluation:
        """The run to tell in detail. Test scores never choose it.

        Without a name, it is pixels on the built-in data, and else the best by validation. Where
        nothing was validated, as under a given k, it is a recipe or else the first run.
        """
        if name:
            return self.runs[find_detail(name, [run.features for run in self.runs])]
        if self.data.kind:
            return self.get("pixels") or self.runs[0]
        return max(self.runs, key=lambda run: (run.validation or 0, bool(run.ladder)))


def find_detail(name: str, names: list[str]) -> int:
    """A run's index. A user's file may be named with its folder, or without."""
    short = "+".join(Path(word).name if ".py:" in word else word for word in name.split("+"))
    if short not in names:
        raise InputError(f"The detail {name!r} is none of the runs: {', '.join(names)}.")
    return names.index(short)


def plan_studies(sources: Sequence[Source], features: Sequence[str], **options: Any) -> list[Study]:
    studies: list[Study] = []
    for data in load_datasets(*(sources or default_datasets()), **options):
        known = [study.data for study in studies]
        if any(data.name == other.name and data.digest() == other.digest() for other in known):
            continue
        if slug(data.name) in [slug(other.name) for other in known]:
            data = replace(data, name=f"{len(studies) + 1}-{data.name}")
        studies.append(_plan(data, features))
    return studies


def _plan(data: Dataset, features: Sequence[str]) -> Study:
    if features:
        return Study(data, list(dict.fromkeys(features)), left_out=[])
    singles = ["pixels", "ternary"] if GREY in data.train.images else ["pixels"]
    defaults = [*singles, *ASSIGNMENT_PATCHES, data_recipe(data)]
    fitting = [name for name in defaults if _fits(name, data)]
    return Study(data, fitting, left_out=[name for name in defaults if name not in fitting])


def _fits(features: str, data: Dataset) -> bool:
    try:
        try_out(features, data)
    except InputError:
        return False
    return True


def data_recipe(data: Dataset) -> str:
    return f"best-{data.kind}" if data.kind else "best"


def gather(datasets: Names, features: Names, k: float | str, results: str = "") -> list[Study]:
    """The studies of a report. A run that the folder `results` lacks is made here and now."""
    sources = [datasets] if isinstance(datasets, str) else list(datasets)
    names = [features] if isinstance(features, str) else [str(name) for name in features]
    studies = plan_studies(sources, names)
    for study in studies:
        for recipe in map(parse_recipe, study.features):
            run = stored_run(results, study.data, recipe, parse_k(k))
            study.runs.append(run or score_rungs(evaluate(study.data, recipe, k)))
    return studies
