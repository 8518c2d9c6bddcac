"""load_dataset: a name, a path or arrays to a Dataset, with every option used or refused."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..text import listing
from . import builtin, cache
from .assemble import assemble
from .dataset import Dataset
from .detect import read_path
from .files import PathLike, list_files
from .formats.arrays import read_memory
from .formats.columns import LABELS_NOTE
from .grey import Shape, Thresholds
from .stored import Options

Source = PathLike | Mapping[str, ArrayLike] | tuple[ArrayLike, ArrayLike] | Dataset

PURPOSES = {
    "shape": "It resizes pictures, and gives the size of flat rows and ragged text files.",
    "thresholds": "It cuts grey values into levels when they are first read.",
    "label_column": "It names the labels' column when a table is first read.",
    "seed": "It splits data that has no test set yet.",
}


class UnusedOption(InputError):
    """An option that nothing in the source has a use for."""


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
    *sources: Source,
    shape: Shape | None = None,
    thresholds: Thresholds | None = None,
    class_names: Sequence[str] | None = None,
    label_column: str | None = None,
    seed: int = 0,
) -> list[Dataset]:
    """Each data set that the sources hold. Each option must be of use to one of them at least."""
    options = Options(shape, thresholds, label_column, seed)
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
        return {"": assemble("arrays", read_memory(source, options), options)}
    if source in ("sample", *builtin.FOLDERS):
        return {"": _by_name(str(source), options)}
    if _is_cached(source):
        return {"": cache.fetch(str(source).removeprefix(cache.PREFIX))}
    return read_path(source, options)


def _is_cached(source: Source) -> bool:
    return isinstance(source, str) and source.startswith(cache.PREFIX)


def _options_used(source: Source, data: Dataset, options: Options) -> set[str]:
    used = {"shape"} if data.shape == options.shape else set()
    if isinstance(source, Dataset) or _is_cached(source):
        return used  # it was read before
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
            raise UnusedOption(f"The option {name} (--{flag}) has no effect here. {purpose}")


def _named(data: Dataset, class_names: Sequence[str] | None) -> Dataset:
    if class_names is None:
        return data
    data = replace(data, names=tuple(map(str, class_names)))  # which checks their number
    labels = data.classes.tolist()
    if data.classes.dtype.kind == "U":  # "c10" sorts before "c9", but nobody lists them so
        labels = [re.sub(r"\d+", lambda number: number[0].zfill(20), text) for text in labels]
    ranks = np.argsort(np.argsort(labels))
    return replace(data, names=tuple(data.names[rank] for rank in ranks))


def _by_name(name: str, options: Options) -> Dataset:
    if name == "sample":
        data = builtin.load_sample(options.thresholds, options.seed)
    elif path := builtin.course_source(name):
        with list_files(path) as files:
            contents = tuple(file.content_hash() for file in files)
        data = _course_data(name, path, options.shape, contents)
    else:
        missing = builtin.data_folder() / builtin.FOLDERS[name]
        hint = f" For your own data, give ./{name}." if Path(name).exists() else ""
        raise InputError(f"The {name} are not in {missing}. {builtin.GET_COURSE_DATA}{hint}")
    own: list[Dataset] = []
    for shape in {options.shape, (28, 28)}:  # pictures of several sizes are read only with a shape
        with suppress(InputError):  # most often there is no such folder, or no data set in it
            own += read_path(name, replace(options, shape=shape)).values()
    if any(other.digest() != data.digest() for other in own):
        advice = f"Give ./{name} for yours; for the other, rename yours or work in another folder."
        raise InputError(f"{name!r} is both the built-in {name} and your ./{name}. {advice}")
    return data


@lru_cache(maxsize=len(builtin.FOLDERS))
def _course_data(name: str, path: Path, shape: Shape | None, contents: tuple[int, ...]) -> Dataset:
    """Each notebook of a report asks for it. It is parsed again only if `contents` change."""
    _, data = read_path(path, Options(shape)).popitem()
    return builtin.as_course(data, name)
