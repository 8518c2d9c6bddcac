"""The course report, against papermill running as many notebooks that only import our libraries."""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import papermill
from common import best_time

from nbhelpers.recipes import ASSIGNMENT_PATCHES

JOBS, N_NOTEBOOKS = 2, 25
IMPORTS = "import numpy, pandas, matplotlib.figure, scipy.sparse, sklearn.base, sklearn.metrics"
# One list serves both data sets, so the faces get a 13th run, ternary, that the peer is spared.
WITHOUT_RECIPES = ["--features", "pixels", "ternary", *ASSIGNMENT_PATCHES]


def only_import(folder: Path) -> None:
    source = folder / "imports.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(IMPORTS)]), source)

    def run(i: int) -> None:
        papermill.execute_notebook(
            source,
            folder / f"{i}.ipynb",
            kernel_name="python3",
            language="python",
            progress_bar=False,
        )

    with ThreadPoolExecutor(JOBS) as pool:
        list(pool.map(run, range(N_NOTEBOOKS)))


def report(folder: Path, recipes: bool) -> None:
    options = ["--dataset", "digits", "faces", "--jobs", str(JOBS), "--out", folder / "out"]
    options += [] if recipes else WITHOUT_RECIPES
    command = [sys.executable, "-m", "nbhelpers", "report", *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        peer = best_time(lambda: only_import(Path(scratch)), 1)
        plain, full = (best_time(lambda r=r: report(Path(scratch), r), 1) for r in (False, True))
    print(f"{N_NOTEBOOKS} notebooks that only import: {peer:.0f} s")
    print(f"the report without recipes: {plain:.0f} s, {plain / peer:.2f}× that")
    print(f"the default report: {full:.0f} s, {full / plain:.2f}× the one without")
