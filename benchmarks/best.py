"""The recipe `best` against its peers, in processor seconds of training on one core.

python benchmarks/best.py svm FASHION [DATA …]
python benchmarks/best.py network FASHION TORCH_PYTHON | memory FASHION | cost COMMIT

FASHION is the folder of Fashion-MNIST. TORCH_PYTHON is the python of an environment with PyTorch.
"""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import ROOT, checked_out, measured, print_table
from sklearn.datasets import load_digits
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from nbhelpers import Dataset, load_dataset, make_classifier

EPOCHS = 8
# Each class is a coarse random pattern, under noise.
MADE_UP = """
import numpy as np
from nbhelpers import make_classifier
rng, y = np.random.default_rng(0), np.arange({n}) % {n_classes}
patterns = rng.integers(156, size=({n_classes}, 4, 4), dtype="u1")
X = patterns[y].repeat({side} // 4, axis=1).repeat({side} // 4, axis=2)
for image in X:
    image += rng.integers(100, size=image.shape, dtype="u1")
"""


def scored(model, known: np.ndarray, new: np.ndarray, data: Dataset) -> tuple[float, float]:
    """The test accuracy in percent, and the seconds of training."""
    start = time.process_time()
    model.fit(known, data.train.labels)
    seconds = time.process_time() - start
    return 100 * model.score(new, data.test.labels), seconds


def row_of_best(data: Dataset) -> dict[str, object]:
    model = make_classifier("best")
    model.set_params(thresholds=data.preprocessing.thresholds)
    known, new = (s.grey if s.has_grey else s.images for s in (data.train, data.test))
    accuracy, seconds = scored(model, known, new, data)
    return {"data": data.name, "best": accuracy, "seconds": seconds, "winner": model.winner_}


def svm(fashion: str, *others: str) -> None:
    garments = load_dataset(fashion)
    sets = [replace(garments, name=f"{n} garments", train=garments.train[:n]) for n in (500, 5000)]
    sets += [load_dataset("sample"), replace(load_dataset(load_digits()), name="8×8 digits")]
    rows = []
    for data in [*sets, *map(load_dataset, ["digits", "faces", *others])]:
        known, new = (split.grey.reshape(len(split), -1) for split in (data.train, data.test))
        accuracy, seconds = scored(SVC(C=10), known, new, data)
        rows.append(row_of_best(data) | {"SVC": accuracy, "its seconds": seconds})
    print_table(rows, digits=2)


def network(fashion: str, torch_python: str) -> None:
    data = load_dataset(fashion)
    with tempfile.TemporaryDirectory() as folder:
        file, train, test = Path(folder, "arrays.npz"), data.train, data.test
        np.savez(file, x=train.grey, y=train.labels, x_test=test.grey, y_test=test.labels)
        command = [torch_python, Path(__file__).with_name("network.py"), file, str(EPOCHS)]
        seconds, accuracy = map(float, subprocess.check_output(command).split())
    print_table([row_of_best(data) | {"network": 100 * accuracy, "its seconds": seconds}], digits=2)


def memory(fashion: str) -> None:
    """The peak of the whole process, with its libraries and data."""
    loading = f"from nbhelpers import *; d = load_dataset({fashion!r}).train"
    setups = {
        "6,000 garments": f"{loading}; X, y = d.grey[:6000], d.labels[:6000]",
        "60,000 garments": f"{loading}; X, y = d.grey, d.labels",
        "1,000 classes": MADE_UP.format(n=10_000, n_classes=1000, side=28),
        "512×512": MADE_UP.format(n=2000, n_classes=10, side=512),
    }
    rows = []
    for name, setup in setups.items():
        found = measured(setup, "make_classifier('best').fit(X, y).predict(X[:1000])")
        rows.append({"data": name, "seconds": found.seconds, "MB": found.peak})
    print_table(rows)


def cost(commit: str) -> None:
    """Fitting each recipe on the course data, against another commit."""
    rows = []
    with checked_out(commit) as other:
        for name in "digits", "faces":
            setup = f"from nbhelpers import *; d = load_dataset({name!r})"
            for recipe in f"best-{name}", "best":
                work = f"make_classifier({recipe!r}).fit(d.train.images, d.train.labels)"
                theirs, ours = (measured(setup, work, source).seconds for source in (other, ROOT))
                row = {"data": name, "recipe": recipe, commit: theirs, "now": ours}
                rows.append(row | {"ratio": theirs / ours})
    print_table(rows, digits=2)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (svm, network, memory, cost)}
    with threadpool_limits(1):
        jobs[sys.argv[1]](*sys.argv[2:])
