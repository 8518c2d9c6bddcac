"""A study is one data set with its runs: first planned and checked, then filled with results."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..data.builtin import default_datasets
from ..data.dataset import Dataset
from ..data.load import Source, load_dataset
from ..errors import InputError
from ..recipes import check_fit, default_features, make_classifier, parse_patches
from ..text import slug
from .evaluation import Evaluation, climb, evaluate, retime
from .results import Result


@dataclass
class Study:
    data: Dataset
    features: list[str]
    results: list[Result] = field(default_factory=list)

    def get(self, features: str) -> Result | None:
        return next((run for run in self.results if run.features == features), None)

    @property
    def patches(self) -> list[Result]:
        return [run for run in self.results if parse_patches(run.features)]

    @property
    def recipes(self) -> list[Result]:
        return [run for run in self.results if run.is_recipe]

    @property
    def assigned(self) -> list[Result]:
        """The runs that the assignment asks for: single pixels and patches."""
        return [run for run in self.results if run.features == "pixels"] + self.patches

    @property
    def timed(self) -> list[Result]:
        """The runs that only count, whose times are measured alone and can be compared."""
        return [run for run in self.results if make_classifier(run.features).only_counts]

    @property
    def defaults(self) -> list[str]:
        return [name for name in default_features(self.data) if _fits(name, self.data)]

    @property
    def left_out(self) -> list[str]:
        """The default feature sets that would have run, had they fitted the images."""
        unfit = [name for name in default_features(self.data) if name not in self.defaults]
        return unfit if self.features == self.defaults else []

    def in_detail(self) -> Evaluation:
        """The run that the report follows closely, with its model: pixels, or else the first."""
        run = self.get("pixels") or self.results[0]
        return replace(evaluate(self.data, run.features, run.k), **vars(run))


def plan_studies(sources: Sequence[Source], features: Sequence[str], **options: Any) -> list[Study]:
    """Load the data sets, and refuse what cannot run. `options` go to load_dataset."""
    for name in features:
        make_classifier(name)
    studies: list[Study] = []
    for source in sources or default_datasets():
        data = load_dataset(source, **options)
        if any(data.name == s.data.name and data.digest() == s.data.digest() for s in studies):
            continue
        if slug(data.name) in [slug(study.data.name) for study in studies]:
            data = replace(data, name=f"{len(studies) + 1}-{data.name}")
        for name in features:
            check_fit(name, data)
        studies.append(study := Study(data, list(dict.fromkeys(features))))
        study.features = study.features or study.defaults
    return studies


def gather(
    datasets: Sequence[Source] | str,
    features: Sequence[str] | str,
    k: float | str,
    results: str = "",
) -> list[Study]:
    """The studies of a report, from the batch's `results` file or else computed here and now."""
    sources, names = ([x] if isinstance(x, str) else list(x) for x in (datasets, features))
    studies = plan_studies(sources, [str(name) for name in names])
    stored = json.loads(Path(results).read_text("utf-8")) if results else []
    for study in studies:
        for name in study.features:
            if results:
                study.results.append(_stored(stored, study.data, name, k, results))
                continue
            climb(run := evaluate(study.data, name, k))
            retime(run, study.data)
            study.results.append(Result.from_dict(run.to_dict()))
    return studies


def record(run: Result, data: Dataset, k: float | str) -> dict[str, Any]:
    """A result, with what was asked for, so that it can never pass for another run's."""
    return {"asked": [data.digest(), run.features, str(k)], "result": run.to_dict()}


def _stored(stored: list[Any], data: Dataset, features: str, k: float | str, path: str) -> Result:
    asked = [data.digest(), features, str(k)]
    for entry in stored:
        if entry["asked"] == asked and entry["result"]["dataset"] == data.name:
            return Result.from_dict(entry["result"])
    raise InputError(
        f"{path} has no run of {features} on these images with k = {k}. "
        'Set results = "" to compute it.'
    )


def _fits(features: str, data: Dataset) -> bool:
    try:
        check_fit(features, data)
    except InputError:
        return False
    return True
