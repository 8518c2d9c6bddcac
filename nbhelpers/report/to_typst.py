"""The HTML body as Typst's markup. pandoc translates it; this corrects what pandoc gets wrong."""

import re
import sys
from string import punctuation

from bs4 import BeautifulSoup, Comment
from bs4.element import NavigableString

from ..plots.fonts import code_point, no_font, unprintable
from .gaps import CELL_COMMENT
from .pandoc import pandoc
from .styles import copy_colours

# pandoc lets these through, and Typst would make dashes, ellipses, lists or code of them.
LIVE_IN_TYPST = re.compile(r"-|\.(?=\.)|(?<=\d)\.(?=\s|$)|^[+=/.(;]")
# So they cross pandoc as private-use characters, as does our own markup.
FIRST_STAND_IN = 0xF0000
CONTENTS, COMMENT, DOT = (chr(FIRST_STAND_IN + n) for n in range(3))
MEANINGS = {CONTENTS: "#contents", COMMENT: "//", DOT: "."}
MEANINGS |= {chr(FIRST_STAND_IN + ord(mark)): f"\\{mark}" for mark in punctuation}
# In formulas, pandoc writes names that Typst has dropped.
RENAMED = {
    r"(?<!errorbar)(?<!nothing)\.circle\b": ".o",
    r"\b((?:brace|bracket|paren|shell)\.[lr])\.double": r"\1.stroked",
    r'delim: "\|\|"': 'delim: "‖"',
}
PIXELS_PER_INCH = 115  # so that the HTML's 750 pixels of text are as wide as the PDF's


def to_typst(body: BeautifulSoup) -> str:
    """It uses up the body. Each cell's part begins with a comment such as //cell 3."""
    copy_colours(body)
    # Typst refuses a link whose target it cannot find, and centres no table in a <div>.
    for tag in body.select('a[href^="#"], div:has(table), .highlight, pre span'):
        tag.unwrap()
    for table in body("table"):
        table["id"] = "fitted-table"  # a label for page.typ
    for mark in body(class_="gap"):
        mark.wrap(body.new_tag("span", attrs={"typst:text:fill": "alarm"}))
    _protect_text(body)
    if body.nav:
        body.nav.replace_with(body.new_tag("p", string=CONTENTS))
    markup = pandoc(str(body), "--from=html", "--to=typst-smart", f"--dpi={PIXELS_PER_INCH}")
    for old, new in RENAMED.items():
        markup = re.sub(old, new, markup)
    return markup.translate(str.maketrans(MEANINGS))


def _protect_text(body: BeautifulSoup) -> None:
    strings = [string for string in body(string=True) if not _is_inside(string, "math")]
    code_points = {}
    for character in unprintable("".join(strings)):
        print(no_font(character), file=sys.stderr)
        code_points[ord(character)] = code_point(character)
    for string in strings:
        if type(string) is Comment and CELL_COMMENT.fullmatch(string):
            string.replace_with(body.new_tag("p", string=f"{COMMENT}{string}"))
        elif type(string) is NavigableString:
            text = string.translate(code_points)
            if not _is_inside(string, "pre", "code"):
                text = LIVE_IN_TYPST.sub(_stand_in, text)
            text = text.replace(".", DOT)  # out of RENAMED's reach
            if text != string:
                string.replace_with(text)


def _is_inside(string: NavigableString, *tags: str) -> bool:
    return any(parent.name in tags for parent in string.parents)


def _stand_in(mark: re.Match[str]) -> str:
    return chr(FIRST_STAND_IN + ord(mark[0]))
