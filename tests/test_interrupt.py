"""Ctrl-C can strike anywhere. Each case makes it strike in one awkward place."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

PROGRAM = """
import atexit, contextlib, os, signal, time
from nbhelpers import cli

def ctrl_c():
    signal.raise_signal(signal.SIGINT)

class Finalised:
    def __del__(self):
        ctrl_c()

def in_generated_code():
    exec("ctrl_c()")  # as in an import that makes a dataclass

def in_a_finaliser():
    Finalised()

def swallowed():
    with contextlib.suppress(BaseException):
        ctrl_c()

def turned_into_another_error():
    try:
        ctrl_c()
    except BaseException:
        raise ImportError from None

def with_a_library_left_broken():
    atexit.register(os.abort)
    ctrl_c()

def download(_):
    try:
        {place}()
        time.sleep(20)
        print("went on", flush=True)
    finally:
        {cleaning}
        print("cleaned up", flush=True)

cli.run = download
raise SystemExit(cli.main(["download"]))
"""


@pytest.mark.parametrize("cleaning", ["pass", "ctrl_c()"])
@pytest.mark.parametrize(
    "place",
    [
        "ctrl_c",
        "in_generated_code",
        "in_a_finaliser",
        "swallowed",
        "turned_into_another_error",
        "with_a_library_left_broken",
    ],
)
def test_the_command_stops_cleans_up_and_says_so(tmp_path, place, cleaning):
    (tmp_path / "program.py").write_text(PROGRAM.format(place=place, cleaning=cleaning))
    command = [sys.executable, "-m", "program"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("cleaned up\n", "nbhelpers: Interrupted.\n")
    assert done.returncode == 130
