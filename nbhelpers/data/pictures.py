"""A folder of pictures for each class, under train/ and test/ or else split by seed."""

import warnings
from collections import Counter
from itertools import takewhile
from pathlib import PurePath

import numpy as np

from ..errors import InputError
from .dataset import MAX_SIDE, check_bytes, check_classes, check_size
from .files import File
from .grey import Shape, border
from .roles import role

ENDINGS = (".png", ".jpg", ".jpeg", ".jfif", ".jpe", ".bmp", ".gif", ".tif", ".tiff", ".webp")
NETPBM = (".pbm", ".pgm", ".ppm", ".pnm")
DOCUMENTS = (".txt", ".md", ".csv", ".json", ".xml", ".html", ".py", ".ipynb", ".yaml", ".npy")
FORMATS = ["PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM"]
MAX_RESIZED_PIXELS = 50_000_000


def is_picture(file: File) -> bool:
    return file.name.endswith(ENDINGS + NETPBM)


def arrange(files: list[File]) -> tuple[list[list[File]], list[str]]:
    """The training pictures and any test pictures, and notes on what is left unread."""
    pictures = list(filter(is_picture, files))
    levels = zip(*(file.parts[:-2] for file in pictures), strict=False)
    depth = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))  # shared folders
    split = {name: role(name)[0] for name in {file.parts[depth] for file in pictures}}
    classed = {split[file.parts[depth]] for file in pictures if len(file.parts) > depth + 2}
    groups, notes = [pictures], []
    if divided := "training" in classed:
        wanted = ["training", *[name for name in ("test", "validation") if name in classed][:1]]
        groups = [[f for f in pictures if split[f.parts[depth]] == name] for name in wanted]
        notes = ["The validation folder is the test set."] * ("validation" in wanted)
    used = dict.fromkeys(file for group in groups for file in group)
    classless = not divided and "training" in split.values() and all(split.values())
    for file in used:
        if classless or len(file.parts) != depth + divided + 2:
            raise InputError(
                f"{file}: out of place. Pictures need a folder for each class: CLASS/, or "
                "train/CLASS/ and test/CLASS/."
            )
    check_classes(files[0].source, len(classes := {file.parts[-2] for file in used}))
    check_bytes(files[0].source, sum(file.size for file in used))
    homes = {file.parts[:-2] for file in used}
    unread: Counter[str] = Counter()
    for file in (file for file in files if file not in used):
        ending = PurePath(file.name).suffix or "a name with no ending"
        cause = "outside the classes in use" if is_picture(file) else f"{ending} is not read"
        in_class = len(file.parts) > 1 and file.parts[:-2] in homes
        if in_class and file.parts[-2] not in classes and ending not in DOCUMENTS:
            raise InputError(f"{file}: {cause}, so its class would vanish. Convert it to PNG.")
        folder = file.parts[:-1] if in_class else file.parts[:-1][: depth + 1]
        unread[f"{'/'.join(folder) or '.'}/ ({cause})"] += 1
    listed = "; ".join(f"{count:,} in {place}" for place, count in unread.most_common(20))
    return groups, notes + [f"Files not read, {unread.total():,} in all: {listed}."] * bool(unread)


def read_picture(file: File, count: int, shape: Shape | None, small: bool = False) -> np.ndarray:
    """Grey values: uint8, or float32 for deeper pictures. `small` shrinks a large one."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    with file.open() as stream, warnings.catch_warnings(action="ignore"):
        try:
            opened = Image.open(stream, formats=FORMATS)
        except UnidentifiedImageError:
            raise ValueError("no picture format matches it") from None
        except Image.DecompressionBombError as error:
            raise InputError(f"{file}: {error}") from None
        check_size(file, count, shape or opened.size[::-1], " --shape ROWSxCOLUMNS shrinks them.")
        if opened.width * opened.height > MAX_RESIZED_PIXELS:
            raise InputError(f"{file}: more pixels than the limit of {MAX_RESIZED_PIXELS:,}.")
        picture = ImageOps.exif_transpose(opened)
        if picture.mode[0] in "IF":  # convert("L") would clip these, not scale them
            picture = Image.fromarray(np.asarray_chkfinite(picture, np.float32))
        elif picture.has_transparency_data:
            grey, alpha = picture.convert("RGBA").convert("LA").split()
            values, weights = np.asarray(grey), np.asarray(alpha)
            floating = (border(weights) < 128).mean() > 0.5 and weights.any()
            dark = np.average(values, weights=weights) < 128 if floating else None
            white = np.median(border(values)) > 127 if dark is None else dark
            picture = Image.composite(grey, Image.new("L", grey.size, 255 * int(white)), alpha)
        else:
            picture = picture.convert("L")
        if small:
            picture.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.BOX)
        return np.asarray(picture)
