"""Embed every picture, as a type that both browsers and Typst read. Its content tells its type."""

import base64
import io
import re
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from bs4 import Tag
from PIL import Image

from . import is_file_in
from .gaps import gap, parse
from .styles import size_of

Attachments = dict[str, dict[str, str]]  # for each name, its type and its content in base64
PNG_ADDRESS = "data:image/png;base64,iVBORw0KGgo"  # with the bytes that every PNG begins with
KEPT_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
PNG_MODES = ("1", "L", "LA", "I;16", "P", "RGB", "RGBA")
SVG = re.compile(r"<svg\b(?:<svg\b.*?</svg>|.)*?</svg>", re.DOTALL)
SVG_FILE = re.compile(rb"\W*<[^\0]*?(?<=<)svg\b")
UNREADABLE = OSError, ValueError, SyntaxError, Image.DecompressionBombError


def drawings_as_pictures(html: str) -> str:
    """The HTML parser would spoil SVG, whose names are case-sensitive."""

    def picture(svg: re.Match[str]) -> str:
        drawing = re.sub("^<svg(?![^>]*xmlns=)", '<svg xmlns="http://www.w3.org/2000/svg"', svg[0])
        return f'<img src="{_address("svg+xml", drawing.encode())}" alt="A drawing">'

    return SVG.sub(picture, html)


def embed(picture: Tag, attachments: Attachments, folder: Path, cell: int) -> None:
    size = size_of(picture)
    if "height" in size and "width" not in size:  # the page's CSS would override the attribute
        picture["style"] = (
            f"height: {size['height']}; object-fit: contain; {picture.get('style', '')}"
        )
    source = str(picture.get("src"))
    if source.startswith(PNG_ADDRESS):
        return
    try:
        picture["src"] = _as_address(_content(source, attachments, folder))
    except UNREADABLE as error:
        missing = isinstance(error, FileNotFoundError)
        why = "no file in the notebook's folder" if missing else "not readable as a picture"
        what = f"picture not included: {picture.get('alt') or 'no description'}"
        picture.replace_with(parse(gap(cell, what, f"{unquote(source)[:100]} is {why}.")))


def picture_bytes(picture: Tag) -> bytes:
    return base64.b64decode(str(picture["src"]).partition(",")[2])


def picture_ending(picture: Tag) -> str:
    """Such as png, for data:image/png;base64,…"""
    kind = str(picture["src"]).partition(";")[0]
    return kind.removeprefix("data:image/").removesuffix("+xml")


def _content(source: str, attachments: Attachments, folder: Path) -> bytes:
    if source.startswith("data:"):
        kind, _, data = source.partition(",")
        content = unquote_to_bytes(data)
        return base64.b64decode(content) if kind.endswith(";base64") else content
    name = unquote(source)
    if attached := attachments.get(name.removeprefix("attachment:")):
        return base64.b64decode(min(attached.items())[1])
    if not is_file_in(folder, name):
        raise FileNotFoundError(name)
    return (folder / name).read_bytes()


def _as_address(content: bytes) -> str:
    if SVG_FILE.match(content):
        return _address("svg+xml", content)
    image = Image.open(io.BytesIO(content))
    image.load()  # so that a damaged file fails here
    if image.format in KEPT_FORMATS and image.mode in PNG_MODES:
        return _address(str(image.format).lower(), content)
    if image.format == "MPO":  # a phone's JPEG, with further pictures after the first
        return _address("jpeg", content)
    png = io.BytesIO()
    drawable = image if image.mode in PNG_MODES else image.convert("RGBA")
    drawable.save(png, "png", icc_profile=None)  # the profile may be for CMYK
    return _address("png", png.getvalue())


def _address(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
