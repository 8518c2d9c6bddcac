"""Support for users' feature sets: loading them, placing their errors, finding what they read."""

import os
import sys
import traceback
from collections.abc import Callable
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..errors import refusing


def load_features(file: str, name: str) -> tuple[Any, dict[str, str]]:
    """A class's instance, and the sources of its file and of the neighbours that it imports."""
    # A batch lists its files in the environment, so that its notebooks need hold no path.
    listed = map(Path, os.environ.get("NBHELPERS_FEATURES", "").split(os.pathsep))
    path = next((path for path in listed if path.name == file), Path(file).expanduser().absolute())
    module = sys.modules[f"own {path.stem}"] = ModuleType(f"own {path.stem}")
    module.__file__, before, files = str(path), set(sys.modules), [path]
    sys.path.append(str(path.parent))
    try:
        with refusing(Exception, message=lambda error: located(module.__name__, path.name, error)):
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
            features = getattr(module, name, object)()
    finally:
        sys.path.remove(str(path.parent))
        for imported in sorted(set(sys.modules) - before):
            if (neighbour := path.with_name(f"{imported}.py")).is_file():
                files.append(neighbour)
                del sys.modules[imported]  # so that the next load sees any edit
    return features, {file.name: decode_source(file.read_bytes()) for file in files}


def located(module: str, where: str, error: Exception) -> str:
    """An error in a user's module, with its file and line."""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == module:
            where = f"{Path(frame.f_globals.get('__file__', 'the cell')).name}, line {line}"
    return f"{where}: {type(error).__name__}: {error}"


def probe(transform: Callable[[np.ndarray], np.ndarray], grid: np.ndarray) -> np.ndarray:
    """The pixels that each feature reads, found by redrawing one row or column at a time."""
    rng, (height, width) = np.random.default_rng(0), grid.shape
    lines = [grid // width == i for i in range(height)] + [grid % width == j for j in range(width)]
    reads: Any = False
    for density in np.linspace(0, 1, 40):
        image, redrawn = rng.binomial(2, [[[density]], [[0.4]]], (2, *grid.shape)).astype(np.uint8)
        reads = reads | (transform(np.where(lines, redrawn, image)) != transform(image[None]))
    boxes = [grid[np.ix_(read[:height], read[height:])] for read in reads.T]
    longest = max(box.size for box in boxes) or grid.size
    return np.array([np.resize(box if box.size else grid, longest) for box in boxes])
