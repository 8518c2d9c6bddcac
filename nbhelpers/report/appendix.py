"""The code at the end of a report: the files that the notebook's `heading` names."""

from html import escape
from importlib.util import decode_source
from pathlib import Path

from nbformat import NotebookNode

from ..checksum import checksum
from . import PACKAGE, is_file_in
from .gaps import gap_paragraph
from .markdown import python_html

USUAL_FILES = ("model.py", "features.py")  # for a notebook that names none
RUN_AGAIN = "Put that file beside the notebook, or export with --execute --code appendix."


def appendix_html(notebook: NotebookNode, folder: Path) -> str:
    package_files, heading_cell = USUAL_FILES, 1
    own_files: dict[str, str] = {}
    for number, cell in enumerate(notebook.cells, 1):
        for output in cell.get("outputs", []):
            saved = output.get("metadata", {})
            if "package_files" in saved:
                package_files, heading_cell = saved["package_files"], number
            for name, source in saved.get("listings", {}).items():
                own_files[name] = python_html(source)
            for name, expected in saved.get("checksums", {}).items():
                own_files[name] = _own_listing(folder, name, expected, number)
    ours = {f"nbhelpers/{name}": _package_listing(name, heading_cell) for name in package_files}
    listings = own_files | ours
    parts = [f"<h4>{escape(name)}</h4>\n{listing}" for name, listing in listings.items()]
    return "\n".join(["<h2>Appendix: the code</h2>", *parts])


def _own_listing(folder: Path, name: str, expected: str, cell: int) -> str:
    """Only the very file that made the results may stand under them."""
    source = _read(folder, name)
    if source is not None and checksum(source.encode()) == expected:
        return python_html(source)
    why = "is not beside the notebook" if source is None else "has changed since the notebook ran"
    return gap_paragraph(cell, f"not listed: {name} {why}", RUN_AGAIN)


def _package_listing(name: str, cell: int) -> str:
    source = _read(PACKAGE, name)
    if source is None:
        what = f"not listed: this version of nbhelpers has no {name}"
        return gap_paragraph(cell, what, "Run the notebook again, or correct heading(package=…).")
    return python_html(source)


def _read(folder: Path, name: str) -> str | None:
    if not is_file_in(folder, name):
        return None
    try:
        return decode_source((folder / name).read_bytes())
    except (SyntaxError, UnicodeError):  # so it is not the file that ran
        return ""
