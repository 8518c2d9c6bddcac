"""Prose, figures and tables for a notebook, marked so that the exports can number them."""

import re
import textwrap
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, Markdown, display

from ..errors import InputError
from ..plots.base import Picture
from ..text import escape, html_table, slug


def say(*paragraphs: str) -> None:
    """Show Markdown. Pass users' text through escape()."""
    text = "\n\n".join(textwrap.dedent(paragraph).strip() for paragraph in paragraphs if paragraph)
    if text:
        display(Markdown(text))


def heading(title: str, byline: str = "") -> None:
    say(f"# {escape(title)}", f'<p class="byline">{escape(byline)}</p>' if byline else "")


def show(thing: Any, caption: str, name: str = "figure") -> None:
    """Show a data frame, figure or Axes with a caption of plain text. `name` names its PNG file."""
    if isinstance(thing, pd.DataFrame):
        display(HTML(html_table(thing, escape(caption))))
        return
    png, size = Picture._repr_png_(thing.figure)
    display(
        {"image/png": png, "text/plain": caption},
        metadata={"image/png": size | {"alt": caption}},
        raw=True,
    )
    display(HTML(f'<p class="caption" data-name="{slug(name)}"><i>{escape(caption)}</i></p>'))


def needs(condition: object) -> bool:
    """Whether the current section applies. If not, exports drop its cell tagged "optional"."""
    if not condition:
        notice = "*This section does not apply, so the exports leave out its opening cell.*"
        display(Markdown(notice), metadata={"leave_out": True})
    return bool(condition)


def check_parameters(*known: str) -> None:
    """Refuse a misspelled papermill parameter, of which papermill itself only warns."""
    cells = get_ipython().user_ns["In"] if get_ipython() else []
    injected = [cell for cell in cells if cell.startswith("# Parameters\n")]
    for name in re.findall(r"^(\S+) = ", "\n".join(injected), re.MULTILINE):
        if name not in known:
            raise InputError(f"No parameter {name!r}; this notebook takes {', '.join(known)}.")
