"""The bundled pandoc, and formulas as MathML, which browsers draw without a script."""

import re
import subprocess
import sys
from functools import cache
from importlib.resources import files

from bs4 import BeautifulSoup, Tag

from ..errors import InputError

BRACES = r"\{(?:[^{}]|" * 6 + r"\{\}" + r")*\}" * 6  # nested six deep
MACRO = re.compile(
    r"\\(?:(?:new|renew|provide)command|DeclareMathOperator|def)\b\*?\s*\{?\\[^{]+" + BRACES
)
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
    """Replace TeX with MathML, all in one call, so that a macro holds in the later cells too."""
    source = "\n\n***\n\n".join(map(_for_pandoc, formulas))
    reader = "--from=markdown_strict+tex_math_dollars+raw_tex+latex_macros"
    results = pandoc(source, reader, "--to=html", "--mathml").split("<hr />") if formulas else []
    for formula, result in zip(formulas, results, strict=True):
        math = BeautifulSoup(result, "html.parser").math
        if math or not MACRO.sub("", formula.text).strip():
            formula.replace_with(math or "")
        else:
            where = f"Cell {formula['data-cell']}"
            print(f"{where}: this formula cannot be set: {formula.text}", file=sys.stderr)


def _for_pandoc(formula: Tag) -> str:
    """pandoc wants macros outside the dollars, and line breaks inside an environment."""
    one_line = " ".join(re.sub(r"(?<!\\)%.*", "", formula.text).split())
    macros = "\n".join(MACRO.findall(one_line)).replace(r"\newcommand", r"\renewcommand")
    tex, dollars = MACRO.sub("", one_line).strip(), formula["data-dollars"]
    if r"\\" in (outside := ENVIRONMENT.sub("", tex)):
        lines = "aligned" if "&" in outside else "gathered"
        tex = rf"\begin{{{lines}}}{tex}\end{{{lines}}}"
    return f"{macros}\n\n{dollars}{tex}{dollars}"
