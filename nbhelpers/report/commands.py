"""What each command does. Each imports what it needs late, so that all of them start at once."""

import os
import re
import shutil
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from ..errors import InputError
from . import NOTEBOOKS, PACKAGE


def report(args: Namespace) -> None:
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
    from .kernels import Kernels

    with Kernels(jobs, env) as kernels:
        kernels.warm()  # they start while this process imports
        from . import batch

        getattr(batch, args.command)(args, kernels)
    print(*(args.out / f"{args.command}.{end}" for end in dict.fromkeys(args.format)), sep="\n")


def export(args: Namespace) -> None:
    """Export a notebook as it was saved or as it runs now. It is not changed."""
    from .export import export, read_notebook
    from .publish import publishing

    read_notebook(path := args.notebook)
    out, planned = args.out or path.parent, [f"{path.stem}.{ending}" for ending in args.format]
    with publishing(out, f"export {' '.join(planned)}", planned) as stage:
        executed, home = stage / path.name if args.execute else path, path.absolute().parent
        if args.execute:
            from .kernels import Kernels

            with Kernels() as kernels:
                kernels.run(path, executed, home, own=True).result()
        export(executed, stage / path.stem, args.format, home=home, code=args.code)
        (stage / path.name).unlink(missing_ok=True)
    print(*(out / name for name in dict.fromkeys(planned)), sep="\n")


def predict(args: Namespace) -> None:
    from pandas import DataFrame

    from ..analysis.study import data_recipe, default_datasets, make_classifier
    from ..data.load import load_dataset
    from ..data.unlabelled import read_images
    from ..text import to_csv

    data = load_dataset(args.dataset or default_datasets()[0], **args.reading)
    model = make_classifier(features := args.features or data_recipe(data), args.k, calibrate=True)
    names, images = read_images(args.paths, like=data)
    print(f"Training {features} on {data}", *data.notes, sep="\n  ", file=sys.stderr, flush=True)
    model.fit(data.train.images, data.train.labels)
    proba = DataFrame(model.predict_proba(images), columns=data.class_names)
    columns = {"predicted": proba.idxmax(axis=1), "confidence": proba.max(axis=1).round(4)}
    sys.stdout.buffer.write(to_csv(DataFrame({"image": names} | columns)))


def download(_: Namespace) -> None:
    from ..data import builtin, download

    download.download(builtin.data_folder())
    print(f"The course's digits and faces are in {builtin.data_folder()}")


def explore(args: Namespace) -> None:
    """Open a checkout's own notebooks, or copies of them. Files that are there already stay."""
    from ..data.builtin import data_folder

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
