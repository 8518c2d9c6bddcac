"""Fitting, choosing k and memory, against scikit-learn, on the course digits."""

import numpy as np
from common import best_time, peak_megabytes, print_table
from scipy.stats import gmean
from sklearn.naive_bayes import BernoulliNB, CategoricalNB

from nbhelpers import Dataset, NaiveBayes, load_dataset, make_classifier
from nbhelpers.recipes.names import ASSIGNMENT_PATCHES
from nbhelpers.selection import K_GRID, make_folds

K = 0.1


def compare(data: Dataset, name: str, bernoulli: bool = False) -> dict[str, object]:
    """The engine and its peer both get finished codes. From images, only we extract features."""
    train, test, y = data.train.images, data.test.images, data.train.labels
    features = make_classifier(name).features.fit(train)
    codes, test_codes = features.transform(train), features.transform(test)
    kept, held = make_folds(train, y, seed=0)[0]
    fold = codes[kept], y[kept], codes[held]

    def ours() -> np.ndarray:
        return make_classifier(name, K).fit(train, y).predict(test)

    def engine() -> np.ndarray:
        return NaiveBayes(K, features.n_values).fit(codes, y).predict(test_codes)

    def peer(X: np.ndarray, y: np.ndarray, unseen: np.ndarray) -> np.ndarray:
        model = (
            BernoulliNB(alpha=K)
            if bernoulli
            else CategoricalNB(alpha=K, min_categories=features.n_values)
        )
        return model.fit(X, y).predict(unseen)

    assert (ours() == peer(codes, y, test_codes)).all()
    repeats = 5 if features.n_values < 2**16 else 2
    fit, peer_fit = best_time(ours, 15), best_time(lambda: peer(codes, y, test_codes), repeats)
    search = best_time(lambda: make_classifier(name).fit(train, y))
    peer_search = 10 * len(K_GRID) * best_time(lambda: peer(*fold), repeats)  # extrapolated
    return {
        "features": name + " (BernoulliNB)" * bernoulli,
        "ours ms": 1e3 * fit,
        "peer ms": 1e3 * peer_fit,
        "engine ratio": peer_fit / best_time(engine, 15),
        "from images": peer_fit / fit,
        "search ms": 1e3 * search,
        "search ratio": peer_search / search,
    }


def memory() -> None:
    setup = (
        "from nbhelpers import *\nfrom sklearn.naive_bayes import CategoricalNB\n"
        "d = load_dataset('digits'); X, y, T = d.train.images, d.train.labels, d.test.images"
    )
    codes = "\np = Patches(4, 4).fit(X); X, T = p.transform(X), p.transform(T)"
    peer = peak_megabytes(
        setup + codes, f"CategoricalNB(alpha={K}, min_categories=2**16).fit(X, y).predict(T)"
    )
    for k in K, "cv":
        ours = peak_megabytes(setup, f"make_classifier('overlap-4x4', {k!r}).fit(X, y).predict(T)")
        print(
            f"overlap-4x4, k = {k}: {ours:.0f} MB against {peer:,.0f} MB, {peer / ours:.0f}× less"
        )


def hungriest_run() -> None:
    """A whole run, with its search and its curves, of each default feature set."""
    peaks = {
        (data, name): peak_megabytes(
            f"from nbhelpers import *; d = load_dataset({data!r})", f"evaluate(d, {name!r})"
        )
        for data in ("digits", "faces")
        for name in ["pixels", "ternary", *ASSIGNMENT_PATCHES]
    }
    data, name = max(peaks, key=peaks.__getitem__)
    print(f"the most that a run needs: {peaks[data, name]:.0f} MB, for {name} on {data}")


if __name__ == "__main__":
    digits = load_dataset("digits")
    rows = [compare(digits, name) for name in ["pixels", "ternary", *ASSIGNMENT_PATCHES]]
    print_table([*rows, compare(digits, "pixels", bernoulli=True)])
    for column in "engine ratio", "from images":
        print(f"geometric mean, {column}: {gmean([row[column] for row in rows]):.1f}")
    memory()
    hungriest_run()
