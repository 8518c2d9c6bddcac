"""The files of a folder or a zip archive, seen alike. Nothing is extracted."""

import gzip
import lzma
import os
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import InputError
from .dataset import MAX_IMAGES, check_bytes

SYSTEM_NAMES = {"__macosx", "thumbs.db", "desktop.ini", "icon\r", "$recycle.bin", "@eadir"}
# zipfile raises RuntimeError for an encrypted member, Pillow SyntaxError for a broken PNG.
READ_ERRORS = (
    *(OSError, EOFError, ValueError, RuntimeError, SyntaxError),
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
)
UTF8_FLAG = 0x800


@dataclass(frozen=True)
class File:
    source: Path
    parts: tuple[str, ...]
    size: int
    opener: Callable[[], Any]

    def __str__(self) -> str:
        return str(self.source.joinpath(*self.parts))

    @property
    def name(self) -> str:
        return self.parts[-1].lower()

    @contextmanager
    def open(self) -> Iterator[Any]:
        """A stream of the unpacked bytes. An error while it is read comes to name this file."""
        check_bytes(str(self), self.size)
        with _naming(str(self)), self.opener() as stream:
            # A browser may unpack a download and leave its name, so the name does not tell.
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream


@contextmanager
def list_files(source: Path) -> Iterator[list[File]]:
    """Every file in sorted order, but for hidden ones and those that operating systems add."""
    if source.is_dir():
        with _naming(str(source)):
            files = _wanted(source, _in_folder(source))
        yield files
        return
    with _naming(f"{source} (as a zip or .npz archive)"):
        archive = zipfile.ZipFile(source)
    with archive:
        yield _wanted(source, _in_archive(source, archive))


def _in_folder(source: Path) -> Iterator[File]:
    def fail(error: OSError) -> None:
        raise error

    for folder, subfolders, names in os.walk(source, onerror=fail, followlinks=True):
        here = Path(folder)
        above = {parent.resolve() for parent in here.absolute().parents} | {here.resolve()}
        subfolders[:] = [
            name for name in subfolders if not _junk(name) and (here / name).resolve() not in above
        ]
        for path in (here / name for name in names if not _junk(name)):
            parts = _composed(*path.relative_to(source).parts)
            yield File(source, parts, path.stat().st_size, partial(path.open, "rb"))


def _in_archive(source: Path, archive: zipfile.ZipFile) -> Iterator[File]:
    for member in archive.infolist():
        name = member.orig_filename
        if not member.flag_bits & UTF8_FLAG:  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode("utf-8", "backslashreplace").replace("\\x", "%")
        *folders, last = name.replace("\\", "/").split("/")
        parts = _composed(*(part for part in folders if part not in ("", ".")), last)
        if last and not any(map(_junk, parts)):
            yield File(source, parts, member.file_size, partial(archive.open, member))


def _wanted(source: Path, files: Iterator[File]) -> list[File]:
    found = [file for _, file in zip(range(MAX_IMAGES + 1), files, strict=False)]
    if len(found) > MAX_IMAGES:
        raise InputError(f"{source}: more files than the limit of {MAX_IMAGES:,}.")
    return sorted(found, key=lambda file: file.parts)


def _junk(name: str) -> bool:
    return name.startswith(".") or name.lower() in SYSTEM_NAMES


def _composed(*parts: str) -> tuple[str, ...]:
    return tuple(unicodedata.normalize("NFC", part) for part in parts)


@contextmanager
def _naming(where: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except READ_ERRORS as error:
        cause = (
            "" if getattr(error, "errno", None) else " It is cut short, damaged or of another kind."
        )
        raise InputError(f"{where}: cannot be read: {str(error).rstrip('.')}.{cause}") from error
