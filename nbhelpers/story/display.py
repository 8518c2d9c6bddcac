"""Headings, figures and tables for a notebook, marked so that the exports can number them."""

import re
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, display

from ..errors import InputError
from ..plots.base import Picture
from ..text import escape, html_table, slug
from .say import flush


def heading(title: str, byline: str = "", listings: dict[str, str] | None = None) -> None:
    """The title. `listings` are source files by name, for an export with the code as appendix."""
    text = f"# {escape(title)}" + f'\n\n<p class="byline">{escape(byline)}</p>' * bool(byline)
    display({"text/markdown": text}, metadata={"listings": listings or {}}, raw=True)


def show(thing: Any, caption: str, name: str = "figure", bold: Any = ()) -> None:
    """A figure, saved as `name`, or a data frame with `bold` rows. The caption is plain text."""
    flush()
    if isinstance(thing, pd.DataFrame):
        display(HTML(html_table(thing, escape(caption), bold)))
        return
    png, size = Picture._repr_png_(thing.figure)
    metadata = {"image/png": size | {"alt": caption}}
    display({"image/png": png, "text/plain": caption}, metadata=metadata, raw=True)
    display(HTML(f'<p class="caption" data-name="{slug(name)}"><i>{escape(caption)}</i></p>'))


def check_parameters(*known: str) -> None:
    """Refuse a misspelled papermill parameter, of which papermill itself only warns."""
    cells = get_ipython().user_ns["In"] if get_ipython() else []
    injected = [cell for cell in cells if cell.startswith("# Parameters\n")]
    for name in re.findall(r"^(\S+) = ", "\n".join(injected), re.MULTILINE):
        if name not in known:
            raise InputError(f"No parameter {name!r}; this notebook takes {', '.join(known)}.")
