"""The container of a model file: named arrays in an .npz, with a format version and a checksum."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from math import prod
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from ..errors import InputError, refusing
from ..writing import whole_file

FORMAT = 4  # raise it with any change that an earlier release would misread
MARK, CHECKSUM = "nbhelpers_model_format", "checksum"
MOST_BYTES = 2**31
TOO_LARGE = "a model may hold 2 GiB at most, unpacked."
ZIP_START = b"PK\x03\x04"
Arrays = Mapping[str, np.ndarray]


def write_arrays(path: Path, arrays: Arrays) -> None:
    check_replaceable(path)
    if sum(array.nbytes for array in arrays.values()) > MOST_BYTES:
        raise InputError(f"{path}: {TOO_LARGE}")
    # The mark comes first, so that even a file that was cut short shows it.
    whole = {MARK: np.array(FORMAT), **arrays, CHECKSUM: np.array(checksum(arrays))}
    with whole_file(path) as file:
        np.savez_compressed(file, **whole)  # type: ignore[arg-type]


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    if not path.is_file():
        raise InputError(f"{path}: no such model file. `nbhelpers train` makes one.")
    if not is_model(path):
        raise InputError(f"{path}: not a model file, as `nbhelpers train` makes them.")
    with refusing(Exception, message=damaged(path)), ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise InputError(f"{path}: {TOO_LARGE}")
        if (version := int(_read(archive, f"{MARK}.npy"))) > FORMAT:
            formats = f"it has format {version}, and this nbhelpers reads up to {FORMAT}"
            raise InputError(f"{path}: made by a newer release: {formats}. Upgrade nbhelpers.")
        arrays = {name.removesuffix(".npy"): _read(archive, name) for name in archive.namelist()}
        del arrays[MARK]
        if arrays.pop(CHECKSUM).item() != checksum(arrays):
            raise InputError(damaged(path))
    return arrays


def check_replaceable(path: Path) -> None:
    if path.exists() and not (path.is_file() and is_model(path)):
        raise InputError(f"{path}: exists and is not a model, so it is kept. Give another name.")


def is_model(path: Path) -> bool:
    """Whether it is or was one. A zip's first member is named at byte 30."""
    member = f"{MARK}.npy"
    with refusing(OSError), path.open("rb") as file:
        if file.read(4) != ZIP_START:
            return False
        file.seek(30)
        if file.read(len(member)) == member.encode():
            return True
        with suppress(Exception):  # zipfile has many kinds of error for a broken archive
            return member in ZipFile(file).namelist()
    return False


def damaged(path: Path) -> str:
    return f"{path}: the model file is damaged, or was changed. Copy it again, or train again."


def checksum(arrays: Arrays) -> str:
    state = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        state.update(f"{name} {array.dtype.str} {array.shape}".encode())
        state.update(array.tobytes())
    return state.hexdigest()


def _read(archive: ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if prod(shape) * dtype.itemsize > archive.getinfo(name).file_size:
            raise ValueError("The array is cut short.")  # found before room is made for it
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)
