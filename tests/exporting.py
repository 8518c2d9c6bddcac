"""Make small notebooks, with or without a kernel, and export them."""

import base64
import io

import nbformat
from helpers import page, pdf_text
from nbformat.v4 import new_code_cell, new_notebook, new_output
from PIL import Image
from pypdf import PdfReader

from nbhelpers.report.export import export


def save(folder, *cells):
    nbformat.write(new_notebook(cells=list(cells)), folder / "my.notes.ipynb")
    return str(folder / "my.notes.ipynb")


def exported(folder, *cells, code="hidden", **metadata):
    """The page, and the PDF's text. The files are named r."""
    nbformat.write(new_notebook(cells=list(cells), metadata=metadata), folder / "r.ipynb")
    export(folder / "r.ipynb", ["html", "pdf"], folder / "r", folder, code, folder / "figures")
    return page(folder / "r.html"), pdf_text(folder / "r.pdf")


def ran(source, *outputs):
    return new_code_cell(source, execution_count=1, outputs=list(outputs))


def shown(kind, data, **metadata):
    return new_output("display_data", {kind: data}, metadata=metadata)


def png(width=9, height=9):
    Image.new("L", (width, height), 150).save(file := io.BytesIO(), "png")
    return base64.b64encode(file.getvalue()).decode()


def figure(name, height=9):
    picture = f'<img width="750" src="data:image/png;base64,{png(750, height)}">'
    return f'{picture}<p class="caption" data-name="{name}">About {name}.</p>'


def pictures_in(pdf):
    return sum(len(sheet.images) for sheet in PdfReader(pdf).pages)


def executed(kernels, folder, *cells, own=False):
    """The notebook after a run. A cell may be given as its source."""
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=cells), folder / "unrun.ipynb")
    kernels.run(folder / "unrun.ipynb", folder / "run.ipynb", folder, own).result()
    return nbformat.read(folder / "run.ipynb", 4)


def as_html(folder, notebook, code="hidden"):
    """The page's content. A list of cells will do for a notebook."""
    if isinstance(notebook, list):
        notebook = new_notebook(cells=notebook)
    nbformat.write(notebook, folder / "r.ipynb")
    export(folder / "r.ipynb", ["html"], folder / "r", folder, code)
    return page(folder / "r.html").main


def words(html):
    return " ".join(html.get_text(" ").split())
