"""A finished run is reused only if nothing that went into it has changed."""

import re
import shutil
import site

import pandas as pd
import pytest
from helpers import page

from nbhelpers.analysis import provenance
from nbhelpers.cli import main
from nbhelpers.report import NOTEBOOKS

MINE = "from nbhelpers import Pixels\n\nclass Mine(Pixels):\n    token = 'hunter2'\n"


def test_the_command_reuses_what_it_can(tmp_path, toy_folder, capsys, monkeypatch):
    def reused(*options):
        fixed = ["--dataset", "toy", "--format", "html", "--jobs", "1", "--features", "pixels"]
        assert main(["report", *fixed, *options]) == 0
        return re.findall(r"(?m)^  (toy-\S+)$", capsys.readouterr().out)

    def holds_source():
        return any(b"hunter2" in file.read_bytes() for file in out.rglob("*.*") if file.is_file())

    monkeypatch.chdir(tmp_path)
    out = tmp_path / "out"
    (tmp_path / "mine.py").write_text(MINE)
    assert reused("ternary", "mine.py:Mine", "--code", "appendix") == []
    assert holds_source()
    before = pd.read_csv(out / "results.csv")

    (out / "runs/toy-ternary/predictions.csv").unlink()
    assert reused("ternary", "mine.py:Mine", "--title", "Again") == ["toy-pixels"]
    assert not holds_source()
    assert page(out / "report.html").h1.text == "Again"
    pd.testing.assert_frame_equal(pd.read_csv(out / "results.csv")[:1], before[:1])
    assert reused("--fresh") == []


@pytest.mark.parametrize(
    "changed",
    ["nbhelpers/text.py", "nbhelpers/page.css", "notebooks/feature_set.ipynb", "other-2.dist-info"],
)
def test_other_software_gives_another_key(tmp_path, monkeypatch, changed):
    shutil.copytree(NOTEBOOKS, tmp_path / "notebooks")
    (tmp_path / "nbhelpers").mkdir()
    monkeypatch.setattr(provenance, "PACKAGE", tmp_path / "nbhelpers")
    monkeypatch.setattr(site, "getsitepackages", lambda: [tmp_path])
    software = provenance.software.__wrapped__
    before = software()
    (tmp_path / "notebooks/report.ipynb").write_text("New words need no new runs.")
    assert software() == before
    (tmp_path / changed).write_text("changed")
    assert software() != before
