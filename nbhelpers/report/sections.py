"""Drop the sections that a notebook's `leave_out` has marked, and tell the console why."""

import re

from nbformat import NotebookNode

from .gaps import tell
from .rewording import saved_note

HEADING = re.compile(r"^(#{2,6}) +(.*)", re.MULTILINE)


def kept_cells(notebook: NotebookNode) -> list[tuple[int, NotebookNode]]:
    """The cells that an export shows, each with its number from 1."""
    kept: list[tuple[int, NotebookNode]] = []
    start, level, title = 0, 0, ""  # of the present section
    is_dropping = False
    for number, cell in enumerate(notebook.cells, 1):
        heading = HEADING.search(_markdown(cell))
        if heading and not (is_dropping and len(heading[1]) > level):
            start, level, title = len(kept), len(heading[1]), heading[2]
            is_dropping = False
        if is_dropping:
            continue
        kept.append((number, cell))
        reason = saved_note(cell, "left_out")
        if reason is not None and level:
            del kept[start:]
            is_dropping = True
            if reason:
                tell(number, f"“{title}” is left out. {reason}")
    return kept


def _markdown(cell: NotebookNode) -> str:
    """What is written in a cell, or said by it."""
    if cell.cell_type == "markdown":
        return cell.source
    shown = [output.get("data", {}) for output in cell.get("outputs", [])]
    return "\n".join(data.get("text/markdown", "") for data in shown)
