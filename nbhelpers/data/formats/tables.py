"""Tables with an image in each row, and its label in the same row or in a second table."""

import math
import re
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ..files import File
from ..grey import Shape
from ..labels import NUMBER, check_not_one_hot, from_cells
from ..layout import Pair
from ..stored import Options, Part
from .arrays import as_part, shape_of_row
from .bitmaps import holds_bitmaps, read_bitmaps
from .cells import Table, cells_of, parse
from .columns import (
    ENDS,
    INDEX_NAME,
    label_by_name,
    label_by_values,
    labels_in,
    pixel_columns,
    titles,
    without_index,
)

SUMMARY = r"(?i)\b((sub)?totals?|sum|mean|average)\b"
FEWEST_PIXELS = 9  # without --shape, fewer columns are taken for measurements
FEWEST_UNNUMBERED = 64  # and so are fewer than this, if their names have no numbers


class Rows(NamedTuple):
    pixels: np.ndarray
    labels: np.ndarray | None
    notes: list[str]
    end: str | None = None  # "first" or "last", if no header tells where the labels are


def read_tables(pairs: list[Pair], options: Options) -> tuple[list[Part], list[str]]:
    parts: list[Part] = []
    notes: list[str] = []
    end = None
    for pair in pairs:
        if pair.images == pair.labels:
            rows = read_table(pair.images, options.shape, options.label_column, end)
        else:
            rows = _two_tables(pair, options)
        end = rows.end
        notes += rows.notes
        if rows.labels is not None:
            parts.append(as_part(pair, rows.pixels, rows.labels, options.shape))
        elif parts:
            notes.append(f"{pair.images.parts[-1]} has no labels, so it was left out.")
        else:
            advice = "Add one, or give a folder with X.csv and y.csv."
            fault = "has no column of labels apart from the pixels"
            raise InputError(f"{pair.images}: {fault}. {advice}")
    labels = from_cells([part.labels for part in parts], pairs[0].labels)
    return [part._replace(labels=own) for part, own in zip(parts, labels, strict=True)], notes


def read_table(
    file: File, shape: Shape | None, label_column: str | None, training_end: str | None = None
) -> Rows:
    if holds_bitmaps(file):
        return Rows(*read_bitmaps(file), [])
    table = _opened(file)
    pixels, others = pixel_columns(table)
    has_spare = not shape_of_row(len(pixels), shape) and shape_of_row(len(pixels[1:]), shape)
    _check_pixels(table, pixels[1:] if has_spare else pixels, others, shape)
    label, end = label_by_name(table, others, label_column), None
    if label in pixels and label_column in ENDS and not has_spare:
        label = None  # a test file without labels
    elif label is None and has_spare:
        end = label_by_values(table, pixels, training_end)
        label = pixels[ENDS[end]]
    values = table.numbers([column for column in pixels if column != label])
    _check_no_summary(table, values)
    if label is None:
        return Rows(values, None, [])
    notes = [f"The labels are in {table.title(label)}."]
    if unread := [column for column in others if column != label]:
        notes.append(f"Not read: {titles(table, unread)}.")
    return Rows(values, labels_in(table, label), notes, end)


def _two_tables(pair: Pair, options: Options) -> Rows:
    """Rows of pixels, and a table with one label for each, in the same order."""
    images = _opened(pair.images)
    pixels, others = pixel_columns(images)
    _check_pixels(images, pixels, others, options.shape)
    table = Table(pair.labels, spaces=False)
    first, *rest = table.texts(table.width - 1).tolist()
    is_name = not NUMBER.fullmatch(first) and first not in rest  # a class would come again
    from_pandas = first == "0" and images.header and len(rest) == len(images)  # a nameless column
    if is_name or from_pandas:
        table.take_header()
    label = label_by_name(table, without_index(table), options.label_column)
    if label is None:
        raise InputError(f"{table.file}: has no column of labels.")
    _check_same_order(images, table)
    note = f"The labels are in {table.title(label)} of {pair.labels.parts[-1]}."
    return Rows(images.numbers(pixels), labels_in(table, label), [note])


def _check_same_order(images: Table, labels: Table) -> None:
    if not (images.header and labels.header) or len(images) != len(labels):
        return  # different lengths get a message of their own
    both_have_ids = images.name(0) == labels.name(0) and re.fullmatch(INDEX_NAME, images.name(0))
    if both_have_ids and (images.texts(0) != labels.texts(0)).any():
        fault = f"its {labels.title(0)} differs from that of {images.file}"
        raise InputError(f"{labels.file}: {fault}. Sort both alike.")


def _opened(file: File) -> Table:
    """The first row is a header if most of it is words, or if it counts its columns."""
    table = Table(file)
    first = list(filter(None, cells_of(table.head()[0])))
    inner = first[1:-1] if len(first) > 3 else first
    counts = any(inner == [str(i) for i in range(n, n + len(inner))] for n in (0, 1, 2))
    if counts or sum(bool(NUMBER.fullmatch(cell)) for cell in inner) < len(inner) / 2:
        table.take_header()
    return table


def _check_no_summary(table: Table, pixels: np.ndarray) -> None:
    """A last row that adds up the others, or is named as if it did, is no image."""
    if len(table) < 4:
        return
    line = max(table.rows)
    word = re.search(SUMMARY, table.rows[line])
    is_named = word and sum(word[0] in row for row in table.rows.values()) == 1
    adds_up = np.allclose(pixels[:-1].sum(axis=0, dtype=float), pixels[-1], rtol=1e-3)
    if is_named or (adds_up and pixels[-1].any()):
        raise InputError(f"{table.file}: line {line:,} is a Total or Mean row. Delete it.")


def _check_pixels(table: Table, pixels: list[int], others: list[int], shape: Shape | None) -> None:
    """Refuse a table whose rows are no images, and say what it is instead."""
    is_numbered = not table.header or (pixels and re.search(r"\d", table.name(pixels[0])))
    fewest = FEWEST_PIXELS if is_numbered else FEWEST_UNNUMBERED
    if shape:
        fewest = 2
    if len(pixels) >= fewest and shape_of_row(len(pixels), shape):
        return
    for column, cell in enumerate(cells_of(table.head()[0])):
        if len(re.findall(r"\d+[\s,;]+", cell)) >= FEWEST_PIXELS:
            advice = "Give each its own, as str.split(expand=True) does in pandas."
            raise InputError(f"{table.file}: all pixels are in {table.title(column)}. {advice}")
    found = f"{len(table):,} rows of {len(pixels) + len(others):,} columns"
    if len(pixels) < fewest:
        advice = "If it labels pictures, give their folder. Tiny images need --shape."
        raise InputError(f"{table.file}: a table without pixels ({found}). {advice}")
    extra = len(pixels) - (math.prod(shape) if shape else math.isqrt(len(pixels)) ** 2)
    if extra > 1:
        for end in pixels[:extra], pixels[-extra:]:
            check_not_one_hot(parse(table.rows.values(), end), table.file)
    image = "{}×{} image".format(*shape) if shape else "square image (others need --shape)"
    raise InputError(f"{table.file}: expected in each row a {image} and any label; found {found}.")
