"""A value that lacks a brace is valid Jinja, and would be printed as it stands."""

import re

from jinja2 import Environment, TemplateSyntaxError

from ..text import FILTERS
from .lines import CODE_OR_FORMULA

CODE = re.compile(r"(`+).+?\1", re.DOTALL)
LONE_END = re.compile(r"\}\}|%\}")
LONG_FILTERS = "|".join(name for name in FILTERS if len(name) > 1)  # in TeX, x_{q|p} is no typo
FILTER_IN_TEXT = re.compile(rf"\|\s*({LONG_FILTERS})(\([^()]*\))?\s*\}}")
ADVICE = "a brace is missing. A value stands between {{ and }}."


def check_braces(cell: str) -> None:
    text = _fixed_text(cell)
    prose = CODE_OR_FORMULA.sub(lambda found: _blank(found[0]), text)  # TeX has braces of its own
    without_code = CODE.sub(lambda found: _blank(found[0]), text)
    if found := LONE_END.search(prose) or FILTER_IN_TEXT.search(without_code):
        raise TemplateSyntaxError(ADVICE, lineno=1 + text.count("\n", 0, found.start()))


def _fixed_text(cell: str) -> str:
    """The cell with its values, tags and raw blocks blanked out."""
    text, is_raw = "", False
    for _, kind, piece in Environment().lex(cell):
        if kind in ("raw_begin", "raw_end"):
            is_raw = kind == "raw_begin"
        text += piece if kind == "data" and not is_raw else _blank(piece)
    return text


def _blank(text: str) -> str:
    """It keeps its line breaks, so that a message can give the line."""
    return re.sub(".", " ", text)
