"""The bundled pandoc, and formulas as MathML, which browsers draw without a script."""

import re
import subprocess
import sys
from functools import cache
from html import escape
from importlib.resources import files

from bs4 import BeautifulSoup, Tag

from ..errors import InputError

BRACES = r"\{(?:[^{}]|" * 6 + r"\{\}" + r")*\}" * 6  # nested six deep
MACRO = re.compile(r"\\(?:(?:re)?newcommand|DeclareMathOperator)\*?\s*\{?\\[^{]+" + BRACES)
DEF = re.compile(r"\\def\s*(\\[a-zA-Z]+)([#\d]*)")
MATH = '<p><math display="{}"><annotation encoding="application/x-tex">{}</annotation></math></p>'
ENVIRONMENT = re.compile(r"\\begin(\{.*?\}).*?\\end\1", re.DOTALL)


@cache
def pandoc(text: str, *options: str) -> str:
    # pypandoc itself would run the newest pandoc on the computer.
    command = [str(files("pypandoc") / "files/pandoc"), "--wrap=none", "--sandbox", "--quiet"]
    done = subprocess.run([*command, *options], input=text, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise InputError(f"pandoc could not read the notebook: {done.stderr.strip()}")
    return done.stdout


def set_formulas(formulas: list[Tag]) -> None:
    """Replace TeX with MathML, in one call. A macro holds for all the formulas after it."""
    source, macros = "", ""
    for formula in formulas:
        tex = _modern(formula.text)
        macros += "".join(MACRO.findall(tex))
        source += MATH.format(formula["data-math"], escape(macros + _lines(MACRO.sub("", tex))))
    result = pandoc(source, "--from=html", "--to=html", "--mathml") if formulas else ""
    for formula, part in zip(formulas, BeautifulSoup(result, "html.parser")("p"), strict=True):
        if part.math:
            formula.replace_with(part.math)
        else:
            print(f"Cell {formula['data-cell']}: cannot set ${formula.text}$", file=sys.stderr)


def _modern(tex: str) -> str:
    """LaTeX's words for plain TeX's, and no comments."""
    tex = re.sub(r"\{\\(rm|bf|it|cal)\b", r"\\math\1{", re.sub(r"(?<!\\)%.*", "", tex))
    return DEF.sub(lambda found: rf"\newcommand{found[1]}[{found[2].count('#')}]", tex)


def _lines(tex: str) -> str:
    """pandoc breaks lines only inside an environment."""
    outside = ENVIRONMENT.sub("", tex)
    lines = "aligned" if "&" in outside else "gathered"
    return rf"\begin{{{lines}}}{tex}\end{{{lines}}}" if r"\\" in outside else tex.strip() or "{}"
