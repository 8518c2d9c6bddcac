"""Helpers shared by the benchmarks. Run each benchmark alone on an idle machine."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from nbhelpers.data.builtin import data_folder

ROOT = Path(__file__).parents[1]


def best_time(work: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


@contextmanager
def checked_out(commit: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=folder, check=True)
        yield Path(folder)


def peak_megabytes(setup: str, work: str, source: Path = ROOT) -> float:
    return measured(setup, work, source)[1]


def measured(setup: str, work: str, source: Path) -> list[float]:
    """The seconds that `work` takes, and the megabytes that it adds, in a new process (Linux)."""
    program = f"""
import re, time
from pathlib import Path
def kilobytes(field):
    return int(re.search(field + r":\\s+(\\d+)", Path("/proc/self/status").read_text())[1])
{setup}
Path("/proc/self/clear_refs").write_text("5")  # resets the peak
before, start = kilobytes("VmRSS"), time.perf_counter()
{work}
print(time.perf_counter() - start, (kilobytes("VmHWM") - before) / 1024)
"""
    env = os.environ | {"PYTHONPATH": str(source), "NBHELPERS_DATA": str(data_folder())}
    output = subprocess.check_output([sys.executable, "-P", "-c", program], env=env)
    return [float(number) for number in output.split()]


def print_table(rows: list[dict[str, object]]) -> None:
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:,.1f}".format), flush=True)
