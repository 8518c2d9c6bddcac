"""What every reader takes and gives: the user's options, and grey values with their labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import InputError, refusing
from .grey import Shape, Span, Thresholds
from .limits import check_size


@dataclass
class Options:
    shape: Shape | None = None
    thresholds: Thresholds | None = None
    label_column: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.thresholds is not None:
            wanted = f"Thresholds must be 0 < grey ≤ black ≤ 256; got {self.thresholds}."
            with refusing(TypeError, ValueError, message=wanted):
                grey, black = map(float, self.thresholds)
            if not 0 < grey <= black <= 256:
                raise InputError(wanted)
            self.thresholds = grey, black
        if self.shape is not None:
            sides = np.asarray(self.shape)
            if sides.shape not in [(), (2,)] or sides.dtype.kind not in "iu":
                raise InputError(f"The shape must be (rows, columns); got {self.shape!r}.")
            rows, columns = np.broadcast_to(sides, 2).tolist()  # one number is a square's side
            self.shape = rows, columns
            check_size("shape", 1, self.shape)


class Part(NamedTuple):
    """The training or the test images. Messages name the `place`, and each image by its file."""

    place: object
    grey: np.ndarray
    labels: np.ndarray
    files: np.ndarray | None = None


class Stored(NamedTuple):
    """`parts` are training and any test, in greys of 0 to 255 or else in the levels 0, 1 and 2."""

    parts: list[Part]
    notes: list[str]
    span: Span  # the scale that the files had
    are_levels: bool = False
