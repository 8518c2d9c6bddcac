"""Start sooner. This changes the whole process, so it is only for the command and its kernels."""

import atexit
import gc
import sys

OBJECTS_PER_COLLECTION = 1_000_000  # more than the imports make


def speed_up_own_process() -> None:
    # Searching the libraries for garbage would take a fifth of the start, and most of the exit.
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)
    # nbformat's jsonschema imports this if it can, which takes a second, and never uses it.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
