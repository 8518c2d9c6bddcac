"""From notebooks to files: run them, export them, and put the results in place."""

import sys
from pathlib import Path

FORMATS = ("html", "pdf")
CODE = ("hidden", "inline", "appendix")
PACKAGE = Path(__file__).parents[1]
NOTEBOOKS = (PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent) / "notebooks"

# nbformat's jsonschema imports this if it can, which takes a second, for a check it never makes.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
