"""Helpers shared by the benchmarks. Run each benchmark alone on an idle machine."""

import subprocess
import sys
import time
from collections.abc import Callable

import pandas as pd


def best_time(work: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes(setup: str, work: str) -> float:
    """How far `work` raises resident memory above what `setup` left, in a new process (Linux)."""
    program = f"""
import re
from pathlib import Path
def kilobytes(field):
    return int(re.search(field + r":\\s+(\\d+)", Path("/proc/self/status").read_text())[1])
{setup}
Path("/proc/self/clear_refs").write_text("5")  # resets the peak
before = kilobytes("VmRSS")
{work}
print((kilobytes("VmHWM") - before) / 1024)
"""
    return float(subprocess.check_output([sys.executable, "-c", program]))


def print_table(rows: list[dict[str, object]]) -> None:
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:,.1f}".format), flush=True)
