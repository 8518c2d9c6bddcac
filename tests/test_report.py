"""Whole reports, made by the command line and read back from their files."""

import io
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from exporting import words
from helpers import is_clipped, make_arrays, page, pdf_text, succeed, write_course
from PIL import Image
from pypdf import PdfReader

from nbhelpers import evaluate, load_dataset
from nbhelpers.cli import main
from nbhelpers.plots.fonts import unprintable
from nbhelpers.report import NOTEBOOKS
from nbhelpers.report.export import export
from nbhelpers.text import duration

FEATURES = ["pixels", "ternary", "disjoint-4x4", "overlap-4x4"]
TITLE, AUTHOR = (
    "=<b>$a$ *b* #c @d \"e\" 'f' `g` [h](i) \\j -- {k} ... -1",
    "$$ _me_ & <script>1</script>",
)
NAMES = ["= 1+1", "<i>$x$", "*@a*"]


def run_here(*args):
    """Without a new process, whose imports take seconds."""
    assert main([*map(str, args)]) == 0


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The default data set where there is no course data, in an unfriendly environment."""
    root = tmp_path_factory.mktemp("report")
    foreign = root / "jupyter/kernels/python3/kernel.json"
    foreign.parent.mkdir(parents=True)
    foreign.write_text(json.dumps({"argv": ["false"], "display_name": "x", "language": "python"}))
    env = {"NBHELPERS_DATA": "none", "JUPYTER_PATH": str(root / "jupyter"), "MPLBACKEND": "Agg"}
    done = succeed("report", "--features", *FEATURES, "--jobs", 1, env=env, cwd=root)
    return root / "out", done.stdout


def test_the_numbers_are_those_computed(report, sample):
    out, console = report
    table = pd.read_csv(out / "results.csv").set_index("features")
    assert list(table.index) == FEATURES
    for name in FEATURES:
        run = evaluate(sample, name)
        assert table.loc[name, ["k", "accuracy", "n_features"]].tolist() == [
            run.k,
            run.accuracy,
            run.n_features,
        ]
        own_page = page(out / f"runs/sample-{name}/sample-{name}.html").text
        for text in console, page(out / "report.html").text, pdf_text(out / "report.pdf"), own_page:
            assert f"{run.accuracy:.1%}" in text
    assert (table[["train_seconds", "test_seconds"]] > 0).all(axis=None)


def test_every_figure_is_in_both_exports(report):
    out, _ = report
    figures = page(out / "report.html").select("figure")
    names = [figure["id"][3:] for figure in figures]
    assert names == [
        *["findings", "examples", "smoothing", "confusion", "prototypes", "prototypes-by-joint"],
        *["evidence", "odds", "odds", "odds", "odds", "patches", "times"],
    ]
    cited = {link["href"] for link in page(out / "report.html").select("p a")}
    assert {link[4:] for link in cited} >= set(names)
    assert not page(out / "report.html").select(".gap")
    assert all(len(figure.img["alt"]) > 20 for figure in figures)
    assert len(list((out / "figures").glob("*.png"))) == len(figures)
    assert sum(len(sheet.images) for sheet in PdfReader(out / "report.pdf").pages) == len(figures)
    assert f"Figure {len(figures)}." in pdf_text(out / "report.pdf")
    assert not [file for file in out.rglob("*.png") if is_clipped(file)]
    own = sorted((out / "runs/sample-overlap-4x4/figures").iterdir())
    assert [file.stem[3:] for file in own] == ["smoothing", "prototypes", "learned"]


def test_page_one_names_the_data_and_lists_the_contents(report):
    out, console = report
    sheets = [sheet.extract_text() for sheet in PdfReader(out / "report.pdf").pages]
    for text in " ".join(sheets[0].split()), console:
        assert "sample" in text
        assert "nbhelpers download" in text
    assert "Contents" in sheets[0]
    assert all(text.strip().endswith(str(number)) for number, text in enumerate(sheets, 1))


def test_exports_are_offline_and_hide_code_and_paths(report):
    out, _ = report
    html = page(out / "report.html")
    assert html.math
    assert not html.script
    assert all(
        re.match("data:|#", tag.get("src") or tag["href"]) for tag in html.select("[src], [href]")
    )
    assert "import " not in html.text
    assert "Better features" not in html.text  # none was run
    for file in out.rglob("*.*"):
        if file.is_file():
            text = pdf_text(file) if file.suffix == ".pdf" else file.read_text("latin-1")
            assert not [p for p in (out.parent, NOTEBOOKS.parent, sys.prefix) if f"{p}/" in text]


@pytest.mark.skipif(not shutil.which("chromium"), reason="no Chromium")
def test_on_a_phone_a_shadow_marks_the_edge_that_hides_more(report):
    api = pytest.importorskip("playwright.sync_api")
    from jupyter_lab import CHROMIUM, NO_NETWORK

    def shaded_edges(element):
        grey = np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("L"))
        return [bool(np.median(grey[:, column]) < 220) for column in (1, -2)]

    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=NO_NETWORK)
        phone = browser.new_page(viewport={"width": 320, "height": 700})
        phone.goto((report[0] / "report.html").as_uri())
        assert phone.evaluate("document.documentElement.scrollWidth") == 320
        assert shaded_edges(phone.locator("math[display=block]").nth(1)) == [False, False]
        for wide in phone.locator("table").nth(1), phone.locator("math[display=block]").first:
            assert shaded_edges(wide) == [False, True]
            wide.evaluate("element => element.scrollLeft = 1000")
            assert shaded_edges(wide) == [True, False]


def test_a_run_has_one_timing_and_its_predictions(report, sample):
    out, _ = report
    row = pd.read_csv(out / "results.csv").set_index("features").loc["overlap-4x4"]
    cells = page(out / "report.html").find_all("td", string="overlapping 4×4")[1].parent
    folder = out / "runs/sample-overlap-4x4"
    assert [cell.text for cell in cells][-2:] == [
        f"{1000 * row[f'{x}_seconds']:,.1f}" for x in ("train", "test")
    ]
    assert f"takes {duration(row.train_seconds)}" in words(page(folder / f"{folder.name}.html"))
    expected = evaluate(sample, "overlap-4x4").predictions()
    found = pd.read_csv(folder / "predictions.csv", dtype={"truth": str, "predicted": str})
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


def test_the_report_notebook_runs_again_where_it_lies(report, kernels, tmp_path):
    out, _ = report
    kernels.run(out / "report.ipynb", tmp_path / "again.ipynb", out, own=False).result()
    export(tmp_path / "again.ipynb", ["html"], tmp_path / "again", out, "hidden")
    assert page(tmp_path / "again.html")("table") == page(out / "report.html")("table")


def test_users_text_stays_text_on_awkward_data(tmp_path):
    """No mistakes, a class of two images, a class missing from the test set, and tiny images."""
    arrays = make_arrays((3, 12), noise=0, margin=0)
    keep = (arrays["y_train"] != 1) | (np.cumsum(arrays["y_train"] == 1) <= 2)
    tested = arrays["y_test"] != 2
    arrays = {key: array[keep if "train" in key else tested] for key, array in arrays.items()}
    folder, out = write_course(tmp_path / "=我 {x} $a$", arrays), tmp_path / "out {put}"
    options = [f"--title={TITLE}", f"--author={AUTHOR}", "--class-names", *NAMES]
    options += ["--dataset", folder, "--shape", "3x12", "--out", out, "--jobs", "1"]
    done = succeed("report", *options, env={"PYTHONIOENCODING": "ascii"})
    assert "images of 3?12 pixels" in done.stdout
    html, pdf = page(out / "report.html"), pdf_text(out / "report.pdf")
    assert (html.h1.text, html.title.text, html.select_one(".byline").text) == (
        TITLE,
        TITLE,
        AUTHOR,
    )
    assert not html.select("b, i, script")
    for text in html.text, pdf:
        assert all(each in text for each in [TITLE, AUTHOR, NAMES[0], NAMES[2], "100.0%"])
        assert "The SVM trains" in text and "assignment" not in text
        assert not re.search(r"\b(nan|inf)\b", text)
    for text in html.text, done.stdout:
        assert re.search("Left out.*disjoint-4x2.*overlap-4x4", text, re.DOTALL)
    assert set(pd.read_csv(out / "results.csv").dataset) == {"'=我 {x} $a$"}
    assert str(tmp_path) not in (out / "report.ipynb").read_text("utf-8")


def test_chinese_two_data_sets_and_a_given_k(tmp_path, toy_folder):
    if unprintable("手"):
        pytest.skip("no Chinese font: install fonts-noto-cjk")
    two = write_course(tmp_path / "两类", make_arrays(n_classes=2))
    options = [
        "--title",
        "手写数字",
        "--author",
        "张三",
        "--k",
        "1e-3",
        "--features",
        "overlap-2x2",
    ]
    run_here("report", "--dataset", toy_folder, two, "--out", tmp_path, "--jobs", 1, *options)
    text, run = pdf_text(tmp_path / "report.pdf"), evaluate(load_dataset(two), "overlap-2x2", 0.001)
    for each in "手写数字", "张三", "两类", f"0.001 {run.accuracy:.1%}":
        assert each in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--dataset", "digit"], "digits, faces, sample or a path"),
        (["--features", "pixel"], "disjoint-NxM"),
        (["--features", "overlap-10x1"], "does not fit 9×8"),
        (["--features", "overlap-6x6"], "1 to 32 pixels"),
        *[(["--k", k], "number above 0, or cv") for k in ("0", "-1", "nan", "best")],
        (["--jobs", "0"], "whole number from 1"),
        (["--format", "docx"], "html"),
        (["--title", "\U0010fffd"], "U+10FFFD"),
    ],
)
def test_bad_options_are_refused_in_one_line(tmp_path, toy_folder, capsys, options, message):
    assert (
        main(["report", "--dataset", str(toy_folder), "--out", str(tmp_path / "out"), *options])
        == 2
    )
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()


def test_plain_papermill_runs_the_report_on_any_data(tmp_path, toy_folder, toy):
    command = [sys.executable, "-m", "papermill", NOTEBOOKS / "report.ipynb", "run.ipynb"]
    command += ["-p", "datasets", toy_folder, "-p", "features", "overlap-3x3", "-y", "k: 1e-3"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    export(tmp_path / "run.ipynb", ["html"], tmp_path / "run", tmp_path, "hidden")
    html = page(tmp_path / "run.html")
    assert f"gets {evaluate(toy, 'overlap-3x3', 0.001).accuracy:.1%}" in words(html)
    assert not html.select(".gap")


def test_lessons_take_an_option_without_a_data_set(tmp_path, monkeypatch):
    monkeypatch.setenv("NBHELPERS_DATA", str(tmp_path))
    run_here("lessons", "--out", tmp_path, "--seed", 3)
    assert len(page(tmp_path / "lessons.html")("figure")) == 9
    accuracy = evaluate(load_dataset("sample", seed=3)).accuracy
    assert accuracy != evaluate("sample").accuracy
    assert f"test set gives {accuracy:.1%}" in pdf_text(tmp_path / "lessons.pdf")


def test_copies_of_the_last_release_s_notebooks_still_run(tmp_path, toy_folder, toy, kernels):
    released = Path(__file__).with_name("notebooks")
    copy = shutil.copy(released / "report-0.3.0.ipynb", tmp_path)
    two = write_course(tmp_path / "two", make_arrays(n_classes=2))
    options = ["--dataset", toy_folder, two, "--notebook", copy, "--format", "html", "--jobs", 1]
    features = ["pixels", "disjoint-2x2", "overlap-2x2", "pixels+boost", "best-faces"]
    run_here("report", *options, "--features", *features, "--out", tmp_path / "out")
    text = words(page(tmp_path / "out/report.html"))
    assert f"Single pixels reach {evaluate(toy).accuracy:.1%}" in text
    for heading in "Overlapping against disjoint", "Boosting", "Recipes", "standard classifier":
        assert heading in text

    values = {"dataset": str(toy_folder), "features": "best-faces", "save_to": "run.json"}
    page_of_a_run = released / "feature_set-0.3.0.ipynb"
    kernels.run(page_of_a_run, tmp_path / "run.ipynb", tmp_path, own=False, **values).result()
    assert json.loads((tmp_path / "run.json").read_text())["ladder"]


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "nbhelpers", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "predict" in done.stdout
    assert not re.search("numpy|pandas|jupyter", done.stderr)
