"""The HTML body as a PDF, through pandoc and Typst, which both come from PyPI."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import typst
from bs4 import BeautifulSoup, Tag

from ..errors import InputError
from ..plots.fonts import BUNDLED, USUAL_FONT, font_with
from .html import TEMPLATES, title_of
from .pictures import picture_bytes, picture_ending
from .styles import size_of
from .to_typst import to_typst

PREAMBLE = "page.typ", "formulas.typ"


def to_pdf(body: BeautifulSoup, name: str) -> bytes:
    """It uses up the body."""
    byline = body.select_one(".byline")
    inputs = {"title": title_of(body, name), "author": byline.text if byline else ""}
    with TemporaryDirectory() as scratch:
        for number, picture in enumerate(body("img")):
            _move_to_file(picture, Path(scratch, f"{number}.{picture_ending(picture)}"))
        preamble = "".join((TEMPLATES / part).read_text("utf-8") for part in PREAMBLE)
        markup = preamble + to_typst(body)
        main = Path(scratch, "main.typ")
        main.write_text(markup, "utf-8")
        is_usual = all(font_with(character) == USUAL_FONT for character in set(markup))
        try:
            return typst.compile(
                main, font_paths=[BUNDLED], ignore_system_fonts=is_usual, sys_inputs=inputs
            )
        except typst.TypstError as error:
            where = _place_of(error, markup)
            raise InputError(f"The PDF could not be typeset: {error}, in {where}.") from error


def _move_to_file(picture: Tag, file: Path) -> None:
    file.write_bytes(picture_bytes(picture))
    size = size_of(picture)
    if "width" in size or size.get("height", "").endswith("%"):
        size.pop("height", None)  # it follows from the picture's proportions
    picture.attrs = {"src": file.name, "alt": picture.get("alt") or "", **size}


def _place_of(error: typst.TypstError, markup: str) -> str:
    line = re.search(r"(?ms)^error:.*?main\.typ:(\d+)", error.diagnostic)  # after any warnings
    above = markup.split("\n")[: int(line[1])] if line else []
    cells = [row.removeprefix("//") for row in above if row.startswith("//cell")]
    return cells[-1] if cells else "the notebook"
