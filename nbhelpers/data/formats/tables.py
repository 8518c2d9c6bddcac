"""Tables with an image in each row, and its label in the same row or in a second table."""

import re
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...text import counted
from ..files import File
from ..grey import Shape
from ..labels import NUMBER, ONE_HOT, from_cells
from ..layout import Pair, pair_up
from ..stored import Options, Part
from .arrays import as_part, shape_of_row
from .bitmaps import holds_bitmaps, read_bitmaps
from .cells import Table
from .columns import (
    DIGITS,
    LABELS_NOTE,
    label_by_name,
    label_by_values,
    labels_in,
    pixel_columns,
    titles,
)

SUMMARY = re.compile(r"(?i)\b((sub)?totals?|sum|mean|average)\b")
FEWEST_PIXELS = 9  # without --shape, fewer columns are taken for measurements
FEWEST_UNNUMBERED = 64  # and so are fewer than this, if their names have no numbers
NOT_IMAGES = (
    "Images that are tiny or not square need --shape. If the table labels pictures, give their "
    f"folder. Spread pixels in one text column with pandas' str.split(expand=True). {ONE_HOT}"
)


class Rows(NamedTuple):
    pixels: np.ndarray
    labels: list[str]  # empty if the table has none
    notes: list[str]


def read_tables(where: object, files: list[File], options: Options) -> tuple[list[Part], list[str]]:
    pairs, notes = pair_up(where, files, are_tables=True)
    parts: list[Part] = []
    for pair in pairs:
        if pair.images == pair.labels:
            rows = read_table(pair.images, options.shape, options.label_column)
        else:
            rows = _read_two_tables(pair, options)
        notes += rows.notes
        if rows.labels:
            parts.append(as_part(pair, rows.pixels, rows.labels, options.shape))
        elif parts:
            notes.append(f"{pair.images.parts[-1]} has no labels, so it was left out.")
        else:
            advice = "Add one, or give a folder with X.csv and y.csv."
            raise InputError(f"{pair.labels}: has no column of labels. {advice}")
    labels = from_cells([part.labels for part in parts], pairs[0].labels)
    return [part._replace(labels=own) for part, own in zip(parts, labels, strict=True)], notes


def read_table(file: File, shape: Shape | None, label_column: str | None) -> Rows:
    if holds_bitmaps(file):
        return Rows(*read_bitmaps(file), [])
    table = _table_of_images(file)
    pixels = pixel_columns(table)
    others = sorted(set(table.columns) - set(pixels))
    label = label_by_name(table, others, label_column)
    if _make_an_image(table, pixels, shape):
        label = None if label in pixels else label  # a test file may have no labels
    elif not _make_an_image(table, pixels[1:], shape):
        raise _not_images(table, shape)
    elif label is None and label_column:
        raise InputError(f"{file}: has no column {label_column!r}. Give first or last.")
    elif label is None:
        label = label_by_values(table, pixels)
    values = table.numbers([column for column in pixels if column != label])
    _check_no_summary(table, values)
    if label is None:
        return Rows(values, [], [])
    notes = [f"{LABELS_NOTE} {table.title(label)}."]
    if unread := [column for column in others if column != label]:
        notes.append(f"Not read: {titles(table, unread)}.")
    return Rows(values, labels_in(table, label), notes)


def _read_two_tables(pair: Pair, options: Options) -> Rows:
    """Rows of pixels, and a table with one label for each, in the same order."""
    images = _table_of_images(pair.images)
    pixels = pixel_columns(images)
    if not _make_an_image(images, pixels, options.shape):
        raise _not_images(images, options.shape)
    table = Table(pair.labels, spaces_separate=False)
    first, *rest = table.texts(table.width - 1)
    is_name = not NUMBER.fullmatch(first) and first not in rest  # a class would come again
    is_from_pandas = first == "0" and any(images.names) and len(rest) == len(images.rows)
    if is_name or is_from_pandas:
        table.take_header()
    label = label_by_name(table, table.columns, options.label_column)
    if label is None:
        raise InputError(f"{table.file}: has no column of labels.")
    have_ids = 0 not in images.columns + table.columns and images.names[0] == table.names[0]
    if have_ids and len(images.rows) == len(table.rows) and images.texts(0) != table.texts(0):
        fault = f"its {table.title(0)} differs from that of {images.file}"
        raise InputError(f"{table.file}: {fault}. Sort both alike.")
    note = f"{LABELS_NOTE} {table.title(label)} of {pair.labels.parts[-1]}."
    return Rows(images.numbers(pixels), labels_in(table, label), [note])


def _table_of_images(file: File) -> Table:
    """The first row is a header if most of it is words, or if it counts its columns."""
    table = Table(file)
    cells = list(filter(None, table.first_row()))
    inner = cells[1:-1] or cells  # a label may be at either end
    counts = any(inner == [str(i) for i in range(n, n + len(inner))] for n in (0, 1, 2))
    n_numbers = len(list(filter(NUMBER.fullmatch, inner)))
    if (counts and len(inner) > 1) or n_numbers < len(inner) / 2:
        table.take_header()
    return table


def _make_an_image(table: Table, columns: list[int], shape: Shape | None) -> bool:
    if not shape_of_row(len(columns), shape):
        return False
    is_numbered = not any(table.names) or DIGITS.search(table.names[columns[0]])
    return bool(shape) or len(columns) >= (FEWEST_PIXELS if is_numbered else FEWEST_UNNUMBERED)


def _not_images(table: Table, shape: Shape | None) -> InputError:
    image = "{}×{} image".format(*shape) if shape else "square image"
    fault = f"expected a {image} and any label in each row; found {counted(table.width, 'column')}"
    return InputError(f"{table.file}: {fault}. {NOT_IMAGES}")


def _check_no_summary(table: Table, pixels: np.ndarray) -> None:
    """A last row that adds up the others, or is named as if it did, is no image."""
    *above, last = table.rows.values()
    word = SUMMARY.search(last)
    is_named = word and not any(word[0] in row for row in above)
    adds_up = np.allclose(pixels[:-1].sum(axis=0, dtype=float), pixels[-1], rtol=1e-3)
    if len(above) > 2 and (is_named or (adds_up and pixels[-1].any())):
        line = max(table.rows)
        raise InputError(f"{table.file}: line {line:,} is a Total or Mean row. Delete it.")
