"""Write an executed notebook as HTML and PDF."""

from collections.abc import Sequence
from pathlib import Path

import nbformat

from ..errors import InputError
from .html import figure_files, to_body, to_page
from .pdf import to_pdf


def export(
    path: Path,
    stem: Path,
    formats: Sequence[str],
    figures: Path | None = None,
    home: Path | None = None,
    code: str = "hidden",
) -> None:
    """Write stem.html and stem.pdf, and PNG files into `figures`. `home` holds linked pictures."""
    notebook = read_notebook(path)
    _check_executed(notebook, path)
    body = to_body(notebook, home or path.parent)
    title = body.h1.get_text() if body.h1 else stem.name
    if "html" in formats:
        Path(f"{stem}.html").write_text(to_page(body, title), "utf-8")
    if "pdf" in formats:
        Path(f"{stem}.pdf").write_bytes(to_pdf(body, title))
    if figures:
        figures.mkdir(parents=True, exist_ok=True)
        for name, png in figure_files(body).items():
            (figures / name).write_bytes(png)


def read_notebook(path: Path) -> nbformat.NotebookNode:
    try:
        return nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{path} is not a Jupyter notebook.") from error


def _check_executed(notebook: nbformat.NotebookNode, path: Path) -> None:
    """With code hidden, a cell that failed or never ran would leave a silent gap."""
    for number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type == "code" and cell.source.strip():
            if errors := [output for output in cell.outputs if output.output_type == "error"]:
                cause = f"{errors[0].ename}: {errors[0].evalue}"
                raise InputError(
                    f"{path}: cell {number} failed ({cause}). Mend it and run it again."
                )
            if cell.execution_count is None:
                raise InputError(
                    f"{path}: cell {number} has not been run. Run it, or add --execute."
                )
