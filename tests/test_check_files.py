"""Outputs as people save them, and the command on files and folders."""

import csv
import io
import json
import pickle
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
import students
from helpers import finish, make_arrays, page, pdf_text, start, succeed, write_course
from hypothesis import given, settings
from hypothesis import strategies as st

from nbhelpers import InputError, load_dataset
from nbhelpers.check import check
from nbhelpers.check.tables import read_table
from nbhelpers.data.files import list_files
from nbhelpers.report import NOTEBOOKS

ARRAYS = make_arrays(n_train=61, n_test=40, noise=0.45)
DATA = load_dataset(ARRAYS, class_names=["cat", "ant", "bee"])
SCORES = students.scores(DATA, 0.6).round(4)
LABELS, TRUTH = SCORES.argmax(axis=1), DATA.test.labels
COUNTS = students.confusion(DATA, SCORES)
NAMES = np.array(DATA.class_names)
FRAME = pd.DataFrame(SCORES)


def lines(template, *columns):
    return "".join(template.format(*row) + "\n" for row in zip(*columns, strict=True))


LABEL_FILES = {
    "a line each": lines("{}", LABELS),
    "floats": lines("{:.18e}", LABELS),
    "a list": str(LABELS.tolist()),
    "NumPy's scalars": str(list(LABELS)),
    "a wrapped array": f"Predictions: {LABELS!r}",
    "a series": pd.Series(LABELS).to_csv(),
    "a series without index": pd.Series(LABELS).to_csv(index=False),
    "with truth": lines("Image {}: predicted {}, actual {}", range(40), LABELS, TRUTH),
    "with words": lines("{} {}", LABELS, np.where(LABELS == TRUTH, "ok", "WRONG")),
    "names": "label\n" + lines('"{}"', NAMES[LABELS]),
}
SCORE_FILES = {
    "pandas": FRAME.to_csv(),
    "no index": FRAME.to_csv(index=False),
    "named columns": FRAME.set_axis(NAMES, axis=1).to_csv(),
    "printed frame": FRAME.to_string(),
    "decimal commas": FRAME.to_csv(sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(decimal=",", index=False),
    "truth first": FRAME.add_prefix("score_").set_index(TRUTH).to_csv(),
    "a row for each class": lines("{}", SCORES.T.tolist()),
    "json": json.dumps(SCORES.tolist(), indent=1),
    "dicts": lines("{}", FRAME[[2, 0, 1]].to_dict("records")),
    "wrapped rows": "Scores\n" + np.array2string(SCORES, max_line_width=24) + "\nDone.",
    "blocks": lines("Image {}\n0: {}\n1: {}\n2: {}\n", range(40), *SCORES.T),
    "typeset": lines("| {} | {} | {} |", *SCORES.T).replace("-", "−"),
}
MATRIX_FILES = {
    "an array": f"Confusion matrix:\n{COUNTS}",
    "one line": str(COUNTS.tolist()),
    "pandas": pd.DataFrame(COUNTS).to_csv(),
    "with a corner": pd.DataFrame(COUNTS).rename_axis("true").to_string(),
    "with a 0 in the corner": f"0 0 1 2\n{np.c_[:3, COUNTS]}",
    "from 1": pd.DataFrame(COUNTS, [1, 2, 3], [1, 2, 3]).to_string(),
    "LaTeX": lines(r"{}\% & {}\% & {}\% \\ \hline", *COUNTS.T),
}


def read(path):
    with list_files(path) as [file]:
        return read_table(file, DATA)


def cases(kind, numbers, files):
    return [pytest.param(numbers, text, id=f"{kind}: {name}") for name, text in files.items()]


@pytest.mark.parametrize(
    ("numbers", "text"),
    cases("labels", LABELS[:, None], LABEL_FILES)
    + cases("scores", SCORES, SCORE_FILES)
    + cases("matrix", COUNTS, MATRIX_FILES),
)
def test_numbers_are_read_as_they_were_saved(tmp_path, numbers, text):
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        (tmp_path / "file").write_text(text, encoding, newline="\r\n")
        np.testing.assert_array_equal(read(tmp_path / "file"), numbers)


def test_a_saved_array_is_read(tmp_path):
    np.save(tmp_path / "scores.npy", SCORES)
    np.testing.assert_array_equal(read(tmp_path / "scores.npy"), SCORES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "It has 0 numbers"),
        (lines("{}", LABELS[:20]), "20 numbers on 20 lines. .* 40 labels"),
        (lines("{}", LABELS) + "Accuracy 0.775", "no other number"),
        (lines("{}", LABELS[:-1]) + "Accuracy 0.775", "no other number"),
        (f"k = 0.6\n{SCORES}", "no other number"),
        (f"{SCORES}\n{COUNTS}", "no other number"),
        (f"{SCORES}\n{LABELS}", "no other number"),
        (f"{SCORES}\n{SCORES}", "no other number"),
        (FRAME.mask(SCORES[0, 0] == FRAME).to_csv(), "no other number"),
        (np.array2string(SCORES, threshold=10), "no other number"),
        ("PK\3\4\0\0", "not text"),
        ("1 " * 2**22, "limit of 4,194,304 bytes"),
    ],
    ids=range(12),
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "file").write_text(text + "\n\n\n")
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "file")


ODD = st.sampled_from(
    ["", "nan", "-inf", "1e999", "1e-320", "-0", "7", "\n", ",", " 0 1 2\n", "ant"]
)


@given(
    st.sampled_from([*LABEL_FILES.values(), *SCORE_FILES.values(), *MATRIX_FILES.values()]),
    st.data(),
)
@settings(max_examples=30)
def test_any_damage_gets_a_row_and_an_explanation(tmp_path_factory, text, data):
    start = data.draw(st.integers(0, len(text)))
    path = tmp_path_factory.mktemp("damaged") / "file"
    path.write_text(text[:start] + data.draw(ODD) + text[start + 3 :], "utf-8")
    finding = check(path, DATA)
    assert finding.verdict in ("right", "slip") or finding.note
    assert "".join(finding.row().values()).isascii()  # or the CSV would get a byte order mark


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_every_student_gets_a_row_and_nothing_is_run(tmp_path):
    toy, folder, sprung = write_course(tmp_path / "toy", ARRAYS), tmp_path / "in", tmp_path / "ran"
    for name in "ben", "empty", "out", "../elsewhere":
        (folder / name).mkdir(parents=True)
    np.savetxt(folder / "=1+1;=2", SCORES)
    np.savetxt(folder / "ben" / "<b>.txt", students.scores(DATA, 2, "no-prior"))
    np.savetxt(tmp_path / "elsewhere" / "a\rb", LABELS)
    (folder / "linked").symlink_to(tmp_path / "elsewhere")
    (folder / "lost").symlink_to(tmp_path / "nowhere")
    np.save(folder / "objects.npy", np.array([Trap(sprung)]))
    (folder / "model.pkl").write_bytes(pickle.dumps(Trap(sprung)))
    (folder / ".DS_Store").touch()
    (folder / "out" / "notes.txt").touch()

    options = "--dataset", toy, "--out", "out", "--format", "html"
    done = finish(start("check", ".", *options, cwd=folder))
    saved = (folder / "out/check.csv").read_bytes().decode()
    header, *rows = csv.reader(io.StringIO(saved, newline=""))
    assert ",".join(header) == "file,verdict,k,slips,form,note,formula,accuracy,agreement"
    assert [(row[0], row[1], row[3]) for row in rows] == [
        ("'=1+1;=2", "right", ""),
        ("ben/<b>.txt", "slip", "no-prior"),
        ("empty", "unreadable", ""),
        ("linked/a\rb", "right", ""),
        ("lost", "unreadable", ""),
        ("model.pkl", "unreadable", ""),
        ("objects.npy", "unreadable", ""),
    ]
    assert rows[0][6:] == ["(count + 0.6) / (N + 1.2)", f"{np.mean(LABELS == TRUTH):g}", "1"]
    assert done.stdout.splitlines()[1].startswith('"\'=1+1;=2",right,0.6,')
    assert "print(*row, file=file)" in done.stderr
    assert done.returncode == 2
    assert not sprung.exists()
    text = " ".join(page(folder / "out/check.html").text.split())
    assert "7 files: 4 unreadable, 2 right and 1 slip" in text
    assert "<b>.txt" in text
    assert str(tmp_path) not in (folder / "out/check.ipynb").read_text("utf-8")


def test_one_file_is_explained_on_the_console_and_on_a_page(tmp_path):
    toy = write_course(tmp_path / "toy", ARRAYS)
    np.savetxt(tmp_path / "mine.txt", students.scores(DATA, 0.6, "k-not-kv"))
    done = succeed("check", "mine.txt", "--dataset", toy, "--out", "out", cwd=tmp_path)
    assert done.stdout.splitlines()[1].startswith("mine.txt,slip,0.6,k-not-kv,")
    out = tmp_path / "out"
    for text in done.stderr, page(out / "check.html").text, pdf_text(out / "check.pdf"):
        words = " ".join(text.split())
        assert (
            "Yours: (count + 0.6) / (N + 0.6). The assignment: (count + 0.6) / (N + 1.2)" in words
        )


def test_the_notebook_judges_the_code_in_its_cell(tmp_path):
    """The code takes the names of the notebook's own variables."""
    notebook = nbformat.read(NOTEBOOKS / "check.ipynb", as_version=4)
    [cell] = [cell for cell in notebook.cells if "your-code" in cell.metadata.get("tags", [])]
    cell.source = cell.source.replace("k = 1", "k = data = dataset = features = 3")
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    succeed("export", "mine.ipynb", "--execute", "--format", "html", cwd=tmp_path)
    assert "Yours: (count + 3) / (N + 3)" in page(tmp_path / "mine.html").text
