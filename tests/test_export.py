"""Notebooks that users have written or edited."""

import re
import shutil
import subprocess
import sys

import pytest
from exporting import as_html, exported, figure, pictures_in, png, ran, save, shown
from helpers import page, pdf_text, succeed
from nbconvert.nbconvertapp import NbConvertApp
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from PIL import Image
from pypdf import PdfReader

from nbhelpers import InputError
from nbhelpers.cli import main
from nbhelpers.plots.fonts import font_with
from nbhelpers.report.export import NbhelpersHTML, NbhelpersPDF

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


def test_an_edited_notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    Image.new("L", (9, 9)).save(tmp_path / "dot.png")
    path = save(tmp_path, new_markdown_cell(PROSE), new_code_cell(CODE))
    before = (tmp_path / "my.notes.ipynb").read_bytes()
    assert main(["export", path, "--execute"]) == 0
    html, pdf = page(tmp_path / "my.notes.html"), tmp_path / "my.notes.pdf"
    assert (len(html.select("math")), len(html.select("img"))) == (2, 2)
    assert pictures_in(pdf) == 2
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


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"[]",
        b"{}",
        b"\xff",
        b'{"nbformat": 4}',
        b'{"nbformat": 4.0, "cells": [], "metadata": {}}',
    ],
)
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
    succeed("explore", "--folder", tmp_path, "--", "--version")
    assert (tmp_path / "explore.ipynb").read_text() == "mine"
    assert (tmp_path / "report.ipynb").exists()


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


def test_a_report_saved_by_the_first_release_exports_whole(tmp_path):
    table = "<table><caption>Rates.</caption><tr><td><strong>77%</strong></td></tr></table>"
    html, pdf = exported(
        tmp_path,
        ran("heading(title)", shown("text/markdown", "# Title &#35;1")),
        new_markdown_cell("## Patches\n\nMy own words.", metadata={"tags": ["optional"]}),
        ran("if needs(patches): ...", shown("text/markdown", "*Not run.*", leave_out=True)),
        ran(
            "show(chart, 'Old form.', 'chart')",
            shown("image/png", png(), **{"image/png": {"width": 300}}),
            shown("text/html", '<p class="caption" data-name="chart"><i>Old form.</i></p>'),
        ),
        ran("show(...)", shown("text/html", figure("a") + table + figure("b", 10))),
    )
    for text in " ".join(html.main.get_text(" ").split()), pdf:
        assert re.search(
            "Title #1.*Patches My own words. Not run. Figure 1. Old form. Figure 2. About a. "
            "Table 1. Rates. 77% Figure 3. About b.",
            text,
        )
    assert html.img["width"] == "300"
    assert pictures_in(tmp_path / "r.pdf") == 3
    files = sorted(file.name for file in (tmp_path / "figures").iterdir())
    assert files == ["01-chart.png", "02-a.png", "03-b.png"]


@pytest.mark.parametrize("code", ["hidden", "inline", "appendix"])
def test_code_is_shown_where_asked(tmp_path, code):
    mine = f"class Edges:  # <b>times.circle</b> ``` $\n    name = '{'long ' * 60}END'"
    html, pdf = exported(
        tmp_path,
        ran("%%say\n{{ secret }}", shown("text/markdown", "Prose.")),
        ran("answer = 42", *[new_output("stream", text=piece) for piece in ("one ", "line")]),
        ran("listings()", shown("text/markdown", "", listings={"<i>mine.py": mine})),
        code=code,
    )
    for text in html.main.text, pdf:
        assert "Prose." in text
        assert "one line" in text
        assert "secret" not in text
        assert ("answer = 42" in text) == (code == "inline")
        listed = r"<i>mine\.py.*<b>times\.circle</b>.*END'.*model\.py.*class NaiveBayes"
        assert bool(re.search(listed, text, re.DOTALL)) == (code == "appendix")
    assert bool(html.select(".highlight span")) == (code != "hidden")
    lines = PdfReader(tmp_path / "r.pdf").pages[-1].extract_text().splitlines()
    assert max(map(len, lines)) < 110


def test_the_title_comes_before_the_code_that_made_it(tmp_path):
    title = shown("text/markdown", '# Title\n\n<p class="byline">Ann</p>')
    later = [ran("second"), new_markdown_cell("# Later")]
    _, pdf = exported(
        tmp_path, ran("first"), ran("%%say\n{{ heading() }}", title), *later, code="inline"
    )
    assert pdf == "Title Ann first second Later 1"


SYMBOLS = r"""
\cap \cup \bigcap \bigcup \setminus \emptyset \varnothing \subset \subseteq \in \notin \mid \perp
\sim \propto \approx \equiv \le \geq \neq \ll \to \mapsto \implies \iff \forall \models \neg \land
\infty \partial \nabla \ell \top \otimes \bigotimes \odot \bigodot \oplus \ominus \sqcap \circ \cdot
\times \dagger \dots \cdots \vdots \sum_i \prod_{i=1}^n \int_0^1 \Pr \arg\max_c \log \det \sqrt{x}
\hat{y} \bar{x} \tilde{x} \vec{v} \mathbb{E} \mathbb{1} \mathcal{N} \mathbf{x} \boldsymbol{\theta}
{\rm{d}} {\cal{N}}
\operatorname{Var} \text{if} \binom{n}{k} \langle{x}\rangle \lVert{x}\rVert \lfloor{x}\rfloor
\left\llbracket{x}\right\rrbracket \overset{iid}{\sim} \underbrace{x}_{y} \perp\!\!\!\perp
\begin{pmatrix}a&b\\c&d\end{pmatrix} \begin{Vmatrix}a\end{Vmatrix} \begin{cases}1&a\\0&b\end{cases}
""".split()  # noqa: SIM905


def test_the_symbols_of_probability_and_linear_algebra(tmp_path, capsys):
    prose = "\n\n".join(f"$A {symbol} B$" for symbol in SYMBOLS)
    html, pdf = exported(tmp_path, new_markdown_cell(prose))
    assert len(html("math")) == len(SYMBOLS)
    assert all(symbol in pdf for symbol in "∩⋂⊗⨂⊙⨀⊖⟦")
    assert not capsys.readouterr().err


def test_macros_hold_in_later_cells_and_lines_break(tmp_path, capsys):
    cells = [
        r"$\newcommand{\p}[1]{\mathrm{Prob}\left({#1}\right)} \def\half{\frac{1}{2}}$",
        "$$\n\\DeclareMathOperator*{\\best}{best}  % a comment\n\\best_c \\p{c}\n$$",
        r"$$a = \half \\ b = 2$$ and $$a &= 1 \\ b &= 2$$",
        r"$\newcommand\half{0.5} \half$ \begin{align}a &= 1 \\ b &= 2\end{align}",
    ]
    html, pdf = exported(tmp_path, *map(new_markdown_cell, cells))
    assert [len(math("mtr")) for math in html("math")] == [0, 0, 2, 2, 0, 2]
    assert all(words in pdf for words in ["best", "Prob", "0.5"])
    assert "\\" not in pdf
    assert not capsys.readouterr().err


def test_a_formula_that_cannot_be_set_is_reported_with_its_cell(tmp_path, capsys):
    cells = ["$$ $$", r"$\text{<b>$", r"$\text{y}$"]
    html, pdf = exported(tmp_path, *map(new_markdown_cell, cells))
    assert r"Cell 2: cannot set $\text{<b>$" in capsys.readouterr().err
    assert len(html("math")) == 2
    assert all(r"\text{<b>" in text for text in (html.text, pdf))
    with pytest.raises(InputError, match="in cell 2"):
        exported(tmp_path, *map(new_markdown_cell, ["$x$", r"$$a \\ ⦜$$", "$y$"]))


def test_a_bar_in_a_formula_does_not_end_a_table_s_cell(tmp_path):
    table = "| term | value |\n|---|---|\n| $P(F|c)$ | $|x|$ |\n| $5 | US$6 |"
    html, _ = exported(tmp_path, new_markdown_cell(table))
    assert [len(row("td")) for row in html("tr")] == [0, 2, 2]
    assert [sign.text for sign in html.td.math("mo")] == ["(", "|", ")"]


@pytest.mark.parametrize(
    ("source", "formulas", "text"),
    [
        ("<ol><li>see $k^2$, $a<b$</li></ol>", ["k^2", "a<b"], "see ,"),
        ("<div>$$a * b * c$$</div>", ["a * b * c"], ""),
        ("<ul><li>$3</li><li>$4</li></ul>", [], "$3$4"),
        ('<p title="$a$"><code>$b$ \\$</code></p>', [], "$b$ \\$"),
        (r"\\$3, \\$4, \$5 and \$6", [], "$3, $4, $5 and $6"),
        (r"<p>\$3 and \$4</p>", [], "$3 and $4"),
        (r"`\\$3` and $\$4$", [r"\$4"], r"\\$3 and"),
    ],
)
def test_dollars_mean_what_they_mean_in_jupyter(tmp_path, source, formulas, text):
    html = as_html(tmp_path, [new_markdown_cell(source)])
    assert [math.extract().annotation.text for math in html("math")] == formulas
    assert html.text.strip() == text


def test_percent_signs_and_coloured_parts_stay_in_formulas(tmp_path, capsys):
    _, pdf = exported(tmp_path, new_markdown_cell(r"$81.1% + \textcolor{red}{7} % a comment$"))
    assert pdf.replace(" ", "").startswith("81.1%+7")
    assert "comment" not in pdf and not capsys.readouterr().err


@pytest.mark.parametrize(
    ("begin", "end", "apart"),
    [
        (r"\begin{array}{cc}", r"\end{array}", True),
        (r"\begin{cases}", r"\end{cases}", True),
        (r"f = \begin{cases}", r"\end{cases}", True),
        (r"\begin{aligned}", r"\end{aligned}", False),
    ],
)
def test_columns_stand_apart_unless_a_relation_joins_them(tmp_path, begin, end, apart):
    join = "&" if apart else "&="
    exported(tmp_path, new_markdown_cell(rf"$${begin} 1 {join} 2 \\ 3 {join} 4 {end}$$"))
    at = places(tmp_path / "r.pdf")
    assert at["2"][0] - at["1"][0] == pytest.approx(5.5 + (11 if apart else 14.7), abs=3)
    assert at["3"][1] < at["1"][1] == at["2"][1]


def test_a_long_formula_shrinks_to_fit_the_page(tmp_path):
    exported(tmp_path, new_markdown_cell("$$7" + r" + \log P(f \mid c)" * 12 + " = 9$$"))
    at = places(tmp_path / "r.pdf")
    assert 60 < at["7"][0] < at["9"][0] < 535


def places(pdf):
    """Where each piece of text on the first page begins, in points from the lower left."""
    found = {}

    def note(text, cm, tm, *_):
        found.setdefault(text.strip(), (cm[4] + cm[0] * tm[4], cm[5] + cm[3] * tm[5]))

    PdfReader(pdf).pages[0].extract_text(visitor_text=note)
    return found


def test_attachments_and_drawings(tmp_path, capsys):
    svg = '<svg viewBox="0 0 90 20" width="90"><text y="15">{}</text></svg>'
    prose = (
        '![a](attachment:a%20b.png) <img src="attachment:c.png" width="50%"> '
        f"![gone](attachment:gone.png) ![outside](../outside.png) {svg.format('Inline')}"
    )
    attachments = {"a b.png": {"image/png": png()}, "c.png": {"image/png": png(20)}}
    Image.new("L", (9, 9)).save(tmp_path / "outside.png")
    (folder := tmp_path / "work").mkdir()
    html, pdf = exported(
        folder,
        new_markdown_cell(prose, attachments=attachments),
        ran("plot()", shown("image/svg+xml", '<?xml version="1.0"?>' + svg.format("Output"))),
    )
    assert [picture.get("width") for picture in html("img")] == [None, "50%", None, None]
    assert pictures_in(folder / "r.pdf") == 2
    assert all(words in pdf for words in ["Inline", "Output", "included: gone", "cluded: outside"])
    assert "Cell 1: picture not included: gone. attachment:gone" in capsys.readouterr().err


def test_a_notebook_saved_by_colab(tmp_path):
    frame = (
        '<div class="colab-df-container"><table><tr><td>77</td></tr></table>'
        '<button><svg viewBox="0 -960 960 960"><path d="M1 1"/></svg></button></div>'
    )
    cells = [
        new_code_cell("import pandas"),
        new_code_cell("t", outputs=[shown("text/html", frame)]),
    ]
    widgets = {"application/vnd.jupyter.widget-state+json": {"a1": {"model_name": "HBoxModel"}}}
    html, pdf = exported(tmp_path, *cells, colab={}, widgets=widgets)
    assert "77" in pdf
    assert not html.select("img, svg")
    with pytest.raises(InputError, match="cell 1 has not been run"):
        exported(tmp_path, cells[0], colab={})


@pytest.mark.parametrize(
    ("second", "contents"),
    [
        ("98.8% right", ["1 Method", "1.1 Logs", "2 98.8% right"]),
        ("Part 1.1: Pixels", ["Method", "Logs", "Part 1.1: Pixels"]),
        ("2. Pixels", ["Method", "Logs", "2. Pixels"]),
    ],
)
def test_sections_are_numbered_once(tmp_path, second, contents):
    html, pdf = exported(tmp_path, new_markdown_cell(f"## Method\n### Logs\n## {second}"))
    assert [" ".join(link.text.split()) for link in html.nav("a")] == contents
    assert f"Contents {' 1 '.join(contents)} 1 {' '.join(contents)}" in pdf


def test_nbconvert_s_exporters(tmp_path):
    Image.new("L", (9, 9)).save(tmp_path / "dot.png")
    path = save(tmp_path, new_markdown_cell("![a](dot.png)"), ran("answer = 42"))
    html, resources = NbhelpersHTML().from_filename(path)
    assert resources["output_extension"] == ".html"
    assert ("data:image/png" in html, "answer" in html) == (True, False)
    app = NbConvertApp()
    app.initialize(["--to", "nbhelpers_pdf", "--NbhelpersHTML.code=inline", path])
    app.convert_notebooks()
    assert "answer = 42" in pdf_text(tmp_path / "my.notes.pdf")


def test_only_the_bundled_pandoc_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("PYPANDOC_PANDOC", shutil.which("false") or "absent")
    monkeypatch.setenv("PATH", "")
    html, _ = exported(tmp_path, new_markdown_cell("$z^{77}$"))
    assert html.math.msup


@pytest.mark.parametrize("name", ["hand.pdf", "hand"])
def test_nbconvert_adds_the_ending_once(tmp_path, name):
    path = save(tmp_path, new_markdown_cell("Words."))
    app = NbConvertApp(export_format="nbhelpers_pdf", output_base=name, notebooks=[path])
    app.init_writer()
    app.convert_notebooks()
    assert [file.name for file in tmp_path.glob("hand*")] == ["hand.pdf"]


def test_the_menu_s_refusal_names_no_option_of_the_command(tmp_path):
    with pytest.raises(InputError, match=r"cell 1 has not been run.*Run All Cells") as refusal:
        NbhelpersPDF().from_filename(save(tmp_path, new_code_cell("1")))
    assert "--" not in str(refusal.value)


UNCHANGED = """
import atexit, gc, importlib, os, pkgutil, sys
import matplotlib, nbconvert, nbhelpers

def state():
    blocked = [name for name, module in sys.modules.items() if module is None]
    style = dict(matplotlib.rcParams.copy())
    return gc.get_threshold(), gc.get_freeze_count(), blocked, style, os.getcwd()

before = state()
assert "nbhelpers_pdf" in nbconvert.get_export_names()
nbconvert.get_exporter("nbhelpers_html")()
for package in "nbhelpers.report", "nbhelpers.story":
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        importlib.import_module(f"{package}.{module.name}")
assert state() == before
"""


def test_importing_and_listing_exporters_leave_the_process_as_it_was():
    subprocess.run([sys.executable, "-c", UNCHANGED], check=True)


@pytest.mark.skipif(not font_with("图"), reason="no Chinese font")
@pytest.mark.parametrize("prose", ["a 图", r"$x_\text{图}$"])
def test_a_system_font_is_used_where_the_text_needs_one(tmp_path, prose):
    assert "图" in exported(tmp_path, new_markdown_cell(prose))[1]
