"""Feature sets: scikit-learn transformers that turn images into integer codes."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..errors import InputError, refusing
from .own import located, probe

MAX_PATCH_AREA = 32
BLANK, GREY, BLACK = 0, 1, 2


class TakesImages(BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


class FeatureSet(TransformerMixin, TakesImages):
    """Subclasses state n_values (V) and write codes(); pixels_read() is found by trial.

    A subclass that overrides fit is taken to learn from the data, and is refitted in each fold.
    """

    reads_fractions = False  # otherwise deskewed images are rounded to the three levels

    @property
    def n_values(self) -> int:
        raise InputError(f"{type(self).__name__} must state n_values.")

    def codes(self, images: np.ndarray) -> np.ndarray:
        """Levels (n, rows, columns) to whole numbers below n_values, (n, n_features)."""
        raise NotImplementedError

    def pixels_read(self) -> np.ndarray:
        """The flat pixel indices that each feature reads: (n_features, pixels per feature)."""
        return probe(self.transform, self.pixel_grid())

    def pixel_grid(self) -> np.ndarray:
        return np.arange(np.prod(self.shape_)).reshape(self.shape_)

    def lay_out(self) -> None:
        """Do what depends on the images' size alone, which is in self.shape_."""

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        self.shape_ = check_images(X).shape[1:]
        self.lay_out()
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "shape_")
        images = check_images(X, self.shape_)
        if images.dtype != np.uint8 and not self.reads_fractions:
            images = np.rint(images).astype(np.uint8)
        with refusing(Exception, message=partial(located, self.__module__, type(self).__name__)):
            return np.asarray(self.codes(images)).reshape(len(images), -1)


class Pixels(FeatureSet):
    """One feature for each pixel: 1 for ink of either shade, 0 for background."""

    n_values = 2

    def codes(self, images: np.ndarray) -> np.ndarray:
        return (images > BLANK).view(np.uint8)

    def pixels_read(self) -> np.ndarray:
        return self.pixel_grid().reshape(-1, 1)


class Ternary(Pixels):
    """One feature for each pixel: blank, grey or black."""

    n_values = 3

    def codes(self, images: np.ndarray) -> np.ndarray:
        return images


class Patches(FeatureSet):
    """One feature for each patch: its pixels, row by row, read as a binary number.

    Disjoint patches that do not divide the image drop the last rows and columns.
    """

    def __init__(self, rows: int = 2, columns: int = 2, overlap: bool = True) -> None:
        self.rows = rows
        self.columns = columns
        self.overlap = overlap

    @property
    def n_values(self) -> int:
        return 2 ** int(self.rows * self.columns)

    def lay_out(self) -> None:
        height, width = self.shape_
        size = f"{self.rows}×{self.columns}"
        if min(self.rows, self.columns) < 1 or self.rows * self.columns > MAX_PATCH_AREA:
            raise InputError(f"A patch holds 1 to {MAX_PATCH_AREA} pixels, and {size} does not.")
        if self.rows > height or self.columns > width:
            raise InputError(f"A {size} patch does not fit {height}×{width} images.")

    def codes(self, images: np.ndarray) -> np.ndarray:
        down, across = self._corners()
        shape = self.pixel_grid()[down, across].shape
        codes = np.empty((*shape, len(images)), np.min_scalar_type(self.n_values - 1))
        for some in blocks(len(images), max(128, 2**20 // images[0].size)):
            strips = _strips(images[some], self.pixel_grid()[:, across], self.columns)
            strips = strips.astype(codes.dtype, copy=False)  # mixed types add slowly
            codes[..., some] = join_bits([strips[i:][down] for i in range(self.rows)], self.columns)
        return codes.reshape(-1, len(images)).T

    def pixels_read(self) -> np.ndarray:
        windows = sliding_window_view(self.pixel_grid(), (self.rows, self.columns))
        return windows[self._corners()].reshape(-1, self.rows * self.columns)

    def _corners(self) -> tuple[slice, slice]:
        (height, width), rows, columns = self.shape_, self.rows, self.columns
        down, across = (1, 1) if self.overlap else (rows, columns)
        return slice(0, height - rows + 1, down), slice(0, width - columns + 1, across)


def _strips(images: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
    """The ink from each flat pixel index on, as a number of `length` bits: (*starts.shape, n).

    Images come last, so that every step works on long runs of memory.
    """
    packed, n_bytes = np.packbits(images.reshape(len(images), -1), axis=1).T, (length + 14) // 8
    padded = np.zeros((len(packed) + n_bytes, len(images)), np.uint8)
    padded[: len(packed)] = packed
    strips = join_bits([padded[i:][: len(packed)] for i in range(n_bytes)], bits=8)[starts // 8]
    strips >>= (8 * n_bytes - length - starts[..., None] % 8).astype(strips.dtype)
    strips &= 2 ** int(length) - 1
    return strips


def join_bits(parts: list[np.ndarray], bits: int) -> np.ndarray:
    """Write numbers of so many bits side by side, as one number."""
    joined = parts[0].astype(np.min_scalar_type(2 ** int(bits * len(parts)) - 1))
    for part in parts[1:]:
        joined *= 2 ** int(bits)
        joined += part
    return joined


def check_images(X: ArrayLike, shape: tuple[int, ...] | None = None) -> np.ndarray:
    images = np.asarray(X)
    if images.ndim != 3 or not images.size or images.dtype.kind not in "buif":
        found = f"{images.dtype} of shape {images.shape}"
        raise InputError(f"Images must be numbers of shape (n, rows, columns); got {found}.")
    if shape and images.shape[1:] != shape:
        sizes = "{}×{} images, but these are {}×{}".format(*shape, *images.shape[1:])
        raise InputError(f"The model was fitted on {sizes}.")
    if images.dtype == bool:
        return images * np.uint8(BLACK)
    if not images.max() <= BLACK or (images.dtype.kind != "u" and images.min() < BLANK):
        found = f"found {images.min()} to {images.max()}. load_images converts grey values."
        raise InputError(f"Pixels must be 0 (blank), 1 (grey) or 2 (black), without NaN; {found}")
    return images


def blocks(length: int, size: int) -> list[slice]:
    """As sklearn.utils.gen_batches, whose checks of its arguments take a tenth of a small fit."""
    size = max(1, size)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def image_blocks(images: np.ndarray, scores_each: int = 1, pixels: int = 2**24) -> list[slice]:
    return blocks(len(images), min(2**21 // scores_each, pixels // images[0].size))
