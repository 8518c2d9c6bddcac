"""The exceptions that the command line prints without a traceback."""

from pathlib import Path


class InputError(ValueError):
    """Something that the user can mend. The message names the cause."""


class NotebookFailed(Exception):
    def __init__(self, cause: str, notebook: Path) -> None:
        super().__init__(cause)
        self.notebook = notebook
