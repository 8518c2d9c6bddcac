"""The nbhelpers command. Jupyter's libraries are slow to import, so they wait until needed."""

import argparse
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

from .analysis.study import plan_studies
from .data.builtin import GET_COURSE_DATA, data_folder
from .data.grey import COURSE_THRESHOLDS
from .errors import InputError, NotebookFailed
from .recipes import parse_k
from .report import FORMATS
from .report.notebooks import editable_notebooks


def main(argv: Sequence[str] | None = None) -> int:
    """Exit codes: 0 done, 1 failed on the way, 2 input refused, 130 interrupted."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        args = _parser().parse_args(argv)
        args.command(args)
    except InputError as error:
        return _fail(2, error)
    except NotebookFailed as error:
        return _fail(1, f"A notebook failed: {error}\nIt is kept as {error.notebook}")
    except OSError as error:
        return _fail(1, error)
    except MemoryError:
        return _fail(1, "Out of memory.")
    except KeyboardInterrupt:
        return _fail(130, "Interrupted.")
    return 0


def _report(args: argparse.Namespace) -> None:
    k = parse_k(args.k)
    options = {name: getattr(args, name) for name in ("shape", "thresholds", "class_names", "seed")}
    studies = plan_studies(args.dataset, args.features, **options)
    for study in studies:
        print(study.data, *study.data.notes, sep="\n  ", flush=True)
        if study.left_out:
            print(f"  Left out, as too large for these images: {', '.join(study.left_out)}")
    if "sample" in args.dataset or (not args.dataset and studies[0].data.name == "sample"):
        print(f"  {GET_COURSE_DATA}", flush=True)
    from .report.batch import build_report

    build_report(studies, k, args.out, args.title, args.author, args.format, args.jobs)
    table = pd.DataFrame(run.row() for study in studies for run in study.results)
    style = {"k": "{:g}", "accuracy": "{:.1%}", "train_seconds": "{:.3f}", "test_seconds": "{:.3f}"}
    columns = [
        "dataset",
        "features",
        "k",
        "accuracy",
        "n_features",
        "train_seconds",
        "test_seconds",
    ]
    formatters = {name: text.format for name, text in style.items()}
    print(f"\n{table[columns].to_string(index=False, formatters=formatters)}\n")
    _print_paths(args.out, "report", args.format)


def _lessons(args: argparse.Namespace) -> None:
    from .report.batch import build_lessons

    print("Running the lessons …", flush=True)
    build_lessons(args.out, args.format)
    _print_paths(args.out, "lessons", args.format)


def _export(args: argparse.Namespace) -> None:
    from .report.batch import export_notebook

    if not args.notebook.is_file():
        raise InputError(f"No notebook {args.notebook}.")
    out = args.out or args.notebook.parent
    export_notebook(args.notebook, out, args.format, args.execute)
    _print_paths(out, args.notebook.stem, args.format)


def _download(_: argparse.Namespace) -> None:
    from .data.download import download

    download(data_folder())
    print(f"The course's digits and faces are in {data_folder()}")


def _explore(args: argparse.Namespace) -> None:
    folder = editable_notebooks(args.folder).absolute()
    print(f"The notebooks are in {folder}", flush=True)
    # This environment's own "python3" kernel must come before any other of that name.
    own = str(Path(sys.prefix, "share", "jupyter"))
    search_path = os.pathsep.join(filter(None, [own, os.environ.get("JUPYTER_PATH")]))
    os.environ.update(JUPYTER_PATH=search_path, NBHELPERS_DATA=str(data_folder()))
    os.environ.pop("MPLBACKEND", None)
    command = [sys.executable, "-m", "jupyterlab", str(folder / "explore.ipynb"), *args.jupyter]
    command.append(f"--ServerApp.root_dir={folder}")
    if os.name == "posix":
        os.execv(sys.executable, command)  # Jupyter then handles Ctrl-C itself
    sys.exit(subprocess.call(command))


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="nbhelpers", description="Naive Bayes image classification reports.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    jobs = [
        ("report", _report, "run each feature set, and write the report"),
        ("download", _download, "fetch the course's digits and faces"),
        ("explore", _explore, "open the explorer in JupyterLab"),
        ("lessons", _lessons, "run and export the lessons notebook"),
        ("export", _export, "export a notebook as HTML and PDF"),
    ]
    for name, job, text in jobs:
        commands.add_parser(name, help=text, description=text).set_defaults(command=job)
    report, _, explore, lessons, export = (commands.choices[name].add_argument for name, *_ in jobs)
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    report(
        "--dataset",
        **several,
        metavar="NAME|PATH",
        help="digits, faces, sample, a folder, a zip or an .npz (default: the course data, else "
        "sample)",
    )
    report(
        "--features",
        **several,
        metavar="NAME",
        help="such as pixels, ternary, disjoint-2x2, overlap-3x3 or best-digits (default: the full "
        "set)",
    )
    report("--k", default="cv", metavar="NUMBER|cv", help="the smoothing constant (default: cv)")
    report("--title", default="", metavar="TEXT")
    report("--author", default="", metavar="TEXT")
    report(
        "--jobs",
        type=_at_least(1),
        metavar="N",
        help="notebooks at once (default: one a core, up to 8)",
    )
    report(
        "--shape",
        type=_shape,
        metavar="ROWSxCOLUMNS",
        help="the size of ragged text images; pictures are resized to it",
    )
    report(
        "--thresholds",
        nargs=2,
        type=float,
        default=COURSE_THRESHOLDS,
        metavar=("GREY", "BLACK"),
        help="where grey and black begin, of 255 (default: 20 192)",
    )
    report(
        "--class-names", nargs="+", metavar="NAME", help="a name for each label, in sorted order"
    )
    report(
        "--seed",
        type=_at_least(0),
        default=0,
        metavar="N",
        help="for data that must be split (default: 0)",
    )
    for add in report, lessons:
        add("--out", type=Path, default=Path("out"), metavar="DIR", help="default: out")
    export("notebook", type=Path)
    export("--out", type=Path, metavar="DIR", help="default: the notebook's folder")
    export("--execute", action="store_true", help="run a copy of the notebook first")
    for add in report, lessons, export:
        add("--format", nargs="+", choices=FORMATS, default=FORMATS, help="default: both")
    explore("--folder", type=Path, metavar="DIR", help="copy the notebooks here, and open them")
    explore("jupyter", nargs="*", metavar="-- OPTION", help="passed on to JupyterLab")
    return parser


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not re.fullmatch("[0-9]{1,9}", text) or int(text) < least:
            raise argparse.ArgumentTypeError(f"give a whole number from {least}, not {text!r}")
        return int(text)

    return whole_number


def _shape(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch("([0-9]+)[xX×]([0-9]+)", text)):
        raise argparse.ArgumentTypeError(f"give ROWSxCOLUMNS, such as 28x28, not {text!r}")
    return int(found[1]), int(found[2])


def _print_paths(out: Path, stem: str, formats: Sequence[str]) -> None:
    print(*(out / f"{stem}.{ending}" for ending in dict.fromkeys(formats)), sep="\n")


def _fail(code: int, message: object) -> int:
    print(f"nbhelpers: {message}", file=sys.stderr)
    return code
