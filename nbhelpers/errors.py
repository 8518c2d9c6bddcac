"""The exceptions that the command line prints without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """Something that the user can mend. The message names the cause."""


class NotebookFailed(Exception):
    def __init__(self, cause: str, notebook: Path) -> None:
        self.cause, self.notebook = cause, notebook

    def __str__(self) -> str:
        return f"A notebook failed: {self.cause}\nIt is kept as {self.notebook}"


@contextmanager
def as_input_error() -> Iterator[None]:
    """For a library's own checks of what the user gave."""
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from None
