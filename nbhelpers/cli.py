"""The nbhelpers command. Each subcommand imports what it needs late, so that all start at once."""

import os
import re
import shutil
import signal
import subprocess
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from .errors import InputError, NotebookFailed
from .report import CODE, FORMATS, NOTEBOOKS, PACKAGE

READING = "shape", "thresholds", "class_names", "seed"
DATASET = "digits, faces, sample or a path (default: the course data, else sample)"
FEATURES = "such as pixels, overlap-3x3, deskew+ternary, mine.py:Edges or best"


def main(argv: list[str] | None = None) -> int:
    """Exit codes: 0 done, 1 failed on the way, 2 input refused, 130 interrupted."""
    interrupts: list[int] = []
    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGTERM", "SIGALRM"):
            signal.signal(number, partial(_interrupt, interrupts))
    getattr(sys.stdout, "reconfigure", dict)(errors="replace")  # for code pages that lack a sign
    try:
        args = _parser().parse_args(argv)
        args.reading = {name: vars(args).get(name) for name in READING}
        args.run(args)
    except (InputError, NotebookFailed, OSError, MemoryError) as error:
        message = "Out of memory." if isinstance(error, MemoryError) else error
        if not interrupts:
            print(f"nbhelpers: {message}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    finally:
        if interrupts:  # whatever error it has become, as in an import that was cut short
            print("nbhelpers: Interrupted.", file=sys.stderr, flush=True)
            os._exit(130)  # all is cleaned up, and a half-imported library may crash Python's exit
    return 0


def _interrupt(interrupts: list[int], number: int, _: object) -> None:
    interrupts.append(number)
    sys.unraisablehook = lambda _: None
    if sys.platform != "win32":  # an import or a finaliser may swallow it, so it comes again
        signal.setitimer(signal.ITIMER_REAL, 0.1)
    if len(interrupts) == 1 or not sys.exception():  # a repeat lets the cleaning up finish
        raise KeyboardInterrupt


def report(args: Namespace) -> None:
    """Run each feature set, and write the report."""
    named = (file for name in args.features for file in re.findall(r"([^+]+\.py):", name))
    files = {Path(file).expanduser().absolute() for file in named}
    if len({file.name for file in files}) < len(files):
        raise InputError("Two files of feature sets have the same name. Rename one.")
    # The kernels learn where things are from their environment, so no notebook holds a path.
    env = {"NBHELPERS_FEATURES": os.pathsep.join(map(str, files))}
    env["NBHELPERS_BATCH"] = str(args.out.absolute() / ".nbhelpers/stage")
    n_runs = len(args.features) * (len(args.dataset) or 2) or 16
    lessons(args, min(args.jobs or min(os.cpu_count() or 1, 8), n_runs), env)


def lessons(args: Namespace, jobs: int = 1, env: dict[str, str] | None = None) -> None:
    """Run and export the lessons notebook."""
    from .report.kernels import Kernels

    with Kernels(jobs, env) as kernels:
        kernels.warm()  # they start while this process imports
        from .report import batch

        getattr(batch, args.command)(args, kernels)
    print(*(args.out / f"{args.command}.{end}" for end in dict.fromkeys(args.format)), sep="\n")


def export(args: Namespace) -> None:
    """Export a notebook as HTML and PDF, without changing it."""
    from .report.export import export, read_notebook
    from .report.kernels import Kernels
    from .report.publish import publishing

    read_notebook(path := args.notebook)
    out, planned = args.out or path.parent, [f"{path.stem}.{ending}" for ending in args.format]
    with publishing(out, f"export {' '.join(planned)}", planned) as stage:
        executed, home = stage / path.name if args.execute else path, path.absolute().parent
        if args.execute:
            with Kernels() as kernels:
                kernels.run(path, executed, home, own=True).result()
        export(executed, args.format, stage / path.stem, home, args.code)
        (stage / path.name).unlink(missing_ok=True)
    print(*(out / name for name in dict.fromkeys(planned)), sep="\n")


def predict(args: Namespace) -> None:
    """Train, and classify new images. Prints CSV."""
    from pandas import DataFrame

    from .analysis.study import data_recipe, default_datasets, make_classifier
    from .data.load import load_dataset, read_images
    from .text import to_csv

    data = load_dataset(args.dataset or default_datasets()[0], **args.reading)
    model = make_classifier(features := args.features or data_recipe(data), args.k, calibrate=True)
    names, images = read_images(args.paths, like=data)
    print(f"Training {features} on {data}", *data.notes, sep="\n  ", file=sys.stderr, flush=True)
    model.fit(data.train.images, data.train.labels)
    proba = DataFrame(model.predict_proba(images), columns=data.class_names)
    columns = {"predicted": proba.idxmax(axis=1), "confidence": proba.max(axis=1).round(4)}
    sys.stdout.buffer.write(to_csv(DataFrame({"image": names} | columns)))


def download(_: Namespace) -> None:
    """Fetch the course's digits and faces."""
    from .data import builtin, download

    download.download(builtin.data_folder())
    print(f"The course's digits and faces are in {builtin.data_folder()}")


def explore(args: Namespace) -> None:
    """Open the explorer in JupyterLab."""
    from .data.builtin import data_folder

    installed = PACKAGE in NOTEBOOKS.parents
    folder = Path(args.folder or ("nbhelpers-notebooks" if installed else NOTEBOOKS)).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    for notebook in NOTEBOOKS.glob("*.ipynb"):
        if not (folder / notebook.name).exists():
            shutil.copyfile(notebook, folder / notebook.name)
    print(f"The notebooks are in {folder}", flush=True)
    # This environment's own "python3" kernel must come before any other of that name.
    own = str(Path(sys.prefix, "share", "jupyter"))
    search_path = os.pathsep.join(filter(None, [own, os.environ.get("JUPYTER_PATH")]))
    os.environ.update(JUPYTER_PATH=search_path, NBHELPERS_DATA=str(data_folder()))
    os.environ.pop("MPLBACKEND", None)
    command = [sys.executable, "-m", "jupyterlab", *args.jupyter, f"--ServerApp.root_dir={folder}"]
    command.append("--LabApp.default_url=/lab/tree/explore.ipynb")
    if os.name == "posix":
        os.execv(sys.executable, command)  # Jupyter then handles Ctrl-C itself
    sys.exit(subprocess.call(command))


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def _parser() -> ArgumentParser:
    parser = _Parser(prog="nbhelpers", description="Naive Bayes image classification reports.")
    choice = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for run in report, predict, download, explore, lessons, export:
        command = choice.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        command.set_defaults(run=run)

    def add(where: str, name: str, metavar: Any, text: str, **more: Any) -> None:
        for command in where.split():
            choice.choices[command].add_argument(name, help=text, **more).metavar = metavar or None

    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    training, writing = "report lessons predict", "report lessons export"
    add("predict", "paths", "PATH", "pictures, folders, tables or image files", nargs="+")
    add("export", "notebook", "", "an .ipynb file", type=Path)
    add("report", "--dataset", "NAME|PATH", DATASET, **several)
    add("lessons predict", "--dataset", "NAME|PATH", DATASET, default="")
    add("report", "--features", "NAME", f"{FEATURES} (default: the full set)", **several)
    add("predict", "--features", "NAME", f"{FEATURES} (default: the data set's recipe)")
    add("report predict", "--k", "NUMBER|cv", "the smoothing constant (default: cv)", default="cv")
    add("report", "--notebook", "FILE", "your copy of report.ipynb; never changed", type=Path)
    add("report", "--title", "TEXT", "for page one", default="")
    add("report lessons", "--author", "TEXT", "for page one", default="")
    add("report", "--credit", "TEXT", "where the data comes from", default="")
    add("report", "--fresh", "", "reuse no finished run", action="store_true")
    add("report", "--jobs", "N", "at once (default: a core each, up to 8)", type=partial(_whole, 1))
    add("report lessons", "--out", "DIR", "default: out", type=Path, default=Path("out"))
    add("export", "--out", "DIR", "default: the notebook's folder", type=Path)
    add("export", "--execute", "", "run a copy of the notebook first", action="store_true")
    add(writing, "--format", "", "default: both", nargs="+", choices=FORMATS, default=FORMATS)
    add(writing, "--code", "", "default: hidden", choices=CODE, default="hidden")
    add(training, "--shape", "ROWSxCOLUMNS", "the images' size; pictures are resized", type=_shape)
    levels = "where grey and black begin, of 255 (default: 20 192)"
    add(training, "--thresholds", ("GREY", "BLACK"), levels, nargs=2, type=float)
    add(training, "--class-names", "NAME", "a name for each label, in sorted order", nargs="+")
    add(training, "--seed", "N", "for data that must be split", type=partial(_whole, 0), default=0)
    add("explore", "--folder", "DIR", "copy the notebooks here, and open them", type=Path)
    add("explore", "jupyter", "-- OPTION", "passed on to JupyterLab", nargs="*")
    return parser


def _whole(least: int, text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or int(text) < least:
        raise ArgumentTypeError(f"give a whole number from {least}, not {text!r}")
    return int(text)


def _shape(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch("([0-9]+)[xX×]([0-9]+)", text)):
        raise ArgumentTypeError(f"give ROWSxCOLUMNS, such as 28x28, not {text!r}")
    return int(found[1]), int(found[2])
