"""Put finished files into the user's folder: all of them or none, and never over the user's own.

Work is staged in the folder's .nbhelpers/, which also holds a lock and a ledger of the files that
were written, each with its checksum and the command that wrote it. While files move, it holds the
next ledger and a backup too. Renaming that ledger is the step that makes the move final.
"""

import errno
import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..checksum import checksum
from ..errors import InputError, NotebookFailed, refusing
from . import is_file_in

Written = dict[str, dict[str, str]]
LEDGER = ".nbhelpers/written.json"
PENDING = ".nbhelpers/written.new"
BACKUP = ".nbhelpers/backup"
NOT_OURS = "was not written by nbhelpers"
OWN_REPORT = "To keep your words, rename it and run `nbhelpers report --notebook mine.ipynb`."


@contextmanager
def publishing(out: Path, owner: str, planned: Iterable[str]) -> Iterator[Path]:
    """Yield an empty folder. On success, its files replace those that `owner` wrote last time."""
    state = out.absolute() / ".nbhelpers"
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, not a folder.")
    state.mkdir(parents=True, exist_ok=True)
    lock = FileLock(state / "lock")
    stage = state / "stage"
    try:
        held = lock.acquire(timeout=0)
    except Timeout:
        print(f"Waiting for another run that is writing to {out} …", file=sys.stderr)
        held = lock.acquire()
    with held:
        try:
            _undo_unfinished_move(out)
            _refuse_overwriting(out, planned)
            shutil.rmtree(stage, ignore_errors=True)
            stage.mkdir()
            yield stage
            _move_in(stage, out, owner)
        except NotebookFailed as failure:
            kept = f"It is kept as {_keep(failure.args[1], out)}"
            raise NotebookFailed(f"A notebook failed: {failure.args[0]}\n{kept}") from failure
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT) and not error.filename:
                error.filename = str(out)
            raise
        finally:
            shutil.rmtree(stage, ignore_errors=True)
            _undo_unfinished_move(out)


def intact_files(out: Path, folder: str) -> set[str]:
    """The files that were written in a folder of `out`, or none if any has changed since."""
    written = {n: entry for n, entry in _written(out).items() if n.startswith(f"{folder}/")}
    intact = _intact(out, written)
    return intact if intact == set(written) else set()


def copy_files(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        shutil.copyfile(source / name, _with_folder(target / name))


def _move_in(stage: Path, out: Path, owner: str) -> None:
    staged = [path.relative_to(stage).as_posix() for path in stage.rglob("*") if path.is_file()]
    new = {name: {"sha256": _checksum(stage / name), "owner": owner} for name in staged}
    old = _written(out)
    ours = _intact(out, old)
    unchanged = {name for name in ours & new.keys() if old[name]["sha256"] == new[name]["sha256"]}
    changed = [name for name in new if name not in unchanged]
    _refuse_overwriting(out, changed)

    ledger = {name: entry for name, entry in old.items() if entry["owner"] != owner} | new
    (out / PENDING).write_text(json.dumps(ledger))
    (out / BACKUP).mkdir(exist_ok=True)
    for name in changed:
        if name in ours:
            shutil.copymode(out / name, stage / name)  # a private file stays private
            _back_up(out, name)
        (stage / name).replace(_with_folder(out / name))
    for name in ours - ledger.keys():
        _back_up(out, name)
        _remove_empty_folders(out, name)
    (out / PENDING).replace(out / LEDGER)


def _undo_unfinished_move(out: Path) -> None:
    """Bring back the last report after a failure or a kill. This too may be killed and repeated."""
    if (out / PENDING).exists() and (out / BACKUP).exists():
        old, new = _written(out), _written(out, PENDING)
        for name in _intact(out, new) - _intact(out, old):
            (out / name).unlink()
            _remove_empty_folders(out, name)
        for name in _intact(out / BACKUP, old):
            if not os.path.lexists(out / name):
                (out / BACKUP / name).replace(_with_folder(out / name))
    (out / PENDING).unlink(missing_ok=True)
    shutil.rmtree(out / BACKUP, ignore_errors=True)


def _with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _back_up(out: Path, name: str) -> None:
    (out / name).replace(_with_folder(out / BACKUP / name))


def _remove_empty_folders(out: Path, name: str) -> None:
    with suppress(OSError):
        os.removedirs((out / name).parent)  # `out` itself is never empty


def _refuse_overwriting(out: Path, names: Iterable[str]) -> None:
    written = _written(out)
    for name in names:
        ours = name in written and _intact(out, {name: written[name]})
        if os.path.lexists(out / name) and not ours:
            why = "has changed since nbhelpers wrote it" if name in written else NOT_OURS
            advice = OWN_REPORT if name == "report.ipynb" else "Move it, or choose another --out."
            raise InputError(f"{out / name} {why}, so it stays. {advice}")


def _intact(folder: Path, written: Written) -> set[str]:
    """The names of the ledger's files that are still in the folder as they were written."""
    intact = set()
    for name, entry in written.items():
        path = folder / name
        is_file = is_file_in(folder, name) and not path.is_symlink()
        if is_file and _checksum(path) == entry["sha256"]:
            intact.add(name)
    return intact


def _written(out: Path, ledger: str = LEDGER) -> Written:
    with refusing(ValueError, message=f"{out / ledger} is damaged. Choose another --out."):
        return json.loads((out / ledger).read_text()) if (out / ledger).exists() else {}


def _keep(notebook: Path, out: Path) -> Path:
    kept = _with_folder(out / "failed" / notebook.name)
    number = 1
    while kept.exists():
        number += 1
        kept = kept.with_name(f"{notebook.stem}-{number}.ipynb")
    return notebook.replace(kept) if notebook.exists() else notebook


def _checksum(path: Path) -> str:
    return checksum(path.read_bytes())
