"""Number the sections, figures and tables, and put those numbers where the prose cites them."""

import re
from collections import defaultdict
from urllib.parse import unquote

from bs4 import BeautifulSoup, Tag

from ..text import listing, slug
from .gaps import cell_of, gap, parse

OWN_NUMBER = re.compile(r"Part \d|\d+[.):][\d.]*\s")
CITATIONS = 'a[href^="#figure:"], a[href^="#table:"]'
# For each "figure:NAME" or "table:NAME", the number and the id of all that go by it.
Targets = dict[str, list[tuple[int, str]]]


def number_and_cite(body: BeautifulSoup) -> None:
    targets = _number_figures(body) | _number_tables(body)
    for link in body.select(CITATIONS):
        _cite(link, targets)


def _number_figures(body: BeautifulSoup) -> Targets:
    """`show` writes a picture and then its caption. Together they become a <figure>."""
    targets: Targets = defaultdict(list)
    for number, old_caption in enumerate(body.select("img + p.caption"), 1):
        name = slug(str(old_caption.get("data-name")))
        picture = old_caption.find_previous_sibling("img")
        assert picture
        picture["alt"] = old_caption.get_text()
        anchor = f"{number:02}-{name}"
        figure = picture.wrap(body.new_tag("figure", attrs={"id": anchor, "class": "numbered"}))
        caption = body.new_tag("figcaption", string=old_caption.get_text())
        caption.insert(0, body.new_tag("strong", string=f"Figure {number}."), " ")
        figure.append(caption)
        old_caption.decompose()
        targets[f"figure:{name}"].append((number, anchor))
    return targets


def _number_tables(body: BeautifulSoup) -> Targets:
    targets: Targets = defaultdict(list)
    for number, caption in enumerate(body.select("table > caption"), 1):
        anchor = f"table-{number}"
        targets[str(caption.get("id"))].append((number, anchor))
        caption["id"] = anchor
        caption.insert(0, body.new_tag("strong", string=f"Table {number}."), " ")
    return targets


def _cite(link: Tag, targets: Targets) -> None:
    """Replace the link's words, which serve in Jupyter, by "Figure 3" or "Tables 1 and 2"."""
    kind, _, name = unquote(str(link["href"])).removeprefix("#").partition(":")
    found = targets.get(f"{kind}:{slug(name)}")
    if not found:
        advice = "Fix the link, or give that name to show(…)."
        mark = gap(cell_of(link), f"no {kind} is named “{name}”", advice)
        link.insert_after(parse(f" {mark}"))
        link.unwrap()
        return
    numbers = [number for number, _ in found]
    word = kind.title() if len(numbers) == 1 else f"{kind.title()}s"
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        link.string = f"{word}\u00a0{numbers[0]} to {numbers[-1]}"
    else:
        link.string = f"{word}\u00a0{listing(numbers)}"
    link["href"] = f"#{found[0][1]}"


def add_contents(body: BeautifulSoup) -> None:
    """List the sections in front of the first, and number them unless the author has."""
    contents = body.new_tag("nav", attrs={"aria-label": "Contents"})
    has_own_numbers = any(OWN_NUMBER.match(heading.text) for heading in body("h2"))
    section = part = 0
    for heading in body.select("h2, h2 ~ h3"):
        if heading.name == "h2":
            section, part = section + 1, 0
        else:
            part += 1
        number = f"{section}.{part}" if part else str(section)
        heading["id"] = f"section-{number}"
        if not has_own_numbers:
            heading.insert(0, f"{number}\u2002")
        link = {"href": f"#section-{number}", "class": heading.name}
        contents.append(body.new_tag("a", attrs=link, string=heading.get_text()))
    if section > 1 and body.h2:
        body.h2.insert_before(contents)
