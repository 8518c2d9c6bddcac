"""Put finished files into the user's folder: all of them or none, and never over the user's own.

Work is staged in the folder's .nbhelpers/, which also holds a lock and a ledger of the files that
were written, each with its checksum and the command that wrote it. While files move, it holds the
next ledger and a backup too. Renaming that ledger is the step that makes the move final.
"""

import errno
import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError, NotebookFailed

Written = dict[str, dict[str, str]]
LEDGER, PENDING, BACKUP = ".nbhelpers/written.json", ".nbhelpers/written.new", ".nbhelpers/backup"
NOT_OURS = "was not written by nbhelpers"
OWN_REPORT = "To keep your words, rename it and run `nbhelpers report --notebook mine.ipynb`."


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
        _undo_unfinished_move(out)
        _refuse_overwriting(out, planned)
        shutil.rmtree(stage, ignore_errors=True)
        stage.mkdir()
        yield stage
        _move_in(stage, out, owner)
    except NotebookFailed as failure:
        failure.notebook = _keep(failure.notebook, out)
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT) and not error.filename:
            error.filename = str(out)
        raise
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        try:
            _undo_unfinished_move(out)
        finally:
            lock.release()


def unchanged(out: Path, folder: str) -> list[str] | None:
    """The files written under `folder`, if there are some and all are as they were written."""
    written = _written(out)
    names = [name for name in written if name.startswith(f"{folder}/")]
    return names if names and all(_is_ours(out, name, written) for name in names) else None


def _move_in(stage: Path, out: Path, owner: str) -> None:
    new = {
        path.relative_to(stage).as_posix(): {"sha256": _checksum(path), "owner": owner}
        for path in stage.rglob("*")
        if path.is_file()
    }
    _refuse_overwriting(out, new)
    old = _written(out)
    ours = {name for name in old if _is_ours(out, name, old)}
    ledger = {name: entry for name, entry in old.items() if entry["owner"] != owner} | new
    (out / PENDING).write_text(json.dumps(ledger))
    (out / BACKUP).mkdir(exist_ok=True)
    for name in ours:
        shutil.copy2(out / name, _with_folder(out / BACKUP / name))
    for name in new:
        (stage / name).replace(_with_folder(out / name))
    for name in ours - ledger.keys():
        _remove(out, name)
    (out / PENDING).replace(out / LEDGER)


def _undo_unfinished_move(out: Path) -> None:
    """Bring back the last report after a failure or a kill. This too may be killed and repeated."""
    if (out / PENDING).exists() and (out / BACKUP).exists():
        old, new = _written(out), _written(out, PENDING)
        for name in new:
            if _is_ours(out, name, new) and not _is_ours(out, name, old):
                _remove(out, name)
        for name in old:
            if _is_ours(out / BACKUP, name, old) and not os.path.lexists(out / name):
                (out / BACKUP / name).replace(_with_folder(out / name))
    (out / PENDING).unlink(missing_ok=True)
    shutil.rmtree(out / BACKUP, ignore_errors=True)


def _with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _remove(out: Path, name: str) -> None:
    (out / name).unlink()
    with suppress(OSError):
        for folder in Path(name).parents[:-1]:
            (out / folder).rmdir()


def _refuse_overwriting(out: Path, names: Iterable[str]) -> None:
    written = _written(out)
    for name in names:
        if os.path.lexists(out / name) and not _is_ours(out, name, written):
            why = "has changed since nbhelpers wrote it" if name in written else NOT_OURS
            advice = OWN_REPORT if name == "report.ipynb" else "Move it, or choose another --out."
            raise InputError(f"{out / name} {why}, so it stays. {advice}")


def _is_ours(out: Path, name: str, written: Written) -> bool:
    path = out / name
    inside = ".." not in Path(name).parts and not Path(name).is_absolute()
    listed = inside and name in written and path.is_file() and not path.is_symlink()
    return listed and _checksum(path) == written[name]["sha256"]


def _written(out: Path, ledger: str = LEDGER) -> Written:
    try:
        return json.loads((out / ledger).read_text()) if (out / ledger).exists() else {}
    except ValueError:
        raise InputError(f"{out / ledger} is damaged. Choose another --out.") from None


def _keep(notebook: Path, out: Path) -> Path:
    """Save a failed notebook under a new name, away from the last good report."""
    (out / "failed").mkdir(exist_ok=True)
    kept, number = out / "failed" / notebook.name, 1
    while kept.exists():
        kept = kept.with_name(f"{notebook.stem}-{(number := number + 1)}.ipynb")
    return notebook.replace(kept) if notebook.exists() else notebook


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
