"""Writing a file so that readers see the old one or the new one, and never half of it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from .errors import refusing


def check_writable(path: Path) -> None:
    """Find out before the long work, and not after it."""
    with _scratch_beside(path):
        pass


@contextmanager
def whole_file(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A draft, which takes the path's place once it is finished."""
    with _scratch_beside(path) as folder:
        draft = Path(folder, "draft")
        draft.touch(mode)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)  # a private file stays private
        draft.replace(path.resolve())


def _scratch_beside(path: Path) -> TemporaryDirectory[str]:
    folder = path.resolve().parent
    with refusing(OSError, message=lambda error: f"{path}: cannot be written: {error.strerror}."):
        folder.mkdir(parents=True, exist_ok=True)
        return TemporaryDirectory(prefix=".nbhelpers-", dir=folder)
