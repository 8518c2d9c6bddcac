"""load_dataset: tell the format from the files' names, and call its reader."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..text import listing
from . import builtin, cache
from .assemble import assemble
from .dataset import Dataset
from .files import File, PathLike, list_files, names
from .formats import matlab
from .formats.arrays import as_part, on_one_scale, read_arrays
from .formats.columns import LABELS_NOTE
from .formats.course import read_course
from .formats.folders import read_folders
from .formats.tables import read_tables
from .grey import Shape, Thresholds
from .layout import (
    ARRAY_NAME,
    COURSE_NAME,
    PICTURE_NAME,
    STANDARD_ARRAY_NAME,
    TABLE_NAME,
    matching,
    other_format,
    pair_up,
    role,
)
from .stored import Options, Stored

Source = PathLike | Mapping[str, ArrayLike] | tuple[ArrayLike, ArrayLike] | Dataset

FORMATS = "the course's text files, IDX, NumPy or MATLAB files, tables or pictures"
ANY_PICTURE = rf"{PICTURE_NAME}|.*\.(hei[cf]|avif)"  # also those that must be converted first
PREVIEWS = 10  # fewer pictures in one folder only show what other files hold
PURPOSES = {
    "shape": "It resizes pictures, and gives the size of flat rows and ragged text files.",
    "thresholds": "It cuts grey values into levels when they are first read.",
    "label_column": "It names the labels' column when a table is first read.",
    "seed": "It splits data that has no test set yet.",
}


def load_dataset(
    source: Source,
    *,
    shape: Shape | int | None = None,
    thresholds: Thresholds | None = None,
    class_names: Sequence[str] | None = None,
    label_column: str | None = None,
    seed: int = 0,
) -> Dataset:
    """Load "digits", "faces", "sample", a path, (X, y), or a dict of arrays.

    shape: (rows, columns) of ragged text files or flat rows; pictures are resized to it.
    thresholds: the grey values (0–255) at which grey and black begin.
    class_names: a name for each label, in the labels' sorted order, with 9 before 10.
    label_column: a table's column of labels: its name, "first" or "last".
    seed: for the split of data that comes without a test set.

    An option that the source has no use for is refused.
    """
    options = Options(shape, thresholds, label_column, seed)  # type: ignore[arg-type]
    found = _load(source, options)
    if len(found) > 1:
        raise InputError(f"{source} holds {len(found)} data sets. Name one: {listing(found)}.")
    [data] = found.values()
    _check_all_used(options, _options_used(source, data, options))
    return _named(data, class_names)


def load_datasets(
    *sources: Source, class_names: Sequence[str] | None = None, **given: Any
) -> list[Dataset]:
    """Each data set that the sources hold. Each option must be of use to one of them at least."""
    options = Options(**given)
    datasets, used = [], set()
    for source in sources:
        for data in _load(source, options).values():
            datasets.append(_named(data, class_names))
            used |= _options_used(source, data, options)
    _check_all_used(options, used)
    return datasets


def _load(source: Source, options: Options) -> dict[str, Dataset]:
    """Each data set that the source holds, by its path."""
    if isinstance(source, Dataset):
        return {"": source}
    if not isinstance(source, str | os.PathLike):
        return {"": assemble("arrays", _read_memory(source, options), options)}
    if source in ("sample", *builtin.FOLDERS):
        return {"": _by_name(str(source), options)}
    if str(source).startswith(cache.PREFIX):
        return {"": cache.fetch(str(source).removeprefix(cache.PREFIX))}
    return _from_path(source, options)


def _options_used(source: Source, data: Dataset, options: Options) -> set[str]:
    used = {"shape"} if data.shape == options.shape else set()
    if isinstance(source, Dataset) or (isinstance(source, str) and source.startswith(cache.PREFIX)):
        return used
    if data.train.has_grey:
        used.add("thresholds")
    if any(note.startswith(LABELS_NOTE) for note in data.notes):
        used.add("label_column")
    if data.random_split:
        used.add("seed")
    return used


def _check_all_used(options: Options, used: set[str]) -> None:
    for name, purpose in PURPOSES.items():
        if name not in used and getattr(options, name) != getattr(Options, name):
            flag = name.replace("_", "-")
            raise InputError(f"The option {name} (--{flag}) has no effect here. {purpose}")


def _named(data: Dataset, class_names: Sequence[str] | None) -> Dataset:
    if class_names is None:
        return data
    data = replace(data, names=tuple(map(str, class_names)))
    # "class 10" sorts before "class 2", but nobody lists them so.
    padded = [re.sub(r"\d+", lambda n: n[0].zfill(20), str(x)) for x in data.classes]
    order = np.argsort(padded if data.classes.dtype.kind == "U" else data.classes)
    return replace(data, names=tuple(data.names[i] for i in np.argsort(order)))


def _by_name(name: str, options: Options) -> Dataset:
    if name == "sample":
        data = builtin.load_sample(options.thresholds, options.seed)
    elif path := builtin.course_source(name):
        data = builtin.as_course(_from_path(path, options).popitem()[1], name)
    else:
        missing = builtin.data_folder() / builtin.FOLDERS[name]
        hint = f" For your own data, give ./{name}." if Path(name).exists() else ""
        raise InputError(f"The {name} are not in {missing}. {builtin.GET_COURSE_DATA}{hint}")
    own: list[Dataset] = []
    for shape in {options.shape, (28, 28)}:  # pictures of several sizes are read only with a shape
        with suppress(InputError):  # most often there is no such folder, or no data set in it
            own += _from_path(name, replace(options, shape=shape)).values()
    if any(other.digest() != data.digest() for other in own):
        advice = f"Give ./{name} for yours; for the other, rename yours or work in another folder."
        raise InputError(f"{name!r} is both the built-in {name} and your ./{name}. {advice}")
    return data


def _read_memory(source: object, options: Options) -> Stored:
    match source:
        case [[x, y], [x_test, y_test]]:  # as Keras gives them
            source = {"x_train": x, "y_train": y, "x_test": x_test, "y_test": y_test}
        case [x, y]:
            source = {"X": x, "y": y}
    if not isinstance(source, Mapping) or not source:
        raise InputError("Give a name, a path, (X, y) or a dict of images and labels.")
    keys = [key for key in source if key != "data" or "images" not in source]  # a Bunch has both
    files = [File(Path(), (str(key),), 0, partial(source.get, key)) for key in keys]
    pairs, notes = pair_up("The arrays", files)
    parts = [as_part(p, p.images.opener(), p.labels.opener(), options.shape) for p in pairs]
    return on_one_scale(parts, notes, options)


def _from_path(path: PathLike, options: Options) -> dict[str, Dataset]:
    full = Path(path).expanduser()
    name = full.resolve().name if full.is_dir() else Path(full.name.removesuffix(".gz")).stem
    with list_files(path, " Give digits, faces, sample or a path.") as files:
        chosen = _data_files(files)
        if not chosen and matching(files, PICTURE_NAME):
            return {"": assemble(name, read_folders(files, options), options)}
        if not chosen:
            unknown = f"{path}: unknown format (it holds {names(files)}). Give {FORMATS}."
            raise InputError(next(filter(None, map(other_format, files)), unknown))
        found: dict[str, Dataset] = {}
        for folder, own in _data_sets(chosen).items():
            stored = _read_files(path, own, options)
            data = builtin.recognised(assemble("-".join(folder) or name, stored, options))
            is_copy = any(data.digest() == other.digest() for other in found.values())
            if not is_copy:
                found[str(own[0].source.joinpath(*folder))] = data
    return found


def _data_files(files: list[File]) -> list[File]:
    """The files that hold the images, or none if pictures do. Other tables only describe those."""
    if _is_course(files):
        return matching(files, COURSE_NAME)
    homes = [file.parts[:-1] for file in matching(files, ANY_PICTURE)]
    if len(homes) >= PREVIEWS or len(set(homes)) > 1:
        return matching(files, STANDARD_ARRAY_NAME)
    return matching(files, ARRAY_NAME) or matching(files, TABLE_NAME)


def _is_course(files: list[File]) -> bool:
    """A name such as train_labels.txt alone may also go with a table, or with pictures."""
    return any("labels" not in file.name for file in matching(files, COURSE_NAME))


def _data_sets(files: list[File]) -> dict[tuple[str, ...], list[File]]:
    """The files by folder, if each folder holds a whole data set; else all together."""
    folders: dict[tuple[str, ...], list[File]] = {}
    for file in files:
        folders.setdefault(file.parts[:-1], []).append(file)
    splits = [[role(file.parts[-1]).split for file in own] for own in folders.values()]
    are_whole = all(own.count("training") == own.count("test") > 0 for own in splits)
    return folders if are_whole and len(folders) > 1 else {(): files}


def _read_files(path: PathLike, files: list[File], options: Options) -> Stored:
    if _is_course(files):
        pairs, _ = pair_up(path, files)
        if len(pairs) < 2:
            raise InputError(f"{path}: found no test images or test labels.")
        return read_course(pairs, options.shape)
    if from_matlab := [file for file in files if file.ending == ".mat"]:
        variables = [variable for file in from_matlab for variable in matlab.variables(file)]
        pairs, notes = pair_up(path, variables)
        parts, told = matlab.read_variables(pairs, options.shape)
    elif matching(files, ARRAY_NAME):
        pairs, notes = pair_up(path, files)
        parts, told = [read_arrays(pair, options.shape) for pair in pairs], []
    else:
        pairs, notes = pair_up(path, files, are_tables=True)
        parts, told = read_tables(pairs, options)
    return on_one_scale(parts, notes + told, options)
