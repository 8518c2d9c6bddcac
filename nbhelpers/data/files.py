"""The files of a folder or a zip archive, seen alike, and what their names say they are for."""

import gzip
import io
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from ..errors import InputError, refusing
from ..text import listing
from .dataset import MAX_IMAGES, check_limit

HIDDEN = re.compile(r"(?is)(\.|~\$).*|__macosx|thumbs\.db|desktop\.ini|icon\r|\$recycle.bin|@eadir")
ADVICE = {
    "NotImplementedError": " Python lacks this kind of zip compression: unpack the archive first.",
    "UnicodeDecodeError": " Save the file as plain UTF-8 text.",
    **dict.fromkeys(["RuntimeError", "DecompressionBombError"], ""),  # a password; a vast picture
}
DAMAGED = " It is cut short, damaged or of another kind."
SPLITS = {
    **dict.fromkeys(["train", "training", "tra", "trn"], "training"),
    **dict.fromkeys(["test", "testing", "t10k", "tes", "tst"], "test"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "validation"),
}
PARTS = {"images": r"x|images?|imgs?|\w*data|features|pixels", "labels": "y|labels?|targets?"}


class File(NamedTuple):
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
        check_limit(self, self.size)
        with refusing(Exception, message=partial(_unreadable, self)), self.opener() as stream:
            if (start := stream.peek(32)).startswith(b"version https://git-lfs"):
                raise InputError(f"{self}: a Git LFS pointer, not the data. Run `git lfs pull`.")
            # A browser may unpack a download and leave its name, so the name does not tell.
            yield gzip.GzipFile(fileobj=stream) if start[:2] == b"\x1f\x8b" else stream

    def blocks(self) -> Iterator[bytes]:
        with self.open() as stream:
            while block := stream.read(2**20):
                check_limit(self, stream.tell())
                yield block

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
def list_files(given: str | os.PathLike[str], hint: str = "") -> Iterator[list[File]]:
    """The sorted files of a folder, an archive or a folder in it, or the one file that is named."""
    if given == "":
        raise InputError(f"The path is empty.{hint}")
    source = Path(given).expanduser()
    outer = next(filter(os.path.isfile, (source, *source.parents)), source)
    inner = normalize("NFC", "/".join(("", *source.relative_to(outer).parts, "")))
    with ExitStack() as archives:
        with refusing(Exception, message=partial(_unreadable, outer)):
            alone = outer.is_file() and outer.suffix.lower() not in (".zip", ".npz")
            root, parts = (outer.parent, (outer.name,)) if alone else (outer, ())
            found = _walk(outer.resolve(), root, parts, archives) if outer.exists() else ()
            files = list(islice(found, MAX_IMAGES + 1))
        check_limit(source, len(files), MAX_IMAGES, "files")
        files = [file for file in files if inner in "/".join(("", *file.parts, ""))]
        if not files and not source.exists():
            where = "" if source.is_absolute() else f" in {Path.cwd()}"
            raise InputError(f"No file or folder {str(source)!r}{where}.{hint}")
        yield sorted(files, key=lambda file: file.parts)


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
    for member in archive.infolist():
        name = member.orig_filename
        if not member.flag_bits & 0x800:  # macOS writes UTF-8 without this flag that says so
            name = name.encode("cp437").decode("utf-8", "backslashreplace").replace("\\x", "%")
        *folders, last = normalize("NFC", name).replace("\\", "/").split("/")
        parts = *file.parts, *(part for part in folders if part not in ("", ".")), last
        if last and not any(map(HIDDEN.fullmatch, parts)):
            inner = File(file.source, parts, member.file_size, partial(archive.open, member))
            nested = inner.name.endswith(".npz") and not file.parts
            yield from _members(inner, archives) if nested else [inner]


def _unreadable(where: object, error: Exception) -> str:
    """Each decoder has errors of its own for a damaged file."""
    told = re.sub(r"( <.*>|[.\s]+)$", "", str(error))  # Pillow ends with the stream's repr
    advice = "" if getattr(error, "errno", 0) else ADVICE.get(type(error).__name__, DAMAGED)
    return f"{where}: cannot be read: {told}.{advice}"


def role(*path: str) -> tuple[str, str]:
    """The split and the part that a name or its folder tells, or "". The last words decide."""
    name = re.sub(r"[-.]idx\d.*|\.(np[yz]|txt)|arr_0", " ", " ".join(path[-2:]).lower())
    words = re.findall("t10k|[a-z]+", re.sub("((train|test)(ing)?)", r" \1 ", name))
    splits = ["", *(SPLITS[word] for word in words if word in SPLITS)]
    others = ["", *(word for word in words if word not in SPLITS)]
    return splits[-1], next((part for part in PARTS if re.fullmatch(PARTS[part], others[-1])), "")


def pair_up(where: object, files: list[File], tables: bool) -> tuple[list[list[File]], list[str]]:
    """[images, labels], or [table], for training and for any test. Also returns notes."""
    roles: dict[tuple[str, str], list[File]] = {}
    for file in files:
        split, part = role(*file.parts)
        roles.setdefault((split, "table" if tables else part), []).append(file)
    if len(files) == (1 if tables else 2) and (tables or not any(all(key) for key in roles)):
        return [sorted(files, key=lambda f: (role(f.name)[1] == "labels", -f.size))], []
    present = {split for split, part in roles if part}
    splits = ["training" if "training" in present or "" not in present else ""]
    splits += [split for split in ("test", "validation") if split in present][:1]
    pairs = [[(split, part) for part in (["table"] if tables else PARTS)] for split in splits]
    wanted = {key: " ".join(key).strip() for pair in pairs for key in pair}
    if missing := [wanted[key] for key in wanted if key not in roles]:
        raise InputError(f"{where}: found {names(files)}, but no {' or '.join(missing)}.")
    for key in wanted:
        # Copies count once. An array in memory has no size, and is never taken for a copy.
        contents = (tuple(map(hash, f.blocks())) if f.size else f for f in roles[key])
        if len(roles[key]) > 1 and len(set(contents)) > 1:
            raise InputError(f"{where}: two files could be the {wanted[key]}: {names(roles[key])}.")
    unread = [file for key in roles if key not in wanted for file in roles[key] if file.size]
    notes = ["The validation images are the test set."] * ("validation" in splits)
    notes += [f"Not read: {names(unread)}."] if unread else []
    return [[roles[key][0] for key in pair] for pair in pairs], notes


def names(files: list[File]) -> str:
    shown = ["/".join(file.parts) for file in files[:8]] + ["more"] * (len(files) > 8)
    return listing(shown or ["no files"])
