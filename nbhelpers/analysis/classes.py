"""A run, class by class, cut down to what a page can show."""

import pandas as pd

from ..images import batches
from ..metrics import classification_rates
from ..text import share
from .predictions import Predictions

MOST_CLASSES = 30  # that are all shown
CONFUSED_CLASSES = 20  # that are shown of more
CLASSES_IN_A_FIGURE = 10


def class_results(run: Predictions) -> pd.DataFrame:
    """Each class's test images, recall and precision. A share of no images is NaN."""
    counts = run.confusion_counts().to_numpy()
    columns = {
        "images": counts.sum(axis=1),
        "recall": classification_rates(counts),
        "precision": classification_rates(counts.T),  # the same, by predicted class
    }
    return pd.DataFrame(columns, run.class_names)


def classes_to_show(run: Predictions) -> list[str]:
    """The names of all classes if they are few, and else of those in the most confused pairs."""
    names = run.class_names
    if len(names) <= MOST_CLASSES:
        return names
    confused = [c for pair in run.confused_pairs(CONFUSED_CLASSES) for c in pair]
    chosen = list(dict.fromkeys([*confused, *run.truth.tolist()]))[:CONFUSED_CLASSES]
    return [names[c] for c in sorted(chosen)]


def which_are_shown(run: Predictions) -> str:
    """Words for a caption."""
    shown, total = len(classes_to_show(run)), len(run.class_names)
    words = share(shown, total, "class")
    return words if shown == total else f"{words}, taken from the most confused pairs"


def in_tens(run: Predictions) -> list[list[str]]:
    """Those classes to show that have test images, in groups that fit one figure."""
    untested = run.rates().isna()
    names = [name for name in classes_to_show(run) if not untested[name]]
    return [names[rows] for rows in batches(len(names), CLASSES_IN_A_FIGURE)]
