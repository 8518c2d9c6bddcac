"""The exceptions that the command line prints without a traceback."""

from pathlib import Path


class InputError(ValueError):
    """Something that the user can mend. The message names the cause."""


class NotebookFailed(Exception):
    def __init__(self, cause: str, notebook: Path) -> None:
        self.cause, self.notebook = cause, notebook

    def __str__(self) -> str:
        return f"A notebook failed: {self.cause}\nIt is kept as {self.notebook}"
