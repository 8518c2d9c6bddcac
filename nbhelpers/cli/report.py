"""The commands that run and export notebooks: `report`, `lessons` and `export`."""

import os
import re
from argparse import Namespace
from pathlib import Path

from ..errors import InputError
from ..report.kernels import Kernels
from .exit_codes import DONE

MOST_JOBS = 8


def report(args: Namespace) -> int:
    # The kernels learn where things are from their environment, so no notebook holds a path.
    env = {
        "NBHELPERS_FEATURES": os.pathsep.join(_own_files(args.features)),
        "NBHELPERS_BATCH": str(args.out.absolute() / ".nbhelpers/stage"),
    }
    with Kernels(_jobs(args), env | _listings(args)) as kernels:
        kernels.warm()  # they start while this process imports
        from ..report import batch

        batch.report(args, kernels)
    _print_written(args.out, "report", args.format)
    return DONE


def lessons(args: Namespace) -> int:
    with Kernels(env=_listings(args)) as kernels:
        kernels.warm()
        from ..report import batch

        batch.lessons(args, kernels)
    _print_written(args.out, "lessons", args.format)
    return DONE


def export(args: Namespace) -> int:
    from ..report.export import export, read_notebook
    from ..report.publish import publishing

    path = args.notebook
    read_notebook(path)  # so that a bad file is refused before anything is written
    home = path.absolute().parent
    out = args.out or path.parent
    planned = [f"{path.stem}.{ending}" for ending in args.format]
    with publishing(out, f"export {' '.join(planned)}", planned) as stage:
        executed = stage / path.name if args.execute else path
        if args.execute:
            with Kernels(env=_listings(args)) as kernels:
                kernels.run(path, executed, home, own=True).result()
        export(executed, args.format, stage / path.stem, home, args.code)
        (stage / path.name).unlink(missing_ok=True)
    _print_written(out, path.stem, args.format)
    return DONE


def _own_files(features: list[str]) -> list[str]:
    """The files that names such as deskew+mine.py:Edges refer to."""
    named = re.findall(r"([^+]+\.py):", "+".join(features))
    files = {Path(file).expanduser().absolute() for file in named}
    if len({file.name for file in files}) < len(files):
        raise InputError("Two files of feature sets have the same name. Rename one.")
    return [str(file) for file in files]


def _listings(args: Namespace) -> dict[str, str]:
    """Notebooks take in the user's source only if this is in their environment."""
    return {"NBHELPERS_LISTINGS": "1" if args.code == "appendix" else ""}


def _jobs(args: Namespace) -> int:
    jobs = args.jobs or min(os.cpu_count() or 1, MOST_JOBS)
    if not args.features:
        return jobs
    n_datasets = len(args.dataset) or 2  # the course's digits and faces
    return min(jobs, len(args.features) * n_datasets)


def _print_written(out: Path, stem: str, formats: list[str]) -> None:
    for ending in dict.fromkeys(formats):
        print(out / f"{stem}.{ending}")
