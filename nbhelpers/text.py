"""Keep users' text as text in Markdown, HTML and CSV."""

import re
from collections.abc import Iterable

import pandas as pd


def escape(text: object) -> str:
    """Write punctuation as character references, which neither Markdown nor HTML acts on."""
    one_line = " ".join(re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", str(text)).split())
    escaped = re.sub(r"[!\"#$&'*<>@\[\\\]^_`{|}~:=]|^[-+]", lambda m: f"&#{ord(m[0])};", one_line)
    return escaped.replace("&#36;", "<span>&#36;</span>")  # MathJax pairs bare dollars


def html_table(table: pd.DataFrame, caption: str = "") -> str:
    """A table without its index. Columns of numbers are aligned right. `caption` is HTML."""
    cells = table.astype(str).fillna("–")
    numeric = [cells[name].str.fullmatch(r"[-+−<≥ ,.%–e\d]+").all() for name in cells]
    sides = ["right" if number and i else "left" for i, number in enumerate(numeric)]

    def row(tag: str, values: Iterable[object]) -> str:
        pairs = zip(sides, values, strict=True)
        line = "".join(f'<{tag} style="text-align: {s}">{escape(v)}</{tag}>' for s, v in pairs)
        return f"<tr>{line}</tr>"

    head = row("th", cells.columns)
    body = "\n".join(row("td", values) for values in cells.to_numpy())
    title = f"<caption>{caption}</caption>" if caption else ""
    return f"<table>{title}<thead>{head}</thead><tbody>{body}</tbody></table>"


def to_csv(table: pd.DataFrame) -> bytes:
    """An apostrophe stops spreadsheets from running a cell; the BOM tells Excel the encoding."""
    safe = table.replace(r"^(?=\s*[=+\-@])", "'", regex=True)
    text = safe.to_csv(index=False, lineterminator="\n")
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def decimal(number: float) -> str:
    """0.000001 rather than 1e-06."""
    return f"{number:.12f}".rstrip("0") if 1e-6 <= number < 1e-4 else f"{number:g}"


def listing(items: Iterable[object]) -> str:
    """a, b and c."""
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last


def slug(text: str) -> str:
    """A file name that is safe everywhere."""
    return re.sub(r"[^\w+]+", "-", text.lower())[:60].strip("-") or "data"
