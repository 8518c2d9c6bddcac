"""A student's own notebook and feature sets, in the batch and in the library."""

import re

import nbformat
import numpy as np
import pandas as pd
import pytest
from exporting import words
from helpers import make_arrays, page, pdf_text, write_course
from nbformat.v4 import new_markdown_cell, new_notebook
from PIL import Image

from nbhelpers import InputError, evaluate, evidence_map, make_classifier
from nbhelpers.cli import main
from nbhelpers.report import NOTEBOOKS

MINE = """from nbhelpers import FeatureSet
from my_tools import inked


class Edges(FeatureSet):
    n_values = 3

    def codes(self, images):
        ink = inked(images)
        return ink[:, 1:] - ink[:, :-1] + 1
"""


def write_features(folder, source=MINE):
    folder.mkdir(exist_ok=True)
    (folder / "my_tools.py").write_text("def inked(images):\n    return (images > 0).astype(int)\n")
    (folder / "mine.py").write_text(source)
    return f"{folder / 'mine.py'}:Edges"


@pytest.fixture(scope="module")
def hand_in(tmp_path_factory):
    root = tmp_path_factory.mktemp("hand in")
    name, mine = write_features(root / "code"), root / "words/mine.ipynb"
    notebook = nbformat.read(NOTEBOOKS / "report.ipynb", 4)
    for old, new in ('title = ""', 'title = "My title"'), ('k = "cv"', "k = 2"):
        notebook.cells[0].source = notebook.cells[0].source.replace(old, new)
    notebook.cells.append(new_markdown_cell("My own conclusion. ![sketch](sketch.png)"))
    mine.parent.mkdir()
    nbformat.write(notebook, mine)
    Image.new("L", (9, 9)).save(mine.with_name("sketch.png"))
    before = mine.read_bytes()
    options = ["--features", "pixels", name, f"deskew+{name}", "--notebook", mine, "--jobs", 1]
    options += ["--dataset", write_course(root / "toy", make_arrays()), "--code", "appendix"]
    options += ["--credit", "Drawn by *me*", "--out", root / "out"]
    assert main(["report", *map(str, options)]) == 0
    assert mine.read_bytes() == before
    return root, name


def test_the_student_s_words_and_features_are_in_the_report(hand_in, toy):
    root, name = hand_in
    html, pdf = page(root / "out/report.html"), pdf_text(root / "out/report.pdf")
    assert html.h1.text == "My title"
    assert html.find("img", alt="sketch")
    for each in "My own conclusion.", "Drawn by *me*", "class Edges(FeatureSet)", "def inked":
        assert each in html.text and each in pdf
    accuracies, times = (cell.parent.text for cell in html.find_all("td", string="mine.py:Edges"))
    assert f"{evaluate(toy, name, 2).accuracy:.1%}" in accuracies and "643" in times
    assert pd.read_csv(root / "out/results.csv").features.tolist() == [
        "pixels",
        "mine.py:Edges",
        "deskew+mine.py:Edges",
    ]


def test_no_output_holds_their_paths(hand_in):
    root, _ = hand_in
    files = [file for file in (root / "out").rglob("*.*") if file.is_file()]
    assert len(files) > 25
    assert not [file for file in files if str(root) in file.read_text("latin-1")]


STUDENT = """import numpy as np


class MyBayes:
    def fit(self, images, labels):
        ink = np.array([sum(images[labels == c].clip(max=1)) for c in range(10)])
        self.sizes = np.bincount(labels)
        self.p = (ink + 1) / (self.sizes[:, None] + 2)

    def predict(self, images):
        ink = images > 0
        scores = ink @ np.log(self.p.T) + ~ink @ np.log(1 - self.p.T) + np.log(self.sizes)
        return scores.argmax(axis=1)
"""


def test_a_report_on_the_student_s_classifier_is_fit_to_hand_in(tmp_path, capsys, sample):
    (tmp_path / "mine.py").write_text(STUDENT)
    name = f"{tmp_path}/mine.py:MyBayes"
    options = ["--dataset", "sample", "--features", name, "--k", "5", "--code", "appendix"]
    assert main(["report", *options, "--out", str(tmp_path), "--format", "html"]) == 0
    html, console = page(tmp_path / "report.html"), capsys.readouterr()
    assert f"{evaluate(sample, k=1).accuracy:.1%} of the test images right" in words(html)
    assert [listing.text for listing in html("h4")] == ["mine.py"]
    assert not html.select(".gap")
    assert not re.search("left out|leave|prototypical|odds ratio|predict_joint", html.text)
    assert "--k does not apply to mine.py:MyBayes" in console.out
    assert re.search(r"prototypical.*predict_joint_log_proba.*\(1000, 10\)", console.err)
    assert re.search(r"odds ratios.*feature_log_prob_.*\(10, 784\)", console.err)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ink = inked", "ink = inkd", r"mine\.py, line 9: NameError"),
        ("n_values = 3", "n_values = = 3", r"SyntaxError.*mine\.py, line 6"),
        ("my_tools", "no_tools", r"mine\.py, line 2: ModuleNotFoundError"),
        ("class Edges", "class Ridges", "mine.py:Edges is not in that file"),
        ("(FeatureSet)", "", "not a FeatureSet"),
        ("n_values = 3", "n_values = 2", "n_values is 2"),
        ("n_values = 3", "", "must state n_values"),
        (" + 1", "", "Negative"),
        ("return ink", "ink", "Edges.codes gave None"),
    ],
)
def test_errors_in_a_feature_file_are_placed(tmp_path, toy_folder, capsys, old, new, message):
    name, out = write_features(tmp_path, MINE.replace(old, new)), tmp_path / "out"
    assert (
        main(["report", "--dataset", str(toy_folder), "--features", name, "--out", str(out)]) == 2
    )
    assert re.search(message, capsys.readouterr().err)
    assert not out.exists()


def test_a_missing_feature_file_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=re.escape(str(tmp_path / "mine.py"))):
        make_classifier("mine.py:Edges")


def test_evidence_lies_on_the_pixels_that_a_feature_reads(tmp_path):
    images = np.zeros((2, 5, 4), np.uint8)
    images[1, 2, 3] = 2
    found = evidence_map(
        make_classifier(write_features(tmp_path), 1).fit(images, [0, 1]), images[1]
    )
    expected = np.zeros((5, 4))
    expected[1:4, 3] = np.log(2) * np.array([0.5, 1, 0.5])
    np.testing.assert_allclose(found.map, expected, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "message"), [("out/report.ipynb", "another name"), ("a.ipynb", '"parameters"')]
)
def test_a_notebook_that_cannot_gather_is_refused(tmp_path, toy_folder, capsys, name, message):
    (tmp_path / "out").mkdir()
    nbformat.write(new_notebook(), tmp_path / name)
    options = ["--dataset", toy_folder, "--out", tmp_path / "out", "--notebook", tmp_path / name]
    assert main(["report", *map(str, options)]) == 2
    assert message in capsys.readouterr().err
