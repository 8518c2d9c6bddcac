"""Labelled images in one text file: a table with an image a row, or bitmaps of 0 and 1."""

import csv
import math
import re
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from .dataset import MAX_IMAGES, MAX_SIDE, check_size
from .files import File
from .grey import Shape

LABEL_NAME = r"(labels?|class(es)?|targets?|y|digits?|category|character|letter)"
INDEX_NAME = r"(image_?)?id|index|unnamed: 0|"
NUMBER = r"[-+]?[\d.,]+(e[-+]?\d+)?"


def read_table(file: File, shape: Shape | None, label_at: list[int]) -> tuple[np.ndarray, Any]:
    """The images, and their labels or None. `label_at` remembers the label's end for the test."""
    with file.text(MAX_IMAGES + 100, f"{MAX_IMAGES:,} lines") as stream:
        head = stream.read(32 * MAX_SIDE**2).split("\n", 50)[:50]
        stream.seek(0)
        if sum(bool(re.fullmatch(r"\s*[01]{4,}\s*", line)) for line in head) > 3:
            return _bitmaps(file, stream)
        table = _parse(file, stream, head)
    names = [name for name in table if re.fullmatch(LABEL_NAME, str(name))]
    extra = table.shape[1] - math.prod(shape or (math.isqrt(table.shape[1]),) * 2)
    if extra not in (0, 1) or len(names) > extra:
        raise InputError(
            f"{file}: its {table.shape[1]:,} columns are not one label and the pixels of "
            + ("a {}×{} image.".format(*shape) if shape else "a square image. Give --shape.")
        )
    if extra and not names:
        label_at[:] = label_at or [_label_end(file, table)]
        names = [table.columns[label_at[0]]]
    labels = table.pop(names[0]) if extra else None
    for name in table.select_dtypes(exclude="number"):
        table[name] = pd.to_numeric(table[name], errors="coerce")
    pixels = table.to_numpy(np.float32)
    if (gaps := np.isnan(pixels).any(axis=1) | (extra and pd.isna(labels))).any():
        raise InputError(f"{file}: line {table.index[np.argmax(gaps)]:,} lacks a number or label.")
    return pixels, labels


def _parse(file: File, stream: Any, head: list[str]) -> pd.DataFrame:
    """The table without titles, row numbers and empty cells around it, indexed by line."""
    typical = sorted(head, key=lambda line: len(re.findall(r"\d+", line)))[-1].strip()
    mark = next((mark for mark in "\t;," if typical.count(mark) > 2), " ")
    lines = head if mark != " " else [" ".join(line.split()) for line in head]
    rows = [[cell.strip().lower() for cell in next(csv.reader([x], delimiter=mark))] for x in lines]
    filled = [sum(map(bool, row)) for row in rows]
    start = next(i for i, count in enumerate(filled) if count >= 0.75 * max(filled))
    top, width = rows[start], max(map(len, rows[start:]))
    check_size(file, 1, (max(1, math.isqrt(width)),) * 2)
    inner = [cell for cell in top if cell][1:-1]
    numbered = any(inner == [str(i) for i in range(n, n + len(inner))] for n in (0, 1, 2))
    headed = numbered or sum(bool(re.fullmatch(NUMBER, cell)) for cell in inner) < len(inner) / 2
    comma = mark != "," and any(re.search(r"\d,\d", line) for line in head[start + headed :])
    table = pd.read_csv(
        stream,
        sep=r"\s+" if mark == " " else mark,
        names=range(width + 1),  # one spare, so that a row too long is seen
        skiprows=start + headed,
        decimal="," if comma else ".",
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
        chunksize=1 + 2**21 // width,
    )
    whole = pd.concat(map(_narrow, table)).dropna(how="all")
    whole.index += start + headed + 1
    if whole[width].notna().any() or not len(whole):
        raise InputError(f"{file}: has no images, or rows of different lengths.")
    whole = whole.dropna(axis=1, how="all")
    if headed and re.fullmatch(INDEX_NAME, top[whole.columns[0]]):
        whole = whole.iloc[:, 1:]
    named = {i: name for i, name in enumerate(top) if headed and re.fullmatch(LABEL_NAME, name)}
    return whole.rename(columns=named)


def _narrow(chunk: pd.DataFrame) -> pd.DataFrame:
    numbers = chunk.iloc[:, 2:-2].select_dtypes("number").astype(np.float32)
    return pd.concat([numbers, chunk.drop(columns=numbers.columns)], axis=1)[chunk.columns]


def _label_end(file: File, table: pd.DataFrame) -> int:
    """0 or -1. Labels are names, or whole numbers that are spread unlike the pixels beside them."""

    def could_be_labels(end: int, beside: int) -> bool:
        if table.iloc[:, end].dtype.kind == "O":
            return True
        values, others = (np.sort(pd.to_numeric(table.iloc[:, i], "coerce")) for i in (end, beside))
        steps = np.union1d(values, others)
        unlike = abs(values.searchsorted(steps) - others.searchsorted(steps)).max() / len(values)
        return values[0] != values[-1] and not (values % 1 > 0).any() and unlike >= 0.25

    if (first := could_be_labels(0, 1)) == could_be_labels(-1, -2):
        raise InputError(
            f"{file}: cannot tell if the label is in the first column or the last. Add a header "
            "row that calls its column 'label'."
        )
    return 0 if first else -1


def _bitmaps(file: File, stream: Any) -> tuple[np.ndarray, list[str]]:
    """Lines of 0 and 1, and after each image a line with its label. UCI's begin with a preamble."""
    labels: list[str] = []
    bits, rows, size = bytearray(), [], (0, 0)
    for number, line in enumerate(map(str.strip, stream), 1):
        if re.fullmatch("[01]{4,}", line):
            rows.append(line)
        elif line and (rows or labels):
            size = size if labels else (len(rows), len(rows[0]))
            if [len(row) for row in rows] != [size[1]] * size[0] or len(line) >= size[1]:
                wanted = "{} lines of {} bits and then a label".format(*size)
                raise InputError(f"{file}: expected {wanted}, at or just above line {number:,}.")
            check_size(file, len(labels) + 1, size)
            bits += "".join(rows).encode()
            labels.append(line)
            rows.clear()
    if rows:
        raise InputError(f"{file}: the last image has no label. Is the file cut short?")
    return np.frombuffer(bits, np.uint8).reshape(-1, *size) == ord("1"), labels
