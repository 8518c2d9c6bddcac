"""A user's source appears only where it was asked for."""

import pytest
from exporting import as_html, executed, ran, shown, words

from nbhelpers.errors import NotebookFailed

SOURCES = {"mine.py": "import pkg.config\n", "pkg/config.py": "TOKEN = 'abc123'\n"}
HEADING = """
from pathlib import Path
from nbhelpers.story import MODEL_FILES, heading
sources = {name: Path(name).read_text() for name in ["mine.py", "pkg/config.py"]}
heading("Title", listings=sources, package=[*MODEL_FILES, "recipes/boosting.py"])
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pkg").mkdir()
    for name, source in SOURCES.items():
        (tmp_path / name).write_text(source)
    return tmp_path


def listed(html):
    return {title.text: title.find_next_sibling().text for title in html("h4")}


def test_a_notebook_holds_no_source_yet_can_list_the_files_beside_it(kernels, folder):
    notebook = executed(kernels, folder, HEADING)
    assert "abc123" not in (folder / "run.ipynb").read_text("utf-8")
    for code in "hidden", "inline":
        assert "abc123" not in str(as_html(folder, notebook, code))
    listings = listed(as_html(folder, notebook, "appendix"))
    assert list(listings)[:2] == ["mine.py", "pkg/config.py"]
    assert listings["pkg/config.py"].strip() == "TOKEN = 'abc123'"
    assert "def log_likelihood(" in listings["nbhelpers/model.py"]
    assert "class BoostedBayes" in listings["nbhelpers/recipes/boosting.py"]


def test_a_package_file_that_has_moved_is_marked(tmp_path, capsys):
    title = shown("text/markdown", "# Saved by 0.3.0", package_files=["bayes/model.py"])
    listings = listed(as_html(tmp_path, [ran("heading()", title)], "appendix"))
    assert "this version of nbhelpers has no bayes/model.py" in listings["nbhelpers/bayes/model.py"]
    assert "Run the notebook again" in capsys.readouterr().err


def test_only_the_files_that_ran_are_listed(kernels, folder, capsys):
    notebook = executed(kernels, folder, HEADING)
    (folder / "mine.py").unlink()
    (folder / "pkg/config.py").write_text("TOKEN = 'new'\n")
    listings = listed(as_html(folder, notebook, "appendix"))
    assert listings["mine.py"] == "[not listed: mine.py is not beside the notebook]"
    assert "pkg/config.py has changed" in listings["pkg/config.py"]
    assert capsys.readouterr().err.count("Cell 1: not listed") == 2


def test_a_notebook_that_ran_for_an_appendix_needs_no_files(kernels, folder):
    asked = "import os; os.environ['NBHELPERS_LISTINGS'] = '{}'"
    notebook = executed(kernels, folder, asked.format(1), HEADING, asked.format(""))
    (folder / "pkg/config.py").unlink()
    assert "abc123" in words(as_html(folder, notebook, "appendix"))
    assert "abc123" not in str(as_html(folder, notebook, "hidden"))


def test_a_warning_does_not_quote_its_file(kernels, folder):
    warns = "with catch_warnings(action='always'): warn('careful'); TOKEN = 'abc123'"
    (folder / "warns.py").write_text(f"from warnings import *\n{warns}")
    inside_a_widget = "import ipywidgets\nwith ipywidgets.Output(): importlib.reload(warns)"
    again = "import importlib"
    executed(kernels, folder, "import warns", again, inside_a_widget)
    saved = (folder / "run.ipynb").read_text("utf-8")
    assert saved.count("…/warns.py:2: UserWarning: careful") == 2
    assert "abc123" not in saved


@pytest.mark.parametrize(
    ("line", "error"), [("1 / 0", "ZeroDivisionError"), ("x = = 'abc123'", "SyntaxError")]
)
def test_a_traceback_does_not_quote_its_files(kernels, folder, line, error):
    (folder / "fails.py").write_text(f"TOKEN = 'abc123'\n{line}\n")
    with pytest.raises(NotebookFailed, match=error):
        executed(kernels, folder, "import fails")
    saved = (folder / "run.ipynb").read_text("utf-8")
    assert "…/fails.py" in saved and "abc123" not in saved
