"""Turn whatever goes wrong in a %%say cell into a short message about the author's own line."""

import re
from traceback import walk_tb

from jinja2 import Template, TemplateError, TemplateSyntaxError

from ..errors import InputError

RAW = "put the text between {% raw %} and {% endraw %}"
HINTS = {
    r"\{#": f"{{# starts a comment. Write {{ #, or {RAW}.",
    r"(\\[a-zA-Z]+|[_^}])\{[{%]": (
        "In %%say, {{ starts a value and {% a tag. Keep TeX's braces apart from them, "
        r"as in x^{ {{ n }} } or \hat{ {x} }, or " + f"{RAW}."
    ),
}


class SayError(InputError):
    def _render_traceback_(self) -> list[str]:
        """IPython prints this in place of the way through Jinja's insides."""
        return [str(self)]


def explain(error: Exception, source: str, template: Template | None) -> SayError:
    """`source` is the whole cell, whose first line is %%say and no part of the template."""
    lines = source.rstrip().split("\n")
    number = min(1 + _line_in_template(error, template), len(lines))
    line = lines[number - 1].strip()
    message = f"%%say, line {number}: {_cause(error)}\n    {line}"
    if isinstance(error, TemplateError):
        for pattern, hint in HINTS.items():
            if re.search(pattern, line):
                return SayError(f"{message}\n{hint}")
    return SayError(message)


def _line_in_template(error: Exception, template: Template | None) -> int:
    """The last of its lines that ran, from 1, or 0 if the fault lies before the template."""
    if isinstance(error, TemplateSyntaxError):
        return error.lineno
    if template is None:
        return 0
    found = 0
    for frame, line in walk_tb(error.__traceback__):
        if frame.f_globals is template.root_render_func.__globals__:
            found = template.get_corresponding_lineno(line)
    return found


def _cause(error: Exception) -> str:
    if isinstance(error, TemplateError):
        return str(error.message)
    if isinstance(error, InputError):
        return str(error)
    return f"{type(error).__name__}: {error}"
