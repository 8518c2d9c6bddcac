"""From notebooks to files: run them, export them, and put the results in place."""

FORMATS = ("html", "pdf")
