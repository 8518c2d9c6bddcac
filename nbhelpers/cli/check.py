"""The command `nbhelpers check`."""

import os
import sys
import textwrap
from argparse import Namespace
from pathlib import Path

from ..check.assignment import Assignment
from ..check.finding import HOW_TO_WRITE, Finding, table
from ..check.judge import check_files, given_k
from ..data.builtin import default_datasets
from ..data.files import HIDDEN
from ..data.load import load_dataset
from ..text import to_csv
from .exit_codes import DONE, REFUSED

WIDTH = 100


def check(args: Namespace) -> int:
    """CSV goes to stdout, and words to stderr. A slip is a result, and so no failure."""
    k = given_k(args.k)
    data = load_dataset(args.dataset or default_datasets()[0], **args.reading)
    assignment = Assignment(data, args.features)
    print(f"Checking against {assignment.title}", file=sys.stderr, flush=True)
    findings: dict[str, Finding] = {}
    for path in args.paths:
        for entry in _entries(Path(path).expanduser(), args.out):
            for file, finding in check_files(entry, assignment, k):
                findings[os.fsencode(file).decode(errors="backslashreplace")] = finding
    csv = to_csv(table(findings))
    sys.stdout.buffer.write(csv)
    sys.stdout.flush()

    if len(findings) == 1:
        for paragraph in repr(finding).splitlines():
            print(f"\n{textwrap.fill(paragraph, WIDTH)}", file=sys.stderr)
    any_unreadable = any(finding.verdict == "unreadable" for finding in findings.values())
    if any_unreadable:
        print(f"\nWrite the scores, and nothing else, like this:\n{HOW_TO_WRITE}", file=sys.stderr)
    if args.out:
        _write_page(findings, assignment.title, csv, args)
    return REFUSED if any_unreadable else DONE


def _entries(path: Path, out: Path | None) -> list[Path]:
    """A folder's entries are judged one by one, so that each student gets a row."""
    entries = sorted(path.iterdir()) if path.is_dir() else []
    entries = [entry for entry in entries if not HIDDEN.fullmatch(entry.name)]
    return [entry for entry in entries if not out or entry.resolve() != out.resolve()] or [path]


def _write_page(findings: dict[str, Finding], title: str, csv: bytes, args: Namespace) -> None:
    import nbformat  # these are slow to import, and needed only here

    from ..check.page import page
    from ..report.export import export
    from ..report.publish import publishing

    pages = [f"check.{ending}" for ending in dict.fromkeys(args.format)]
    with publishing(args.out, "check", [*pages, "check.ipynb", "check.csv"]) as stage:
        nbformat.write(page(findings, title), stage / "check.ipynb")
        export(stage / "check.ipynb", args.format, stage / "check", stage, "hidden")
        (stage / "check.csv").write_bytes(csv)
    print(*(args.out / name for name in pages), sep="\n", file=sys.stderr)
