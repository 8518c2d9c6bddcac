"""A notebook as one HTML page, with numbered parts, formulas as MathML, and nothing to fetch."""

from html import escape
from pathlib import Path
from string import Template

from bs4 import BeautifulSoup
from nbformat import NotebookNode

from .appendix import appendix_html
from .formulas import set_formulas
from .gaps import parse, tell
from .markdown import markdown_html, python_html
from .messages import is_stray
from .numbering import add_contents, number_and_cite
from .outputs import outputs_html, without_scripts
from .pictures import drawings_as_pictures, embed
from .rewording import is_say
from .sections import kept_cells
from .widgets import Widgets, saved_widgets

TEMPLATES = Path(__file__).with_name("templates")


def to_body(notebook: NotebookNode, folder: Path, code: str) -> BeautifulSoup:
    """What the reader sees, shared by the HTML and the PDF. `folder` holds linked files."""
    body, widgets = parse(""), saved_widgets(notebook)
    for number, cell in kept_cells(notebook):
        html = drawings_as_pictures(_cell_html(cell, number, code, widgets))
        part = parse(f"<!--cell {number}-->\n{html}\n")
        for tag in part("link"):  # to a style sheet, which would be fetched
            tag.extract()
        for picture in part("img"):
            embed(picture, cell.get("attachments", {}), folder, number)
        body.append(part)
    if code == "appendix":
        body.append(parse(appendix_html(notebook, folder)))
    _put_title_first(body)
    number_and_cite(body)
    add_contents(body)
    set_formulas(body)
    return body


def to_page(body: BeautifulSoup, name: str) -> str:
    page = Template((TEMPLATES / "page.html").read_text("utf-8"))
    style = (TEMPLATES / "page.css").read_text("utf-8")
    return page.substitute(title=escape(title_of(body, name)), style=style, body=body)


def title_of(body: BeautifulSoup, name: str) -> str:
    return body.h1.get_text() if body.h1 else name


def _cell_html(cell: NotebookNode, number: int, code: str, widgets: Widgets) -> str:
    if cell.cell_type == "markdown":
        return without_scripts(markdown_html(cell.source), number)
    if cell.cell_type == "code":
        is_listed = code == "inline" and cell.source.strip() and not is_say(cell)
        listing = python_html(cell.source) if is_listed else ""
        outputs = [output for output in cell.outputs if not is_stray(output, cell.source)]
        return listing + outputs_html(outputs, number, widgets)
    kind = cell.metadata.get("raw_mimetype", "")
    if kind not in ("", "text/html"):
        tell(number, f"this raw cell is left out, as it is meant for {kind}.")
        return ""
    return without_scripts(cell.source, number)


def _put_title_first(body: BeautifulSoup) -> None:
    """With inline code, the title would stand below the cells that lead up to it."""
    for tag in body(recursive=False):
        if tag.name == "h1":
            following = tag.find_next_sibling()
            if following and following.css.match(".byline"):
                body.insert(0, following)
            body.insert(0, tag)
        if not tag.css.match(".highlight"):
            return
