"""Tables that give pictures their labels: a column of file names, and a column of labels."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import PurePosixPath

from ...errors import InputError
from ..files import File, names
from ..labels import check_no_typo
from ..layout import PICTURE_NAME, TABLE_NAME, matching, pair_up
from .cells import Table
from .columns import LABELS_NOTE, SURE_NAMES, label_by_name, labels_in

Labelled = dict[File, str]

WIDEST = 60  # columns: a wider table holds pixels or measurements


class Catalogue:
    """The tables that name the pictures, each with its column of names."""

    def __init__(self, files: list[File], pictures: list[File]) -> None:
        self.tables: dict[File, tuple[Table, int]] = {}
        self.by_path = {picture.inner_path: picture for picture in pictures}
        self.by_ending: dict[str, list[File]] = defaultdict(list)
        candidates = matching(files, f"(?!.*submission){TABLE_NAME}")  # its labels are made up
        for picture in pictures if candidates else []:
            for ending in _endings(picture.inner_path.lower()):
                self.by_ending[ending].append(picture)
                self.by_ending[ending.rpartition(".")[0]].append(picture)
        for file in candidates:
            with suppress(InputError):  # many a text file is no table
                self._add(Table(file))

    def _add(self, table: Table) -> None:
        if not 2 <= table.width <= WIDEST:
            return
        # Labels such as 3 may also be files' names, but they repeat. Row numbers come first.
        cells = {i: table.texts(i) for i in reversed(table.columns)}
        n_named = {i: sum(bool(self._find(cell, table)) for cell in set(cells[i])) for i in cells}
        column = max(cells, key=lambda i: (n_named[i], "." in cells[i][-1]))
        if n_named[column] > len(table.rows) / 2:
            first = cells[column][0]
            if not self._find(first, table) and not re.fullmatch(PICTURE_NAME, first.lower()):
                table.take_header()
            self.tables[table.file] = table, column

    def _find(self, path: str, table: Table) -> list[File]:
        """The picture at this path from the table's folder or one above it.

        Failing that, the pictures that share the longest ending of the path.
        """
        ending = next((each for each in _endings(path) if each.lower() in self.by_ending), "")
        found = self.by_ending.get(ending.lower(), [])
        if len(found) > 1:
            for folder in PurePosixPath(table.file.inner_path).parents:
                if exact := self.by_path.get(str(folder / ending)):
                    return [exact]
        return found

    def splits(self, label_column: str | None) -> tuple[list[Labelled], list[str]]:
        """The training pictures and any test pictures, and notes."""
        files = list(self.tables)
        pairs, notes = pair_up(files[0].source, files, are_tables=True)
        splits = []
        for _, file in pairs:
            table, column = self.tables[file]
            if len(pairs) == 1 and "split" in table.names:
                raise InputError(f"{file}: has a column split. Save it as train.csv and test.csv.")
            label = label_by_name(table, [i for i in table.columns if i != column], label_column)
            if label is None:
                raise InputError(f"{file}: has no column of labels. Add one, or remove the table.")
            notes.append(f"{LABELS_NOTE} {table.title(label)} of {file.inner_path}.")
            splits.append(self._labelled(table, column, label))
        check_no_typo((text for split in splits for text in split.values()), pairs[0].labels)
        return splits, notes

    def _labelled(self, table: Table, column: int, label: int) -> Labelled:
        labelled: Labelled = {}
        rows = zip(table.rows, table.texts(column), labels_in(table, label), strict=True)
        for line, name, text in rows:
            found = self._find(name, table)
            if len(found) != 1:
                fault = f"could be {names(found)}" if found else "is not among the pictures"
                raise InputError(f"{table.file}: line {line:,} names {name!r}, which {fault}.")
            if labelled.setdefault(found[0], text) != text:
                raise InputError(f"{table.file}: gives {found[0].inner_path} a second label.")
        return labelled

    def check_agrees_with(self, by_folder: Labelled) -> None:
        """A column called label must group the pictures as their folders do."""
        for table, column in self.tables.values():
            label = next((i for i in table.columns if table.names[i] in SURE_NAMES), None)
            if label is None:
                continue
            pairs = set()
            for name, text in zip(table.texts(column), table.texts(label), strict=True):
                found = self._find(name, table)
                if len(found) == 1 and found[0] in by_folder:
                    pairs.add((by_folder[found[0]], text))
            if any(len(set(side)) < len(pairs) for side in zip(*pairs, strict=True)):
                advice = f"Give --label-column {table.names[label]}, or remove the table."
                raise InputError(f"{table.file}: its labels differ from the folders'. {advice}")


def _endings(path: str) -> list[str]:
    """For a/b/c: a/b/c, b/c and c."""
    parts = re.split(r"[/\\]", path)
    return ["/".join(parts[depth:]) for depth in range(len(parts))]
