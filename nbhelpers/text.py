"""Text: users' kept as text in Markdown, HTML and CSV, and numbers put into words for %%say."""

import ast
import csv
import io
import re
from collections.abc import Callable, Collection, Iterable
from numbers import Integral
from typing import TYPE_CHECKING

from .checksum import checksum

if TYPE_CHECKING:
    from pandas import DataFrame

UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
LIVE_IN_MARKDOWN = re.compile(r"[!\"#$&'*<>@\[\\\]^_`{|}~:=]|^[-+]")
LOOKS_NUMERIC = re.compile(r"[-+−<≥ ,.%–e\d]+")
PLAIN_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
START_OF_FORMULA = rf"^(?=\s*[=+\-@])(?!{PLAIN_NUMBER}\Z)"
ENDS_A_CELL = re.compile(r'[,;\t\r\n"]')
PROMPT = re.compile(r"^\s*(>>>|\.\.\.)( |$)", re.MULTILINE)
LONGEST_SLUG = 60


def escape(text: object) -> str:
    """Write punctuation as character references, which neither Markdown nor HTML acts on."""
    words = UNPRINTABLE.sub(" ", str(text)).split()
    escaped = LIVE_IN_MARKDOWN.sub(lambda mark: f"&#{ord(mark[0])};", " ".join(words))
    return escaped.replace("&#36;", "<span>&#36;</span>")  # MathJax pairs bare dollars


def html_table(
    table: "DataFrame", caption: str = "", bold: Collection[int] = (), name: str = ""
) -> str:
    """A table without its index, numbers to the right. `bold` lists rows; `caption` is HTML."""
    cells = table.astype(str).mask(table.isna(), "–").to_numpy()
    sides = ["left"]
    for column in cells.T[1:]:
        sides.append("right" if all(map(LOOKS_NUMERIC.fullmatch, column)) else "left")

    def row(tag: str, values: Iterable[object], strong: bool = False) -> str:
        html = ""
        for side, value in zip(sides, values, strict=False):
            text = f"<strong>{escape(value)}</strong>" if strong else escape(value)
            html += f'<{tag} style="text-align: {side}">{text}</{tag}>'
        return f"<tr>{html}</tr>"

    head = row("th", table.columns)
    body = "\n".join(row("td", values, index in bold) for index, values in enumerate(cells))
    anchor = f' id="table:{slug(name)}"' if name else ""
    title = f"<caption{anchor}>{caption}</caption>" if caption else ""
    return f"<table>{title}<thead>{head}</thead><tbody>{body}</tbody></table>"


def to_csv(table: "DataFrame") -> bytes:
    """An apostrophe stops spreadsheets from running a cell; the BOM tells Excel the encoding."""
    safe = table.replace(START_OF_FORMULA, "'", regex=True)
    rows = csv.reader(io.StringIO(safe.to_csv(index=False, quoting=csv.QUOTE_ALL), newline=""))
    text = "".join(",".join(map(_quote, row)) + "\n" for row in rows)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", "backslashreplace")


def _quote(cell: str) -> str:
    """The csv module leaves ; and tabs bare, though spreadsheets may split a cell there."""
    return '"' + cell.replace('"', '""') + '"' if ENDS_A_CELL.search(cell) else cell


def slug(text: str) -> str:
    dashed = re.sub(r"[^\w+]+", "-", text.lower())
    return dashed[:LONGEST_SLUG].strip("-") or "data"


def wording_checksum(cell: str) -> str:
    """The same for any spacing within paragraphs, and without the prompts that IPython removes."""
    paragraphs = re.split(r"\n\s*\n", cell.strip())
    unspaced = [" ".join(PROMPT.sub("", paragraph).split()) for paragraph in paragraphs]
    return checksum("\n".join(unspaced).encode())


def assignments(cell: str) -> dict[str, ast.expr]:
    """The value that each `name = value` gives, outside of any block."""
    try:
        statements = ast.parse(cell).body
    except SyntaxError:  # as with a magic
        return {}
    values = {}
    for statement in statements:
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            values[statement.targets[0].id] = statement.value
    return values


def assignment_checksums(cells: Iterable[str]) -> dict[str, str]:
    """For each name that these cells set, a checksum of the last value as it was written."""
    values = {name: value for cell in cells for name, value in assignments(cell).items()}
    return {name: checksum(ast.unparse(value).encode()) for name, value in values.items()}


def decimal(number: float) -> str:
    """0.000001 rather than 1e-06."""
    if 1e-6 <= number < 1e-4:
        return f"{number:.12f}".rstrip("0")
    return f"{number:g}"


def pct(fraction: float, digits: int = 1) -> str:
    """A percentage, with more digits where it would else round to a false 0% or 100%."""
    while 0 < fraction < 1 and round(100 * fraction, digits) in (0, 100):
        digits += 1
    return f"{fraction:.{digits}%}"


def listing(items: Iterable[object]) -> str:
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last


def number(value: object) -> str:
    """Whole numbers get thousands separators, and None prints nothing."""
    if value is None:
        return ""
    return f"{value:,}" if isinstance(value, Integral) else str(value)


def fixed(value: float, digits: int = 1, sign: str = "") -> str:
    return f"{value:{sign}z,.{digits}f}".replace("-", "−")


def points(fraction: float) -> str:
    return fixed(100 * fraction, sign="+")


def p(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"= {value:.2g}"


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    digits = 1 if seconds < 0.1 else 0
    return f"{1000 * seconds:.{digits}f} ms"


def span(values: Collection[float], style: str = "pct") -> str:
    """2.0% to 3.5%, or just 2.0% if that is all there is. `style` names another filter."""
    ordered = sorted(values)
    lowest, highest = FILTERS[style](ordered[0]), FILTERS[style](ordered[-1])
    return lowest if lowest == highest else f"{lowest} to {highest}"


def counted(n: int, noun: str) -> str:
    if n == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith("s") else "s"
    return f"{n:,} {noun}{ending}"


def share(n: int, total: int, noun: str) -> str:
    """3 of the 4 sizes, all 4 sizes, none of the 4 sizes."""
    if total == 1:
        return f"the one {noun}" if n else f"no {noun}"
    whole = counted(total, noun)
    if n == total:
        return f"all {whole}".replace("all 2 ", "both ")
    return f"{n:,} of the {whole}" if n else f"none of the {whole}"


def quoted(name: object) -> str:
    return f"“{name}”"


_FILTERS = decimal, pct, listing, number, fixed, points, p, duration, span, counted, share, quoted
FILTERS: dict[str, Callable[..., str]] = {function.__name__: function for function in _FILTERS}
