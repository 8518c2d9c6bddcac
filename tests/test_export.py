"""Notebooks that users have written or edited."""

import nbformat
import pytest
from helpers import page, pdf_text
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from pypdf import PdfReader

from nbhelpers.cli import main
from nbhelpers.report.notebooks import editable_notebooks

PROSE = """# My notes

## One

Inline $x^2$, a [link](#nowhere), ![local](dot.png) and ![remote](http://127.0.0.1:9/a.png).

$$\\sum_i \\frac{a_i}{2}$$

---

| left | right |
|---|---|
| - a | 7. b |
| + c | = d |

## Two

> A quotation with `code`.
"""
CODE = """
import warnings, pandas as pd, matplotlib.pyplot as plt
warnings.warn("a warning with a path")
print("printed <b>")
plt.plot([1, 2]); plt.show()
display(pd.DataFrame({"number": range(1000, 1120)}).style.background_gradient())
pd.DataFrame([[f"wide{i}" for i in range(18)]])
"""


def save(folder, *cells):
    nbformat.write(new_notebook(cells=list(cells)), folder / "my.notes.ipynb")
    return str(folder / "my.notes.ipynb")


def test_an_edited_notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    Image.new("L", (9, 9)).save(tmp_path / "dot.png")
    path = save(tmp_path, new_markdown_cell(PROSE), new_code_cell(CODE))
    before = (tmp_path / "my.notes.ipynb").read_bytes()
    assert main(["export", path, "--execute"]) == 0
    html, pdf = page(tmp_path / "my.notes.html"), tmp_path / "my.notes.pdf"
    assert (len(html.select("math")), len(html.select("img"))) == (2, 2)
    assert sum(len(sheet.images) for sheet in PdfReader(pdf).pages) == 2
    for text in html.text, pdf_text(pdf):
        assert all(
            words in text
            for words in [
                "printed <b>",
                "- a",
                "+ c",
                "= d",
                "1119",
                "wide17",
                "not included: remote",
            ]
        )
        assert not any(words in text for words in ["a warning", "import"])
    assert (tmp_path / "my.notes.ipynb").read_bytes() == before


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (new_code_cell("1"), "cell 1 has not been run"),
        (
            new_code_cell(
                "1 / 0", outputs=[new_output("error", ename="Oops", evalue="no", traceback=[])]
            ),
            "cell 1 failed (Oops: no)",
        ),
    ],
)
def test_unfinished_notebooks_are_refused(tmp_path, capsys, cell, message):
    assert main(["export", save(tmp_path, cell)]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "my.notes.html").exists()


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b"\xff", b'{"nbformat": 4}'])
def test_other_files_are_refused(tmp_path, capsys, content):
    (tmp_path / "a.ipynb").write_bytes(content)
    assert main(["export", str(tmp_path / "a.ipynb")]) == 2
    assert "not a Jupyter notebook" in capsys.readouterr().err


def test_a_character_without_a_font_is_named(tmp_path, capsys):
    assert main(["export", save(tmp_path, new_markdown_cell("a \U0010fffd"))]) == 0
    assert "U+10FFFD" in capsys.readouterr().err
    assert "U+10FFFD" in pdf_text(tmp_path / "my.notes.pdf")


def test_copied_notebooks_never_replace_the_user_s(tmp_path):
    (tmp_path / "explore.ipynb").write_text("mine")
    editable_notebooks(tmp_path)
    assert (tmp_path / "explore.ipynb").read_text() == "mine"
    assert (tmp_path / "report.ipynb").exists()


def test_a_section_that_does_not_apply_takes_none_of_the_user_s_cells(tmp_path):
    cells = [
        new_markdown_cell("## Unused", metadata={"tags": ["optional"]}),
        new_markdown_cell("Before."),
        new_code_cell("from nbhelpers.story import needs\nif not needs([]):\n    print('Within.')"),
        new_markdown_cell("After."),
    ]
    assert main(["export", save(tmp_path, *cells), "--execute"]) == 0
    assert page(tmp_path / "my.notes.html").main.text.split() == ["Before.", "Within.", "After."]


def test_ordinary_markdown_reaches_the_pdf(tmp_path):
    for name in "my pic.png", "图.png", "old.bmp":
        Image.new("L", (9, len(name) + 9), len(name)).save(tmp_path / name)
    prose = (
        '<p class="byline">A-B =C</p>\n\nSee *report*.pdf, **f**(x) and *this*; too.\n\n'
        f"![a](my%20pic.png) ![b](图.png) ![c](old.bmp)\n\n    {'x' * 150}END"
    )
    assert main(["export", save(tmp_path, new_markdown_cell(prose))]) == 0
    pdf = PdfReader(tmp_path / "my.notes.pdf")
    assert pdf.metadata.author == "A-B =C"
    assert len(pdf.pages[0].images) == 3
    assert "See report.pdf, f(x) and this; too." in pdf_text(tmp_path / "my.notes.pdf")
    assert max(line.count("x") for line in pdf.pages[0].extract_text().splitlines()) < 100
