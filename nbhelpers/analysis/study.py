"""A study is one data set with its runs: first planned and checked, then filled with results."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ..data.builtin import default_datasets
from ..data.dataset import Dataset
from ..data.load import Source, load_datasets
from ..errors import InputError
from ..images import GREY
from ..recipes.best import Trial
from ..recipes.names import ASSIGNMENT_PATCHES
from ..recipes.threads import one_thread
from ..text import slug
from .evaluation import evaluate, score_rungs
from .provenance import try_out
from .ranking import leaders
from .run import Evaluation
from .store import stored_run

Names = Sequence[str] | str


class FlattenTrial(NamedTuple):
    """The accuracy of one feature set on held-out training images."""

    features: str
    as_stored: float
    flattened: float


@dataclass
class Study:
    data: Dataset
    features: list[str]
    left_out: list[str]  # the default feature sets that do not fit the data
    runs: list[Evaluation] = field(default_factory=list)
    flatten_trial: FlattenTrial | None = None

    def get(self, features: str) -> Evaluation | None:
        return next((run for run in self.runs if run.features == features), None)

    def run_for(self, features: str) -> Evaluation:
        """That run, or the usual one where this data set has none of that name."""
        return self.get(features) or self.detail()

    def family(self, *families: str) -> list[Evaluation]:
        return [run for run in self.runs if run.recipe.family in families]

    @property
    def patches(self) -> list[Evaluation]:
        return self.family("disjoint", "overlapping")

    @property
    def beyond_single_pixels(self) -> list[Evaluation]:
        """The runs of patches, of users' feature sets and of names with steps."""
        return self.family("disjoint", "overlapping", "other")

    @property
    def feature_sets(self) -> list[Evaluation]:
        """All runs but those of recipes."""
        return [run for run in self.runs if not run.ladder]

    @property
    def chosen_patches(self) -> Evaluation | None:
        """The best patches by validation or, under a given k, the first."""
        return next(iter(leaders(self.patches) + self.patches), None)

    def highlights(self) -> list[Evaluation]:
        """The runs for a summary. Of the patches, it has the best by validation, or else all."""
        chosen = leaders(self.patches)[:1] or self.patches
        return [run for run in self.runs if run in chosen or run not in self.patches]

    def detail(self, name: str = "") -> Evaluation:
        """The run to examine in detail. Test scores never choose it.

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
    for candidate in short, f"flatten+{short}":  # the defaults may have taken that step
        if candidate in names:
            return names.index(candidate)
    raise InputError(f"The detail {name!r} is none of the runs: {', '.join(names)}.")


def load_studies(
    datasets: Sequence[Source] | str, features: Names, try_flatten: bool = False
) -> list[Study]:
    """Load each data set, and settle its feature sets. Either may be empty, for the defaults."""
    sources = [datasets] if isinstance(datasets, str) else datasets
    names = [features] if isinstance(features, str) else [str(name) for name in features]
    return plan_studies(load_datasets(*(sources or default_datasets())), names, try_flatten)


def plan_studies(
    datasets: Sequence[Dataset], features: Sequence[str], try_flatten: bool = False
) -> list[Study]:
    """With `try_flatten`, the defaults for a user's data take that step if it helps."""
    studies: list[Study] = []
    for data in datasets:
        known = [study.data for study in studies]
        if any(data.name == other.name and data.digest() == other.digest() for other in known):
            continue
        if slug(data.name) in [slug(other.name) for other in known]:
            data = replace(data, name=f"{len(studies) + 1}-{data.name}")
        studies.append(_plan(data, features, try_flatten))
    return studies


def _plan(data: Dataset, features: Sequence[str], try_flatten: bool) -> Study:
    if features:
        return Study(data, list(dict.fromkeys(features)), left_out=[])
    singles = ["pixels", "ternary"] if GREY in data.train.images else ["pixels"]
    defaults = [*singles, *ASSIGNMENT_PATCHES, data_recipe(data)]
    fitting = [name for name in defaults if _fits(name, data)]
    study = Study(data, fitting, left_out=[name for name in defaults if name not in fitting])
    if try_flatten and "best" in fitting:  # a user's data, with enough images to hold some out
        trial = _flatten_trial(data, "overlap-3x3" if "overlap-3x3" in fitting else "pixels")
        study.flatten_trial = trial
        if trial.flattened > trial.as_stored:
            study.features = [name if name == "best" else f"flatten+{name}" for name in fitting]
    return study


@one_thread
def _flatten_trial(data: Dataset, features: str) -> FlattenTrial:
    train, thresholds = data.train, data.preprocessing.thresholds
    trial = Trial(train.grey, train.labels, thresholds, k=None, priors="empirical", seed=0)
    as_stored, flattened = trial.validate(features), trial.validate(f"flatten+{features}")
    return FlattenTrial(features, as_stored["validation"], flattened["validation"])


def _fits(features: str, data: Dataset) -> bool:
    try:
        try_out(features, data)
    except InputError:
        return False
    return True


def data_recipe(data: Dataset) -> str:
    return f"best-{data.kind}" if data.kind else "best"


def gather(datasets: Names, features: Names, k: float | str, results: str = "") -> list[Study]:
    """The studies with their runs, as copies of 0.3.0's report.ipynb ask for them."""
    studies = load_studies(datasets, features)
    for study in studies:
        for name in study.features:
            run = stored_run(results, study.data, name, k) or evaluate(study.data, name, k)
            study.runs.append(score_rungs(run))
    return studies
