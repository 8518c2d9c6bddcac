"""Files move into the user's folder all together or not at all, whatever stops the move."""

import errno
import hashlib
import itertools
import json
import os
import shutil
import threading

import pytest
from helpers import snapshot

from nbhelpers.errors import InputError
from nbhelpers.report.publish import intact_files, publishing
from nbhelpers.writing import whole_file

OLD = {"report.ipynb": "1", "results.csv": "1", "same.txt": "1", "runs/a/a.html": "1"}
NEW = {"report.ipynb": "2", "results.csv": "2", "same.txt": "1", "runs/b/b.html": "2"}


def publish(out, files, owner="report"):
    with publishing(out, owner, files) as stage:
        write(stage, files)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def visible(out):
    files = snapshot(out).items()
    return {path.as_posix(): data.decode() for path, data in files if path.parts[0] != ".nbhelpers"}


@pytest.fixture
def out(tmp_path):
    """A folder as the first release wrote it."""
    ledger = {
        name: {"sha256": hashlib.sha256(text.encode()).hexdigest(), "owner": "report"}
        for name, text in OLD.items()
    }
    write(tmp_path / "out", OLD | {".nbhelpers/written.json": json.dumps(ledger)})
    return tmp_path / "out"


def before_each_step(monkeypatch, action):
    """Call action(paths) before anything is renamed, copied or removed."""

    def watched(step):
        return lambda *paths, **options: (action(paths), step(*paths, **options))[1]

    for module, name in (os, "replace"), (os, "unlink"), (os, "rmdir"), (shutil, "copyfile"):
        monkeypatch.setattr(module, name, watched(getattr(module, name)))


def test_a_folder_of_the_first_release_is_taken_over(out):
    publish(out, NEW)
    assert visible(out) == NEW
    assert not (out / "runs/a").exists()


@pytest.mark.parametrize("name", ["report.ipynb", "results.csv", "runs/a/a.html", "runs/b/b.html"])
def test_a_file_held_open_leaves_the_old_report_whole(out, monkeypatch, name):
    def refuse(paths):
        if out / name in paths:
            raise PermissionError(errno.EACCES, "In use", str(out / name))

    before = snapshot(out)
    with monkeypatch.context() as patch:
        before_each_step(patch, refuse)
        with pytest.raises(PermissionError, match=name.split("/")[-1]):
            publish(out, NEW)
    assert snapshot(out) == before
    publish(out, NEW)
    assert visible(out) == NEW


def states_while(monkeypatch, out, work):
    """Copies of the folder as a kill would leave it, at each step of the work."""
    copies, copying = [], []

    def copy(_):
        if not copying:
            copying.append(True)
            copies.append(shutil.copytree(out, out.with_name(f"{out.name}-{len(copies)}")))
            copying.clear()

    with monkeypatch.context() as patch:
        before_each_step(patch, copy)
        work(out)
    return copies


def test_the_next_run_recovers_from_a_kill_at_any_step_even_of_a_recovery(out, monkeypatch):
    def other_command(folder):
        publish(folder, {}, owner="lessons")

    killed = states_while(monkeypatch, out, lambda folder: publish(folder, NEW))
    mixed = [folder for folder in killed if visible(folder) not in (OLD, NEW)]
    assert mixed
    for folder in itertools.chain(states_while(monkeypatch, mixed[-1], other_command), killed):
        other_command(folder)
        assert visible(folder) in (OLD, NEW)
        publish(folder, {"results.csv": "3"})
        assert visible(folder) == {"results.csv": "3"}


def test_a_file_edited_after_a_kill_stays(out, monkeypatch):
    killed = states_while(monkeypatch, out, lambda folder: publish(folder, NEW))
    folder = next(folder for folder in killed if visible(folder).get("report.ipynb") == "2")
    (folder / "report.ipynb").write_text("my words")
    with pytest.raises(InputError, match=r"rename it .*nbhelpers report --notebook mine\.ipynb"):
        publish(folder, NEW)
    assert visible(folder) == OLD | {"report.ipynb": "my words"}


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
def test_a_private_file_stays_private(out):
    model = out / "model.npz"
    model.touch(0o600)
    (out / "results.csv").chmod(0o600)
    publish(out, NEW)
    with whole_file(model) as file:
        file.write(b"2")
    for path in model, out / "results.csv":
        assert (path.read_text(), path.stat().st_mode & 0o777) == ("2", 0o600)


def test_a_second_run_waits_for_the_first(out):
    second = threading.Thread(target=publish, args=(out, {"results.csv": "3"}))
    with publishing(out, "report", NEW) as stage:
        second.start()
        second.join(0.3)
        assert second.is_alive() and visible(out) == OLD
        write(stage, NEW)
    second.join()
    assert visible(out) == {"results.csv": "3"}


def test_a_full_disk_names_the_folder(out):
    with pytest.raises(OSError, match="No space") as error, publishing(out, "report", []) as stage:
        write(stage, NEW)
        raise OSError(errno.ENOSPC, "No space left on device")
    assert repr(str(out)) in str(error.value)
    assert visible(out) == OLD


def test_a_folder_is_intact_only_while_all_its_files_are_unchanged(out):
    files = {"runs/a/a.html": "1", "runs/a/figures/1.png": "2", "runs/ab/ab.html": "3"}
    publish(out, files | {"runs/ab/key.txt": "k"})
    (out / "runs/a/mine.txt").write_text("mine")
    assert intact_files(out, "runs/a") == {"runs/a/a.html", "runs/a/figures/1.png"}
    assert not intact_files(out, "runs/c")
    (out / "runs/a/a.html").write_text("edited")
    (out / "runs/ab/ab.html").unlink()
    assert not intact_files(out, "runs/a") and not intact_files(out, "runs/ab")
