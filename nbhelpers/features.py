"""Feature sets: scikit-learn transformers that turn each image into a row of integer codes."""

from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .errors import InputError
from .images import BLANK, check_images, image_batches

MAX_PATCH_AREA = 32
PIXELS_AT_ONCE = 2**18  # so many stay in the processor's cache


class TakesImages(BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags


class FeatureSet(TransformerMixin, TakesImages):
    """A subclass sets n_values and writes codes().

    One that overrides fit is taken to learn from the data, and is refitted in each fold.
    """

    reads_grey = False  # ink from 0 to 255, in place of the three levels
    reads_fractions = False  # otherwise deskewed images are rounded

    def codes(self, images: np.ndarray) -> np.ndarray:
        """Images (n, rows, columns) to whole numbers below n_values, (n, n_features)."""
        raise NotImplementedError

    @property
    def n_values(self) -> int:
        """V, the number of values that a code can take."""
        return self._n_values if hasattr(self, "_n_values") else self.count_values()

    @n_values.setter
    def n_values(self, V: int) -> None:
        self._n_values = V

    def count_values(self) -> int:
        raise InputError(f"{type(self).__name__} must state n_values.")

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        self.shape_ = check_images(X, self.reads_grey).shape[1:]
        self.lay_out()
        return self

    def lay_out(self) -> None:
        """Do what depends on the images' size alone, which is in self.shape_."""

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "shape_")
        images = check_images(X, self.reads_grey, self.shape_)
        codes = self.codes(self.as_input(images))
        name = type(self).__name__
        if codes is None:
            raise InputError(f"{name}.codes gave None. Did you forget its return?")
        if np.shape(codes)[:1] != (len(images),):
            found = f"{len(images)} images gave the shape {np.shape(codes)}"
            raise InputError(f"{name}.codes must give a row an image, but {found}.")
        return np.reshape(codes, (len(images), -1))

    def as_input(self, images: np.ndarray) -> np.ndarray:
        """Users' code gets a copy, which it may change, in int64, whose sums do not overflow."""
        if images.dtype.kind == "f":
            if self.reads_fractions:
                return images.copy()
            images = np.rint(images)
        if self.built_in:
            return images.astype(np.uint8, copy=False)
        return images.astype(np.int64)

    @property
    def built_in(self) -> bool:
        return type(self).__module__.startswith("nbhelpers.")

    def pixel_grid(self) -> np.ndarray:
        """Each pixel's index in the flattened image."""
        return np.arange(np.prod(self.shape_)).reshape(self.shape_)


class Pixels(FeatureSet):
    """One feature for each pixel: 1 for ink of either shade, 0 for background."""

    n_values = 2

    def codes(self, images: np.ndarray) -> np.ndarray:
        return (images > BLANK).view(np.uint8)

    def pixels_read(self) -> np.ndarray:
        """The pixels that each feature reads: (n_features, pixels in a feature)."""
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

    def count_values(self) -> int:
        return 2 ** int(self.rows * self.columns)

    def lay_out(self) -> None:
        height, width = self.shape_
        size = f"{self.rows}×{self.columns}"
        if min(self.rows, self.columns) < 1 or self.rows * self.columns > MAX_PATCH_AREA:
            raise InputError(f"A patch holds 1 to {MAX_PATCH_AREA} pixels, and {size} does not.")
        if self.rows > height or self.columns > width:
            raise InputError(f"A {size} patch does not fit {height}×{width} images.")

    def codes(self, images: np.ndarray) -> np.ndarray:
        corners = self.pixel_grid()[self._corners()].ravel()
        codes = np.empty((len(corners), len(images)), self._code_type())
        for batch in image_batches(images, pixels=PIXELS_AT_ONCE):
            codes[:, batch] = self._code_at_each_pixel(images[batch]).T[corners]
        return codes.T

    def _code_at_each_pixel(self, images: np.ndarray) -> np.ndarray:
        """The patch that begins there: (n, rows · columns). Near the edges it is meaningless.

        In one long line of pixels, the next column is 1 further on, and the next row `width`.
        """
        n, _, width = images.shape
        ink = np.zeros(images.size + self.rows * width, np.uint8)
        np.greater(images.ravel(), BLANK, out=ink[: images.size].view(bool))
        length = len(ink) - width
        strips = join_bits([ink[j:][:length] for j in range(self.columns)], bits=1)
        strips = strips.astype(self._code_type(), copy=False)
        rows = [strips[i * width :][: images.size] for i in range(self.rows)]
        return join_bits(rows, bits=self.columns).reshape(n, -1)

    def pixels_read(self) -> np.ndarray:
        windows = sliding_window_view(self.pixel_grid(), (self.rows, self.columns))
        return windows[self._corners()].reshape(-1, self.rows * self.columns)

    def _code_type(self) -> np.dtype:
        return np.min_scalar_type(self.count_values() - 1)

    def _corners(self) -> tuple[slice, slice]:
        """The rows and the columns of the patches' top left pixels."""
        height, width = self.shape_
        down, across = (1, 1) if self.overlap else (self.rows, self.columns)
        return slice(0, height - self.rows + 1, down), slice(0, width - self.columns + 1, across)


def join_bits(parts: list[np.ndarray], bits: int) -> np.ndarray:
    """Write numbers of so many bits side by side, as one number."""
    base = 2 ** int(bits)
    dtype = np.min_scalar_type(base ** len(parts) - 1)
    joined = parts[0].astype(dtype, copy=False)
    for part in parts[1:]:
        joined = joined * base
        joined += part
    return joined
