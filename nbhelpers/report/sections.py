"""Drop the sections that a notebook's `leave_out` has marked, and tell the console why."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nbformat import NotebookNode

from .gaps import tell

HEADING = re.compile(r"^(#{2,6}) +(.*)", re.MULTILINE)


class Heading(NamedTuple):
    cell: int
    level: int
    text: str


def kept_cells(notebook: NotebookNode) -> list[tuple[int, NotebookNode]]:
    """The cells that an export shows, each with its number from 1."""
    cells = list(enumerate(notebook.cells, 1))
    headings = list(_headings(cells))
    dropped: set[int] = set()
    for number, cell in cells:
        reason = _reason_to_leave_out(cell)
        above = [heading for heading in headings if heading.cell <= number]
        if reason is None or not above or number in dropped:
            continue
        start = above[-1]
        later = [each.cell for each in headings[len(above) :] if each.level <= start.level]
        dropped.update(range(start.cell, min(later, default=len(cells) + 1)))
        if reason:
            tell(number, f"“{start.text}” is left out. {reason}")
    return [(number, cell) for number, cell in cells if number not in dropped]


def _headings(cells: list[tuple[int, NotebookNode]]) -> Iterator[Heading]:
    """The first heading of each cell, whether it is written in Markdown or said."""
    for number, cell in cells:
        if cell.cell_type == "markdown":
            text = cell.source
        else:
            shown = [output.get("data", {}) for output in cell.get("outputs", [])]
            text = "\n".join(data.get("text/markdown", "") for data in shown)
        if found := HEADING.search(text):
            yield Heading(number, len(found[1]), found[2])


def _reason_to_leave_out(cell: NotebookNode) -> str | None:
    for output in cell.get("outputs", []):
        if "left_out" in output.get("metadata", {}):
            return output.metadata.left_out
    return None
