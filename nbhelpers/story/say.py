"""%%say: a cell of Markdown with computed values, written as a Jinja template.

    %%say if study.patches
    Patches reach **{{ best.accuracy|pct }}**. {% if gain > 0 %}Overlap helps.{% endif %}

Values are escaped. The notebook's names can be used, and a macro stays for later cells.
"""

import builtins
import re
from inspect import getmembers, isfunction

from IPython import get_ipython
from IPython.display import Markdown, display
from jinja2 import Environment, StrictUndefined
from jinja2.runtime import Macro
from markupsafe import Markup

from ..errors import InputError
from ..text import escape
from . import words

LONE_TAG = re.compile(r"(?m)^[ \t]*(\{%(?:(?!%\}).)*%\})\n")  # such a line leaves no blank line
_pending: list[str] = []


def _as_text(value: object) -> Markup:
    return value if isinstance(value, Markup) else Markup(escape(words.number(value)))


_JINJA = Environment(undefined=StrictUndefined, autoescape=True, finalize=_as_text)
_JINJA.filters.update(getmembers(words, isfunction))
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
        for text in template.root_render_func(context):
            _pending.append(text)  # as it comes, so that a figure can stand in between
    finally:
        flush()
    names.update({name: v for name, v in context.get_exported().items() if isinstance(v, Macro)})


def flush() -> None:
    if text := "".join(_pending).strip():
        display(Markdown(text))
    _pending.clear()


if shell := get_ipython():
    shell.register_magic_function(say, "cell")
