"""The filters of %%say, which put numbers into words. Every function here is one."""

from collections.abc import Collection
from numbers import Integral

from ..text import decimal, listing, pct  # noqa: F401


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
