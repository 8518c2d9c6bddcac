"""A data set, whatever it was read from, and the checks that every one must pass."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..text import escape, html_table

Shape = tuple[int, int]

MAX_SIDE = 512
MAX_IMAGES = 2_000_000
MAX_CLASSES = 1_000
MAX_BYTES = 2**30


@dataclass(frozen=True, eq=False, repr=False)
class Split:
    """images: uint8 (n, rows, columns), 0 blank, 1 grey, 2 black. labels: (n,)."""

    images: np.ndarray
    labels: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray | slice) -> "Split":
        return Split(self.images[rows], self.labels[rows])

    def __repr__(self) -> str:
        return "<{:,} labelled images of {}×{}>".format(*self.images.shape)


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Training and test images. `names` are the classes' names, where labels are not enough.

    `kind` is "digits" or "faces" for the built-in sets. `notes` tell how the files were read.
    """

    name: str
    train: Split
    test: Split
    names: tuple[str, ...] = ()
    kind: str = ""
    credit: str = ""
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        classes, where = self.classes, self.name
        if not len(self.train) or not len(self.test):
            raise InputError(f"{where}: too few images for both a training and a test set.")
        if not 2 <= len(classes) <= MAX_CLASSES:
            raise InputError(f"{where}: needs 2 to {MAX_CLASSES:,} classes; has {len(classes):,}.")
        if untrained := set(self.test.labels.tolist()) - set(classes.tolist()):
            raise InputError(f"{where}: test class {min(untrained)!r} has no training images.")
        if self.names and not len(set(self.names)) == len(self.names) == len(classes):
            raise InputError(
                f"{where}: {len(classes)} classes need as many different names; got {self.names}."
            )
        if not self.train.images.any() or self.train.images.all():
            raise InputError(
                f"{where}: every training pixel reads as "
                f"{'ink' if self.train.images.any() else 'blank'}. For grey values, set "
                "--thresholds to suit them."
            )

    @property
    def classes(self) -> np.ndarray:
        return np.unique(self.train.labels)

    @property
    def class_names(self) -> list[str]:
        return list(self.names) or [str(label) for label in self.classes.tolist()]

    @property
    def shape(self) -> Shape:
        return self.train.images.shape[1], self.train.images.shape[2]

    @property
    def has_grey(self) -> bool:
        return bool((self.train.images == 1).any())

    def class_sizes(self) -> pd.DataFrame:
        """The number of training and test images in each class."""
        classes = self.classes
        sizes = {
            title: np.bincount(classes.searchsorted(split.labels), minlength=len(classes))
            for title, split in [("training", self.train), ("test", self.test)]
        }
        return pd.DataFrame(sizes, pd.Index(self.class_names, name="class"))

    def digest(self) -> str:
        """A fingerprint of the images and labels."""
        digest = hashlib.sha256()
        for split in self.train, self.test:
            digest.update(repr((split.images.shape, split.labels.tolist())).encode())
            digest.update(np.ascontiguousarray(split.images).data)
        return digest.hexdigest()[:16]

    def __repr__(self) -> str:
        return (
            f"{self.name}: {len(self.train):,} training and {len(self.test):,} test images of "
            f"{self.shape[0]}×{self.shape[1]} pixels, in {len(self.classes)} classes"
        )

    def _repr_html_(self) -> str:
        return (
            f"<p>{escape(repr(self))}</p>{html_table(self.class_sizes().T.reset_index(names=''))}"
        )


def check_size(where: str, n_images: int, shape: tuple[int, ...]) -> None:
    """Refuse sizes past the limits. Readers call this before they read the pixels."""
    rows, columns = shape
    if not (1 <= rows <= MAX_SIDE and 1 <= columns <= MAX_SIDE):
        raise InputError(
            f"{where}: images of {rows}×{columns} pixels; the limit is 1 to {MAX_SIDE} a side."
        )
    if n_images > MAX_IMAGES:
        raise InputError(f"{where}: {n_images:,} images; the limit is {MAX_IMAGES:,}.")
    check_bytes(where, n_images * rows * columns)


def check_bytes(where: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{where}: {size:,} bytes unpacked; the limit is {MAX_BYTES:,} (1 GiB).")


def split_by_seed(whole: Split, seed: int) -> tuple[Split, Split]:
    """Hold out a fifth of each class. Unlike train_test_split, this accepts a class of one."""
    rng, held_out = np.random.RandomState(seed), np.zeros(len(whole), bool)
    for label in np.unique(whole.labels):
        members = rng.permutation(np.flatnonzero(whole.labels == label))
        held_out[members[: round(len(members) / 5)]] = True
    return whole[~held_out], whole[held_out]
