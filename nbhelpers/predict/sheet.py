"""The sheet of `predict --show`: each picture, beside what the model saw of it."""

import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from ..data.formats.unlabelled import Seen
from ..data.grey import LEVEL_INK
from ..errors import InputError
from ..images import BLACK
from ..writing import check_writable, whole_file

MOST = 200  # images
SIDE, GAP = 112, 4  # pixels
COLUMNS, INCHES = 5, 1.5
LONGEST_NAME = 20
WHITE, MARGIN = 255, 225
MAKER = "nbhelpers predict --show"


def check_path(path: Path) -> None:
    """A slip on the command line must not cost the user a picture."""
    if path.suffix.lower() != ".png":
        raise InputError(f"--show writes a PNG. Give a name such as seen.png, not {path}.")
    if path.exists() and not _is_sheet(path):
        raise InputError(f"{path}: exists and is not from --show, so it is kept. Name another.")
    check_writable(path)


def thumbnail(grey: np.ndarray) -> np.ndarray:
    size = [max(1, round(SIDE * side / max(grey.shape))) for side in grey.shape[::-1]]
    small = np.asarray(Image.fromarray(grey).resize(size, Image.Resampling.BOX))
    square = np.full((SIDE, SIDE), MARGIN, np.uint8)
    square[: len(small), : small.shape[1]] = small
    return square


def write(path: Path, seen: Sequence[Seen], images: np.ndarray, table: pd.DataFrame) -> None:
    """`images` and `table` have a row for each that could be read. `stored` are thumbnails."""
    from ..plots.base import png  # only now is matplotlib needed
    from ..plots.colours import RED
    from ..plots.labels import label
    from ..plots.tiles import Tile, draw_tiles

    tiles = []
    rows = zip(images, table.itertuples(), strict=True)
    for each in seen[:MOST]:
        image, verdict, is_red = None, "not read", True
        if each.ink is not None:
            image, row = next(rows)
            remark = "unsure" if row.unsure else f"{row.confidence:.2f}"
            verdict, is_red = f"{label(row.predicted, 12)} ({remark})", row.unsure
        caption = f"{label(Path(each.name).name, LONGEST_NAME)}\n{verdict}"
        tiles.append(Tile(_pair(each.stored, image), caption, colour=RED if is_red else "black"))

    drawing = png(draw_tiles(tiles, min(COLUMNS, len(tiles)), INCHES, None), dpi=170)
    notes = PngInfo()
    notes.add_text("Software", MAKER)
    with whole_file(path) as file:
        Image.open(io.BytesIO(drawing)).save(file, "PNG", pnginfo=notes)


def _pair(stored: np.ndarray | None, image: np.ndarray | None) -> np.ndarray:
    """As ink, which is what a tile shows."""
    pair = np.full((SIDE, 2 * SIDE + GAP), MARGIN, np.uint8)
    if stored is not None:
        pair[:, :SIDE] = stored
    if image is not None:
        ink = LEVEL_INK[image] if image.max() <= BLACK else image
        pair[:, -SIDE:] = thumbnail(WHITE - ink)
    return WHITE - pair


def _is_sheet(path: Path) -> bool:
    with suppress(OSError, Image.DecompressionBombError), Image.open(path) as picture:
        return picture.info.get("Software") == MAKER
    return False
