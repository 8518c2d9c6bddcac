"""From what a reader found to a Dataset: learn the reading, apply it, and say what it did."""

from dataclasses import replace

import numpy as np

from ..text import counted
from .dataset import Dataset, Split, split_by_seed
from .grey import BYTES, to_levels
from .ink import Ink, Reading
from .labels import of_one_kind
from .learn import learn, reading_of
from .odd import check_odd_images, check_same_ground
from .stored import Options, Stored


def assemble(name: str, stored: Stored, options: Options) -> Dataset:
    if stored.are_levels:
        reading, splits, notes = _from_levels(stored)
    else:
        reading, splits, notes = _from_grey(stored, options)
    labels = of_one_kind([split.labels for split in splits])
    splits = [replace(split, labels=own) for split, own in zip(splits, labels, strict=True)]
    drawn = len(splits) == 1
    if drawn:
        splits = list(split_by_seed(splits[0], options.seed))
        notes.append(f"A fifth of each class was held out for testing, with seed {options.seed}.")
    train, test = splits
    once = tuple(dict.fromkeys(notes))
    return Dataset(name, train, test, notes=once, reading=reading, random_split=drawn)


def _from_levels(stored: Stored) -> tuple[Reading, list[Split], list[str]]:
    """Levels stay as they are. They still teach how new images are to be read."""
    splits = [Split(np.asarray(part.grey), part.labels) for part in stored.parts]
    return reading_of(splits[0], Reading(stored.span)), splits, list(stored.notes)


def _from_grey(stored: Stored, options: Options) -> tuple[Reading, list[Split], list[str]]:
    parts = stored.parts
    shape = options.shape or parts[0].grey[0].shape
    reading = learn(parts[0], shape, stored.span, options.thresholds)
    inks = [reading.read(part.grey, shape) for part in parts]
    odd = check_odd_images(parts, inks, options.thresholds)
    splits = []
    for part, ink in zip(parts, inks, strict=True):
        levels = to_levels(ink.images, reading.thresholds)
        splits.append(Split(levels, part.labels, part.files).with_grey(ink.images))
    if len(splits) == 2 and reading.ground != "none" and not options.thresholds:
        check_same_ground(parts[1].place, *splits)
    return reading, splits, [*_steps_taken(reading, inks), *stored.notes, *odd]


def _steps_taken(reading: Reading, inks: list[Ink]) -> list[str]:
    total = sum(len(ink.images) for ink in inks)
    inverted = sum(int(ink.inverted.sum()) for ink in inks)
    cleaned = sum(int(ink.cleaned.sum()) for ink in inks)
    notes = []
    if reading.span not in [(0, 1), BYTES]:
        notes.append("Values from {:g} to {:g} were scaled to 0–255.".format(*reading.span))
    if reading.ground == "none":
        cuts = "{:g} and {:g}".format(*reading.thresholds)
        notes.append(f"No ground was removed: the grey is as stored, and was cut at {cuts}.")
    if any(reading.frame):
        widest = counted(max(reading.frame), "pixel")
        notes.append(f"A frame of up to {widest} round each image was blanked.")
    if inverted:
        some = "" if inverted == total else f" in {inverted:,} of the {total:,} images"
        notes.append(f"The ink is dark on a light ground{some}, so grey values were inverted.")
    if cleaned:
        notes.append(
            f"A tint, shadow, ruling or grain was removed from {counted(cleaned, 'image')}."
        )
    if reading.bounds.may_be_empty:
        notes.append("A class has little or no ink, so images may be blank.")
    if reading.gain != 1:
        notes.append(f"The ink is faint, so it was made {reading.gain:.1f} times as strong.")
    return notes
