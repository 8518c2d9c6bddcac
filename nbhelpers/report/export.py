"""Write an executed notebook as HTML and PDF, for `nbhelpers export` and for nbconvert."""

from collections.abc import Collection
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup
from nbconvert import Exporter
from nbformat import NotebookNode
from traitlets import Enum, default

from ..errors import InputError, refusing
from ..text import listing
from . import CODE
from .gaps import NOTEBOOK
from .html import to_body, to_page
from .pdf import to_pdf
from .pictures import picture_bytes
from .rewording import changed_parameters, is_reworded, is_say

COMMAND_ADVICE = "Run it and save the notebook, or add --execute."
MENU_ADVICE = "In JupyterLab, choose Run → Run All Cells, and export again when it has finished."
QUOTED_LENGTH = 60


def export(
    path: Path,
    formats: Collection[str],
    stem: Path,
    home: Path,
    code: str,
    figures: Path | None = None,
) -> None:
    """Write stem.html and stem.pdf, and each figure into `figures`. `home` holds linked files."""
    notebook = read_notebook(path)
    NOTEBOOK.set(path.name)
    _refuse_unfinished(notebook, str(path), COMMAND_ADVICE)
    body = to_body(notebook, home, code)
    if figures:
        _save_figures(body, figures)
    if "html" in formats:
        Path(f"{stem}.html").write_text(to_page(body, stem.name), "utf-8")
    if "pdf" in formats:
        Path(f"{stem}.pdf").write_bytes(to_pdf(body, stem.name))


def _save_figures(body: BeautifulSoup, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for figure in body("figure", class_="numbered"):
        assert figure.img
        (folder / f"{figure['id']}.png").write_bytes(picture_bytes(figure.img))


def read_notebook(path: Path) -> NotebookNode:
    faults = ValueError, AttributeError, AssertionError, nbformat.ValidationError
    with refusing(*faults, message=f"{path} is not a Jupyter notebook."):
        return nbformat.reads(path.read_text("utf-8-sig"), as_version=4)


class NbhelpersHTML(Exporter):
    output_mimetype = "text/html"
    ending = ".html"
    code = Enum(CODE, "hidden", help="Where the code is shown.").tag(config=True)

    @default("file_extension")
    def _file_extension_default(self) -> str:
        return self.ending  # which nbconvert then does not add twice

    def from_notebook_node(  # type: ignore[override]
        self, nb: NotebookNode, resources: dict | None = None, **options: object
    ) -> tuple[str | bytes, dict]:
        nb, resources = super().from_notebook_node(nb, resources, **options)
        name = resources["metadata"]["name"]
        NOTEBOOK.set(name)
        _refuse_unfinished(nb, name, MENU_ADVICE)
        body = to_body(nb, Path(resources["metadata"].get("path", "")), str(self.code))
        write = to_pdf if self.ending == ".pdf" else to_page
        return write(body, name), resources


class NbhelpersPDF(NbhelpersHTML):
    output_mimetype = "application/pdf"
    ending = ".pdf"


def _refuse_unfinished(notebook: NotebookNode, name: str, advice: str) -> None:
    """With code hidden, nobody would see that a cell failed, never ran, or has new words."""
    # Colab saves no execution counts.
    from_colab = "colab" in notebook.metadata and any(c.get("outputs") for c in notebook.cells)
    for number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type != "code":
            continue
        if fault := _fault(cell, from_colab):
            raise InputError(f"{name}: cell {number} {fault}. {_beginning(cell)} {advice}")
        if changed := changed_parameters(cell, notebook.cells[: number - 1]):
            fault = f"{listing(changed)} changed after the notebook ran, so its results are old"
            raise InputError(f"{name}: {fault}. {advice}")


def _beginning(cell: NotebookNode) -> str:
    """Jupyter does not number its cells, so this helps to find one."""
    words = cell.source.lstrip().partition("\n")[2] if is_say(cell) else cell.source
    line = " ".join(words.split())
    return f"It begins “{line[:QUOTED_LENGTH]}”."


def _fault(cell: NotebookNode, from_colab: bool) -> str:
    is_skipped = "skip-execution" in cell.metadata.get("tags", [])
    if not cell.source.strip() or (is_skipped and not cell.outputs):
        return ""
    for output in cell.outputs:
        if output.output_type == "error" and not is_skipped:
            cause = output.evalue.partition("\n")[0]
            return f"failed ({output.ename}: {cause}), and must be fixed"
    if not (cell.get("execution_count") or cell.outputs or from_colab):
        return "has not been run"
    return "was reworded after it ran, and shows its old words" if is_reworded(cell) else ""
