"""The files of a folder or a zip archive, seen alike."""

import gzip
import io
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import accumulate, islice, takewhile
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from unicodedata import normalize

from ..errors import InputError, refusing
from ..text import listing
from .limits import MAX_IMAGES, check_limit

PathLike = str | os.PathLike[str]

HIDDEN = re.compile(r"(?is)(\.|~\$).*|__macosx|thumbs\.db|desktop\.ini|icon\r|\$recycle.bin|@eadir")
ADVICE = {
    "NotImplementedError": " Python lacks this kind of zip compression: unpack the archive first.",
    "UnicodeDecodeError": " Save the file as plain UTF-8 text.",
    **dict.fromkeys(["RuntimeError", "DecompressionBombError"], ""),  # a password; a vast picture
}
UTF8_FLAG = 0x800
GZIP_START = b"\x1f\x8b"
DAMAGED = " It is cut short, damaged or of another kind."


class File(NamedTuple):
    source: Path
    parts: tuple[str, ...]
    size: int = 0
    opener: Callable[[], Any] = io.BytesIO  # gives a stream; an array in memory has only a name

    def __str__(self) -> str:
        return str(self.source.joinpath(*self.parts))

    @property
    def name(self) -> str:
        return self.parts[-1].lower()

    @property
    def ending(self) -> str:
        return PurePath(self.name.removesuffix(".gz")).suffix

    @property
    def inner_path(self) -> str:
        return "/".join(self.parts)

    @contextmanager
    def open(self) -> Iterator[Any]:
        """A stream of the unpacked bytes. An error while it is read comes to name this file."""
        check_limit(self, self.size)
        with refusing(Exception, message=partial(_unreadable, self)), self.opener() as stream:
            if (start := stream.peek(32)).startswith(b"version https://git-lfs"):
                raise InputError(f"{self}: a Git LFS pointer, not the data. Run `git lfs pull`.")
            # A browser may unpack a download and leave its name, so the name does not tell.
            yield gzip.GzipFile(fileobj=stream) if start.startswith(GZIP_START) else stream

    def blocks(self) -> Iterator[bytes]:
        with self.open() as stream:
            while block := stream.read(2**20):
                check_limit(self, stream.tell())
                yield block

    def content_hash(self) -> int:
        return hash(tuple(map(hash, self.blocks())))

    @contextmanager
    def text(self, most_lines: int) -> Iterator[io.TextIOWrapper]:
        """A stream of text, once a pass that holds little in memory has checked its size."""
        for lines in accumulate(block.count(b"\n") for block in self.blocks()):
            check_limit(self, lines, most_lines, "lines")
        with self.open() as stream:
            if not stream.peek(1):
                raise InputError(f"{self}: the file is empty.")
            yield io.TextIOWrapper(stream, encoding="utf-8-sig")


@contextmanager
def list_files(given: PathLike, hint: str = "") -> Iterator[list[File]]:
    """The sorted files of a folder, an archive or a folder in it, or the one file that is named."""
    if given == "":
        raise InputError(f"The path is empty.{hint}")
    source = Path(given).expanduser()
    outer = next(filter(os.path.isfile, (source, *source.parents)), source)  # it may be an archive
    with ExitStack() as archives:
        found: Iterable[File] = []
        with refusing(Exception, message=partial(_unreadable, outer)):
            if outer.is_file() and outer.suffix.lower() not in (".zip", ".npz"):
                found = _walk(outer, outer.parent, (outer.name,), archives)
            elif outer.exists():
                found = _walk(outer.resolve(), outer, (), archives)
            files = list(islice(found, MAX_IMAGES + 1))
        check_limit(source, len(files), MAX_IMAGES, "files")
        if source != outer:
            files = _under(source.relative_to(outer), files)
        if not files and not source.exists():
            where = "" if source.is_absolute() else f" in {Path.cwd()}"
            raise InputError(f"No file or folder {str(source)!r}{where}.{hint}")
        yield sorted(files, key=lambda file: file.parts)


def _under(path: Path, files: list[File]) -> list[File]:
    """An archive's files at a path from its top, or from a folder that holds all of them."""
    inner = _parts(str(path))
    for depth in range(shared_depth(file.parts[:-1] for file in files) + 1):
        if found := [file for file in files if file.parts[depth:][: len(inner)] == inner]:
            return found
    return []


def shared_depth(paths: Iterable[tuple[str, ...]]) -> int:
    """The number of folders that all these paths begin with."""
    levels = zip(*set(paths), strict=False)
    return len(list(takewhile(lambda names: len(set(names)) == 1, levels)))


def _walk(path: Path, root: Path, parts: tuple[str, ...], archives: ExitStack) -> Iterator[File]:
    if not path.is_dir():
        file = File(root, parts, path.stat().st_size, partial(path.open, "rb"))
        yield from _members(file, archives) if not parts or file.name.endswith(".npz") else [file]
    elif path.resolve() not in map(Path.resolve, path.parents):  # a link may lead back up
        for child in (child for child in path.iterdir() if not HIDDEN.fullmatch(child.name)):
            yield from _walk(child, root, (*parts, normalize("NFC", child.name)), archives)


def _members(file: File, archives: ExitStack) -> Iterator[File]:
    with file.open():  # so that a fault is named
        archive = archives.enter_context(zipfile.ZipFile(archives.enter_context(file.opener())))
    for member in archive.infolist():  # zipfile.Path would search all names for each folder
        name = member.orig_filename
        if not member.flag_bits & UTF8_FLAG:  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode("utf-8", "backslashreplace").replace("\\x", "%")
        parts = file.parts + _parts(name)
        if name.endswith(("/", "\\")) or any(map(HIDDEN.fullmatch, parts)):
            continue
        inner = File(file.source, parts, member.file_size, partial(archive.open, member))
        if inner.name.endswith(".npz") and not file.parts:
            yield from _members(inner, archives)
        else:
            yield inner


def _parts(path: str) -> tuple[str, ...]:
    """Some archives from Windows have backslashes, and macOS stores accents apart."""
    parts = normalize("NFC", path).replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", "."))


def _unreadable(where: object, error: Exception) -> str:
    """Each decoder has errors of its own for a damaged file."""
    told = re.sub(r"( <.*>|[.\s]+)$", "", str(error))  # Pillow ends with the stream's repr
    advice = "" if getattr(error, "errno", 0) else ADVICE.get(type(error).__name__, DAMAGED)
    return f"{where}: cannot be read: {told}.{advice}"


def names(files: list[File]) -> str:
    return a_few([file.inner_path for file in files] or ["no files"])


def a_few(items: list[str], most: int = 8) -> str:
    if len(items) > most:
        return listing([*items[:most], f"{len(items) - most:,} more"])
    return listing(items)
