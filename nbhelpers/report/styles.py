"""The few CSS rules that reach the PDF, since pandoc reads none: sizes of pictures, and colours."""

import re

from bs4 import BeautifulSoup, Tag
from PIL import ImageColor

from .gaps import cell_of, tell

RULE = re.compile(r"([^{}]+)\{([^{}]*)\}")
LENGTH = re.compile(r"([\d.]+)(px|%|em|pt|mm|cm|in)?")
TYPST_COLOURS = {"color": "typst:text:fill", "background-color": "typst:fill"}


def declarations(css: str) -> dict[str, str]:
    """Such as {"width": "60px"}, for "width: 60px;"."""
    pairs = re.findall(r"([\w-]+)\s*:\s*([^;!]+)", css.lower())
    return {name: value.strip() for name, value in pairs}


def size_of(picture: Tag) -> dict[str, str]:
    """The width and the height that its style or its attributes ask for, with their units."""
    style = declarations(str(picture.get("style", "")))
    size = {}
    for side in "width", "height":
        asked = style.get(side) or picture.get(side)
        if not asked and style.get(f"max-{side}") != "100%":
            asked = style.get(f"max-{side}")
        if length := LENGTH.fullmatch(str(asked)):
            size[side] = length[1] + (length[2] or "px")
    return size


def copy_colours(body: BeautifulSoup) -> None:
    """Colour table cells and spans of text. The console names each cell with other colours."""
    lost = list(body("font", color=True))
    lost += [tag for tag in body(style=True) if not _colour(tag, str(tag["style"]))]
    by_id = {f"#{tag['id']}": tag for tag in body(id=True)}
    for sheet in body("style"):  # where pandas' Styler keeps them
        for selectors, css in RULE.findall(sheet.string or ""):
            for selector in selectors.split(","):
                if not _colour(by_id.get(selector.strip(), sheet), css):
                    lost.append(sheet)
    for cell in sorted(set(map(cell_of, lost))):
        tell(cell, "the PDF leaves out some of its colours. The HTML shows them.")


def _colour(tag: Tag, css: str) -> bool:
    """Returns whether the tag could take all the colours in this CSS."""
    for name, value in declarations(css).items():
        is_possible = tag.name in ("td", "th") or (tag.name, name) == ("span", "color")
        if name in TYPST_COLOURS and is_possible:
            try:
                tag[TYPST_COLOURS[name]] = f"rgb{ImageColor.getrgb(value)}"
            except ValueError:
                return False
        elif name in ("background", *TYPST_COLOURS):
            return False
    return True
