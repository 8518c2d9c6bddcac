"""Put finished files into the user's folder: all of them or none, and never over the user's own.

Work is staged in the folder's .nbhelpers/, which also holds a lock and a list of the files that
were written, each with its checksum and the command that wrote it.
"""

import hashlib
import json
import shutil
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError, NotebookFailed

Written = dict[str, dict[str, str]]


@contextmanager
def publishing(out: Path, owner: str, planned: Iterable[str]) -> Iterator[Path]:
    """Yield an empty folder. On success, its files replace those that `owner` wrote last time."""
    state = out.absolute() / ".nbhelpers"
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, not a folder.")
    state.mkdir(parents=True, exist_ok=True)
    lock, stage = FileLock(state / "lock"), state / "stage"
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print(f"Waiting for another run that is writing to {out} …", file=sys.stderr)
        lock.acquire()
    try:
        _refuse_overwriting(out, planned)
        shutil.rmtree(stage, ignore_errors=True)
        stage.mkdir()
        yield stage
        _move_in(stage, out, owner)
    except NotebookFailed as failure:
        failure.notebook = _keep(failure.notebook, out)
        raise
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        lock.release()


def _move_in(stage: Path, out: Path, owner: str) -> None:
    new = {
        path.relative_to(stage).as_posix(): {"sha256": _checksum(path), "owner": owner}
        for path in stage.rglob("*")
        if path.is_file()
    }
    _refuse_overwriting(out, new)
    old = _written(out)
    stale = [name for name in old if old[name]["owner"] == owner and name not in new]
    # Whatever needs room on the disk comes first; only renames and deletions follow.
    listing = stage.parent / "written.new"
    listing.write_text(json.dumps({name: old[name] for name in old if name not in stale} | new))
    for name in new:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
    with _uninterrupted():
        for name in new:
            (stage / name).replace(out / name)
        for name in stale:
            if _is_ours(out, name, old):
                (out / name).unlink()
                for folder in Path(name).parents[:-1]:
                    with suppress(OSError):
                        (out / folder).rmdir()
        listing.replace(stage.parent / "written.json")


def _refuse_overwriting(out: Path, names: Iterable[str]) -> None:
    written = _written(out)
    for name in names:
        path = out / name
        if (path.exists() or path.is_symlink()) and not _is_ours(out, name, written):
            why = (
                "has changed since nbhelpers wrote it"
                if name in written
                else "was not written by nbhelpers"
            )
            raise InputError(f"{path} {why}, so it stays. Move it, or choose another --out.")


def _is_ours(out: Path, name: str, written: Written) -> bool:
    path = out / name
    inside = ".." not in Path(name).parts and not Path(name).is_absolute()
    unchanged = (
        inside and path.is_file() and name in written and _checksum(path) == written[name]["sha256"]
    )
    return unchanged and not path.is_symlink()


def _written(out: Path) -> Written:
    listing = out / ".nbhelpers" / "written.json"
    try:
        return json.loads(listing.read_text()) if listing.exists() else {}
    except ValueError:
        raise InputError(f"{listing} is damaged. Choose another --out.") from None


def _keep(notebook: Path, out: Path) -> Path:
    """Save a failed notebook under a new name, away from the last good report."""
    (out / "failed").mkdir(exist_ok=True)
    kept, number = out / "failed" / notebook.name, 1
    while kept.exists():
        kept = kept.with_name(f"{notebook.stem}-{(number := number + 1)}.ipynb")
    return notebook.replace(kept) if notebook.exists() else notebook


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [signal.SIGINT, signal.SIGTERM] if in_main_thread else []
    handlers = [signal.signal(number, signal.SIG_IGN) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)
