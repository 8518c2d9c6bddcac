"""Find a font for each character of users' text, so that nothing prints as an empty box."""

import unicodedata
from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib
from fontTools.ttLib import TTFont, TTLibError
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font, LoadFlags

BUNDLED = Path(matplotlib.get_data_path(), "fonts", "ttf")
USUAL_FONT = BUNDLED / "DejaVuSans.ttf"


@cache
def font_with(character: str) -> Path | None:
    invisible = unicodedata.category(character) in ("Cc", "Cf", "Zs", "Zl", "Zp")
    if character.isascii() or invisible or ord(character) in _characters(USUAL_FONT):
        return USUAL_FONT
    return next((font for font in _system_fonts() if ord(character) in _characters(font)), None)


def unprintable(text: str) -> list[str]:
    return [character for character in dict.fromkeys(text) if not font_with(character)]


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def no_font(character: str) -> str:
    missing = f"No font has {code_point(character)} ({unicodedata.name(character, 'unnamed')})"
    return f"{missing}. Install one (Chinese on Debian: fonts-noto-cjk), or change the text."


@cache
def plot_family(character: str) -> str | None:
    if font := font_with(character):
        with suppress(RuntimeError):  # it cannot draw bitmap fonts, such as colour emoji
            family = font_manager.FontProperties(fname=font).get_name()
            if family not in font_manager.get_font_names():  # installed since it last looked
                font_manager.fontManager.addfont(font)
            return family
    return None


@cache
def ems(character: str) -> float:
    """Its width, as a share of the font size."""
    font = FT2Font(str(font_with(character if plot_family(character) else "?")))
    return font.load_char(ord(character), LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM


@cache
def _system_fonts() -> list[Path]:
    fonts = [Path(name) for name in font_manager.findSystemFonts() if "LastResort" not in name]
    return sorted(fonts, key=lambda f: ("Regular" not in f.name, "Sans" not in f.name, f))


@cache
def _characters(font: Path) -> frozenset[int]:
    with suppress(TTLibError, OSError, KeyError), TTFont(font, fontNumber=0, lazy=True) as opened:
        return frozenset(opened.getBestCmap() or ())
    return frozenset()
