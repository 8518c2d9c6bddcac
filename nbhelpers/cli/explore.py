"""The command `nbhelpers explore`."""

import os
import shutil
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from ..data.builtin import data_folder
from ..report import INSTALLED, NOTEBOOKS


def explore(args: Namespace) -> int:
    usual = Path("nbhelpers-notebooks") if INSTALLED else NOTEBOOKS
    folder = (args.folder or usual).absolute()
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
    return subprocess.call(command)
