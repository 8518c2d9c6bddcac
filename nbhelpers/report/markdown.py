"""Markdown and source code as HTML, by nbconvert's renderer, corrected to what Jupyter shows."""

import re

from mistune import HTMLRenderer
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

# A formula in a table's row, but not the text between two prices.
FORMULA_IN_ROW = re.compile(r"\$(?![\s$])[^$\n]*(?<!\s)\$(?!\d)(?=.*\| *$)", re.MULTILINE)
BAR = re.compile(r"(?<!\\)\|")

# The next two patterns match markup as their first group, in order to pass over it.
MARKUP = r"(<(pre|code|script|style|svg)\b.*?</\2>|</?\w[^>]*>)"
TEX = r"(?:(?!</|<\w+>).)+?"  # which stays within one element
DOLLARS = rf"(?<!\\)(?P<dollars>\$\$?){TEX}(?<!\\)(?P=dollars)"
ENVIRONMENT = rf"\\begin(?P<name>{{\S+?}}){TEX}\\end(?P=name)"
FORMULA_IN_HTML = re.compile(f"{MARKUP}|{DOLLARS}|{ENVIRONMENT}", re.DOTALL)
ESCAPED_DOLLAR = re.compile(rf"{MARKUP}|\\+\$", re.DOTALL)


class _Renderer(IPythonRenderer):
    """Leaves pictures and formulas for later, when all of the page's are done together."""

    image = HTMLRenderer.image

    def inline_math(self, body: str) -> str:
        return f'<code data-math="inline">{self.escape_html(body)}</code>'

    def block_math(self, body: str) -> str:
        return f'<code data-math="block">{self.escape_html(body)}</code>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(f"\\begin{{{name}}}{body}\\end{{{name}}}")

    def block_html(self, html: str) -> str:
        return FORMULA_IN_HTML.sub(lambda found: found[1] or _formula_html(found[0]), html) + "\n"


_RENDERER = _Renderer(escape=False, exclude_anchor_links=True)
_MARKDOWN = MarkdownWithMath(_RENDERER)


def markdown_html(text: str) -> str:
    text = FORMULA_IN_ROW.sub(lambda tex: BAR.sub(r"\\vert ", tex[0]), text)  # as in $P(F|c)$
    return ESCAPED_DOLLAR.sub(lambda found: found[1] or "$", _MARKDOWN.render(text))


def python_html(source: str) -> str:
    return _RENDERER.block_code(source, "python").replace("<pre>", '<pre class="python">')


def _formula_html(tex: str) -> str:
    return _MARKDOWN.render(tex).removeprefix("<p>").removesuffix("</p>\n")
