"""An export shows the notebook as it was last edited, or refuses."""

import nbformat
import pytest
from exporting import as_html, executed, ran, shown, words
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from nbhelpers import InputError
from nbhelpers.errors import NotebookFailed

SETUP = "import nbhelpers.story\nn = 3"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("%%say\nIt is {{ n }} good.", "%%say\nIt is {{ n }} bad."),
        ("%%say\nIt is {{ n }}.", "%%say\nIt is {{ n + 1 }}."),
        ("%%say\nIt is one. Two.", "%%say\nIt is one.\n\nTwo."),
        ("%%say if n < 0\nIt is here.", "%%say if n > 0\nIt is here."),
    ],
)
def test_new_words_are_refused_until_they_have_run(kernels, tmp_path, old, new):
    notebook = executed(kernels, tmp_path, SETUP, old)
    notebook.cells[1].source = new
    with pytest.raises(InputError, match=r"cell 2 was reworded.*It begins “It is .*--execute"):
        as_html(tmp_path, notebook)
    assert not (tmp_path / "r.html").exists()


@pytest.mark.parametrize(
    "source",
    [
        "\n\n%%say\nIt is {{ n }}.\n\n",
        "%%say   \nIt is {{ n }}.",
        "%%say  if  n\r\nIt is {{ n }}.\r\n",
        "  %%say\n  It is {{ n }}.",
        "%%say\nIt is {{ n }}.\n... and\n>>> so",
        "%%say\nIt is {{ n }}.\u2028So\x0c\tit is.",
    ],
)
def test_a_cell_that_has_just_run_is_never_refused(kernels, tmp_path, capsys, source):
    notebook = executed(kernels, tmp_path, SETUP, source)
    assert words(as_html(tmp_path, notebook)).startswith("It is 3")
    assert not capsys.readouterr().err


def test_breaking_a_line_is_no_rewording(kernels, tmp_path):
    notebook = executed(kernels, tmp_path, SETUP, "%%say\nIt is {{ n }}.")
    notebook.cells[1].source = "%%say\nIt is\n{{ n }}.\n"
    assert words(as_html(tmp_path, notebook)) == "It is 3."


def test_a_paragraph_without_a_checksum_exports_as_saved(tmp_path):
    cell = ran("%%say\nIt is {{ n }}, which is bad.", shown("text/markdown", "It is 3."))
    assert words(as_html(tmp_path, [cell])) == "It is 3."


PARAMETERS = '''author = "Zoë"  # née → you
names = [
    "a",
]
k = "cv"'''
HEADING = """from nbhelpers.story import check_parameters, heading
check_parameters("author", "names", "k")
heading(f"{names} {k}", author)"""


def with_parameters(kernels, folder, **values):
    cells = [new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]}), new_code_cell(HEADING)]
    nbformat.write(new_notebook(cells=cells), folder / "a.ipynb")
    kernels.run(folder / "a.ipynb", folder / "b.ipynb", folder, False, **values).result()
    return nbformat.read(folder / "b.ipynb", 4)


def test_one_cell_of_parameters_is_left_and_its_edits_take_effect(kernels, tmp_path):
    notebook = with_parameters(kernels, tmp_path, author='Jö "J"', names=["b", "c"], k=0.5)
    first, _ = notebook.cells
    assert first.source == """author = 'Jö "J"'  # née → you\nnames = ['b', 'c']\nk = 0.5"""
    assert words(as_html(tmp_path, notebook)) == "['b', 'c'] 0.5 Jö \"J\""

    first.source = first.source.replace("0.5", "2").replace("Jö", "Al")
    with pytest.raises(InputError, match="author and k changed after the notebook ran"):
        as_html(tmp_path, notebook)
    again = executed(kernels, tmp_path, *notebook.cells)
    assert words(as_html(tmp_path, again)) == "['b', 'c'] 2 Al \"J\""


def test_a_parameter_may_be_set_again_and_in_any_way(kernels, tmp_path):
    cells = PARAMETERS, "author = 'a'.upper()\nnames.append('b')", "%env A 1\nk = 3", HEADING
    notebook = executed(kernels, tmp_path, *cells, "k = 4")
    notebook.cells[0].source += "  # a comment is no change"
    assert words(as_html(tmp_path, notebook)).endswith("['a', 'b'] 3 A")


def test_a_misspelled_parameter_is_refused(kernels, tmp_path):
    with pytest.raises(NotebookFailed, match="No parameter 'auhtor'"):
        with_parameters(kernels, tmp_path, auhtor="Al")


def test_a_section_is_left_out_with_its_subsections(kernels, tmp_path, capsys):
    one, two, below = map(new_markdown_cell, ["## One\n\nFirst.", "## Two\n\nGone.", "### Below"])
    leave = "from nbhelpers.story import leave_out\nleave_out({!r})".format
    cells = one, two, leave("No data."), below, leave("Nor here."), "%%say\n## Three\n\nLast."
    html = as_html(tmp_path, executed(kernels, tmp_path, *cells))
    html.nav.extract()
    assert words(html) == "1 One First. 2 Three Last."
    assert capsys.readouterr().err == "r.ipynb: Cell 3: “Two” is left out. No data.\n"
