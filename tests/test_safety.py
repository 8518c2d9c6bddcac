"""Whatever goes wrong, the last report stays whole, and the user's files stay theirs."""

import signal
import sys
import time
from contextlib import suppress

import nbformat
import psutil
import pytest
from helpers import finish, snapshot, start

from nbhelpers import InputError
from nbhelpers.cli import main
from nbhelpers.recipes.names import ASSIGNMENT_PATCHES
from nbhelpers.report import batch
from nbhelpers.report.publish import publishing

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def publish(out, files, owner="report"):
    with publishing(out, owner, []) as stage:
        for name, text in files.items():
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).write_text(text)


@pytest.fixture
def out(tmp_path):
    publish(tmp_path / "out", {"report.html": "the last report", "runs/old/old.html": "a run"})
    return tmp_path / "out"


def arguments(folder, out, *features):
    return ["report", "--dataset", str(folder), "--out", str(out), "--features", *features]


def running_kernels(process):
    while not (found := [p for p in psutil.Process(process.pid).children() if is_kernel(p)]):
        assert process.poll() is None
        time.sleep(0.05)
    return found


def is_kernel(process):
    with suppress(psutil.Error):
        return "ipykernel_launcher" in process.cmdline()


def test_only_our_own_unchanged_files_are_removed(out):
    publish(out, {"lessons.html": "another command's"}, owner="lessons")
    publish(out, {"report.html": "1", "figures/a.png": "2", "figures/b.png": "3"})
    (out / "figures/b.png").write_text("retouched")
    (out / "figures/mine.png").write_text("mine")
    publish(out, {"report.html": "4"})
    left = {path.as_posix(): text for path, text in snapshot(out).items() if path.suffix != ".json"}
    assert left == {
        "report.html": b"4",
        "lessons.html": b"another command's",
        "figures/b.png": b"retouched",
        "figures/mine.png": b"mine",
    }
    assert not (out / "runs").exists()


@pytest.mark.parametrize(
    ("name", "why"), [("report.html", "has changed"), ("report.pdf", "was not written")]
)
def test_the_user_s_files_are_never_overwritten(out, toy_folder, capsys, name, why):
    (out / name).write_text("mine")
    before = snapshot(out)
    assert main(arguments(toy_folder, out, "pixels")) == 2
    assert f"{name} {why}" in capsys.readouterr().err
    with pytest.raises(InputError, match=why):
        publish(out, {"a.txt": "new", name: "new"})
    assert snapshot(out) == before


def test_a_failed_notebook_is_kept_and_named(out, toy_folder, tmp_path, monkeypatch, capsys):
    notebook = nbformat.read(batch.NOTEBOOKS / "feature_set.ipynb", 4)
    notebook.cells[1].source = "1 / 0"
    nbformat.write(notebook, tmp_path / "feature_set.ipynb")
    monkeypatch.setattr(batch, "RUN_NOTEBOOK", tmp_path / "feature_set.ipynb")
    before = snapshot(out)
    assert main(arguments(toy_folder, out, "pixels")) == 1
    message, kept = capsys.readouterr().err, out / "failed/toy-pixels.ipynb"
    assert "feature_set.ipynb, at In [3]: ZeroDivisionError" in message
    assert str(kept) in message
    assert "ZeroDivisionError" in kept.read_text("utf-8")
    assert snapshot(out) == before


@posix_only
@pytest.mark.parametrize(("how", "delay"), [("terminate", 0), ("ctrl-c", 2), ("kill a kernel", 0)])
def test_an_interrupted_run_leaves_no_trace(out, toy_folder, how, delay):
    before = snapshot(out)
    options = arguments(toy_folder, out, *ASSIGNMENT_PATCHES)  # enough to outlast the delay
    process = start(*options, "--jobs", 2)
    running_kernels(process)
    time.sleep(delay)
    kernels = running_kernels(process)
    if how == "kill a kernel":
        kernels[0].kill()
    else:
        process.send_signal(signal.SIGINT if how == "ctrl-c" else signal.SIGTERM)
    done = finish(process)
    assert done.returncode == (1 if how == "kill a kernel" else 130)
    assert done.stderr.splitlines()[-1].startswith(("nbhelpers: Interrupted", "It is kept as"))
    assert how == "kill a kernel" or "Kernel died" not in done.stderr
    assert not any(map(is_kernel, kernels))
    assert snapshot(out) == before
