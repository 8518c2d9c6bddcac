"""Jinja as %%say uses it: values are escaped, and what is no value is an error."""

import builtins
from collections.abc import Iterator
from functools import lru_cache
from inspect import isroutine

from jinja2 import Environment, StrictUndefined, Template, nodes, pass_context
from jinja2.runtime import Context, Macro
from jinja2.visitor import NodeTransformer
from markupsafe import Markup

from .. import text
from ..errors import InputError
from .lines import to_template
from .typos import check_braces


class _Undefined(StrictUndefined):
    __repr__ = StrictUndefined.__str__  # so that it fails inside a list too


def _called(value: object) -> object:
    """Refuse a function without its brackets. It would print as its address, or be true."""
    if isroutine(value) or isinstance(value, Macro):
        name = getattr(value, "__name__", None) or getattr(value, "name", "it")
        raise InputError(f"{name} is a function. Call it: {name}()")
    return value


@pass_context  # or Jinja would work out constants, such as 0.04|p, without it
def _as_text(_: Context, value: object) -> Markup:
    if isinstance(value, Markup):
        return value
    if isinstance(value, Iterator):
        raise InputError("This is a series of values. Add |listing or |join to print them.")
    for part in value if isinstance(value, list | tuple) else [value]:
        _called(part)
    return Markup(text.escape(text.number(value)))


class _RequireCalls(NodeTransformer):
    """Check every `a.b`, except where it is called, passed to a function, named or tested."""

    def generic_visit(self, node: nodes.Node, *_: object, **__: object) -> nodes.Node:
        parent_takes_functions = isinstance(node, TAKE_FUNCTIONS)
        return super().generic_visit(node, parent_takes_functions)

    def visit_Getattr(self, node: nodes.Getattr, parent_takes_functions: bool) -> nodes.Node:
        node.node = self.visit(node.node, True)
        if parent_takes_functions:
            return node
        return nodes.Filter(node, "called", [], [], None, None, lineno=node.lineno)


TAKE_FUNCTIONS = nodes.Call, nodes.Keyword, nodes.Assign, nodes.Test
_JINJA = Environment(undefined=_Undefined, autoescape=True, finalize=_as_text, optimized=False)
_JINJA.filters.update(text.FILTERS, called=_called)
_JINJA.globals.update(vars(builtins))


@lru_cache(maxsize=256)  # a batch says the same cells for each of its runs
def compile_cell(cell: str) -> Template:
    tree = _RequireCalls().visit(_JINJA.parse(to_template(cell)))
    check_braces(cell)
    for output in tree.find_all(nodes.Output):
        output.nodes = [_as_written(node) for node in output.nodes]
    return _JINJA.from_string(tree.set_environment(_JINJA))


def _as_written(node: nodes.Expr) -> nodes.Expr:
    """A lone string, such as {{ "{" }}, is the author's own text and no value to be escaped."""
    if isinstance(node, nodes.Const) and isinstance(node.value, str):
        return nodes.TemplateData(str(Markup.escape(node.value)), lineno=node.lineno)
    return node
