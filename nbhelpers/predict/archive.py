"""The container of a model file: named arrays in an .npz, after a format version."""

import io
from collections.abc import Mapping
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from ..errors import InputError, refusing
from ..writing import whole_file

FORMAT = 4  # raise it with any change that an earlier release would misread
MARK = "nbhelpers_model_format"
FIRST_NAME = 30  # the byte at which a zip names its first member
MOST_BYTES = 2**31
TOO_LARGE = "a model may hold 2 GiB at most, unpacked."
Arrays = Mapping[str, np.ndarray]


def write_arrays(path: Path, arrays: Arrays) -> None:
    if sum(array.nbytes for array in arrays.values()) > MOST_BYTES:
        raise InputError(f"{path}: {TOO_LARGE}")
    marked = {MARK: np.array(FORMAT), **arrays}
    with whole_file(path) as file:
        np.savez_compressed(file, **marked)  # type: ignore[arg-type]


def read_arrays(path: Path) -> Arrays:
    if not path.is_file():
        raise InputError(f"{path}: no such model file. `nbhelpers train` makes one.")
    if not _is_model(path):
        raise InputError(f"{path}: not a model file, as `nbhelpers train` makes them.")
    arrays = {}
    with refusing(Exception, message=damaged(path)), ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise InputError(f"{path}: {TOO_LARGE}")
        for name in archive.namelist():
            content = archive.read(name)  # whole, so that the zip's checksum is verified
            arrays[name.removesuffix(".npy")] = np.load(io.BytesIO(content), allow_pickle=False)
        version = int(arrays[MARK])
    if version > FORMAT:
        formats = f"it has format {version}, and this nbhelpers reads up to {FORMAT}"
        raise InputError(f"{path}: made by a newer release: {formats}. Upgrade nbhelpers.")
    return arrays


def check_replaceable(path: Path) -> None:
    if path.exists() and not (path.is_file() and _is_model(path)):
        raise InputError(f"{path}: exists and is not a model, so it is kept. Give another name.")


def damaged(path: Path) -> str:
    return f"{path}: the model file is damaged. Copy it again, or train again."


def _is_model(path: Path) -> bool:
    """The mark comes first, so even a file that was cut short shows it."""
    with refusing(OSError), path.open("rb") as file:
        file.seek(FIRST_NAME)
        return file.read(len(MARK)) == MARK.encode()
