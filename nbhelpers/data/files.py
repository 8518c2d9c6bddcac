"""The files of a folder or a zip archive, seen alike. Nothing is extracted."""

import csv
import gzip
import io
import lzma
import os
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import InputError
from .dataset import MAX_IMAGES, check_bytes

SYSTEM_NAMES = {"__macosx", "thumbs.db", "desktop.ini", "icon\r", "$recycle.bin", "@eadir"}
# zipfile raises RuntimeError for an encrypted member, Pillow SyntaxError for a broken PNG.
READ_ERRORS = (
    *(OSError, EOFError, ValueError, RuntimeError, SyntaxError),
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, csv.Error),
)
ADVICE = {
    NotImplementedError: " Python lacks this kind of zip compression: unpack the archive first.",
    UnicodeDecodeError: " Save the file as plain UTF-8 text.",
    RuntimeError: "",
}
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
        check_bytes(self, self.size)
        with _naming(self), self.opener() as stream:
            if (start := stream.peek(32)).startswith(b"version https://git-lfs"):
                raise InputError(f"{self}: a Git LFS pointer, not the data. Run `git lfs pull`.")
            # A browser may unpack a download and leave its name, so the name does not tell.
            yield gzip.GzipFile(fileobj=stream) if start[:2] == b"\x1f\x8b" else stream

    @contextmanager
    def text(self, most_lines: int, limit: str) -> Iterator[io.TextIOWrapper]:
        """A stream of text, once a pass that holds little in memory has checked its size."""
        with self.open() as stream:
            lines = 0
            while block := stream.read(2**20):
                check_bytes(self, stream.tell())
                if (lines := lines + block.count(b"\n")) > most_lines:
                    raise InputError(f"{self}: longer than the limit of {limit}.")
            if not stream.tell():
                raise InputError(f"{self}: the file is empty.")
            stream.seek(0)
            yield io.TextIOWrapper(stream, encoding="utf-8-sig")


@contextmanager
def list_files(source: Path, hint: str = "") -> Iterator[list[File]]:
    """The sorted files of a folder, an archive or a folder in it, or the one file that is named."""
    outer = next(filter(os.path.isfile, (source, *source.parents)), source)
    inner = "/".join(_composed("", *source.relative_to(outer).parts, ""))
    with ExitStack() as archives:
        with _naming(outer):
            found = _in_folder(outer, archives) if outer.is_dir() else _in_file(outer, archives)
            files = list(islice(found, MAX_IMAGES + 1))
        if len(files) > MAX_IMAGES:
            raise InputError(f"{source}: more files than the limit of {MAX_IMAGES:,}.")
        files = [file for file in files if inner in "/".join(("", *file.parts, ""))]
        if not files and not source.exists():
            where = "" if source.is_absolute() else f" in {Path.cwd()}"
            raise InputError(f"No file or folder {str(source)!r}{where}.{hint}")
        yield sorted(files, key=lambda file: file.parts)


def _in_file(path: Path, archives: ExitStack) -> Iterator[File]:
    if path.is_file():
        file = File(path.parent, (path.name,), path.stat().st_size, partial(path.open, "rb"))
        with file.opener() as stream:
            is_archive = stream.read(2) == b"PK" or file.name.endswith((".zip", ".npz"))
        yield from _members(File(path, (), 0, file.opener), archives) if is_archive else [file]


def _in_folder(source: Path, archives: ExitStack) -> Iterator[File]:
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
            file = File(source, parts, path.stat().st_size, partial(path.open, "rb"))
            yield from _members(file, archives) if file.name.endswith(".npz") else [file]


def _members(file: File, archives: ExitStack) -> Iterator[File]:
    with file.open():  # so that a fault is named
        archive = archives.enter_context(zipfile.ZipFile(archives.enter_context(file.opener())))
    for member in archive.infolist():
        name = member.orig_filename
        if not member.flag_bits & UTF8_FLAG:  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode("utf-8", "backslashreplace").replace("\\x", "%")
        *folders, last = name.replace("\\", "/").split("/")
        parts = _composed(*file.parts, *(part for part in folders if part not in ("", ".")), last)
        if last and not any(map(_junk, parts)):
            inner = File(file.source, parts, member.file_size, partial(archive.open, member))
            nested = inner.name.endswith(".npz") and not file.parts
            yield from _members(inner, archives) if nested else [inner]


def _junk(name: str) -> bool:
    """Hidden files, and those that operating systems and Office add."""
    return name.startswith((".", "~$")) or name.lower() in SYSTEM_NAMES


def _composed(*parts: str) -> tuple[str, ...]:
    return tuple(unicodedata.normalize("NFC", part) for part in parts)


@contextmanager
def _naming(where: object) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except READ_ERRORS as error:
        cause = ADVICE.get(type(error), " It is cut short, damaged or of another kind.")
        told = f"{str(error).strip().rstrip('.')}.{cause * (not getattr(error, 'errno', 0))}"
        raise InputError(f"{where}: cannot be read: {told}") from error
