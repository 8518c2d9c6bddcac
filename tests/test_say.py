"""The %%say magic, in a kernel."""

import nbformat
import pytest
from helpers import page
from nbformat.v4 import new_code_cell, new_notebook

from nbhelpers.errors import NotebookFailed
from nbhelpers.report import NOTEBOOKS
from nbhelpers.report.export import export
from nbhelpers.report.kernels import Kernels

SETUP = "import pandas as pd\nfrom nbhelpers.story import show\nname, n = '*a* <b>$x$', 1234"


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    folder = tmp_path_factory.mktemp("say")
    with Kernels() as kernels:

        def run(*cells):
            nbformat.write(
                new_notebook(cells=[*map(new_code_cell, [SETUP, *cells])]), folder / "a.ipynb"
            )
            kernels.run(folder / "a.ipynb", folder / "b.ipynb", folder, own=False).result()
            export(folder / "b.ipynb", ["html"], folder / "b", folder, "hidden")
            return page(folder / "b.html").main

        yield run


def test_values_stay_text_and_the_rest_is_markdown(said):
    html = said("%%say\n**{{ name }}**, {{ n }}, {{ 0.9996|pct }}, $k^2$ {{ 1|counted('class') }}")
    assert html.strong.text == "*a* <b>$x$"
    assert ", 1,234, 99.96%, " in html.text and "1 class" in html.text
    assert len(html.select("math")) == 1 and not html.select("b, em")


def test_a_section_that_does_not_apply_prints_nothing(said):
    assert said("%%say if n < 0\n## Gone {{ missing }}", "%%say if n\nHere.").text.split() == [
        "Here."
    ]


def test_tags_on_their_own_lines_do_not_break_a_paragraph(said):
    html = said("%%say\nOne\n{% if n %}\ntwo\n{% endif %}\nthree.\n\nFour.")
    assert [p.text.split() for p in html.select("p")] == [["One", "two", "three."], ["Four."]]


def test_macros_last_and_figures_keep_their_place(said):
    html = said(
        "%%say\n{% macro twice(x) %}*{{ x }}* {{ x }}{% endmacro %}",
        "%%say\nBefore {{ twice('_') }}\n{{ show(pd.DataFrame({'a': [7]}), 'Table') }}\nafter",
    )
    assert " ".join(html.get_text(" ").split()) == "Before _ _ Table 1. Table a 7 after"


@pytest.mark.parametrize(
    ("cell", "message"),
    [("%%say\n{{ nmae }}", "'nmae' is undefined"), ("%%say when n\nx", "%%say if CONDITION")],
)
def test_mistakes_are_errors(said, cell, message):
    with pytest.raises(NotebookFailed, match=message):
        said(cell)


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.name)
def test_notebooks_have_no_outputs_and_their_prose_starts_collapsed(path):
    for cell in nbformat.read(path, 4).cells:
        assert not cell.get("outputs")
        hidden = cell.metadata.get("jupyter", {}).get("source_hidden", False)
        assert hidden == cell.source.startswith("%%say")
