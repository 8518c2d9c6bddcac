"""The HTML body as a PDF, through pandoc and Typst, which both come from PyPI."""

import copy
import io
import mimetypes
import re
import sys
import tempfile
from pathlib import Path
from string import punctuation

import pypandoc
import typst
from bs4 import BeautifulSoup
from bs4.element import NavigableString
from PIL import Image

from ..errors import InputError
from ..plots.fonts import BUNDLED, FONT_ADVICE, code_point, name_of, unprintable
from .html import TEMPLATES, picture_bytes

PAGE_PIXELS = 750
CONTENTS = "NBHELPERSCONTENTS"
# pandoc lets these through, and Typst would make dashes, ellipses, lists or code of them. They
# cross pandoc as private-use characters, and are then escaped.
LIVE_IN_TYPST = re.compile(r"-|\.(?=\.)|(?<=\d)\.(?=\s|$)|^[+=/.(;]")
STAND_INS = 0xF0000


def to_pdf(shared_body: BeautifulSoup, title: str) -> bytes:
    body = copy.copy(shared_body)
    byline = body.select_one(".byline")
    inputs = {"title": title, "author": byline.get_text() if byline else ""}
    if body.nav:
        body.nav.replace_with(body.new_tag("p", string=CONTENTS))
    _copy_cell_colours(body)
    for link in body.select('a[href^="#"]'):  # Typst refuses a link whose target it cannot find
        link.unwrap()
    with tempfile.TemporaryDirectory() as scratch:
        for i, picture in enumerate(body.select("img")):
            ending = mimetypes.guess_extension(re.split("[:;,]", str(picture["src"]))[1])
            if ending in (".bmp", ".tif", ".tiff"):  # Typst reads neither
                ending = ".png"
                Image.open(io.BytesIO(picture_bytes(picture))).save(Path(scratch, f"{i}.png"))
            else:
                Path(scratch, f"{i}{ending}").write_bytes(picture_bytes(picture))
            width = str(picture.get("width", ""))
            picture.attrs = {"src": f"{i}{ending}", "alt": str(picture.get("alt", ""))}
            if width.isdigit():
                picture["width"] = f"{min(100, 100 * int(width) / PAGE_PIXELS):.1f}%"
        source = Path(scratch, "page.typ")
        source.write_text((TEMPLATES / "page.typ").read_text("utf-8") + _typst(body), "utf-8")
        try:
            return typst.compile(str(source), font_paths=[str(BUNDLED)], sys_inputs=inputs)
        except typst.TypstError as error:
            raise InputError(f"The PDF could not be typeset: {error}") from error


def _typst(body: BeautifulSoup) -> str:
    for character in (missing := unprintable(body.get_text())):
        print(f"No font has {name_of(character)}. {FONT_ADVICE}", file=sys.stderr)
    named = {ord(character): code_point(character) for character in missing}
    for string in body.find_all(string=True):
        if type(string) is NavigableString and not string.find_parent("math"):
            text = string.translate(named)
            if not string.find_parent(["pre", "code"]):
                text = LIVE_IN_TYPST.sub(lambda found: chr(STAND_INS + ord(found[0])), text)
            string.replace_with(text)
    options = ["--wrap=none", "--sandbox"]
    text = pypandoc.convert_text(str(body), "typst-smart", "html", options, verify_format=False)
    text = text.translate({STAND_INS + ord(c): f"\\{c}" for c in punctuation})
    return re.sub(f"(?m)^{CONTENTS}$", "#contents", text, count=1)


def _copy_cell_colours(body: BeautifulSoup) -> None:
    """pandoc ignores the style sheet in which pandas' Styler keeps its colours."""
    sheets = "".join(style.extract().string or "" for style in body.select("style"))
    for selectors, rules in re.findall(r"([^{}]+)\{([^{}]*)\}", sheets):
        for kind, colour in re.findall(r"(background-)?color:\s*(#[0-9a-fA-F]{6})\b", rules):
            for name in re.findall(r"#(T_\w+)", selectors):
                if cell := body.find(["td", "th"], id=name):
                    cell["typst:fill" if kind else "typst:text:fill"] = f'rgb("{colour}")'
