"""Run notebooks with papermill, in this very Python, and leave no kernel behind."""

import os
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any, Self, TypeVar

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

from ..data.builtin import data_folder
from ..data.cache import cache_folder
from ..errors import NotebookFailed

T = TypeVar("T")
# jupyter_client interrupts a kernel before it stops it, which the kernel may log as an error.
KERNEL_FLAGS = ["--HistoryManager.enabled=False", "--Application.log_level=CRITICAL"]
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


class Kernels:
    """A pool of `jobs` threads that drive kernels. Leaving its `with` block kills them all."""

    def __init__(self, jobs: int = 1) -> None:
        self.threads = ThreadPoolExecutor(jobs)
        self.scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.managers: list[AsyncKernelManager] = []
        self.stopping = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping = True
        self.threads.shutdown(wait=False, cancel_futures=True)
        for manager in self.managers:
            _kill(manager)
        self.threads.shutdown()
        self.scratch.cleanup()

    def each(self, jobs: Sequence[Callable[[], T]]) -> Iterator[T]:
        """The jobs' results, as they finish."""
        return (future.result() for future in as_completed([*map(self.threads.submit, jobs)]))

    def run_alone(self, source: Path, target: Path, **options: Any) -> None:
        """As run, but from the main thread, where nbclient would take over Ctrl-C."""
        self.threads.submit(self.run, source, target, **options).result()

    def run(self, source: Path, target: Path, cwd: Path | None = None, **parameters: Any) -> None:
        """Execute a notebook into `target`, by default in its folder. Call this from a job."""
        target.parent.mkdir(parents=True, exist_ok=True)
        paths = [str(path).replace("{", "{{").replace("}", "}}") for path in (source, target)]
        try:
            notebook = papermill.execute_notebook(
                *paths,
                parameters,
                kernel_name=KERNEL["name"],
                language="python",
                kernel_manager_class=self._manager_class(),
                resources={"metadata": {"path": str(cwd or target.parent)}},
                request_save_on_cell_execute=False,
                progress_bar=False,
                shutdown_kernel="immediate" if parameters else "graceful",
            )
        except papermill.PapermillExecutionError as error:
            raise NotebookFailed(f"{error.ename}: {error.evalue}", target) from error
        except RuntimeError as error:  # nbclient's word for a kernel that died or never started
            papermill.execute_notebook(*paths, parameters, prepare_only=True, language="python")
            raise NotebookFailed(f"{error} (killed, or out of memory?)", target) from error
        del notebook.metadata["papermill"]  # it holds local paths
        notebook.metadata["kernelspec"] = KERNEL
        nbformat.write(notebook, target)

    def _manager_class(self) -> type[AsyncKernelManager]:
        pool, scratch = self, Path(self.scratch.name)
        spec = KernelSpec(
            argv=[
                sys.executable,
                "-m",
                "ipykernel_launcher",
                "-f",
                "{connection_file}",
                *KERNEL_FLAGS,
            ],
            language="python",
        )
        environment = os.environ | {
            "IPYTHONDIR": str(scratch),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "NBHELPERS_CACHE": str(cache_folder()),
            "NBHELPERS_DATA": str(data_folder()),
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }

        class OwnKernel(AsyncKernelManager):
            kernel_spec = spec  # not whichever "python3" Jupyter's search path holds

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                socket = str(scratch / uuid.uuid4().hex[:8])
                if os.name == "posix" and len(os.fsencode(socket)) < 100:
                    self.transport, self.ip = "ipc", socket  # parallel kernels race for TCP ports
                pool.managers.append(self)
                await super().start_kernel(**options | {"env": environment})
                if pool.stopping:
                    _kill(self)

        return OwnKernel


def _kill(manager: AsyncKernelManager) -> None:
    if process := getattr(manager.provisioner, "process", None):
        process.kill()
