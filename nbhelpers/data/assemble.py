"""From what a reader found to a Dataset, with notes that say what was done to the pixels."""

import numpy as np

from .dataset import Dataset, Split, split_by_seed
from .grey import BYTES, COURSE_THRESHOLDS, to_levels
from .labels import of_one_kind
from .preprocessing import Preprocessing
from .stored import Options, Stored


def assemble(name: str, stored: Stored, options: Options) -> Dataset:
    labels = of_one_kind([part.labels for part in stored.parts])
    splits = []
    for part, own in zip(stored.parts, labels, strict=True):
        pixels = np.array(part.grey)  # a copy, as the user may go on changing their array
        splits.append(Split(pixels, own, part.files))

    notes = list(stored.notes)
    random_split = len(splits) == 1
    if random_split:
        splits = list(split_by_seed(splits[0], options.seed))
        notes.append(f"A fifth of each class was held out for testing, with seed {options.seed}.")

    if stored.are_levels:
        preprocessing = Preprocessing(stored.span)
    else:
        preprocessing = Preprocessing.fit(splits[0].images, stored.span, options.thresholds)
        splits = [_as_ink(split, preprocessing) for split in splits]
        notes = _notes(preprocessing, options) + notes
    train, test = splits
    return Dataset(
        name,
        train,
        test,
        notes=tuple(dict.fromkeys(notes)),
        preprocessing=preprocessing,
        random_split=random_split,
    )


def _as_ink(stored: Split, preprocessing: Preprocessing) -> Split:
    ink = preprocessing.ink(stored.images)
    levels = to_levels(ink, preprocessing.thresholds)
    return Split(levels, stored.labels, stored.files).with_grey(ink)


def _notes(preprocessing: Preprocessing, options: Options) -> list[str]:
    notes = []
    if preprocessing.span not in [(0, 1), BYTES]:
        notes.append("Values from {:g} to {:g} were scaled to 0–255.".format(*preprocessing.span))
    if preprocessing.inverted:
        notes.append("The ink is dark on a light background, so all grey values were inverted.")
    if preprocessing.thresholds != COURSE_THRESHOLDS and not options.thresholds:
        cuts = "Grey begins at {:g} and black at {:g}".format(*preprocessing.thresholds)
        notes.append(f"{cuts}, by Otsu's method on the training pixels.")
    if preprocessing.background is None:
        notes.append("The background is not plain. If this is writing, flatten+ may help.")
    return notes
