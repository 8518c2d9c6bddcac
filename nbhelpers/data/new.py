"""load_images: new images, without labels, brought into a model's input format."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..errors import InputError
from .formats.pictures import fitted
from .formats.unlabelled import NewImages, Seen, check_label_column_is_used, read_unlabelled
from .load import load_dataset
from .photo.digit import is_centred, read_digit
from .preprocessing import InputFormat

NO_DIGIT = "the image is blank, too faint or too cluttered."
PIXELS_AT_ONCE = 2**19


def load_images(source: NewImages, like: object, *, label_column: str | None = None) -> np.ndarray:
    """Images of shape (n, rows, columns), as a model that was trained on `like` takes them.

    source: a picture, a folder or zip of pictures, a table, a course-format image file, a list of
    such paths, or an array of grey values. Digits are scaled and centred as MNIST's were.
    like: a data set, which gives levels; or a run or a loaded model, which gives what it reads.
    label_column: a table's column of labels, which is left out.
    """
    check_label_column_is_used(source, label_column)
    wanted = _input_format(like)
    inks, errors = [], []
    for seen in read_each(source, wanted, label_column):
        inks.append(seen.ink)
        if seen.error:
            errors.append(str(seen.error))
    if errors:
        raise InputError("\n".join(errors))
    return wanted.for_model(np.array(inks))


def _input_format(like: object) -> InputFormat:
    if hasattr(like, "input_format"):
        return like.input_format
    if hasattr(like, "model") and hasattr(like, "data"):
        return replace(like.data.input_format, grey=getattr(like.model, "fitted_on_grey_", False))
    if hasattr(like, "predict"):
        raise InputError("This model does not know its images. Give like=its data set or run.")
    return load_dataset(like).input_format  # type: ignore[arg-type]


def read_each(
    source: NewImages, wanted: InputFormat, label_column: str | None = None
) -> Iterator[Seen]:
    """Each image of the source in turn, with its ink or its error."""
    images = read_unlabelled(source, wanted, label_column)
    while batch := _next_batch(images):
        unread = [seen.stored for seen in batch if seen.stored is not None and seen.ink is None]
        inks = _inks(unread, wanted)
        for seen in batch:
            if seen.stored is None or seen.ink is not None:
                yield seen
            elif (ink := next(inks)) is None:
                yield seen._replace(error=InputError(f"{seen.name}: {NO_DIGIT}"))
            else:
                yield seen._replace(ink=ink)


def _next_batch(images: Iterator[Seen]) -> list[Seen]:
    """Many small images, or one large one."""
    batch, pixels = [], 0
    for seen in images:
        batch.append(seen)
        pixels += 0 if seen.stored is None else seen.stored.size
        if pixels > PIXELS_AT_ONCE:
            break
    return batch


def _inks(greys: list[np.ndarray], wanted: InputFormat) -> Iterator[np.ndarray | None]:
    """For digits, an image that is not yet in MNIST's format is a picture of one digit."""
    resized = np.array([fitted(grey, wanted.shape) for grey in greys])
    for grey, ink in zip(greys, wanted.preprocessing.new_ink(resized), strict=True):
        is_ready = wanted.kind != "digits" or (grey.shape == wanted.shape and is_centred(ink))
        yield ink if is_ready else read_digit(grey)
