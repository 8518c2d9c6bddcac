"""The command line's options. It imports nothing slow, so that --help answers at once."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import partial
from pathlib import Path
from typing import NoReturn

from ..errors import InputError
from ..report import CODE, FORMATS

READING = "shape", "thresholds", "class_names", "label_column", "seed"
DATASET = "digits, faces, sample or a path (default: the course data, else sample)"
FEATURES = "such as pixels, overlap-3x3+boost, deskew+ternary, mine.py:Edges or best"
K = "the smoothing constant (default: cv)"


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def parse_arguments(argv: list[str] | None) -> Namespace:
    """`reading` gathers the options for load_dataset that were given."""
    parser = Parser(prog="nbhelpers", description="Naive Bayes image classification reports.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for define in report, check, predict, train, download, explore, lessons, export:
        define(
            commands.add_parser(define.__name__, help=define.__doc__, description=define.__doc__)
        )
    args = parser.parse_args(argv)
    given = {name: value for name, value in vars(args).items() if value is not None}
    args.reading = {name: given[name] for name in READING if name in given}
    return args


def report(parser: ArgumentParser) -> None:
    """Run each feature set, and write the report."""
    add = parser.add_argument
    add_several = partial(add, nargs="+", action="extend", default=[])
    add_several("--dataset", metavar="NAME|PATH", help=DATASET)
    add_several("--features", metavar="NAME", help=f"{FEATURES} (default: the full set)")
    add("--k", metavar="NUMBER|cv", help=K)
    add("--detail", metavar="NAME", default="", help="the run that is told in detail")
    add("--notebook", metavar="FILE", type=Path, help="your copy of report.ipynb; never changed")
    add("--title", metavar="TEXT", default="", help="for page one")
    add("--author", metavar="TEXT", default="", help="for page one")
    add("--credit", metavar="TEXT", default="", help="where the data comes from")
    add("--fresh", action="store_true", help="reuse no finished run")
    at_once = "notebooks at once (default: a core each, up to 8)"
    add("--jobs", metavar="N", type=partial(_whole_number, 1), help=at_once)
    add("--out", metavar="DIR", type=Path, default=Path("out"), help="default: out")
    _add_format(parser)
    _add_code(parser)
    _add_reading(parser)


def check(parser: ArgumentParser) -> None:
    """Judge what your own classifier printed, and name any slip. Prints CSV."""
    add = parser.add_argument
    outputs = "files or folders of labels, scores or confusion matrices"
    add("paths", metavar="PATH", nargs="+", help=outputs)
    _add_dataset(parser)
    sets = "one of the assignment's sets (default: pixels)"
    add("--features", metavar="NAME", default="pixels", help=sets)
    add("--k", metavar="NUMBER", help="the smoothing constant (default: found from the output)")
    add("--out", metavar="DIR", type=Path, help="also write the verdict there, as a page")
    _add_format(parser)


def predict(parser: ArgumentParser) -> None:
    """Classify new images. Prints CSV."""
    add = parser.add_argument
    add("paths", metavar="PATH", nargs="+", help="pictures, folders, tables or image files")
    add("--model", metavar="FILE", type=Path, help="from nbhelpers train (default: train now)")
    add("--show", metavar="FILE", type=Path, help="draw each picture beside what the model saw")
    _add_training(parser)


def train(parser: ArgumentParser) -> None:
    """Train once, and save the model for predict."""
    parser.add_argument("--out", metavar="FILE", type=Path, required=True, help="such as model.npz")
    _add_training(parser)


def download(parser: ArgumentParser) -> None:
    """Fetch the course's digits and faces."""


def explore(parser: ArgumentParser) -> None:
    """Open the explorer in JupyterLab."""
    add = parser.add_argument
    add("--folder", metavar="DIR", type=Path, help="copy the notebooks here, and open them")
    add("jupyter", metavar="-- OPTION", nargs="*", help="passed on to JupyterLab")


def lessons(parser: ArgumentParser) -> None:
    """Run and export the lessons notebook."""
    add = parser.add_argument
    _add_dataset(parser)
    add("--author", metavar="TEXT", default="", help="for page one")
    add("--out", metavar="DIR", type=Path, default=Path("out"), help="default: out")
    _add_format(parser)
    _add_code(parser)


def export(parser: ArgumentParser) -> None:
    """Export a notebook as HTML and PDF, without changing it."""
    add = parser.add_argument
    add("notebook", type=Path, help="an .ipynb file")
    add("--out", metavar="DIR", type=Path, help="default: the notebook's folder")
    add("--execute", action="store_true", help="run a copy of the notebook first")
    _add_format(parser)
    _add_code(parser)


def _add_dataset(parser: ArgumentParser) -> None:
    parser.add_argument("--dataset", metavar="NAME|PATH", default="", help=DATASET)
    _add_reading(parser)


def _add_format(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--format", nargs="+", choices=FORMATS, default=FORMATS, help="default: both")


def _add_code(parser: ArgumentParser) -> None:
    parser.add_argument("--code", choices=CODE, default="hidden", help="default: hidden")


def _add_training(parser: ArgumentParser) -> None:
    add = parser.add_argument
    _add_dataset(parser)
    add("--features", metavar="NAME", help=f"{FEATURES} (default: the data set's recipe)")
    add("--k", metavar="NUMBER|cv", help=K)


def _add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("how data is read").add_argument
    add("--shape", metavar="ROWSxCOLUMNS", type=_shape, help="pictures are resized to it")
    levels = "where grey and black begin, of 255 (default: 20 192)"
    add("--thresholds", metavar=("GREY", "BLACK"), nargs=2, type=float, help=levels)
    add("--class-names", metavar="NAME", nargs="+", help="a name for each label, in sorted order")
    add("--label-column", metavar="NAME|first|last", help="the table's column of labels")
    split = "for data that must be split (default: 0)"
    add("--seed", metavar="N", type=partial(_whole_number, 0), help=split)


def _whole_number(least: int, text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or int(text) < least:
        raise ArgumentTypeError(f"give a whole number from {least}, not {text!r}")
    return int(text)


def _shape(text: str) -> tuple[int, int]:
    found = re.fullmatch("([0-9]+)[xX×]([0-9]+)", text)
    if not found:
        raise ArgumentTypeError(f"give ROWSxCOLUMNS, such as 28x28, not {text!r}")
    return int(found[1]), int(found[2])
