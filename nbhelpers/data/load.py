"""load_dataset: tell the format from the files' names, and call its reader."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from . import builtin, cache
from .arrays import COURSE_THRESHOLDS, KEYS, Thresholds, read_array, to_splits
from .course import read_course
from .dataset import MAX_BYTES, Dataset, Shape, check_bytes, check_size
from .files import File, list_files
from .pictures import ENDINGS, read_pictures

Source = str | os.PathLike[str] | Mapping[str, Any] | Dataset

COURSE_NAME = r"((train|training|test)[-_]?(images|labels)|\w*data(train|test)(labels)?)(\.txt)*"
ARRAY_NAME = r".*(train|test|t10k)-(images|labels)[-.]idx\d-\w+(\.gz)?|[xy]_(train|test)\.npy"
FORMATS = (
    "a folder or zip with the course's text files, MNIST's IDX files or a folder of pictures for "
    "each class, or an .npz with x_train, y_train, x_test and y_test"
)


def load_dataset(
    source: Source,
    *,
    shape: Shape | None = None,
    thresholds: Thresholds = COURSE_THRESHOLDS,
    class_names: Sequence[str] | None = None,
    seed: int = 0,
) -> Dataset:
    """Load "digits", "faces", "sample", a path, or a dict of x_train, y_train, x_test, y_test.

    shape: (rows, columns) of ragged text files or flat arrays; pictures are resized to it.
    thresholds: the grey values (0–255) at which grey and black begin.
    class_names: a name for each label, in the labels' sorted order.
    seed: for the split of pictures that come without train/ and test/, and of the sample.
    """
    if len(thresholds) != 2 or not 0 < thresholds[0] <= thresholds[1] <= 256:
        raise InputError(f"Thresholds must be 0 < grey ≤ black ≤ 256; got {thresholds}.")
    if shape:
        shape = (shape[0], shape[1])
        check_size("shape", 1, shape)
    if isinstance(source, Dataset):
        dataset = source
    elif isinstance(source, Mapping):
        dataset = _from_arrays(source, shape, thresholds)
    elif source == "sample":
        dataset = builtin.load_sample(thresholds, seed)
    elif isinstance(source, str) and source in builtin.FOLDERS:
        if not (path := builtin.course_source(source)):
            missing = builtin.data_folder() / builtin.FOLDERS[source]
            raise InputError(f"The {source} are not in {missing}. {builtin.GET_COURSE_DATA}")
        dataset = _as_course(_from_path(path, shape, thresholds, seed), source)
    elif isinstance(source, str) and source.startswith(cache.PREFIX):
        dataset = cache.fetch(source.removeprefix(cache.PREFIX))
    else:
        dataset = _from_path(_existing(source), shape, thresholds, seed)
        if course_name := builtin.DIGESTS.get(dataset.digest()):
            dataset = _as_course(dataset, course_name)
    return dataset if class_names is None else replace(dataset, names=tuple(map(str, class_names)))


def _existing(source: Any) -> Path:
    path = Path(source if isinstance(source, os.PathLike) else str(source)).expanduser()
    if source == "" or not path.exists():
        raise InputError(f"No data set {str(source)!r}: give digits, faces, sample or a path.")
    return path


def _as_course(dataset: Dataset, name: str) -> Dataset:
    return replace(dataset, name=name, **builtin.DESCRIPTIONS[name])


def _from_arrays(arrays: Mapping[str, Any], shape: Shape | None, cuts: Thresholds) -> Dataset:
    if missing := [key for key in KEYS.values() if key not in arrays]:
        raise InputError(f"The arrays lack {' and '.join(missing)}.")
    by_role = {role: arrays[key] for role, key in KEYS.items()}
    train, test, notes = to_splits(by_role, KEYS, shape, cuts)
    return Dataset("arrays", train, test, notes=tuple(notes))


def _from_path(path: Path, shape: Shape | None, cuts: Thresholds, seed: int) -> Dataset:
    if not path.is_dir() and not _is_archive(path):
        raise InputError(f"{path}: unknown format. Give {FORMATS}.")
    notes: list[str] = []
    with list_files(path) as files:
        if roles := _roles(path, files, COURSE_NAME):
            train, test = read_course(roles, shape)
        elif roles := _roles(path, files, ARRAY_NAME):
            arrays = {role: read_array(file) for role, file in roles.items()}
            train, test, notes = to_splits(arrays, roles, shape, cuts)
        elif any(file.name.endswith(ENDINGS) for file in files):
            train, test, notes = read_pictures(files, shape, cuts, seed)
        else:
            holds = ", ".join(file.parts[-1] for file in files[:4]) or "no files"
            raise InputError(f"{path}: unknown format (it holds {holds}). Give {FORMATS}.")
    name = path.resolve().name if path.is_dir() else path.stem
    return Dataset(name, train, test, notes=tuple(notes))


def _is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"PK"


def _roles(path: Path, files: list[File], pattern: str) -> dict[str, File]:
    """The four files of a data set by their roles, or {} if no name matches the pattern."""
    roles: dict[str, File] = {}
    for file in files:
        if re.fullmatch(pattern, file.name):
            split = "training" if "train" in file.name else "test"
            role = f"{split} {'labels' if re.search('labels|^y_', file.name) else 'images'}"
            if role in roles and _digest(file) != _digest(roles[role]):
                raise InputError(
                    f"{path}: two files could be the {role}: {'/'.join(roles[role].parts)} and "
                    f"{'/'.join(file.parts)}. Give a folder that holds one data set."
                )
            roles[role] = file
    if roles and (missing := [role for role in KEYS if role not in roles]):
        found = ", ".join(file.parts[-1] for file in roles.values())
        raise InputError(f"{path}: found {found}, but no {' or '.join(missing)}.")
    check_bytes(str(path), sum(file.size for file in roles.values()))
    return roles


def _digest(file: File) -> bytes:
    digest = hashlib.sha256()
    with file.open() as stream:
        for _ in range(MAX_BYTES // 2**20):
            digest.update(stream.read(2**20))
    return digest.digest()
