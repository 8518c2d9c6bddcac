"""A warm kernel gives what a fresh one gives, fails cleanly, and is never left behind."""

import subprocess
import sys
import threading
from functools import partial

import nbformat
import papermill
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from nbhelpers.errors import NotebookFailed
from nbhelpers.report.kernels import Kernels
from nbhelpers.report.privacy import without_folders

PID = "import os; print(os.getpid())"
PROBE = [
    "print([name for name in dir() if name[0] != '_' and name != 'open'], len(In), Out, repr(_))",
    "import os, random, sys, nbhelpers.story, numpy as np, matplotlib.pyplot as plt",
    "os.listdir(), list(nbhelpers.FEATURE_SETS), plt.get_fignums(), 'mine' in sys.modules",
    "random.random() == random.Random(1).random()",
    "np.random.rand() == np.random.RandomState(1).rand()",
    "plt.plot([1, 3, 2]);",
    "sorted(get_ipython().magics_manager.magics['cell'])",
]
MESS = """
import os, random, nbhelpers, numpy as np, matplotlib.pyplot as plt
left_over = 1
os.chdir("..")
plt.rcParams["lines.linewidth"] = 9
get_ipython().events.register("post_run_cell", once := lambda _: (
    plt.figure(), get_ipython().events.unregister("post_run_cell", once)
))
nbhelpers.FEATURE_SETS["extra"] = nbhelpers.FEATURE_SETS.pop("ternary")
random.seed(1), np.random.seed(1)
"""


def run(kernels, folder, *sources, cwd=None, own=False, **values):
    """The executed cells. The braces are there because papermill reads them in a path."""
    folder.mkdir(exist_ok=True)
    source, target = folder / "{in}.ipynb", folder / "out/{out}.ipynb"
    nbformat.write(new_notebook(cells=[*map(new_code_cell, sources)]), source)
    kernels.run(source, target, cwd or target.parent, own, **values).result()
    return nbformat.read(target, 4).cells


def results(cells):
    return [(cell.execution_count, cell.outputs) for cell in cells]


def pid(kernels, folder, **options):
    return int(run(kernels, folder, PID, **options)[0].outputs[0].text)


def living_kernels():
    children = psutil.Process().children()
    return [child for child in children if "ipykernel_launcher" in child.cmdline()]


def test_nothing_carries_over_to_the_next_notebook(tmp_path):
    (tmp_path / "plain").mkdir()
    notebook = new_notebook(cells=[*map(new_code_cell, PROBE)])
    plain = papermill.execute_notebook(
        notebook, None, kernel_name="python3", cwd=tmp_path / "plain"
    )
    fresh = results(plain.cells)
    assert "image/png" in fresh[5][1][0].data
    with Kernels() as kernels:
        first = pid(kernels, tmp_path)
        run(kernels, tmp_path, "7", MESS)
        assert results(run(kernels, tmp_path / "second", *PROBE)) == fresh
        assert pid(kernels, tmp_path) == first

        (tmp_path / "mine.py").write_text("import nbhelpers\nnbhelpers.FEATURE_SETS = {}")
        unclosed = "file = open('note.txt', 'w'); file.write('kept')"
        run(kernels, tmp_path, "import mine", unclosed, cwd=tmp_path, own=True)
        assert (tmp_path / "note.txt").read_text() == "kept"
        assert not psutil.pid_exists(first)
    assert not living_kernels()


def test_warm_kernels_serve_the_jobs_and_find_relative_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.cpu_count", lambda: 3)  # one core is left to the caller
    impatient = partial(papermill.execute_notebook, start_timeout=0)  # as on a very slow disk
    monkeypatch.setattr(papermill, "execute_notebook", impatient)
    together = threading.Barrier(2)
    with Kernels(2, env={"NBHELPERS_DATA": "here"}) as kernels:
        kernels.warm()
        list(kernels.threads.map(lambda _: together.wait(), range(2)))
        warm = {kernel.pid for kernel in living_kernels()}
        assert len(warm) == 2
        assert pid(kernels, tmp_path) in warm
        look = (
            "import os, sys; print(os.environ['NBHELPERS_DATA'], 'nbhelpers.story' in sys.modules)"
        )
        assert run(kernels, tmp_path, look)[0].outputs[0].text == f"{tmp_path / 'here'} True\n"
    assert not any(map(psutil.pid_exists, warm))


def test_failures_are_clean_and_name_no_folder(tmp_path):
    folder = tmp_path / "Ann O'Lee's work"
    folder.mkdir()
    (folder / "mine.py").write_text("import warnings\nwarnings.warn('careful')")
    with Kernels() as kernels:
        cells = run(kernels, folder, "import mine", cwd=folder)
        assert "…/mine.py:2: UserWarning: careful" in cells[0].outputs[0].text
        for source, cause in [
            ("import pandas; print(file); pandas.read_csv(file)", "FileNotFoundError"),
            ("import os; os._exit(1)", "Kernel died"),
        ]:
            with pytest.raises(NotebookFailed, match=cause) as failure:
                run(kernels, folder, source, file=str(folder / "absent.csv"))
            text = failure.value.args[1].read_text("utf-8")
            assert "absent.csv" in text
            assert not [part for part in (tmp_path.name, "Lee", sys.prefix) if part in text]
    assert not living_kernels()


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (r"C:\Users\my name\a.py:3: Warning", "…/a.py:3: Warning"),
        (r"No such file: 'C:\\Users\\ann\\a.csv'", "No such file: '…/a.csv'"),
        ("File \x1b[32m~/my work/a.py:3\x1b[39m", "File \x1b[32m…/a.py:3\x1b[39m"),
        ("'/a/b/c' -> '/d/e'", "'…/c' -> '…/e'"),
        ("x = a / b + c/d // 2", "x = a / b + c/d // 2"),
    ],
)
def test_folders_are_cut_from_paths(text, left):
    assert without_folders(text) == left


def test_starting_kernels_waits_for_no_slow_import():
    code = "import sys, nbhelpers.report.kernels; sys.exit('papermill' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", code]) == 0


def test_a_kernel_that_dies_as_it_starts_is_noticed(tmp_path):
    (tmp_path / "ipykernel_launcher.py").write_text("raise SystemExit(1)")
    with Kernels(env={"PYTHONPATH": str(tmp_path)}) as kernels:  # noqa: SIM117
        with pytest.raises(NotebookFailed, match="Kernel died"):
            run(kernels, tmp_path, "7")
