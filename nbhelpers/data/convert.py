"""From grey images and their labels to a Dataset, with the checks on what comes out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from .arrays import as_images, as_labels, is_emnist
from .dataset import Dataset, Split, check_size, split_by_seed
from .files import File
from .grey import COURSE_THRESHOLDS, Reading, Shape, Thresholds, border, span_of
from .pictures import arrange, read_picture

SAMPLE = 200  # this many training images tell how all are read


@dataclass
class Options:
    shape: Shape | None = None
    thresholds: Thresholds | None = None
    class_names: Sequence[str] | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if (cuts := self.thresholds) is not None:
            if len(cuts) != 2 or not 0 < cuts[0] <= cuts[1] <= 256:
                raise InputError(f"Thresholds must be 0 < grey ≤ black ≤ 256; got {cuts}.")
            self.thresholds = float(cuts[0]), float(cuts[1])
        if self.shape:
            self.shape = self.shape[0], self.shape[1]
            check_size("shape", 1, self.shape)


def from_arrays(name: str, parts: list[Any], notes: list[str], options: Options) -> Dataset:
    """A part is (the images' place, the labels' place, images, labels). Training comes first."""
    places, grey, labels = [part[0] for part in parts], [], []
    for place, beside, x, y in parts:
        grey.append(x := as_images(x, place, options.shape))
        check_size(place, len(x), x.shape[1:])
        labels.append(y := as_labels(y, beside))
        if len(x) != len(y):
            raise InputError(f"{place} has {len(x):,} images, but {beside} has {len(y):,} labels.")
        _check_same_size(place, x.shape[1:], places[0], grey[0].shape[1:])
    reading = learn_from_array(grey[0], options.thresholds)
    levels = [reading.levels(x) for x in grey]
    for place, x, result in zip(places, grey, levels, strict=True):
        check_like_training(place, x, result, reading, levels[0], places[0])
        _check_ink(place, result, x.min((1, 2)), x.mean((1, 2)), x.max((1, 2)))
    notes = notes + ["EMNIST's transposed images were turned upright."] * is_emnist(places[0])
    return _dataset(name, list(map(Split, levels, _numbered(labels))), reading, notes, options)


def from_pictures(name: str, files: list[File], options: Options) -> Dataset:
    groups, notes = arrange(files)
    first, count, given = groups[0][0], sum(map(len, groups)), options.thresholds is not None
    sample = [read_picture(f, count, options.shape, small=True) for f in _some(groups[0])]
    shape = options.shape or sample[0].shape
    values = min(x.min().item() for x in sample), max(x.max().item() for x in sample)
    span = (0, 255) if all(x.dtype == np.uint8 for x in sample) else span_of(*values, given)
    reading = Reading(values, span, options.thresholds or COURSE_THRESHOLDS, pictures=True)
    reading, splits = reading.learn(sample, shape, given), []
    labels = _numbered([np.array([file.parts[-2] for file in group]) for group in groups])
    for group, y in zip(groups, labels, strict=True):
        levels, spread = np.empty((len(group), *shape), np.uint8), np.empty((len(group), 3))
        for i, file in enumerate(group):
            grey = read_picture(file, count, options.shape)
            if not options.shape:
                _check_same_size(file, grey.shape, first, shape, " --shape ROWSxCOLUMNS fits all.")
            levels[i] = reading.levels(grey[None], shape)
            spread[i] = grey.min(), grey.mean(), grey.max()
        _check_ink(first.source.joinpath(*group[0].parts[:-2]), levels, *spread.T)
        splits.append(Split(levels, y, np.array(["/".join(file.parts) for file in group])))
    return _dataset(name, splits, reading, notes, options)


def learn_from_array(grey: np.ndarray, thresholds: Thresholds | None) -> Reading:
    values, given = (float(grey.min()), float(grey.max())), thresholds is not None
    if are_levels(grey):
        return Reading(values, (0, 2))
    reading = Reading(values, span_of(*values, given), thresholds or COURSE_THRESHOLDS)
    return reading.learn(_some(grey), grey.shape[1:], given)


def are_levels(grey: np.ndarray) -> bool:
    return bool(grey.max() == 2 and np.isin(grey, (0, 1, 2)).all())


def check_like_training(
    place: object, grey: Any, levels: Any, reading: Reading, trained: Any, training: object
) -> None:
    """Refuse arrays on another scale than the training images, or on another ground."""
    (low, high), least, most = reading.values, float(grey.min()), float(grey.max())
    width = high - low
    if least != most and (least < low - width / 2 or not width / 3 <= most - least <= width * 3):
        raise InputError(
            f"{training} runs from {low:g} to {high:g}, but {place} from {least:g} to {most:g}. "
            "Put both on one scale."
        )
    if (border(levels) > 0).mean() - (border(trained) > 0).mean() > 0.7:
        raise InputError(f"{place} has a light background, but {training} a dark one.")


def _check_ink(place: object, levels: np.ndarray, least: Any, mean: Any, most: Any) -> None:
    """Refuse if more than a few images that had contrast have lost it."""
    contrast = abs((most - mean) - (mean - least))  # ink is one-sided, unlike grain and shadows
    had_contrast = contrast > np.median(contrast) / 32
    blank = had_contrast & (levels.max(axis=(1, 2)) == 0)
    solid = had_contrast & (np.count_nonzero(levels, axis=(1, 2)) > 0.98 * levels[0].size)
    if blank.sum() + solid.sum() > max(2, 0.02 * len(levels)):
        raise InputError(
            f"{place}: of {len(levels):,} images, {blank.sum():,} came out blank and "
            f"{solid.sum():,} solid, from values of {least.min():g} to {most.max():g}. Choose "
            "--thresholds GREY BLACK, of 255: lower for blank images, higher for solid ones."
        )


def _check_same_size(place: object, size: Any, first: object, usual: Any, hint: str = "") -> None:
    if size != usual:
        sizes = "{}: {}×{} pixels, but {} has {}×{}".format(place, *size, first, *usual)
        raise InputError(f"{sizes}; the images differ in size.{hint}")


def _some(images: Any) -> Any:
    return [images[i] for i in np.random.RandomState(0).permutation(len(images))[:SAMPLE]]


def _numbered(labels: list[np.ndarray]) -> list[np.ndarray]:
    """Labels that all spell whole numbers become those numbers, so that 10 sorts after 9."""
    texts = [y if y.dtype.kind == "U" else y.astype(str) for y in labels]
    spelled = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", x) for y in texts for x in set(y.tolist()))
    return [y.astype(np.int64) for y in labels] if spelled else texts


def _dataset(name: str, splits: Any, reading: Reading, notes: Any, options: Options) -> Dataset:
    notes = reading.notes() + notes
    if len(splits) == 1:
        splits = split_by_seed(splits[0], options.seed)
        notes.append(f"A fifth of each class was held out for testing, with seed {options.seed}.")
    return Dataset(name, splits[0], splits[1], notes=tuple(notes), reading=reading)
