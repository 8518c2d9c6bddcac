"""Measurements that explain why one set of patches does better than another."""

from collections.abc import Sequence
from itertools import permutations
from math import prod

import numpy as np
import pandas as pd

from ..data.dataset import Split
from ..features import Patches
from ..images import image_batches
from ..model import NaiveBayes
from .run import Evaluation

Pairs = list[tuple[Evaluation, Evaluation]]
MOST_FEATURES = 60  # enough to tell the share of unseen values


def neighbours_differ(split: Split) -> tuple[float, float]:
    """How often two pixels side by side differ, and how often if independent within a class."""
    found = expected = 0.0
    for label in np.unique(split.labels):
        ink = split.images[split.labels == label] > 0
        found += np.count_nonzero(ink[..., :-1] != ink[..., 1:])
        share = ink.mean(axis=0)
        left, right = share[:, :-1], share[:, 1:]
        expected += len(ink) * (left * (1 - right) + right * (1 - left)).sum()
    pairs = max(1, split.images[..., 1:].size)
    return found / pairs, expected / pairs


def by_area(runs: Sequence[Evaluation]) -> dict[str, pd.DataFrame]:
    """For each family with patches of several areas: the mean accuracy and unseen share of each."""
    tables = {}
    for family in "disjoint", "overlapping":
        members = [run for run in runs if run.recipe.family == family]
        areas = [prod(run.recipe.patch) for run in members]
        if len(set(areas)) > 1:
            rows = [(run.accuracy, unseen_share(run)) for run in members]
            table = pd.DataFrame(rows, areas, ["accuracy", "unseen"])
            tables[family] = table.groupby(level=0).mean()
    return tables


def wide_and_tall(runs: Sequence[Evaluation]) -> Pairs:
    """The pairs of runs whose patches differ by a quarter turn."""
    pairs = []
    for wide, tall in permutations(runs, 2):
        rows, columns = wide.recipe.patch
        is_turned = rows < columns and tuple(tall.recipe.patch) == (columns, rows)
        if is_turned and wide.recipe.family == tall.recipe.family:
            pairs.append((wide, tall))
    return pairs


def disjoint_and_overlapping(runs: Sequence[Evaluation]) -> Pairs:
    """The pairs of runs that differ only in overlap, from the smallest patch to the largest."""
    pairs = []
    for disjoint, overlapping in permutations(runs, 2):
        families = disjoint.recipe.family, overlapping.recipe.family
        is_same_size = tuple(disjoint.recipe.patch) == tuple(overlapping.recipe.patch)
        if families == ("disjoint", "overlapping") and is_same_size:
            pairs.append((disjoint, overlapping))
    return sorted(pairs, key=lambda pair: prod(pair[0].recipe.patch))


def unseen_share(run: Evaluation) -> float:
    """The share of the test images' values that their true class never showed in training."""
    patches, train, test = _patches(run), run.data.train, run.data.test
    known, new = _keys(patches, train, run), _keys(patches, test, run)
    return float(np.mean(~np.isin(new, known)))


def grid_accuracies(run: Evaluation) -> list[float]:
    """Overlapping patches are several disjoint grids at once. The test accuracy of each alone."""
    patches, train, test = _patches(run), run.data.train, run.data.test
    known, new = patches.transform(train.images), patches.transform(test.images)
    patches_in_a_row = run.data.shape[1] - patches.columns + 1
    row, column = np.divmod(np.arange(known.shape[1]), patches_in_a_row)
    grids = row % patches.rows * patches.columns + column % patches.columns
    accuracies = []
    for grid in np.unique(grids):
        model = NaiveBayes(run.k, patches.n_values).fit(known[:, grids == grid], train.labels)
        accuracies.append(float(np.mean(model.predict(new[:, grids == grid]) == test.labels)))
    return accuracies


def _patches(run: Evaluation) -> Patches:
    rows, columns = run.recipe.patch
    return Patches(rows, columns, run.recipe.family == "overlapping").fit(run.data.train.images)


def _keys(patches: Patches, split: Split, run: Evaluation) -> np.ndarray:
    """One number for each class, feature and value, of evenly spaced features."""
    n_features = len(patches.pixels_read())
    chosen = np.linspace(0, n_features - 1, min(n_features, MOST_FEATURES)).astype(int)
    codes = [
        patches.transform(split.images[rows]).T[chosen] for rows in image_batches(split.images)
    ]
    truth = run.data.classes.searchsorted(split.labels)
    places = np.arange(len(chosen))[:, None] * len(run.class_names) + truth
    return np.ravel(places * patches.n_values + np.hstack(codes))
