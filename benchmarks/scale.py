"""Time and memory at 5,000, 60,000 and 600,000 images: python benchmarks/scale.py FASHION_MNIST.

The largest set is Fashion-MNIST in ten different shifts, so that new patch values keep coming.
"""

import sys

from common import best_time, peak_megabytes, print_table

SETUP = """
import numpy as np
from nbhelpers import load_dataset, make_classifier
train = load_dataset({source!r}).train
shifts = [(i // 3 - 1, i % 3 - 1) for i in range(max(1, {n} // len(train)))]
X = np.concatenate([np.roll(train.images, shift, (1, 2)) for shift in shifts])[:{n}]
y = np.resize(train.labels, {n})
"""
WORK = {
    "fit": "make_classifier({name!r}, 0.1).fit(X, y)",
    "fit, predict all": "make_classifier({name!r}, 0.1).fit(X, y).predict(X)",
    "chunks of 5,000": "model = make_classifier({name!r}, 0.1)\n"
    "for i in range(0, len(X), 5000): model.partial_fit(X[i : i + 5000], y[i : i + 5000])\n"
    "model.predict(X[:1])",
}


def measure(source: str, name: str, n: int) -> dict[str, object]:
    setup, names = SETUP.format(source=source, n=n), {}
    exec(setup, names)
    row: dict[str, object] = {"features": name, "images": n}
    for title, template in WORK.items():
        work = template.format(name=name)
        seconds = best_time(lambda work=work: exec(work, names), 3 if n < 10**5 else 1)
        row |= {
            f"{title}: µs/image": 1e6 * seconds / n,
            f"{title}: MB": peak_megabytes(setup, work),
        }
    return row


if __name__ == "__main__":
    sets, sizes = ["pixels", "overlap-3x3", "overlap-4x4"], [5_000, 60_000, 600_000]
    print_table([measure(sys.argv[1], name, n) for name in sets for n in sizes])
