"""Notice an edit that has not taken effect, because a cell has not run since."""

import re

from nbformat import NotebookNode

from ..text import assignment_checksums, wording_checksum

SAY = re.compile(r"\s*%%say\b")


def is_say(cell: NotebookNode) -> bool:
    return bool(SAY.match(cell.source))


def is_reworded(cell: NotebookNode) -> bool:
    """%%say saves a checksum of its cell with its output."""
    saved = saved_note(cell, "said")
    return is_say(cell) and saved is not None and saved != wording_checksum(cell.source)


def changed_parameters(cell: NotebookNode, above: list[NotebookNode]) -> list[str]:
    """check_parameters saves a checksum of each parameter. These are now set otherwise."""
    saved = saved_note(cell, "parameters")
    if not isinstance(saved, dict):
        return []
    now = assignment_checksums(each.source for each in above if each.cell_type == "code")
    return [name for name in saved if name in now and now[name] != saved[name]]


def saved_note(cell: NotebookNode, key: str) -> object:
    """What a call of nbhelpers.story left in the metadata of the cell's outputs, or None."""
    for output in cell.get("outputs", []):
        if key in output.get("metadata", {}):
            return output.metadata[key]
    return None
