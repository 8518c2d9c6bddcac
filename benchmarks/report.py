"""The course report, against papermill running as many notebooks that only import our libraries."""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import papermill
from common import best_time

JOBS, N_NOTEBOOKS = 2, 25
IMPORTS = "import numpy, pandas, matplotlib.figure, scipy.sparse, sklearn.base, sklearn.metrics"
# The default report, with or without its two recipes.
REPORT = """
import sys
from pathlib import Path
from nbhelpers import study
from nbhelpers.report.batch import build_report
studies = study.plan_studies(["digits", "faces"], [])
for each in studies:
    each.features = [name for name in each.features if {recipes} or "best" not in name]
build_report(studies, "cv", Path(sys.argv[1]), jobs={jobs})
"""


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
    program = REPORT.format(recipes=recipes, jobs=JOBS)
    subprocess.run([sys.executable, "-c", program, folder / "out"], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        peer = best_time(lambda: only_import(Path(scratch)), 1)
        plain, full = (best_time(lambda r=r: report(Path(scratch), r), 1) for r in (False, True))
    print(f"{N_NOTEBOOKS} notebooks that only import: {peer:.0f} s")
    print(f"the report without recipes: {plain:.0f} s, {plain / peer:.2f}× that")
    print(f"the default report: {full:.0f} s, {full / plain:.2f}× the one without")
