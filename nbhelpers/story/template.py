"""Jinja as %%say uses it: values are escaped, and what is no value is an error."""

import builtins
from collections.abc import Iterator
from inspect import isroutine

from jinja2 import Environment, StrictUndefined, Template, pass_context
from jinja2.runtime import Context, Macro
from markupsafe import Markup

from .. import text
from ..errors import InputError
from .lines import to_template
from .typos import check_braces


class _Undefined(StrictUndefined):
    __repr__ = StrictUndefined.__str__  # so that it fails inside a list too


@pass_context  # or Jinja would work out constants, such as 0.04|p, without it
def _as_text(_: Context, value: object) -> Markup:
    if isinstance(value, Markup):
        return value
    if isinstance(value, Iterator):
        raise InputError("This is a series of values. Add |listing or |join to print them.")
    if isroutine(value) or isinstance(value, Macro):  # it would print as its address
        name = value.name if isinstance(value, Macro) else value.__name__
        raise InputError(f"{name} is a function. Call it: {name}()")
    return Markup(text.escape(text.number(value)))


_JINJA = Environment(undefined=_Undefined, autoescape=True, finalize=_as_text, optimized=False)
_JINJA.filters.update(text.FILTERS)
_JINJA.globals.update(vars(builtins))


def compile_cell(cell: str) -> Template:
    template = _JINJA.from_string(to_template(cell))
    check_braces(cell)
    return template
