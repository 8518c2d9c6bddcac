"""A data set, whatever it was read from, and the checks that every one must pass."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..checksum import checksum
from ..errors import InputError
from ..images import originals
from ..text import escape, html_table
from .grey import LEVEL_INK, Shape
from .limits import check_classes
from .preprocessing import InputFormat, Preprocessing

TEST_SHARE = 0.2
DIGEST_LENGTH = 16


@dataclass(frozen=True, eq=False)
class Split:
    """images: uint8 (n, rows, columns), 0 blank, 1 grey, 2 black. labels and files: (n,).

    The arrays are read-only, so that the levels and the grey cannot drift apart.
    """

    images: np.ndarray
    labels: np.ndarray
    files: np.ndarray | None = None  # each picture's name, relative to the source
    # The ink, and the very levels that were cut from it: `replace` may put others in their place.
    _cut: tuple[np.ndarray, np.ndarray] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for name in "images", "labels":
            object.__setattr__(self, name, _read_only(getattr(self, name)))

    def with_grey(self, grey: np.ndarray) -> "Split":
        """The same split, with the ink that its levels were cut from."""
        return replace(self, _cut=(_read_only(grey), self.images))

    @property
    def has_grey(self) -> bool:
        """Whether `grey` was read, and not only derived from the levels."""
        return self._cut is not None and self._cut[1] is self.images

    @property
    def grey(self) -> np.ndarray:
        """uint8 (n, rows, columns) of ink, from 0 for the background to 255."""
        if self._cut and self.has_grey:
            return self._cut[0]
        return _read_only(LEVEL_INK[self.images])

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray | slice) -> "Split":
        files = None if self.files is None else self.files[rows]
        part = Split(self.images[rows], self.labels[rows], files)
        return part.with_grey(self.grey[rows]) if self.has_grey else part


def _read_only(array: np.ndarray) -> np.ndarray:
    array = np.asarray(array)
    if array.flags.writeable:
        array = array.view()  # the caller's own array stays as it is
        array.flags.writeable = False
    return array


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
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    random_split: bool = False  # the test images were drawn by seed from one whole set

    def __post_init__(self) -> None:
        n, where = len(self.classes), self.name
        if not len(self.train) or not len(self.test):
            raise InputError(f"{where}: too few different images for a training and a test set.")
        check_classes(where, n)
        if untrained := set(self.test.labels.tolist()) - set(self.classes.tolist()):
            raise InputError(f"{where}: test class {min(untrained)!r} has no training images.")
        if self.names and not len(set(self.names)) == len(self.names) == n:
            raise InputError(f"{where}: {n} classes need as many different names: {self.names}.")
        if not self.train.images.any() or self.train.images.all():
            state = "ink" if self.train.images.any() else "blank"
            raise InputError(f"{where}: every training pixel reads as {state}. Try --thresholds.")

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
    def input_format(self) -> InputFormat:
        return InputFormat(self.shape, self.kind, self.preprocessing)

    def class_sizes(self) -> pd.DataFrame:
        labels = {"training": self.train.labels, "test": self.test.labels}
        sizes = pd.DataFrame({title: pd.Series(y).value_counts() for title, y in labels.items()})
        sizes = sizes.reindex(self.classes).fillna(0).astype(int)
        return sizes.set_axis(pd.Index(self.class_names, name="class"))

    def shared_images(self) -> int:
        """The number of test images that are identical to a training image."""
        trained = {image.tobytes() for image in self.train.grey}
        return sum(image.tobytes() in trained for image in self.test.grey)

    def digest(self) -> str:
        return self._digest

    @cached_property
    def _digest(self) -> str:
        return digest_of([self.train, self.test])

    def identity(self) -> str:
        """Like the digest, but it also covers the grey and all that describes the images."""
        parts: list[object] = [self.digest(), self.description()]
        for split in self.train, self.test:
            if split.files is not None:
                parts.append(split.files.tolist())
            if split.has_grey:
                parts.append(split.grey.tobytes())
        return checksum(*parts)[:DIGEST_LENGTH]

    def description(self) -> dict[str, object]:
        """Every field but the images."""
        names = [each.name for each in fields(self) if each.name not in ("train", "test")]
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        images = f"{len(self.train):,} training and {len(self.test):,} test images"
        size = "{}×{} pixels".format(*self.shape)
        return f"{self.name}: {images} of {size}, in {len(self.classes)} classes"

    def _repr_html_(self) -> str:
        sizes = self.class_sizes().T.reset_index(names="")
        return f"<p>{escape(repr(self))}</p>{html_table(sizes)}"


def digest_of(splits: list[Split]) -> str:
    parts: list[object] = []
    for split in splits:
        parts += [(split.images.shape, split.labels.tolist()), split.images.tobytes()]
    return checksum(*parts)[:DIGEST_LENGTH]


def split_by_seed(whole: Split, seed: int) -> tuple[Split, Split]:
    """Hold out a fifth of each class's different images. Duplicates go with their original."""
    original = originals(whole.images)
    is_original = original == np.arange(len(whole))
    rng = np.random.RandomState(seed)
    held_out = np.zeros(len(whole), bool)
    for label in np.unique(whole.labels):
        members = rng.permutation(np.flatnonzero(is_original & (whole.labels == label)))
        held_out[members[: round(TEST_SHARE * len(members))]] = True
    return whole[~held_out[original]], whole[held_out[original]]
