"""Run a notebook's cells in this process, and read what they say.

Figures are not drawn; their captions and all tables are read.
"""

import html
import re
from functools import cache
from types import SimpleNamespace
from unittest.mock import MagicMock, patch

import nbformat
import pandas as pd

from nbhelpers.report import NOTEBOOKS
from nbhelpers.story import magic
from nbhelpers.text import slug

HEADING = re.compile(r"^#{2,3} (.*)", re.MULTILINE)
CITATION = re.compile(r"\[([^]]*)\]\(#((?:figure|table):[^)]*)\)")


def is_say(cell):
    return cell.source.startswith("%%say")


@cache
def sections(notebook):
    """The cells under each heading. Those before the first are under ""."""
    found, heading = {"": []}, ""
    for cell in nbformat.read(NOTEBOOKS / f"{notebook}.ipynb", 4).cells:
        if (cell.cell_type == "markdown" or is_say(cell)) and HEADING.search(cell.source):
            heading = HEADING.search(cell.source)[1]
        found.setdefault(heading, []).append(cell)
    return found


def opened(notebook, **given):
    """A reading after the code of the opening cells."""
    return Reading(**given).run(c for c in sections(notebook)[""] if not is_say(c)).forget()


def read(notebook, section, **given):
    """The section with these words in its heading. "" reads the opening itself."""
    if not section:
        return Reading(**given).run(sections(notebook)[""])
    [heading] = [each for each in sections(notebook) if section in each]
    return opened(notebook, **given).run(sections(notebook)[heading])


class Reading:
    """`given` are variables that keep their values, whatever the notebook assigns to them."""

    def __init__(self, **given):
        stand_ins = {"plots": MagicMock(), "show": self._show, "leave_out": self._leave_out}
        stand_ins |= {"heading": MagicMock(), "check_parameters": MagicMock()}
        self.given = stand_ins | given
        self.names = dict(self.given)
        self.forget()

    def forget(self):
        """Keep the variables, and start a new page."""
        self.outputs, self.shown, self.left_out = [], set(), None
        return self

    def run(self, cells):
        for cell in cells:
            if cell.cell_type == "markdown":
                self.outputs.append(cell.source)
            elif is_say(cell):
                self._say(*cell.source.removeprefix("%%say").split("\n", 1))
            else:
                exec(cell.source, self.names)
            self.names.update(self.given)
        return self

    def text(self):
        """The words as the export has them. A table's row is its cells, between bars."""
        if self.left_out is not None:
            return ""
        said = " ".join(self.outputs)
        assert {html.unescape(name) for _, name in CITATION.findall(said)} <= self.shown
        return " ".join(html.unescape(CITATION.sub(r"\1", said).replace("*", "")).split())

    def says(self, *phrases):
        for phrase in phrases:
            assert phrase in self.text(), f"{phrase!r} is not in: {self.text()}"
        return self

    def omits(self, *phrases):
        assert self.text(), "the whole section is left out"
        for phrase in phrases:
            assert phrase not in self.text(), f"{phrase!r} is in: {self.text()}"
        return self

    def _say(self, line, body):
        shell = SimpleNamespace(user_ns=self.names)
        with patch.multiple(magic, display=self._display, get_ipython=lambda: shell):
            magic.say(line, body)

    def _display(self, bundle, **_):
        self.outputs.append(bundle["text/markdown"])

    def _leave_out(self, reason=""):
        self.left_out = reason

    def _show(self, thing, caption, name="", bold=()):
        is_table = isinstance(thing, pd.DataFrame)
        self.outputs.append(caption)
        self.shown.add(f"{'table' if is_table else 'figure'}:{slug(name)}")
        if is_table:
            rows = [thing.columns, *thing.fillna("–").to_numpy()]
            for number, row in enumerate(rows, -1):
                self.outputs.append(f"| {' | '.join(row)} |{' (bold)' * (number in bold)}")
