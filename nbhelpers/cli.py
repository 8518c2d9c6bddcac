"""The nbhelpers command: its options and exit codes."""

import argparse
import codecs
import re
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from .errors import InputError, NotebookFailed
from .report import CODE, FORMATS, commands

COMMANDS = {
    "report": "run each feature set, and write the report",
    "predict": "train, and classify new images; prints CSV",
    "download": "fetch the course's digits and faces",
    "explore": "open the explorer in JupyterLab",
    "lessons": "run and export the lessons notebook",
    "export": "export a notebook as HTML and PDF",
}
EXPECTED = InputError, NotebookFailed, OSError, MemoryError
READING = "shape", "thresholds", "class_names", "seed"
DATASET = "digits, faces, sample or a path (default: the course data, else sample)"
FEATURES = "such as pixels, overlap-3x3, deskew+ternary, mine.py:Edges or best"


def main(argv: Sequence[str] | None = None) -> int:
    """Exit codes: 0 done, 1 failed on the way, 2 input refused, 130 interrupted."""
    interrupts = []

    def interrupt(number: int, _: object) -> None:
        interrupts.append(number)  # an import that is cut short may raise another error instead
        raise KeyboardInterrupt

    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, interrupt)
    codecs.register_error("plain", _plain_sign)
    getattr(sys.stdout, "reconfigure", dict)(errors="plain")  # for code pages that lack a sign
    try:
        args = _parser().parse_args(argv)
        args.reading = {name: vars(args).get(name) for name in READING}
        getattr(commands, args.command)(args)
    except (Exception, KeyboardInterrupt) as error:
        if not (interrupts or isinstance(error, EXPECTED)):
            raise
        message = "Out of memory." if isinstance(error, MemoryError) else error
        print(f"nbhelpers: {'Interrupted.' if interrupts else message}", file=sys.stderr)
        return 130 if interrupts else 2 if isinstance(error, InputError) else 1
    return 0


def _plain_sign(error: Any) -> tuple[str, int]:
    return "x" if error.object[error.start] == "×" else "?", error.start + 1


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="nbhelpers", description="Naive Bayes image classification reports.")
    choice = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {n: choice.add_parser(n, help=text, description=text) for n, text in COMMANDS.items()}

    def add(where: str, name: str, metavar: Any, text: str, **more: Any) -> None:
        for command in where.split():
            parsers[command].add_argument(name, help=text, **more).metavar = metavar or None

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
    add("report", "--jobs", "N", "notebooks at once (default: one a core, up to 8)", type=_from(1))
    add("report lessons", "--out", "DIR", "default: out", type=Path, default=Path("out"))
    add("export", "--out", "DIR", "default: the notebook's folder", type=Path)
    add("export", "--execute", "", "run a copy of the notebook first", action="store_true")
    add(writing, "--format", "", "default: both", nargs="+", choices=FORMATS, default=FORMATS)
    add(writing, "--code", "", "default: hidden", choices=CODE, default="hidden")
    add(training, "--shape", "ROWSxCOLUMNS", "the images' size; pictures are resized", type=_shape)
    levels = "where grey and black begin, of 255 (default: 20 192)"
    add(training, "--thresholds", ("GREY", "BLACK"), levels, nargs=2, type=float)
    add(training, "--class-names", "NAME", "a name for each label, in sorted order", nargs="+")
    add(training, "--seed", "N", "for data that must be split", type=_from(0), default=0)
    add("explore", "--folder", "DIR", "copy the notebooks here, and open them", type=Path)
    add("explore", "jupyter", "-- OPTION", "passed on to JupyterLab", nargs="*")
    return parser


def _from(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not re.fullmatch("[0-9]{1,9}", text) or int(text) < least:
            raise argparse.ArgumentTypeError(f"give a whole number from {least}, not {text!r}")
        return int(text)

    return whole_number


def _shape(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch("([0-9]+)[xX×]([0-9]+)", text)):
        raise argparse.ArgumentTypeError(f"give ROWSxCOLUMNS, such as 28x28, not {text!r}")
    return int(found[1]), int(found[2])
