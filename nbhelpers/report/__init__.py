"""From notebooks to files: run them, export them, and put the results in place."""

import sys

FORMATS = ("html", "pdf")
CODE = ("hidden", "inline", "appendix")

# nbformat's jsonschema imports this if it can, which takes a second, for a check it never makes.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
