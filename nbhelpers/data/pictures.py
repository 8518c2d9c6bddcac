"""A folder of pictures for each class, under train/ and test/ or else split by seed."""

import re
import warnings
from itertools import takewhile

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from ..errors import InputError
from .arrays import Thresholds, border, clear_ground, to_levels
from .dataset import Shape, Split, check_bytes, check_size, split_by_seed
from .files import File

ENDINGS = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp")
FORMATS = ["PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP"]
SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
MAX_RESIZED_PIXELS = 50_000_000


def read_pictures(
    files: list[File], shape: Shape | None, cuts: Thresholds, seed: int
) -> tuple[Split, Split, list[str]]:
    pictures, names, is_test = _arrange([file for file in files if file.name.endswith(ENDINGS)])
    check_bytes(str(files[0].source), sum(file.size for file in pictures))
    numbered = all(re.fullmatch(r"0|[1-9][0-9]{0,17}", name) for name in set(names))
    labels = np.array(names).astype(np.int64 if numbered else str)
    whole = Split(to_levels(_ink(pictures, shape), cuts), labels)
    unread = len(files) - len(pictures)
    notes = [f"Files not read, as no picture of a class: {unread:,}."] if unread else []
    if is_test.any():
        return whole[~is_test], whole[is_test], notes
    notes.append(f"A fifth of each class was held out for testing, with seed {seed}.")
    return *split_by_seed(whole, seed), notes


def _arrange(pictures: list[File]) -> tuple[list[File], list[str], np.ndarray]:
    """The pictures to read, with each one's class and whether it is for testing."""
    levels = zip(*(file.parts[:-2] for file in pictures), strict=False)
    depth = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))  # shared folders
    split = [SPLITS.get(file.parts[depth].lower()) for file in pictures]
    if divided := "train" in split and any(len(file.parts) > depth + 2 for file in pictures):
        pictures = [file for file, name in zip(pictures, split, strict=True) if name]
        depth += 1
    classless = not divided and {"train", "test"} <= set(split)
    for file in pictures:
        if classless or len(file.parts) != depth + 2:
            raise InputError(
                f"{file}: out of place. Pictures belong in CLASS/ folders, or in train/CLASS/ and "
                "test/CLASS/."
            )
    is_test = [divided and SPLITS[file.parts[-3].lower()] == "test" for file in pictures]
    return pictures, [file.parts[-2] for file in pictures], np.array(is_test)


def _ink(pictures: list[File], shape: Shape | None) -> np.ndarray:
    """Grey values with 0 for the background. A picture that is in doubt follows the others."""
    readings: list[np.ndarray] = []
    darkness = np.empty(len(pictures))
    for i, file in enumerate(pictures):
        both, darkness[i] = _read(file, len(pictures), shape)
        if readings and both.shape != readings[0].shape:
            raise InputError(
                "{}: {}×{} pixels, but {} has {}×{}. --shape ROWSxCOLUMNS resizes all.".format(
                    file, *both.shape[1:], pictures[0], *readings[0].shape[1:]
                )
            )
        readings.append(both)
    is_dark = np.where(abs(darkness - 0.5) >= 0.4, darkness, darkness.mean()) > 0.5
    return np.stack([both[int(dark)] for both, dark in zip(readings, is_dark, strict=True)])


def _read(file: File, count: int, shape: Shape | None) -> tuple[np.ndarray, float]:
    """The picture read as light ink and as dark ink, and how surely (0 to 1) the ink is dark."""
    with file.open() as stream, warnings.catch_warnings(action="ignore"):
        try:
            opened = Image.open(stream, formats=FORMATS)
        except UnidentifiedImageError:
            raise ValueError("no picture format matches it") from None
        except Image.DecompressionBombError as error:
            raise InputError(f"{file}: {error}") from None
        check_size(str(file), count, shape or opened.size[::-1])
        if opened.width * opened.height > MAX_RESIZED_PIXELS:
            raise InputError(f"{file}: more pixels than the limit of {MAX_RESIZED_PIXELS:,}.")
        picture = ImageOps.exif_transpose(opened)
        if picture.mode.startswith("I;16"):  # convert() would clip these, not scale them
            picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        grey, alpha = np.moveaxis(np.asarray(picture.convert("RGBA").convert("LA")), 2, 0)
    both = ((np.stack([grey, ~grey]) * alpha.astype(np.uint16) + 127) // 255).astype(np.uint8)
    if (border(alpha) < 128).mean() > 0.5:
        darkness = both[1].sum() / max(both.sum(), 1)
    else:
        darkness = (border(grey) > 127).mean()
    both = clear_ground(both)
    if shape:
        fitted = [ImageOps.pad(Image.fromarray(x), shape[::-1], Image.Resampling.BOX) for x in both]
        both = np.stack([np.asarray(x) for x in fitted])
    return both, darkness
