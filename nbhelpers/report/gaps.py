"""An export loses nothing in silence: what it cannot show is marked, and its cell is named."""

import re
import sys
from contextvars import ContextVar
from html import escape

from bs4 import BeautifulSoup, Comment
from bs4.element import PageElement

CELL_COMMENT = re.compile(r"cell (\d+)")  # one stands in front of each cell's part of the page
NOTEBOOK = ContextVar("notebook", default="notebook")  # its name, since a batch exports many


def parse(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")


def tell(cell: int, news: str) -> None:
    print(f"{NOTEBOOK.get()}: Cell {cell}: {news}", file=sys.stderr)


def gap(cell: int, what: str, advice: str) -> str:
    """Tell the console, and return the HTML of a mark for the page."""
    tell(cell, f"{what}. {advice}")
    return f'<strong class="gap">[{escape(what)}]</strong>'


def gap_paragraph(cell: int, what: str, advice: str) -> str:
    return f"<p>{gap(cell, what, advice)}</p>"


def cell_of(element: PageElement) -> int:
    """The number of the cell that this part of the page came from."""
    for earlier in element.previous_elements:
        if isinstance(earlier, Comment) and (found := CELL_COMMENT.fullmatch(earlier)):
            return int(found[1])
    return 1
