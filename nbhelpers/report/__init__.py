"""From notebooks to files: run them, export them, and put the results in place."""

import atexit
import gc
import sys
from pathlib import Path

FORMATS = ("html", "pdf")
CODE = ("hidden", "inline", "appendix")
PACKAGE = Path(__file__).parents[1]
NOTEBOOKS = (PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent) / "notebooks"

# Searching the libraries for garbage would take a fifth of the start, and most of the exit.
gc.set_threshold(100_000)
atexit.register(gc.freeze)
# nbformat's jsonschema imports this if it can, which takes a second, for a check it never makes.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
