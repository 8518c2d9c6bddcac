"""The layout of the PDF, and what it takes over from CSS."""

import re

import pandas as pd
import pytest
from exporting import exported, figure, png, ran, shown
from nbformat.v4 import new_markdown_cell
from pypdf import PdfReader

PARAGRAPH = "some words " * 60 + "\n\n"
TEXT_POINTS, TEXT_PIXELS = 470.6, 750  # the width of the text, in the PDF and in the HTML


def sheets(folder):
    return [sheet.extract_text() for sheet in PdfReader(folder / "r.pdf").pages]


def operations(folder):
    return PdfReader(folder / "r.pdf").pages[0].get_contents().operations


def test_a_figure_stays_in_its_section_and_with_its_heading(tmp_path):
    cells = []
    for number, height in enumerate([700, 650, 900], 1):
        cells.append(new_markdown_cell(f"{PARAGRAPH * 4}#### Topic{number}"))
        cells.append(ran("f", shown("text/html", figure("f", height))))
    exported(tmp_path, *cells)
    found = [re.findall(r"Topic\d|Figure \d", sheet) for sheet in sheets(tmp_path)]
    assert list(filter(None, found)) == [[f"Topic{n}", f"Figure {n}"] for n in (1, 2, 3)]


@pytest.mark.parametrize(("n_rows", "n_pages"), [(20, 1), (24, 1), (90, 3)])
def test_only_a_long_table_is_split(tmp_path, n_rows, n_pages):
    rows = "".join(f"<tr><td>row{number}</td></tr>" for number in range(n_rows))
    table = ran("t", shown("text/html", f"<table><caption>T</caption>{rows}</table>"))
    _, pdf = exported(tmp_path, new_markdown_cell(PARAGRAPH * 5), table)
    assert re.findall(r"row\d+", pdf) == [f"row{number}" for number in range(n_rows)]
    assert sum("row" in sheet for sheet in sheets(tmp_path)) == n_pages


@pytest.mark.parametrize("n_columns", [9, 10, 18])  # the widest at full size, and two that shrink
def test_a_wide_table_stays_on_the_page(tmp_path, n_columns):
    row = "".join(f"<td>{10_000_000 + number}</td>" for number in range(n_columns))
    exported(tmp_path, ran("t", shown("text/html", f"<table><tr>{row}</tr></table>")))
    found = []

    def note(text, cm, tm, _, size):
        if text.strip().startswith("1000"):
            found.append((cm[4] + cm[0] * tm[4], size))

    PdfReader(tmp_path / "r.pdf").pages[0].extract_text(visitor_text=note)
    left, size = found[0]
    assert left > 62  # the margin
    assert size == pytest.approx(min(9.5, 92 / n_columns), abs=0.1)


@pytest.mark.parametrize(
    ("asked", "pixels"),
    [
        ("width=60", 60),
        ("height=60", 90),
        ('style="width:60px"', 60),
        ('width=300 style="margin: 0; WIDTH: 60px !important"', 60),
        ('style="height: 60px; max-width: 100%"', 90),
        ('style="max-width: 200px"', 200),
        ('width="50%"', 375),
        ("width=2000", 750),
        ({"height": 60}, 90),  # as from IPython's Image
    ],
)
def test_a_picture_has_the_size_that_is_asked_for(tmp_path, asked, pixels):
    picture = png(900, 600)
    cell = new_markdown_cell(f'<img src="data:image/png;base64,{picture}" {asked}>')
    if isinstance(asked, dict):
        cell = ran("f", shown("image/png", picture, **{"image/png": asked}))
    html, _ = exported(tmp_path, cell)
    [matrix] = [values for values, operator in operations(tmp_path) if operator == b"cm"][:1]
    assert matrix[0] * TEXT_PIXELS / TEXT_POINTS == pytest.approx(pixels, rel=0.01)
    assert html.img.get("style", "").startswith("height: 60px") == (pixels == 90)


def test_a_styler_s_colours_are_kept_or_their_cell_is_named(tmp_path, capsys):
    table = pd.DataFrame({"a": [1, 2]})
    styled = [
        table.style.highlight_max(color="yellow"),
        table.style.map(lambda _: "color: #00f"),
        table.style.bar(),
        table.style.map(lambda _: "background-color: rgba(255, 0, 0, 0.2)"),
        table.style.format("{:.1f}"),
        table,
    ]
    cells = [ran("t", shown("text/html", each._repr_html_())) for each in styled]
    prose = '<span style="color: red">kept</span>', '<div style="background: red">lost</div>'
    exported(tmp_path, *cells, *map(new_markdown_cell, prose))
    fills = [values for values, operator in operations(tmp_path) if operator == b"scn"]
    assert all(colour in fills for colour in ([1, 1, 0], [0, 0, 1], [1, 0, 0]))
    told = re.findall(r"Cell (\d): the PDF leaves out some of its colours", capsys.readouterr().err)
    assert told == ["3", "4", "8"]
