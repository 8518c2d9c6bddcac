"""Work is done, and timed, on one thread. On a busy machine, more would be far slower."""

import os
from collections.abc import Callable
from functools import cache, wraps
from time import perf_counter, thread_time
from typing import ParamSpec, TypeVar

from threadpoolctl import ThreadpoolController

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Processor time leaves out other programs' work, but Windows counts it in steps of 16 ms.
clock = perf_counter if os.name == "nt" else thread_time
_libraries = cache(ThreadpoolController)  # finding them takes milliseconds


def one_thread(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Limit the linear algebra libraries to one thread while the function runs."""

    @wraps(work)
    def limited(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with _libraries().limit(limits=1, user_api="blas"):
            return work(*args, **kwargs)

    return limited
