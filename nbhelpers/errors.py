"""The exceptions that the command line prints without a traceback."""


class InputError(ValueError):
    """Something that the user can mend. The message names the cause."""


class NotebookFailed(Exception):
    """Its arguments are the cause, and the notebook as far as it ran."""
