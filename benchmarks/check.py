"""How long `nbhelpers check` takes for a class's 200 files, and for single ones."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import ROOT, best_time, print_table

from nbhelpers import load_dataset
from nbhelpers.data.builtin import default_datasets

sys.path.append(str(ROOT / "tests"))
import students

N_FILES = 200
SLIPS = ["no-prior", "k-not-kv", "wrong-denominator", "grey-as-blank", "ink-only", "no-smoothing"]
SLIPS += ["zeros-only", "wrong-prior", "last-image-lost", "training-off-by-one", "wrong-v"]
N_SLIPS = 0, 0, 0, 1, 1, 1, 1, 2, 2, 0  # of each ten students; the last has an unknown mistake


def hand_in(folder: Path, features: str) -> None:
    """Each student's scores, and beside the folder one matrix that nothing explains."""
    data, rng = load_dataset(default_datasets()[0]), np.random.default_rng(0)
    for student in range(N_FILES):
        k = round(10 ** rng.uniform(-1, 1), 1)
        slips = rng.choice(SLIPS, N_SLIPS[student % 10], replace=False)
        scores = students.scores(data, k, *slips, features=features)
        if student % 10 == 9:
            scores += rng.normal(size=scores.shape)
        np.savetxt(folder / f"{student}-scores", scores, "%.6f")
        if student == 9:
            np.savetxt(folder.parent / "matrix", students.confusion(data, scores), "%d")


def seconds(path: Path, features: str) -> float:
    command = [sys.executable, "-m", "nbhelpers", "check", path, "--features", features]
    return best_time(partial(subprocess.run, command, capture_output=True), repeats=1)


rows: list[dict[str, object]] = []
for features in "pixels", "overlap-3x3":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "class")
        folder.mkdir()
        hand_in(folder, features)
        paths = {"right scores": folder / "0-scores", "a slip's scores": folder / "3-scores"}
        paths |= {"unexplained scores": folder / "9-scores", "their matrix": folder / "../matrix"}
        paths |= {"the folder": folder}
        rows.append({"features": features} | {n: seconds(p, features) for n, p in paths.items()})
print_table(rows)
