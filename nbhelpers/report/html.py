"""A notebook as one HTML page: code hidden, parts numbered, and nothing to fetch."""

import base64
import html
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pypandoc
from bs4 import BeautifulSoup, Tag
from jinja2 import pass_context
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from traitlets.config import Config

from ..text import slug

TEMPLATES = Path(__file__).with_name("templates")
FORMATS = [
    "text/html",
    "text/markdown",
    "image/svg+xml",
    "text/latex",
    "image/png",
    "image/jpeg",
    "text/plain",
]


class _Renderer(IPythonRenderer):
    """Markdown with its maths as MathML, which browsers draw without a script."""

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return super().image(text, url if url.startswith("data:") else unquote(url), title)

    def inline_math(self, body: str) -> str:
        return _mathml(f"${body.strip()}$")

    def block_math(self, body: str) -> str:
        return _mathml(f"$${body.strip()}$$")

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(f"\\begin{{{name}}}{body}\\end{{{name}}}")


class _Exporter(HTMLExporter):
    @pass_context
    def markdown2html(self, context: Any, source: str) -> str:
        renderer = _Renderer(
            escape=False,
            embed_images=True,
            exclude_anchor_links=True,
            path=context["resources"]["metadata"]["path"],
            attachments=context.get("cell", {}).get("attachments"),
        )
        return MarkdownWithMath(renderer).render(source)


def to_body(notebook: NotebookNode, folder: Path) -> BeautifulSoup:
    """What the reader sees, shared by the HTML and the PDF. `folder` holds linked pictures."""
    _leave_out_optional(notebook.cells)
    config = Config({"NbConvertBase": {"display_data_priority": FORMATS}})
    exporter = _Exporter(config, raw_template=(TEMPLATES / "cells.html.j2").read_text("utf-8"))
    text, _ = exporter.from_notebook_node(notebook, {"metadata": {"path": str(folder)}})
    body = BeautifulSoup(text, "html.parser")
    for tag in body.select("script, iframe, link"):
        tag.decompose()
    for picture in body.select('img:not([src^="data:"])'):
        print(f"Not included, as it is no file here: {picture.get('src')}", file=sys.stderr)
        picture.replace_with(f"[picture not included: {picture.get('alt') or 'no description'}]")
    _number_captions(body)
    _add_contents(body)
    return body


def to_page(body: BeautifulSoup, title: str) -> str:
    style = (TEMPLATES / "page.css").read_text("utf-8")
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>{html.escape(title)}</title>\n<link rel="icon" href="data:,">\n'
        f"<style>\n{style}</style>\n</head>\n<body>\n<main>\n{body}</main>\n</body>\n</html>\n"
    )


def figure_files(body: BeautifulSoup) -> dict[str, bytes]:
    """The numbered figures, by file name."""
    return {
        f"{figure['id']}.png": picture_bytes(figure.img)
        for figure in body.select("figure.numbered")
    }


def picture_bytes(picture: Any) -> bytes:
    return base64.b64decode(picture["src"].partition(",")[2])


@cache
def _mathml(tex: str) -> str:
    paragraph = pypandoc.convert_text(
        tex, "html", "markdown", ["--mathml", "--wrap=none"], verify_format=False
    )
    return paragraph.strip().removeprefix("<p>").removesuffix("</p>")


def _leave_out_optional(cells: list[NotebookNode]) -> None:
    """Where story.needs found nothing to show, drop its notice and the tagged prose above it."""
    prose: list[NotebookNode] = []
    for cell in list(cells):
        if cell.cell_type != "code":
            prose.append(cell)
            continue
        notices = [output for output in cell.outputs if output.get("metadata", {}).get("leave_out")]
        cell.outputs = [output for output in cell.outputs if output not in notices]
        optional = [above for above in prose if "optional" in above.metadata.get("tags", [])]
        if notices and optional:
            cells.remove(optional[-1])
        prose = []


def _number_captions(body: BeautifulSoup) -> None:
    def number(caption: Tag, word: str, n: int) -> None:
        caption.insert(0, body.new_tag("strong", string=f"{word} {n}."))
        caption.insert(1, " ")

    for n, caption in enumerate(body.select("img + p.caption"), 1):
        picture: Any = caption.find_previous_sibling("img")
        picture["alt"] = text = caption.get_text()
        name = f"{n:02}-{slug(str(caption.get('data-name')))}"
        figure = picture.wrap(body.new_tag("figure", attrs={"id": name, "class": "numbered"}))
        figure.append(legend := body.new_tag("figcaption", string=text))
        number(legend, "Figure", n)
        caption.decompose()
    for n, caption in enumerate(body.select("table > caption"), 1):
        number(caption, "Table", n)


def _add_contents(body: BeautifulSoup) -> None:
    """Number the sections, and list them in front of the first."""
    contents, section, subsection = body.new_tag("nav", attrs={"aria-label": "Contents"}), 0, 0
    for heading in body.select("h2, h2 ~ h3"):
        section, subsection = (
            (section + 1, 0) if heading.name == "h2" else (section, subsection + 1)
        )
        number = re.sub(r"\.0$", "", f"{section}.{subsection}")
        heading["id"] = f"section-{number}"
        heading.insert(0, f"{number}\u2002")
        link = {"href": f"#section-{number}", "class": heading.name}
        contents.append(body.new_tag("a", attrs=link, string=heading.get_text()))
    if section > 1 and body.h2:
        body.h2.insert_before(contents)
