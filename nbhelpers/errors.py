"""The exceptions that the command line prints without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something that the user can mend. The message names the cause."""


class NotebookFailed(Exception):
    """Its arguments are the cause, and the notebook as far as it ran."""


@contextmanager
def refusing(*kinds: type[Exception], message: str = "") -> Iterator[None]:
    """Errors of these kinds become an InputError, by default in their own words."""
    try:
        yield
    except kinds as error:
        raise InputError(message or str(error)) from None
