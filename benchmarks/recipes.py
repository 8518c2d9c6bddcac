"""The fixed recipes: each step on training folds, and the spread over seeds.

python benchmarks/recipes.py ablation FOLDER | faces | seeds FOLDER

FOLDER holds the course's validationimages and validationlabels, which are scored as tuning digits.
They are in digitdata/ of Berkeley's CS 188 data.zip. Only `seeds` reads test images.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from nbhelpers import Split, load_dataset, load_images, make_classifier
from nbhelpers.recipes.recipe_classifier import FIXED_RECIPES
from nbhelpers.selection import make_folds

SEEDS = range(5)


def read_tuning(folder: str) -> Split:
    images = load_images(Path(folder, "validationimages"), like=load_dataset("digits"))
    return Split(images, np.loadtxt(Path(folder, "validationlabels"), int))


def held_out_mistakes(name: str, k: float, train: Split, seed: int) -> int:
    """In five-fold cross-validation."""
    mistakes = 0
    for kept, held in make_folds(train.images, train.labels, seed, n_folds=5):
        model = make_classifier(name, k, seed=seed).fit(train.images[kept], train.labels[kept])
        mistakes += np.count_nonzero(model.predict(train.images[held]) != train.labels[held])
    return mistakes


def ablation(folder: str) -> None:
    train, tuning = load_dataset("digits").train, read_tuning(folder)
    for name, k in FIXED_RECIPES["best-digits"]:
        folds = 1 - held_out_mistakes(name, k, train, seed=0) / len(train)
        model = make_classifier(name, k).fit(train.images, train.labels)
        tuned = model.score(tuning.images, tuning.labels)
        print(f"{name}, k = {k:g}: folds {folds:.1%}, tuning {tuned:.1%}", flush=True)


def faces() -> None:
    """One face is 0.2 points, so the folds are drawn under several seeds."""
    train = load_dataset("faces").train
    for name, k in FIXED_RECIPES["best-faces"]:
        mistakes = [held_out_mistakes(name, k, train, seed) for seed in SEEDS]
        print(f"{name}, k = {k:g}: {np.mean(mistakes):.1f} mistakes of {len(train)}", flush=True)


def seeds(folder: str) -> None:
    """Seed 0 is the default. The others only show the spread."""
    rows: dict[str, list[float]] = {}
    for name in "digits", "faces":
        data = load_dataset(name)
        splits = {"test": data.test}
        if name == "digits":
            splits["tuning"] = read_tuning(folder)
        for recipe in f"best-{name}", "best":
            for seed in SEEDS:
                model = make_classifier(recipe, seed=seed).fit(data.train.images, data.train.labels)
                for title, split in splits.items():
                    accuracy = model.score(split.images, split.labels)
                    rows.setdefault(f"{recipe} on {name}, {title}", []).append(100 * accuracy)
    table = pd.DataFrame(rows)
    print(pd.concat([table, table.agg(["mean", "std"])]).round(2).T.to_string())


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (ablation, faces, seeds)}
    jobs[sys.argv[1]](*sys.argv[2:])
