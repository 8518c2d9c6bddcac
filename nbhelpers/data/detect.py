"""Tell a path's format from its files' names, and call the reader for it."""

from pathlib import Path

from ..errors import InputError
from . import builtin
from .assemble import assemble
from .dataset import Dataset
from .files import File, PathLike, list_files, names
from .formats.arrays import on_one_scale, read_arrays
from .formats.course import read_course
from .formats.folders import read_folders
from .formats.matlab import read_matlab
from .formats.tables import read_tables
from .layout import (
    ARRAY_NAME,
    COURSE_NAME,
    PICTURE_NAME,
    STANDARD_ARRAY_NAME,
    TABLE_NAME,
    matching,
    other_format,
    role,
)
from .stored import Options, Stored

FORMATS = "the course's text files, IDX, NumPy or MATLAB files, tables or pictures"
ANY_PICTURE = rf"{PICTURE_NAME}|.*\.(hei[cf]|avif)"  # also those that must be converted first
PREVIEWS = 10  # fewer pictures in one folder only show what other files hold


def read_path(path: PathLike, options: Options) -> dict[str, Dataset]:
    """Each data set in a file, a folder or an archive, by its own path."""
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
        return read_course(path, files, options.shape)
    if mat_files := matching(files, r".*\.mat"):
        parts, notes = read_matlab(path, mat_files, options.shape)
    elif matching(files, ARRAY_NAME):
        parts, notes = read_arrays(path, files, options.shape)
    else:
        parts, notes = read_tables(path, files, options)
    return on_one_scale(parts, notes, options)
