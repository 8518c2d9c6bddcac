"""The jobs of the command line: the report, the lessons, and a notebook of the user's."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from ..analysis.evaluation import retime
from ..analysis.results import Result
from ..analysis.study import Study, record
from ..bayes.search import make_folds
from ..data import cache
from ..data.dataset import Dataset
from ..data.load import load_dataset
from ..errors import InputError
from ..plots.fonts import FONT_ADVICE, name_of, unprintable
from ..recipes import make_classifier
from ..text import slug, to_csv
from . import FORMATS
from .export import export, read_notebook
from .kernels import Kernels
from .notebooks import NOTEBOOKS
from .publish import publishing


def build_report(
    studies: Sequence[Study],
    k: float | str,
    out: Path,
    title: str = "",
    author: str = "",
    formats: Sequence[str] = FORMATS,
    jobs: int | None = None,
) -> None:
    """Run a notebook for each feature set, fill in the studies' results, and write the report."""
    if "pdf" in formats and (missing := unprintable(title + author)):
        raise InputError(f"No font has {name_of(missing[0])} of the title or author. {FONT_ADVICE}")
    for study in studies if k == "cv" else []:
        make_folds(study.data.train.labels, seed=0)
    runs = [(study.data, name) for study in studies for name in study.features]
    runs.sort(key=lambda run: make_classifier(run[1]).only_counts)  # the long ones first
    planned = [f"report.{ending}" for ending in [*formats, "ipynb"]] + ["results.csv"]
    planned += [f"{_stem(*run)}.{ending}" for run in runs for ending in ("ipynb", "html")]
    sources = {study.data.name: _source(study.data) for study in studies}
    with (
        publishing(out, "report", planned) as stage,
        Kernels(jobs or min(os.cpu_count() or 1, 8)) as kernels,
        tqdm(total=len(runs) + 1, desc="Notebooks", unit="", leave=False) as progress,
    ):
        results = {}
        for result in kernels.each(
            [partial(_run, kernels, stage, sources[d.name], d, f, k) for d, f in runs]
        ):
            results[result.dataset, result.features] = result
            progress.update()
        progress.set_description("Report")
        records = []
        for study in studies:
            study.results = [results[study.data.name, name] for name in study.features]
            for result in study.results:
                retime(result, study.data)
                records.append(record(result, study.data, k))
        (stage / "runs/results.json").write_text(json.dumps(records))
        rows = [result.row() for study in studies for result in study.results]
        (stage / "results.csv").write_bytes(to_csv(pd.DataFrame(rows)))
        defaults = all(study.features == study.defaults for study in studies)
        parameters = {
            "title": title,
            "author": author,
            "datasets": list(sources.values()),
            "features": [] if defaults else studies[0].features,
            "k": k,
            "results": "runs/results.json",
        }
        kernels.run_alone(NOTEBOOKS / "report.ipynb", stage / "report.ipynb", **parameters)
        export(stage / "report.ipynb", stage / "report", formats, stage / "figures")


def build_lessons(out: Path, formats: Sequence[str] = FORMATS) -> None:
    planned = [f"lessons.{ending}" for ending in [*formats, "ipynb"]]
    with publishing(out, "lessons", planned) as stage, Kernels() as kernels:
        kernels.run_alone(NOTEBOOKS / "lessons.ipynb", stage / "lessons.ipynb")
        export(stage / "lessons.ipynb", stage / "lessons", formats, stage / "figures/lessons")


def export_notebook(
    path: Path, out: Path, formats: Sequence[str] = FORMATS, execute: bool = False
) -> None:
    """Export a notebook as it was saved or, with `execute`, as it runs now. It is not changed."""
    read_notebook(path)
    planned, home = [f"{path.stem}.{ending}" for ending in formats], path.absolute().parent
    with publishing(out, f"export {' '.join(planned)}", planned) as stage:
        executed = path
        if execute:
            with Kernels() as kernels:
                kernels.run_alone(path.absolute(), executed := stage / path.name, cwd=home)
        export(executed, stage / path.stem, formats, home=home)
        (stage / path.name).unlink(missing_ok=True)


def _run(
    kernels: Kernels, stage: Path, source: str, data: Dataset, features: str, k: float | str
) -> Result:
    stem = stage / _stem(data, features)
    notebook, saved = Path(f"{stem}.ipynb"), stem.with_name("result.json")
    parameters: dict[str, Any] = {
        "dataset": source,
        "features": features,
        "k": k,
        "save_to": saved.name,
    }
    kernels.run(NOTEBOOKS / "feature_set.ipynb", notebook, **parameters)
    export(notebook, stem, ["html"], stem.with_name("figures"))
    result = Result.from_dict(json.loads(saved.read_text()))
    saved.unlink()
    return result


def _stem(data: Dataset, features: str) -> str:
    name = f"{slug(data.name)}-{features}"
    return f"runs/{name}/{name}"


def _source(data: Dataset) -> str:
    """What a notebook should load: a built-in name if that gives this very data set."""
    if data.kind:
        with suppress(InputError):
            named = load_dataset(data.name)
            if (named.digest(), named.names) == (data.digest(), data.names):
                return data.name
    return cache.store(data)
