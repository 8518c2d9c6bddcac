"""What a notebook shows: headings, captioned figures and tables, and computed paragraphs.

    %%say if study.patches
    Patches reach **{{ best.accuracy|pct }}**. {% if gain > 0 %}Overlap helps.{% endif %}

%%say is Markdown as a Jinja template. Values are escaped, and a macro stays for later cells.
"""

import builtins
import re
from importlib.metadata import version
from inspect import getmembers, isfunction
from platform import python_version
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, Markdown, display
from jinja2 import Environment, StrictUndefined
from jinja2.runtime import Macro
from markupsafe import Markup

from .. import text
from ..errors import InputError
from ..plots.base import Picture
from ..text import escape, html_table, slug

LONE_TAG = re.compile(r"(?m)^[ \t]*(\{%(?:(?!%\}).)*%\})\n")  # such a line leaves no blank line
_pending: list[str] = []


def heading(title: str, byline: str = "", listings: dict[str, str] | None = None) -> None:
    """The title. `listings` are source files by name, for an export with the code as appendix."""
    markdown = f"# {escape(title)}" + f'\n\n<p class="byline">{escape(byline)}</p>' * bool(byline)
    display({"text/markdown": markdown}, metadata={"listings": listings or {}}, raw=True)


def show(thing: Any, caption: str, name: str = "figure", bold: Any = ()) -> None:
    """A figure, saved as `name`, or a data frame with `bold` rows. The caption is plain text."""
    flush()
    if isinstance(thing, pd.DataFrame):
        display(HTML(html_table(thing, escape(caption), bold)))
        return
    png, size = Picture._repr_png_(thing)
    metadata = {"image/png": size | {"alt": caption}}
    display({"image/png": png, "text/plain": caption}, metadata=metadata, raw=True)
    display(HTML(f'<p class="caption" data-name="{slug(name)}"><i>{escape(caption)}</i></p>'))


def versions() -> str:
    packages = "nbhelpers", "numpy", "scipy", "scikit-learn", "pandas", "matplotlib", "papermill"
    return ", ".join([f"Python {python_version()}", *(f"{p} {version(p)}" for p in packages)])


def check_parameters(*known: str) -> None:
    """Refuse a misspelled papermill parameter, of which papermill itself only warns."""
    cells = get_ipython().user_ns["In"] if get_ipython() else []
    injected = [cell for cell in cells if cell.startswith("# Parameters\n")]
    for name in re.findall(r"^(\S+) = ", "\n".join(injected), re.MULTILINE):
        if name not in known:
            raise InputError(f"No parameter {name!r}; this notebook takes {', '.join(known)}.")


def _as_text(value: object) -> Markup:
    return value if isinstance(value, Markup) else Markup(escape(text.number(value)))


_JINJA = Environment(undefined=StrictUndefined, autoescape=True, finalize=_as_text)
_JINJA.filters = dict(getmembers(text, isfunction)) | _JINJA.filters
_JINJA.globals.update(vars(builtins))


def say(line: str, cell: str) -> None:
    """Show the cell as Markdown, unless the line holds `if CONDITION` and that is false."""
    names = get_ipython().user_ns
    if line.strip() and not line.startswith("if "):
        raise InputError(f"Write %%say or %%say if CONDITION, not %%say {line}.")
    if line.strip() and not eval(line.removeprefix("if "), names):
        return
    template = _JINJA.from_string(LONE_TAG.sub(r"\1", cell))
    context = template.new_context(names)
    try:
        for piece in template.root_render_func(context):
            _pending.append(piece)  # as it comes, so that a figure can stand in between
    finally:
        flush()
    names.update({name: v for name, v in context.get_exported().items() if isinstance(v, Macro)})


def flush() -> None:
    if markdown := "".join(_pending).strip():
        display(Markdown(markdown))
    _pending.clear()


if shell := get_ipython():
    shell.register_magic_function(say, "cell")
