"""Feature sets: scikit-learn transformers that turn images into integer codes."""

from copy import copy
from functools import partial
from math import ceil
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .errors import InputError, refusing
from .images import BLACK, BLANK, FULL_INK, blocks, check_images
from .recipes.own import located, probe

MAX_PATCH_AREA = 32
# So many stay in the processor's caches:
STRIPS_AT_ONCE = 2**21
TURNED_AT_ONCE = 256  # images
FEWEST_AT_ONCE = 128  # images, however many strips each has


class TakesImages(BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags


class FeatureSet(TransformerMixin, TakesImages):
    """Subclasses state n_values (V) and write codes(); pixels_read() is found by trial.

    A subclass that overrides fit is taken to learn from the data, and is refitted in each fold.
    """

    reads_grey = False  # ink from 0 to 255, in place of the three levels
    reads_fractions = False  # otherwise deskewed images are rounded

    @property
    def n_values(self) -> int:
        raise InputError(f"{type(self).__name__} must state n_values.")

    def codes(self, images: np.ndarray) -> np.ndarray:
        """Images (n, rows, columns) to whole numbers below n_values, (n, n_features)."""
        raise NotImplementedError

    def pixels_read(self) -> np.ndarray:
        """The flat pixel indices that each feature reads: (n_features, pixels per feature)."""
        return probe(self.transform, self.pixel_grid(), FULL_INK if self.reads_grey else BLACK)

    def pixel_grid(self) -> np.ndarray:
        return np.arange(np.prod(self.shape_)).reshape(self.shape_)

    def lay_out(self) -> None:
        """Do what depends on the images' size alone, which is in self.shape_."""

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        self.shape_ = check_images(X, self.reads_grey).shape[1:]
        self.lay_out()
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        if not hasattr(self, "shape_"):
            check_is_fitted(self, "shape_")
        return self.encode(check_images(X, self.reads_grey, self.shape_))

    def encode(self, images: np.ndarray) -> np.ndarray:
        """As transform, for images that have been checked."""
        if images.dtype != np.uint8 and not self.reads_fractions:
            images = np.rint(images).astype(np.uint8)
        with refusing(Exception, message=partial(located, type(self))):
            codes = self.codes(self.own_copy(images))
        if codes is None:
            raise InputError(f"{type(self).__name__}.codes gave None. Did you forget its return?")
        if np.ndim(codes) == 0 or len(codes) != len(images):
            found = f"{len(images)} images gave the shape {np.shape(codes)}"
            raise InputError(f"{type(self).__name__}.codes must give a row an image, but {found}.")
        return np.asarray(codes).reshape(len(images), -1)

    @property
    def learns(self) -> bool:
        return type(self).fit is not FeatureSet.fit

    def fitted_copy(self, images: np.ndarray, labels: np.ndarray) -> Self:
        fitted = copy(self) if self.built_in else clone(self)  # which takes longer
        if self.learns:
            fitted.fit(self.own_copy(images), labels.copy())
        else:
            fitted.fit(images[:1])
        return fitted

    @property
    def built_in(self) -> bool:
        return type(self).__module__.startswith("nbhelpers.")

    def own_copy(self, array: np.ndarray) -> np.ndarray:
        """Users' code may assign into what it is given, so it gets a copy."""
        return array if self.built_in else array.copy()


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
        starts = self.pixel_grid()[:, across]
        codes = np.empty((*starts[down].shape, len(images)), np.min_scalar_type(self.n_values - 1))
        for some in blocks(len(images), max(FEWEST_AT_ONCE, STRIPS_AT_ONCE // starts.size)):
            strips = _strips(images[some], starts, self.columns)
            strips = strips.astype(codes.dtype, copy=False)  # mixed types add slowly
            patch_rows = [strips[row:][down] for row in range(self.rows)]
            codes[..., some] = join_bits(patch_rows, self.columns)
        return codes.reshape(-1, len(images)).T

    def pixels_read(self) -> np.ndarray:
        windows = sliding_window_view(self.pixel_grid(), (self.rows, self.columns))
        return windows[self._corners()].reshape(-1, self.rows * self.columns)

    def _corners(self) -> tuple[slice, slice]:
        """The rows and columns of the patches' top left pixels."""
        height, width = self.shape_
        down, across = (1, 1) if self.overlap else (self.rows, self.columns)
        return slice(0, height - self.rows + 1, down), slice(0, width - self.columns + 1, across)


def _strips(images: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
    """The ink from each flat pixel index on, as a number of `length` bits: (*starts.shape, n).

    Images come last, so that every step works on long runs of memory.
    """
    packed = np.packbits(images.reshape(len(images), -1), axis=1)
    length_in_bytes = packed.shape[1]
    first_bytes, first_bits = np.divmod(starts, 8)
    n_bytes = ceil((first_bits.max() + length) / 8)  # the most that a strip touches
    turned = np.zeros((length_in_bytes + n_bytes, len(images)), np.uint8)
    for some in blocks(len(images), TURNED_AT_ONCE):
        turned[:length_in_bytes, some] = packed[some].T
    following = [turned[i : i + length_in_bytes] for i in range(n_bytes)]
    strips = join_bits(following, bits=8)[first_bytes]
    # The bits before a strip overflow, and those after it are shifted out.
    width = 8 * strips.itemsize
    strips *= (2 ** (width - 8 * n_bytes + first_bits[..., None])).astype(strips.dtype)
    strips >>= int(width - length)
    return strips


def join_bits(parts: list[np.ndarray], bits: int) -> np.ndarray:
    """Write numbers of so many bits side by side, as one number."""
    joined = parts[0].astype(np.min_scalar_type(2 ** int(bits * len(parts)) - 1))
    for part in parts[1:]:
        joined *= 2 ** int(bits)
        joined += part
    return joined
