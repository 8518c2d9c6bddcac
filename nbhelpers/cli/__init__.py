"""The nbhelpers command. It imports only the subcommand that is used, and so starts at once."""

import io
import os
import signal
import sys
from argparse import Namespace
from functools import partial
from importlib import import_module

from ..errors import InputError, NotebookFailed, refusing
from ..report import speed_up_own_process
from .arguments import parse_arguments
from .exit_codes import FAILED, INTERRUPTED, REFUSED

# A subcommand is a function of its name, in the module of its name or in the one given here.
MODULES = {"lessons": "report", "export": "report", "train": "predict"}


def main(argv: list[str] | None = None) -> int:
    speed_up_own_process()
    interrupts: list[int] = []
    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGTERM", "SIGALRM"):  # Windows lacks the last
            signal.signal(number, partial(_interrupt, interrupts))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for code pages that lack a sign
    try:
        return run(parse_arguments(argv))
    except (InputError, NotebookFailed, OSError, MemoryError) as error:
        message = "Out of memory." if isinstance(error, MemoryError) else error
        if not interrupts:
            print(f"nbhelpers: {message}", file=sys.stderr)
        return REFUSED if isinstance(error, InputError) else FAILED
    finally:
        if interrupts:  # whatever error it has become, as in an import that was cut short
            print("nbhelpers: Interrupted.", file=sys.stderr, flush=True)
            os._exit(INTERRUPTED)  # all is cleaned up, and a half-imported library may crash exit


def run(args: Namespace) -> int:
    module = import_module("." + MODULES.get(args.command, args.command), __name__)
    with refusing(SystemExit, message="Your own code called sys.exit, so nothing was written."):
        return getattr(module, args.command)(args)


def _interrupt(interrupts: list[int], number: int, _: object) -> None:
    """Raise KeyboardInterrupt, and again on a timer, since a library may swallow it."""
    interrupts.append(number)
    sys.unraisablehook = lambda _: None
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, 0.1)
    if len(interrupts) == 1 or not sys.exception():  # a repeat lets the cleaning up finish
        raise KeyboardInterrupt
