"""The exceptions that the command line prints without a traceback."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something that the user can fix. The message names the cause."""


class NotebookFailed(Exception):
    """Its arguments are the cause, and the notebook as far as it ran."""


@contextmanager
def refusing(
    *kinds: type[BaseException], message: str | Callable[..., str] = str
) -> Iterator[None]:
    """Errors of these kinds become an InputError. `message` may be a function of the error."""
    try:
        yield
    except kinds as error:
        if isinstance(error, InputError | MemoryError) and type(error) not in kinds:
            raise  # these say what is wrong already
        raise InputError(message(error) if callable(message) else message) from error
