"""What becomes of a data set with images that are out of form: a note, or a refusal."""

import numpy as np
import pandas as pd

from ..errors import InputError
from .dataset import Split
from .faults import BLANK, CLUTTERED, FAULTS, NO_FAULT
from .files import a_few
from .grey import Thresholds
from .ground import border
from .ink import Ink
from .stored import Part

ODD_SHARE, ODD_COUNT = 0.02, 2  # so many of a split's images may be unlike the training images
NAMED = 3  # of them in a message
MORE_BORDER = 0.04  # the share of their border that test images may ink beyond training images
STANDARD_ERRORS = 3  # of that excess, which chance may add
KEEP = "give --thresholds 20 192, which turns this check off"


def check_odd_images(parts: list[Part], inks: list[Ink], given: Thresholds | None) -> list[str]:
    """Every large set has a few odd images, which the notes name. More are refused."""
    titles = ["images"] if len(parts) == 1 else ["training images", "test images"]
    trained_on_blanks = (inks[0].faults == BLANK).any()
    notes = []
    for title, part, ink in zip(titles, parts, inks, strict=True):
        odd = np.flatnonzero(ink.faults != NO_FAULT)
        if not len(odd):
            continue
        names = _named(part, odd)
        fault = np.bincount(ink.faults[odd]).argmax()
        example = f"{_named(part, odd[ink.faults[odd] == fault][:1])} {FAULTS[fault]}"
        count = f"{len(odd):,} of the {len(ink.images):,} {title}"
        refused = odd[ink.faults[odd] != BLANK] if trained_on_blanks else odd
        if given:  # the user has said what counts as ink
            refused = refused[ink.images[refused].max(axis=(1, 2)) < given[0]]
        if len(refused) > max(ODD_COUNT, ODD_SHARE * len(ink.images)):
            remedy = KEEP if fault == CLUTTERED else "keep them with lower --thresholds"
            raise InputError(
                f"{part.place}: {count} cannot be brought into the training images' form "
                f"({names}): {example}. Mend or remove them, or {remedy}."
            )
        notes.append(f"Unlike the others, but kept: {count} ({names}); {example}.")
    return notes


def _named(part: Part, rows: np.ndarray) -> str:
    files = part.files
    return a_few([f"image {i + 1}" if files is None else files[i] for i in rows], NAMED)


def check_same_ground(place: object, train: Split, test: Split) -> None:
    """Marks that one image could pass off as ink still show in a whole test set."""
    usual = pd.Series(_inked_border(train)).groupby(train.labels.astype(str)).mean()
    excess = (_inked_border(test) - usual.reindex(test.labels.astype(str))).dropna()
    if len(excess) > 1 and excess.mean() > MORE_BORDER + STANDARD_ERRORS * excess.sem():
        raise InputError(
            f"{place}: the test images have ink, a shadow or noise on {excess.mean():.0%} more of "
            f"their border than training images of their class. Mend them, or {KEEP}."
        )


def _inked_border(split: Split) -> np.ndarray:
    return (border(split.images) > 0).mean(axis=1)
