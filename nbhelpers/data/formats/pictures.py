"""Picture files as grey values."""

import warnings
from collections.abc import Iterator

import numpy as np
from PIL import ExifTags, Image

from ...errors import InputError
from ..files import File
from ..grey import Shape, Span, border, overflows, scaled, span_of
from ..limits import MAX_PHOTO, check_limit, check_size
from ..photo.colour import along_strongest_colour

FORMATS = ["PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM"]
FIT = " --shape ROWSxCOLUMNS fits all pictures into one size."
ENOUGH = (700, 700)  # a JPEG that is several times as large is decoded at a fraction of its size
MIDDLE = 128  # of grey, and of opacity
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def read_pages(
    file: File, shape: Shape | None, count: int = 1, of_a_digit: bool = False
) -> Iterator[tuple[str, np.ndarray]]:
    """Each page's grey, and what its name adds to the file's: ":2", or nothing for an only page.

    `count` is the number of pictures that are read along with this one.
    """
    with file.open() as stream:
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(stream, formats=FORMATS)
            # A phone's JPEG (MPO) may carry a preview or a depth map, which is no second image.
            pages = 1 if picture.format == "MPO" else getattr(picture, "n_frames", 1)
        if pages > 1 and picture.format != "TIFF":
            raise InputError(f"{file}: an animation. Save each of its frames as a picture.")
        for page in range(pages):
            picture.seek(page)
            check_size(file, max(count, pages), shape or picture.size[::-1], FIT)
            check_limit(file, picture.width * picture.height, MAX_PHOTO, "pixels")
            if min(picture.size) >= 2 * ENOUGH[0]:
                picture.draft(None if of_a_digit else "L", ENOUGH)
            yield f":{page + 1}" if pages > 1 else "", as_grey(picture, of_a_digit)


def as_grey(picture: Image.Image, of_a_digit: bool = False) -> np.ndarray:
    """Upright, and uint8, or float32 for a deeper picture."""
    with warnings.catch_warnings(action="ignore"):  # about tags that we do not use
        picture.load()  # which turns a TIFF upright
        orientation = picture.getexif().get(ExifTags.Base.Orientation)
    if orientation in UPRIGHT:  # exif_transpose would also rewrite the tags, and fail on a bad one
        picture = picture.transpose(UPRIGHT[orientation])
    if picture.mode[0] in "IF":  # convert("L") would clip these, not scale them
        return np.asarray_chkfinite(picture, np.float32)
    if picture.has_transparency_data:
        picture = _on_a_background(picture)
    if of_a_digit and picture.mode != "L":
        return along_strongest_colour(picture)
    return np.asarray(picture if picture.mode == "L" else picture.convert("L"))


def _on_a_background(picture: Image.Image) -> Image.Image:
    """What is transparent becomes white or black, whichever is not the ink."""
    picture = picture.convert("RGBA")
    grey, alpha = map(np.asarray, picture.convert("LA").split())
    if (border(alpha) < MIDDLE).mean() > 0.5 and alpha.any():
        white = np.average(grey, weights=alpha) < MIDDLE  # all that is opaque is ink
    else:
        white = np.median(border(grey)) >= MIDDLE
    background = Image.new("RGBA", picture.size, "white" if white else "black")
    return Image.alpha_composite(background, picture)


def in_bytes(grey: np.ndarray, span: Span) -> np.ndarray:
    """A deep picture takes the training pictures' scale if it is on it, and else its own."""
    if grey.dtype == np.uint8:
        return grey
    low, high = float(grey.min()), float(grey.max())
    if overflows(low, high, span) or high <= 1:
        span = span_of(low, high)
    return scaled(grey[None], span)[0]


def fitted(grey: np.ndarray, shape: Shape) -> np.ndarray:
    """As large as fits into the shape, unstretched. The usual grey of its border fills the rest."""
    if grey.shape == shape:
        return grey
    factor = min(shape[0] / grey.shape[0], shape[1] / grey.shape[1])
    rows, columns = (max(1, round(side * factor)) for side in grey.shape)
    resized = Image.fromarray(grey).resize((columns, rows), Image.Resampling.BOX)
    canvas = Image.new("L", shape[::-1], int(np.median(border(grey))))
    canvas.paste(resized, ((shape[1] - columns) // 2, (shape[0] - rows) // 2))
    return np.asarray(canvas)
