"""From notebooks to files: run them, export them, and put the results in place."""

import os.path
from pathlib import Path

from .startup import speed_up_own_process as speed_up_own_process

FORMATS = ("html", "pdf")
CODE = ("hidden", "inline", "appendix")
PACKAGE = Path(__file__).parents[1]
INSTALLED = (PACKAGE / "notebooks").is_dir()
NOTEBOOKS = (PACKAGE if INSTALLED else PACKAGE.parent) / "notebooks"


def is_file_in(folder: Path, name: str) -> bool:
    """A name that a notebook or a ledger gives must not lead out of its folder."""
    # Not pathlib's own methods: the file may be a link, and the name too long for a file's.
    file = Path(os.path.abspath(folder / name))  # noqa: PTH100
    return file.is_relative_to(os.path.abspath(folder)) and os.path.isfile(file)  # noqa: PTH100, PTH113
