"""Pictures with labels: in a folder for each class, or named in a table beside them."""

from collections import Counter
from itertools import chain

import numpy as np

from ...errors import InputError
from ...text import listing
from ..files import File, shared_depth
from ..grey import BYTES, Shape, Span, span_of
from ..layout import DOCUMENTS, PICTURE_NAME, SPLITS, in_use, matching, other_format, role
from ..limits import check_classes, check_limit, check_same_size
from ..stored import Options, Part, Stored
from .catalogue import Catalogue, Labelled
from .pictures import FIT, fitted, in_bytes, read_pages

SAMPLE = 500  # pictures that tell the scale
LAYOUT = (
    "Pictures need a folder for each class (CLASS/, or train/CLASS/ and test/CLASS/), "
    "or a table of their file names and labels."
)


def read_folders(files: list[File], options: Options) -> Stored:
    splits, notes = _arrange(files, options.label_column)
    used = _together(splits)
    check_classes(files[0].source, len(set(used.values())))
    check_limit(files[0].source, sum(file.size for file in used))
    span = _deep_span(list(splits[0]), options.shape)
    return Stored(_read(splits, span, options.shape), notes, span)


def _arrange(files: list[File], label_column: str | None) -> tuple[list[Labelled], list[str]]:
    """Class folders give the labels. Without them, or if its column is named, a table does."""
    pictures = matching(files, PICTURE_NAME)
    catalogue = Catalogue(files, pictures)
    if not (catalogue.tables and label_column):
        try:
            splits, notes = _by_folder(pictures)
        except InputError:
            if not catalogue.tables:
                raise
        else:
            used = _together(splits)
            catalogue.check_agrees_with(used)
            _check_no_class_vanishes(files, used)
            return splits, notes + _unread(files, used)
    splits, notes = catalogue.splits(label_column)
    others = [file for file in files if file not in catalogue.tables]
    return splits, notes + _unread(others, _together(splits))


def _together(splits: list[Labelled]) -> Labelled:
    return {file: label for split in splits for file, label in split.items()}


def _by_folder(pictures: list[File]) -> tuple[list[Labelled], list[str]]:
    """Split folders have exact names, so `test_rotated` is no test set."""
    depth = shared_depth({file.parts[:-2] for file in pictures})
    tops = {file.parts[depth] for file in pictures if len(file.parts) > depth + 2}
    folders: dict[str, str] = {}
    for name in sorted(tops):
        split = SPLITS.get(name.lower())
        if split and folders.setdefault(split, name) != name:
            both = f"{folders[split]} and {name}"
            raise InputError(f"The folders {both} could each be the {split} set. Keep one of them.")
    groups = [pictures]
    notes: list[str] = []
    if "training" in folders:
        wanted, notes = in_use(folders)
        groups = [[f for f in pictures if f.parts[depth] == folders[split]] for split in wanted]
        depth += 1
    for file in chain(*groups):
        if len(file.parts) != depth + 2 or file.parts[-2].lower() == "test":
            raise InputError(f"{file}: out of place. {LAYOUT}")
    splits = [{file: file.parts[-2] for file in group} for group in groups]
    classes = set(_together(splits).values())
    if len(classes) < 2 or all(role(name).split for name in classes):
        raise InputError(f"{pictures[0].source}: found only {listing(sorted(classes))}. {LAYOUT}")
    return splits, notes


def _check_no_class_vanishes(files: list[File], used: Labelled) -> None:
    classes = set(used.values())
    homes = {file.parts[:-2] for file in used}
    for file in files:
        in_a_class = len(file.parts) > 1 and file.parts[:-2] in homes
        if in_a_class and file.parts[-2] not in classes and file.ending not in DOCUMENTS:
            cause = other_format(file) or f"{file}: not a picture by its name. Convert it to PNG."
            raise InputError(f"{cause} Otherwise its class would vanish.")


def _unread(files: list[File], used: Labelled) -> list[str]:
    """A note on the files that were not read, by folder and cause."""
    homes = {file.parts[:-2] for file in used}
    depth = shared_depth(homes)
    unread: Counter[str] = Counter()
    for file in files:
        if file in used:
            continue
        cause = f"{file.ending or 'a name with no ending'} is not read"
        if matching([file], PICTURE_NAME):
            cause = "not among the labelled pictures in use"
        folder = file.parts[:-1] if file.parts[:-2] in homes else file.parts[:-1][: depth + 1]
        unread[f"{'/'.join(folder) or '.'}/ ({cause})"] += 1
    listed = "; ".join(f"{count:,} in {place}" for place, count in unread.most_common(20))
    return [f"Files not read, {unread.total():,} in all: {listed}."] if unread else []


def _deep_span(files: list[File], shape: Shape | None) -> Span:
    """The scale of pictures of more than 8 bits, if the training pictures are such."""
    ends = []
    for file in files[:: 1 + len(files) // SAMPLE]:
        greys = [grey for _, grey in read_pages(file, shape) if grey.dtype != np.uint8]
        if not greys:
            break
        ends += [float(end(grey)) for grey in greys for end in (np.min, np.max)]
    return span_of(min(ends), max(ends)) if ends else BYTES


def _read(splits: list[Labelled], span: Span, shape: Shape | None) -> list[Part]:
    count = sum(map(len, splits))
    first: tuple[File, tuple[int, ...]] | None = None
    parts = []
    for split in splits:
        greys, labels, names = [], [], []
        for file, label in split.items():
            for page, grey in read_pages(file, shape, count):
                first = first or (file, grey.shape)
                if not shape:
                    check_same_size(file, grey.shape, *first, FIT)
                greys.append(fitted(in_bytes(grey, span), shape or grey.shape))
                labels.append(label)
                names.append(file.inner_path + page)
                count += bool(page)
        parts.append(Part(file.source, np.array(greys), np.array(labels), np.array(names)))
    return parts
