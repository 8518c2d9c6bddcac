"""What users wait for, against papermill's start and another commit in the same run.

python benchmarks/report.py COMMIT [FASHION_MNIST_FOLDER]

It needs the course data. Both versions run in this Python, with the same libraries.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import papermill
from common import ROOT, best_time, checked_out, peak_megabytes, print_table

from nbhelpers.data.builtin import data_folder
from nbhelpers.recipes.names import ASSIGNMENT_PATCHES

SETS = ["pixels", "ternary", *ASSIGNMENT_PATCHES]
MANY_CLASSES = """
import numpy as np
from nbhelpers import evaluate, load_dataset
rng, labels = np.random.default_rng(0), np.arange(60_000) % 1000
noise = rng.integers(5, size=(60_000, 28, 28), dtype="u1") == 0
x, y = np.split((rng.random((1000, 28, 28)) < 0.2)[labels] ^ noise, [50_000]), labels
data = load_dataset(dict(x_train=x[0], y_train=y[:50_000], x_test=x[1], y_test=y[50_000:]))
"""


def waits(source: Path, fashion: list[str]) -> dict[str, float]:
    """Seconds for each task, in the order in which a user might do them."""
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"PYTHONPATH": str(source), "NBHELPERS_CACHE": f"{folder}/cache"}
        env["NBHELPERS_DATA"] = str(data_folder())

        def seconds(*words: str, repeats: int = 1) -> float:
            command = [sys.executable, "-m", "nbhelpers", *words]
            options = {"cwd": folder, "env": env, "check": True, "capture_output": True}
            return best_time(lambda: subprocess.run(command, **options), repeats)

        found = {"--help": seconds("--help", repeats=3)}
        found["the default report"] = seconds("report", "--fresh", repeats=2)
        found["export of it"] = seconds("export", "out/report.ipynb", "--out", "x", repeats=3)
        found["again, with another title"] = seconds("report", "--title", "Mine", repeats=3)
        # Naming feature sets applies them to every data set, so this keeps to the digits.
        digits = ["report", "--dataset", "digits", "--out", "d", "--features", *SETS, "best-digits"]
        seconds(*digits)
        found["digits, with one more feature set"] = seconds(*digits, "overlap-1x4")
        found["digits, pixels"] = seconds(
            "report", "--dataset", "digits", "--features", "pixels", "--out", "p"
        )
        found["lessons"] = seconds("lessons")
        if fashion:
            found["Fashion-MNIST"] = seconds("report", "--dataset", *fashion, "--out", "f")
        return found


def starting_notebooks(n: int = 28) -> None:
    """papermill on as many notebooks as the default report has, which only import our libraries."""
    imports = "import numpy, pandas, matplotlib.figure, scipy.sparse, sklearn.base"
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(imports)])
        nbformat.write(notebook, source := Path(folder, "imports.ipynb"))
        options = {"kernel_name": "python3", "language": "python", "progress_bar": False}
        options["extra_arguments"] = ["--Application.log_level=CRITICAL"]
        list(
            pool.map(
                lambda i: papermill.execute_notebook(source, f"{folder}/{i}.ipynb", **options),
                range(n),
            )
        )


if __name__ == "__main__":
    with checked_out(sys.argv[1]) as earlier:
        before, now = (waits(source, sys.argv[2:]) for source in (earlier, ROOT))
        for found, source in (before, earlier), (now, ROOT):
            found["1,000 classes, MB"] = peak_megabytes(MANY_CLASSES, "evaluate(data)", source)
    print_table(
        [{"work": w, "before": before[w], "now": now[w], "ratio": before[w] / now[w]} for w in now]
    )
    print(f"papermill on notebooks that only import: {best_time(starting_notebooks, 1):.1f} s")
