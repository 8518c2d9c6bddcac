"""Keep users' text as text in Markdown, HTML and CSV."""

import re
from collections.abc import Iterable
from typing import Any


def escape(text: object) -> str:
    """Write punctuation as character references, which neither Markdown nor HTML acts on."""
    one_line = " ".join(re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", str(text)).split())
    escaped = re.sub(r"[!\"#$&'*<>@\[\\\]^_`{|}~:=]|^[-+]", lambda m: f"&#{ord(m[0])};", one_line)
    return escaped.replace("&#36;", "<span>&#36;</span>")  # MathJax pairs bare dollars


def html_table(table: Any, caption: str = "", bold: Any = ()) -> str:
    """A table without its index, numbers to the right. `bold` lists rows; `caption` is HTML."""
    cells = table.astype(str).mask(table.isna(), "–").to_numpy()
    numeric = [all(re.fullmatch(r"[-+−<≥ ,.%–e\d]+", cell) for cell in line) for line in cells.T]
    sides = ["right" if number and i else "left" for i, number in enumerate(numeric)]

    def row(tag: str, values: Iterable[object], strong: bool = False) -> str:
        texts = (f"<strong>{escape(v)}</strong>" if strong else escape(v) for v in values)
        pairs = zip(sides, texts, strict=True)
        return "".join(f'<{tag} style="text-align: {s}">{text}</{tag}>' for s, text in pairs)

    body = "\n".join(f"<tr>{row('td', line, i in bold)}</tr>" for i, line in enumerate(cells))
    title = f"<caption>{caption}</caption>" if caption else ""
    return f"<table>{title}<thead><tr>{row('th', table)}</tr></thead><tbody>{body}</tbody></table>"


def to_csv(table: Any) -> bytes:
    """An apostrophe stops spreadsheets from running a cell; the BOM tells Excel the encoding."""
    safe = table.replace(r"^(?=\s*[=+\-@])", "'", regex=True)
    text = safe.to_csv(index=False, lineterminator="\n")
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def decimal(number: float) -> str:
    """0.000001 rather than 1e-06."""
    return f"{number:.12f}".rstrip("0") if 1e-6 <= number < 1e-4 else f"{number:g}"


def pct(fraction: float, digits: int = 1) -> str:
    """A percentage, with more digits where it would else round to a false 0% or 100%."""
    while 0 < fraction < 1 and round(100 * fraction, digits) in (0, 100):
        digits += 1
    return f"{fraction:.{digits}%}"


def listing(items: Iterable[object]) -> str:
    """a, b and c."""
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last


def slug(text: str) -> str:
    """A file name that is safe everywhere."""
    return re.sub(r"[^\w+]+", "-", text.lower())[:60].strip("-") or "data"
