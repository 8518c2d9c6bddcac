"""The recipes' ladders, spread over seeds, and cost. Only `seeds` and `best` read test images.

python benchmarks/recipes.py ladders [FOLDER] | seeds [FOLDER] | faces | cost COMMIT | best DATA …

FOLDER holds the course's validationimages and validationlabels, to score as tuning digits.
"""

import sys
from itertools import accumulate
from pathlib import Path

import numpy as np
import pandas as pd
from common import ROOT, best_time, checked_out, measured, peak_megabytes, print_table
from sklearn.datasets import load_digits
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

from nbhelpers import Split, evaluate, load_dataset, load_images, make_classifier
from nbhelpers.bayes.classifier import fingerprint
from nbhelpers.recipes import ASSIGNMENT_PATCHES


def read_tuning(folder: str) -> Split:
    images = load_images(Path(folder, "validationimages"), like=load_dataset("digits"))
    return Split(images, np.loadtxt(Path(folder, "validationlabels"), int))


def ladders(folder: str = "") -> None:
    """Search for each rung's k in ten folds, as recipes.COURSE_KS records it."""
    for name in "digits", "faces":
        train, recipe = load_dataset(name).train, make_classifier(f"best-{name}")
        print(name, fingerprint(train.images, train.labels), "recorded:", recipe.known_ks)
        for rung in accumulate(recipe.stages, recipe.join):
            model = make_classifier(rung).fit(train.images, train.labels)
            line = f"{rung}: k = {model.k_:g}, cross-validation {model.cv_accuracy_[model.k_]:.2%}"
            if folder and name == "digits":
                tuning = read_tuning(folder)
                line += f", tuning {model.score(tuning.images, tuning.labels):.1%}"
            print(line, flush=True)


def seeds(folder: str = "") -> None:
    """Seed 0 is the default. The others only show the spread."""
    rows: dict[str, list[float]] = {}
    for name, recipe in ("digits", "best-digits"), ("digits", "best"), ("faces", "best-faces"):
        data = load_dataset(name)
        splits = {"test": data.test} | (
            {"tuning": read_tuning(folder)} if folder and name == "digits" else {}
        )
        for seed in range(5):
            model = make_classifier(recipe, seed=seed).fit(data.train.images, data.train.labels)
            for title, split in splits.items():
                rows.setdefault(f"{recipe}, {title}", []).append(
                    model.score(split.images, split.labels)
                )
    table = pd.DataFrame(rows)
    print((100 * pd.concat([table, table.agg(["mean", "std"])])).round(2).T)


def faces() -> None:
    """Mistakes in five-fold cross-validation under five seeds, leaving out each step in turn."""
    train, ks = load_dataset("faces").train, [0.001, 0.01, 0.1, 1, 5]
    for name in (
        "ferns+mirrors+slide",
        "ferns+mirrors",
        "ferns+slide",
        "overlap-3x3+mirrors+slide",
        "overlap-3x3",
    ):
        mistakes = np.zeros((5, len(ks)), int)
        for seed in range(5):
            for kept, held in StratifiedKFold(5, shuffle=True, random_state=seed).split(
                train.labels, train.labels
            ):
                model = make_classifier(name, 1, seed=seed).fit(
                    train.images[kept], train.labels[kept]
                )
                scores = np.hstack(list(model.scores_by_k(train.images[held], ks)))
                mistakes[seed] += (scores.argmax(axis=2) != train.labels[held]).sum(axis=1)
        best = mistakes.sum(axis=0).argmin()
        print(f"{name}: k = {ks[best]}, {mistakes[:, best]} of {len(train)}", flush=True)


def cost(commit: str) -> None:
    """Fitting each fixed recipe, against an earlier commit and against an SVM."""
    train, rows = load_dataset("digits").train, []
    svm = best_time(
        lambda: SVC(C=10).fit((train.images > 0).reshape(len(train), -1), train.labels), 2
    )
    with checked_out(commit) as earlier:
        for name in "digits", "faces":
            setup = (
                f"from nbhelpers import *; import sklearn.cluster; d = load_dataset({name!r}).train"
            )
            work = f"make_classifier('best-{name}').fit(d.images, d.labels)"
            before, now = (
                min(measured(setup, work, source)[0] for _ in range(3))
                for source in (earlier, ROOT)
            )
            rows.append(
                {
                    "data": name,
                    "before": before,
                    "now": now,
                    "× SVC": now / svm,
                    "MB": peak_megabytes(setup, work),
                }
            )
    print_table(rows)


def best(*sources: str) -> None:
    """`best` against the best plain patch set, and its time against one fit of its winner."""
    for source in sources:
        data = load_dataset(load_digits() if source == "8x8" else source)
        plain = max(
            (evaluate(data, name) for name in ASSIGNMENT_PATCHES), key=lambda run: run.accuracy
        )
        model, train = make_classifier("best"), data.train
        seconds = best_time(lambda m=model, t=train: m.fit(t.images, t.labels), 1)
        *_, winner = (rung["features"] for rung in model.ladder_ if rung["kept"])
        accuracy = model.score(data.test.images, data.test.labels)
        print(f"{data}\n  {plain}\n  best: {winner}, k = {model.k_:g}, {accuracy:.2%}")
        print(f"  {seconds:.1f} s, {seconds / model.fit_seconds_:.1f}× one fit of it", flush=True)
        if source != "8x8":
            setup = f"from nbhelpers import *; d = load_dataset({source!r}).train"
            work = "make_classifier('best').fit(d.images, d.labels)"
            print(f"  {peak_megabytes(setup, work):.0f} MB")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (ladders, seeds, faces, cost, best)}
    jobs[sys.argv[1]](*sys.argv[2:])
