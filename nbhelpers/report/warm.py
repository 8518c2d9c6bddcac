"""Runs inside a kernel: do the slow imports once, and forget each notebook when it has ended."""

import gc
import os
from pathlib import Path

import matplotlib
from IPython import get_ipython

from .. import story  # noqa: F401
from ..analysis import evidence, study  # noqa: F401
from ..plots import charts, images  # noqa: F401

OBJECTS_PER_COLLECTION = 100_000  # fewer than at the start, since old figures hold much memory
FIRST_FOLDER = Path.cwd()
FIRST_STYLE = dict(matplotlib.rcParams.copy())
del FIRST_STYLE["interactive"]  # pyplot sets it only once, and without it shows no figure


def start() -> None:
    gc.freeze()  # or every reset would search the libraries for garbage
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    reset()


def reset() -> None:
    """Enough for our own notebooks. A kernel that has run a user's code is not used again."""
    get_ipython().reset()
    get_ipython().displayhook.flush()  # defines _ again
    os.chdir(FIRST_FOLDER)
    matplotlib.rcParams.update(FIRST_STYLE)
