"""The report: a notebook for each data set and feature set, and one that gathers their runs."""

import ast
import json
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import Future, as_completed
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from ..analysis.provenance import try_out
from ..analysis.run import Evaluation
from ..analysis.store import RESULT, is_current, run_name
from ..analysis.study import Study, find_detail, plan_studies
from ..data.builtin import GET_COURSE_DATA, default_datasets
from ..data.cache import store
from ..data.dataset import Dataset
from ..data.load import load_dataset, load_datasets
from ..errors import InputError
from ..plots.fonts import no_font, unprintable
from ..recipes.names import Recipe, parse_k, parse_recipe
from ..text import assignments, listing, to_csv
from . import NOTEBOOKS
from .kernels import Kernels
from .publish import copy_files, intact_files, publishing
from .results import print_results, results_table

RUN_NOTEBOOK = NOTEBOOKS / "feature_set.ipynb"
RUNS = "runs"  # the one store of finished runs, with a folder for each
TEXT_OPTIONS = "title", "author", "credit", "detail"


class Job(NamedTuple):
    name: str
    data: Dataset
    source: str  # the name by which a notebook loads the data
    recipe: Recipe

    @property
    def folder(self) -> str:
        return f"{RUNS}/{self.name}"

    @property
    def notebook(self) -> str:
        return f"{self.folder}/{self.name}.ipynb"


def report(args: Namespace, kernels: Kernels) -> None:
    settings = _settings_of(args.notebook, args.out) if args.notebook else {}
    args.k = parse_k(settings.get("k", "cv") if args.k is None else args.k)
    datasets = load_datasets(*(args.dataset or default_datasets()), **args.reading)
    # The assignment is about the course's data. Other data gets a report of its own.
    notebook = "report.ipynb" if datasets[0].kind else "dataset.ipynb"
    try_flatten = settings.get("try_flatten") if args.notebook else notebook == "dataset.ipynb"
    studies = plan_studies(datasets, args.features, bool(try_flatten))
    jobs = [job for study in studies for job in _jobs(study, args)]
    _check(jobs, args)
    values = _report_parameters(jobs, args)
    _tell_what_does_not_apply(jobs, args.k, settings, values)
    planned = [f"report.{ending}" for ending in [*args.format, "ipynb"]] + ["results.csv"]
    planned += [f"{job.folder}/{job.name}.{end}" for job in jobs for end in ("ipynb", "html")]

    with publishing(args.out, "report", planned) as stage, kernels:  # they stop before it ends
        old = [job.name for job in jobs if not args.fresh and _reuse(job, args, stage)]
        print(f"Reused {len(old)} of {len(jobs)} runs", *old, sep="\n  ")
        _run_all([job for job in jobs if job.name not in old], args.k, kernels, stage)
        table = results_table([_finished_run(job, stage) for job in jobs])
        (stage / "results.csv").write_bytes(to_csv(table))
        _write(notebook, values, args, kernels, stage, "figures")
    print_results(table)


def lessons(args: Namespace, kernels: Kernels) -> None:
    values = {"dataset": "", "author": args.author}
    if args.dataset or args.reading:
        data = load_dataset(args.dataset or default_datasets()[0], **args.reading)
        values["dataset"] = _notebook_source(data)
    print("Running the lessons …", flush=True)
    planned = [f"lessons.{ending}" for ending in [*args.format, "ipynb"]]
    with publishing(args.out, "lessons", planned) as stage:
        _write("lessons.ipynb", values, args, kernels, stage, "figures/lessons")


def _notebook_source(data: Dataset) -> str:
    """What a notebook should load: a built-in name if that gives this very data set."""
    with suppress(InputError):
        if data.kind and load_dataset(data.name).identity() == data.identity():
            return data.name
    return store(data)


def _jobs(study: Study, args: Namespace) -> Iterator[Job]:
    data = study.data
    notes = list(data.notes)
    if data.name == "sample" and data.kind:
        notes.append(GET_COURSE_DATA)
    notes += [f"Left out, as it does not fit this data: {name}" for name in study.left_out]
    print(data, *notes, sep="\n  ", flush=True)

    by_default = not args.dataset and not args.reading  # which saves loading it again
    source = data.name if by_default else _notebook_source(data)
    for recipe in dict.fromkeys(map(parse_recipe, study.features)):
        try_out(recipe, data, args.k)
        yield Job(run_name(data, recipe), data, source, recipe)


def _check(jobs: list[Job], args: Namespace) -> None:
    """Refuse now what would fail only at the end."""
    missing = unprintable(args.title + args.author)
    if missing and "pdf" in args.format:
        raise InputError(f"The title or author cannot be printed. {no_font(missing[0])}")
    if len({job.name for job in jobs}) < len(jobs):
        raise InputError("Two feature sets have names too alike for their folders. Rename one.")
    if args.detail:
        names = [job.recipe.name for job in jobs if job.data is jobs[0].data]
        args.detail = names[find_detail(args.detail, names)]


def _settings_of(mine: Path, out: Path) -> dict[str, object]:
    """The plain values that a user's notebook gives its parameters."""
    from .execute import tagged
    from .export import read_notebook

    if mine.resolve() == (out / "report.ipynb").resolve():
        raise InputError(f"{mine} is where the new report goes. Copy it to another name first.")
    cell = tagged(read_notebook(mine), "parameters")
    if cell is None:
        raise InputError(f'{mine} has no cell tagged "parameters". Start from report.ipynb.')
    settings = {}
    for name, value in assignments(cell.source).items():
        with suppress(ValueError):
            settings[name] = ast.literal_eval(value)
    return settings


def _tell_what_does_not_apply(
    jobs: list[Job], k: float | str, settings: dict[str, object], values: dict[str, object]
) -> None:
    own = {job.recipe.name for job in jobs if job.recipe.family == "classifier"}
    if own and k != "cv":
        print(f"--k does not apply to {listing(sorted(own))}: set k in its own code.")
    for name, option in ("datasets", "--dataset"), ("features", "--features"):
        if settings.get(name) and settings[name] != values[name]:
            print(f"The notebook's own list of {name} is not used. {option} chooses them.")


def _reuse(job: Job, args: Namespace, stage: Path) -> bool:
    """Copy a finished run to the stage, if nothing that went into it has changed."""
    files = intact_files(args.out, job.folder)
    result = f"{job.folder}/{RESULT}"
    if result not in files:
        return False
    stored = json.loads((args.out / result).read_bytes())
    if not is_current(stored, job.data, job.recipe, args.k):
        return False
    holds_source = job.recipe.sources and b'"listings": {' in (args.out / job.notebook).read_bytes()
    if holds_source and args.code != "appendix":  # it ran for an appendix, which is now unwanted
        return False
    copy_files(files, args.out, stage)
    return True


def _run_all(jobs: list[Job], k: float | str, kernels: Kernels, stage: Path) -> None:
    running = {}
    for job in sorted(jobs, key=_is_quick):
        notebook = stage / job.notebook
        values = {"dataset": job.source, "features": job.recipe.name, "k": k}
        values |= {"save_to": RESULT, "predictions_to": "predictions.csv"}
        own_code = bool(job.recipe.sources)
        started = kernels.run(RUN_NOTEBOOK, notebook, notebook.parent, own_code, **values)
        running[started] = notebook
    for done in tqdm(as_completed(running), "Notebooks", len(jobs), leave=False, unit=""):
        folder = running[done].parent
        _export(done, running[done], ["html"], folder, "hidden", folder / "figures")


def _finished_run(job: Job, stage: Path) -> Evaluation:
    stored = json.loads((stage / job.folder / RESULT).read_bytes())
    return Evaluation.restored(stored, job.data)


def _is_quick(job: Job) -> bool:
    return job.recipe.family not in ("recipe", "classifier") and "boost" not in job.recipe.steps


def _report_parameters(jobs: list[Job], args: Namespace) -> dict[str, object]:
    """Text that is not given stays as the user's notebook has it."""
    values = {name: vars(args)[name] for name in TEXT_OPTIONS if vars(args)[name]}
    values["datasets"] = list(dict.fromkeys(job.source for job in jobs))
    values["features"] = list(dict.fromkeys(job.recipe.name for job in jobs if args.features))
    return values | {"k": args.k, "results": RUNS}


def _write(
    notebook: str, values: dict, args: Namespace, kernels: Kernels, stage: Path, figures: str
) -> None:
    """Run one of our notebooks, or the user's in its place, and export it."""
    mine = vars(args).get("notebook")
    target = stage / f"{args.command}.ipynb"
    home = mine.parent if mine else stage
    started = kernels.run(mine or NOTEBOOKS / notebook, target, home, bool(mine), **values)
    _export(started, target, args.format, home, args.code, stage / figures)


def _export(
    started: Future, notebook: Path, formats: list[str], home: Path, code: str, figures: Path
) -> None:
    from .export import export  # slow, so it is imported while the notebook runs

    started.result()
    export(notebook, formats, notebook.with_suffix(""), home, code, figures)
