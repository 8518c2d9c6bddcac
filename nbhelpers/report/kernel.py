"""One kernel that serves many notebooks, as seen from outside. warm.py is its inside."""

import os
import sys
import tempfile
from pathlib import Path
from subprocess import DEVNULL
from typing import Self

from jupyter_client import AsyncKernelClient, AsyncKernelManager
from jupyter_client.kernelspec import KernelSpec
from jupyter_core.utils import run_sync
from traitlets import Type

START = """
from nbhelpers.report import speed_up_own_process; speed_up_own_process()
from nbhelpers.report import warm; warm.start()
"""
RESET = "from nbhelpers.report import warm; warm.reset()"
COMMAND = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
FLAGS = ["--HistoryManager.enabled=False", "-c", START]
LONGEST_SOCKET_NAME = 100  # in bytes


class _ShellChannel(AsyncKernelClient.shell_channel_class.default_value):  # type: ignore
    """The base class has another name in each version of jupyter_client."""

    def send(self, message: dict) -> None:
        """An Output widget sends while a reply is awaited, which can swallow the reply's signal."""
        super().send(message)
        self.socket.events  # noqa: B018  # reading this wakes whoever waits for a message


class _Connection(AsyncKernelClient):
    """Opened once for all of a kernel's notebooks, since the handshake takes 0.2 s."""

    shell_channel_class = Type(_ShellChannel)
    ready = False

    def start_channels(self, *_: bool, **__: bool) -> None:
        super().start_channels(hb=False)

    async def wait_for_ready(self, timeout: float | None = None) -> None:
        """For as long as the process lives: on a slow disk, its imports may take minutes."""
        if not self.ready:
            await super().wait_for_ready(timeout=None)
        self.ready = True


class Kernel(AsyncKernelManager):
    kernel_spec = KernelSpec(argv=COMMAND + FLAGS)  # not any "python3" on Jupyter's search path
    connection: _Connection

    @classmethod
    def launch(cls, scratch: str, env: dict[str, str]) -> Self:
        name = tempfile.mkdtemp(prefix="", dir=scratch)
        kernel = cls(connection_file=f"{name}.json")
        if os.name == "posix" and len(os.fsencode(name)) < LONGEST_SOCKET_NAME:
            kernel.transport = "ipc"  # parallel kernels would race for TCP ports
            kernel.ip = name
        # A notebook keeps its own errors. The rest is noise from a kernel that is stopping.
        run_sync(kernel.start_kernel)(env=env, cwd=scratch, stderr=DEVNULL)
        kernel.connection = _Connection(parent=kernel, **kernel.get_connection_info(session=True))
        return kernel

    def client(self, **_: object) -> _Connection:  # type: ignore[override]
        return self.connection

    def change_folder(self, folder: Path) -> None:
        self._tell(f"__import__('os').chdir({str(folder.absolute())!r})")

    def forget_notebook(self) -> None:
        self._tell(RESET)

    def stop_gently(self) -> None:
        """So that the files which a notebook left open are closed."""
        run_sync(self.shutdown_kernel)()

    def kill(self) -> None:
        if process := getattr(self.provisioner, "process", None):
            process.kill()
            process.wait()

    def disconnect(self) -> None:
        self.connection.stop_channels()
        self.context.destroy(linger=0)

    def _tell(self, code: str) -> None:
        self.connection.execute(code, silent=True, stop_on_error=False)
