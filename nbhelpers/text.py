"""Text: users' kept as text in Markdown, HTML and CSV, and numbers put into words for %%say."""

import re
from collections.abc import Collection, Iterable
from numbers import Integral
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


def slug(text: str) -> str:
    return re.sub(r"[^\w+]+", "-", text.lower())[:60].strip("-") or "data"


def decimal(number: float) -> str:
    """0.000001 rather than 1e-06."""
    return f"{number:.12f}".rstrip("0") if 1e-6 <= number < 1e-4 else f"{number:g}"


def pct(fraction: float, digits: int = 1) -> str:
    """A percentage, with more digits where it would else round to a false 0% or 100%."""
    while 0 < fraction < 1 and round(100 * fraction, digits) in (0, 100):
        digits += 1
    return f"{fraction:.{digits}%}"


def listing(items: Iterable[object]) -> str:
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last


def number(value: object) -> str:
    return "" if value is None else f"{value:,}" if isinstance(value, Integral) else str(value)


def fixed(value: float, digits: int = 1, sign: str = "") -> str:
    return f"{value:{sign}z,.{digits}f}".replace("-", "−")


def points(fraction: float) -> str:
    return fixed(100 * fraction, sign="+")


def p(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"= {value:.2g}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.{int(seconds < 0.1)}f} ms"


def span(values: Collection[float], style: str = "pct") -> str:
    """2.0% to 3.5%, or just 2.0% if that is all there is. `style` names another filter."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(map(globals()[style], [ordered[0], ordered[-1]])))


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 'es' if noun.endswith('s') else 's'}"


def share(n: int, total: int, noun: str) -> str:
    """3 of the 4 sizes, all 4 sizes, none of the 4 sizes."""
    if total == 1:
        return f"the one {noun}" if n else f"no {noun}"
    part = "all" if n == total else f"{n:,} of the" if n else "none of the"
    return f"{part} {counted(total, noun)}".replace("all 2 ", "both ")


def quoted(name: object) -> str:
    return f"“{name}”"
