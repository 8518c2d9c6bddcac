"""load_images: new images, without labels, brought into the form of a model's training images."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice, repeat
from typing import Any

import numpy as np

from ..errors import InputError
from .dataset import Form
from .faults import FAULTS
from .formats.pictures import fitted
from .formats.unlabelled import NewImages, Seen, read_unlabelled
from .grey import BATCH
from .load import load_dataset
from .size import OTHER_MARGIN, differs_in_size

NO_DIGIT = "the image is blank, too faint or too cluttered."


def load_images(source: NewImages, like: object, *, label_column: str | None = None) -> np.ndarray:
    """Images of shape (n, rows, columns), as a model that was trained on `like` takes them.

    source: a picture, a folder or zip of pictures, a table, a course-format image file, a list of
    such paths, or an array of grey values. Digits are scaled and centred as MNIST's were.
    like: a data set, which gives levels; or a run or a loaded model, which gives what it reads.
    label_column: a table's column of labels, which is left out.
    """
    form = _form_of(like)
    seen = [(each.ink, each.error) for each in read_each(source, form, label_column)]
    if errors := [str(error) for _, error in seen if error]:
        raise InputError("\n".join(errors))
    return form.for_model(np.array([ink for ink, _ in seen]))


def _form_of(like: Any) -> Form:
    """The form of the images that a model, a run or a data set takes."""
    if hasattr(like, "form_"):
        return like.form_
    if hasattr(like, "model"):
        return replace(like.data.form, grey=getattr(like.model, "fitted_on_grey_", False))
    if hasattr(like, "predict"):
        raise InputError(
            "This model does not know its images' form. Give like=its data set or run."
        )
    return load_dataset(like).form


def read_each(source: NewImages, form: Form, label_column: str | None = None) -> Iterator[Seen]:
    """Each image of the source in turn. Only a few are in memory at a time."""
    for (size, is_settled), alike in groupby(read_unlabelled(source, form, label_column), _kind):
        if is_settled:
            yield from alike
            continue
        while batch := list(islice(alike, 1 + BATCH // math.prod(size))):
            grey = np.array([seen.stored for seen in batch])
            results = _digits(grey, form) if form.kind == "digits" else _inks(grey, form)
            for seen, result in zip(batch, results, strict=True):
                if isinstance(result, str):
                    yield seen._replace(error=InputError(f"{seen.name}: {result}"))
                else:
                    yield seen._replace(ink=result)


def _kind(seen: Seen) -> tuple[tuple[int, ...], bool]:
    """An image's size, and whether it has its ink or its error already."""
    if seen.stored is None:
        return (), True
    return seen.stored.shape, seen.ink is not None


def _inks(grey: np.ndarray, form: Form) -> Iterator[np.ndarray | str]:
    """For each image its ink, or what is wrong with it."""
    must_resize = grey.shape[1:] != form.shape
    images = [fitted(image, form.shape) for image in grey] if must_resize else grey
    ink = form.reading.read(images, form.shape)
    for image, fault in zip(ink.images, ink.faults.tolist(), strict=True):
        if fault:
            yield f"the image {FAULTS[fault]}."
        elif must_resize and differs_in_size(image, form.reading.size):
            yield f"the image {OTHER_MARGIN}."
        else:
            yield image


def _digits(grey: np.ndarray, form: Form) -> Iterator[np.ndarray | str]:
    """What the rule does not bring into MNIST's form is taken for a picture of one digit."""
    from .photo.digit import is_centred, read_digit

    inks = _inks(grey, form) if grey.shape[1:] == form.shape else repeat("")
    for stored, ink in zip(grey, inks, strict=False):
        if not isinstance(ink, str) and is_centred(ink):
            yield ink
            continue
        try:
            digit = read_digit(stored.astype(np.float32))
        except InputError as cause:
            yield str(cause)
        else:
            yield NO_DIGIT if digit is None else digit
