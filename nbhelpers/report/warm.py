"""Runs inside a kernel: do the slow imports once, and forget each notebook when it has ended."""

import gc
import os
import random
from pathlib import Path

import matplotlib
import numpy as np
from IPython import get_ipython
from matplotlib._pylab_helpers import Gcf

from .. import FEATURE_SETS, story  # noqa: F401
from ..analysis import evidence, study  # noqa: F401
from ..plots import charts, images  # noqa: F401

OBJECTS_PER_COLLECTION = 100_000  # fewer than at the start, since old figures hold much memory
FIRST_FOLDER = Path.cwd()
FIRST_FEATURE_SETS = dict(FEATURE_SETS)
FIRST_STYLE = dict(matplotlib.rcParams.copy())
del FIRST_STYLE["interactive"]  # pyplot sets it only once, and without it shows no figure


def start() -> None:
    gc.freeze()  # or every reset would search the libraries for garbage
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    reset()


def reset() -> None:
    get_ipython().reset()
    get_ipython().displayhook.flush()  # defines _ again
    os.chdir(FIRST_FOLDER)
    Gcf.destroy_all()  # pyplot.close("all"), without importing pyplot
    matplotlib.rcParams.update(FIRST_STYLE)
    FEATURE_SETS.clear()
    FEATURE_SETS.update(FIRST_FEATURE_SETS)
    random.seed()
    np.random.seed()
