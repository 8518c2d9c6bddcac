"""Write an executed notebook as HTML and PDF, for `nbhelpers export` and for nbconvert."""

from pathlib import Path
from typing import Any

import nbformat
from bs4 import BeautifulSoup
from nbconvert import Exporter
from traitlets import Enum

from ..errors import InputError, refusing
from . import CODE
from .html import picture_bytes, to_body, to_page
from .pdf import to_pdf


def export(path: Path, formats: list[str], stem: Path, home: Path, code: str) -> BeautifulSoup:
    """Write stem.html and stem.pdf, and return their body. `home` holds linked pictures."""
    body = _body(read_notebook(path), path, home, code)
    if "html" in formats:
        Path(f"{stem}.html").write_text(to_page(body, stem.name), "utf-8")
    if "pdf" in formats:
        Path(f"{stem}.pdf").write_bytes(to_pdf(body, stem.name))
    return body


def save_figures(body: BeautifulSoup, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for figure in body.select("figure.numbered"):
        (folder / f"{figure['id']}.png").write_bytes(picture_bytes(figure.img))


def read_notebook(path: Path) -> nbformat.NotebookNode:
    faults = ValueError, AttributeError, nbformat.ValidationError
    with refusing(*faults, message=f"{path} is not a Jupyter notebook."):
        return nbformat.reads(path.read_text("utf-8-sig"), as_version=4)


class NbhelpersHTML(Exporter):
    output_mimetype, ending = "text/html", ".html"
    code = Enum(CODE, "hidden", help="Where the code is shown.").tag(config=True)

    def from_notebook_node(self, nb: Any, resources: Any = None, **options: Any) -> Any:
        nb, resources = super().from_notebook_node(nb, resources, **options)
        name, folder = resources["metadata"]["name"], Path(resources["metadata"].get("path", ""))
        resources["output_extension"] = self.ending
        write = to_pdf if self.ending == ".pdf" else to_page
        return write(_body(nb, name, folder, self.code), name), resources


class NbhelpersPDF(NbhelpersHTML):
    output_mimetype, ending = "application/pdf", ".pdf"


def _body(notebook: nbformat.NotebookNode, name: object, home: Path, code: str) -> BeautifulSoup:
    """With code hidden, a cell that failed or never ran would leave a silent gap."""
    # Colab saves no execution counts.
    from_colab = "colab" in notebook.metadata and any(c.get("outputs") for c in notebook.cells)
    for number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type == "code" and cell.source.strip():
            where = f"{name}: cell {number}"
            if errors := [output for output in cell.outputs if output.output_type == "error"]:
                cause = f"{errors[0].ename}: {errors[0].evalue}"
                raise InputError(f"{where} failed ({cause}). Mend it and run it again.")
            if not (cell.get("execution_count") or cell.outputs or from_colab):
                raise InputError(f"{where} has not been run. Run it, or add --execute.")
    return to_body(notebook, home, code)
