"""The command `nbhelpers check`."""

import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from ..check.exam import Exam
from ..check.files import list_files
from ..check.findings import Finding, check_files, table
from ..data.builtin import default_datasets
from ..data.load import load_dataset
from ..report import NOTEBOOKS
from ..text import quoted, to_csv
from .exit_codes import DONE, REFUSED

WIDTH = 100


def check(args: Namespace) -> int:
    """CSV goes to stdout, and words to stderr. A slip is a result, and so no failure."""
    files = list_files(args.paths, but_in=args.out)
    exam = Exam(load_dataset(args.dataset or default_datasets()[0], **args.reading), args.features)
    print(f"Checking against {exam.title} on {exam.data}", file=sys.stderr, flush=True)
    findings = check_files(files, exam, args.k)
    csv = to_csv(table(findings))
    sys.stdout.buffer.write(csv)
    sys.stdout.flush()

    if len(findings) == 1:
        print("", *_explanation(findings[0]), sep="\n", file=sys.stderr)
    if args.out:
        _write_page(files, exam, csv, args)
    return REFUSED if any(finding.verdict.word == "unreadable" for finding in findings) else DONE


def _explanation(finding: Finding) -> Iterator[str]:
    verdict = finding.verdict
    if verdict.word == "right":
        yield "Right: the assignment's classifier gives this output, up to rounding and ties."
    elif verdict.word == "differs":
        yield "Differs: no known slip gives this output. Are --features and --dataset right?"
    for slip in finding.to_explain:
        name = slip.name if verdict.slips else f"Perhaps {slip.name}"
        yield f"{name}: {slip.what}\n  {slip.remedy}"
    if finding.note:
        yield textwrap.fill(finding.note, WIDTH)
    if verdict.best and finding.difference:
        if verdict.word == "slip":
            place, printed, expected, _, _ = finding.difference
            yield f"At {place} the assignment gives {expected}; the file has {printed}."
        if finding.has_working:
            image, c = finding.example
            name = quoted(verdict.best.output.exam.data.class_names[c])
            yield f"\nThe score of test image {image} for class {name}, in natural logarithms:"
            yield finding.working().set_index("step").rename_axis(None).to_string()


def _write_page(files: list[Path], exam: Exam, csv: bytes, args: Namespace) -> None:
    from ..report.batch import notebook_source  # slow to import, and needed only here
    from ..report.export import export
    from ..report.kernels import Kernels
    from ..report.publish import publishing

    pages = [f"check.{ending}" for ending in dict.fromkeys(args.format)]
    values = {"paths": list(map(str, files)), "features": args.features, "k": args.k or ""}
    values["dataset"] = notebook_source(exam.data)
    with publishing(args.out, "check", [*pages, "check.ipynb", "check.csv"]) as stage:
        notebook = stage / "check.ipynb"
        with Kernels(env={"NBHELPERS_CHECK_FROM": str(Path.cwd())}) as kernels:
            kernels.run(NOTEBOOKS / notebook.name, notebook, stage, False, **values).result()
        export(notebook, args.format, stage / "check", stage, "hidden")
        (stage / "check.csv").write_bytes(csv)
    print(*(args.out / page for page in pages), sep="\n", file=sys.stderr)
