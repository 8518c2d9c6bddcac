"""Run notebooks side by side, in warm kernels of this very Python, and leave none behind."""

import os
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from jupyter_core.utils import ensure_event_loop

from .kernel import Kernel


class Kernels(AbstractContextManager["Kernels"]):
    """`jobs` threads, each with a kernel of its own. Leaving the `with` block kills them all."""

    def __init__(self, jobs: int = 1, env: dict[str, str] | None = None) -> None:
        self.jobs = jobs
        self.threads = ThreadPoolExecutor(jobs, initializer=ensure_event_loop, initargs=(True,))
        self.scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.env = _environment(env or {}, self.scratch.name)
        self.started: list[Kernel] = []
        self.of_thread = threading.local()  # a kernel's sockets belong to one thread's event loop
        self.stopping = False

    def __exit__(self, *_: object) -> None:
        self.stopping = True
        self.threads.shutdown(wait=False, cancel_futures=True)
        for kernel in self.started:
            kernel.kill()
        self.threads.shutdown()
        for kernel in self.started:
            kernel.disconnect()
        self.scratch.cleanup()

    def warm(self) -> None:
        """Launch as many kernels as there are spare cores. They import in the background."""
        spare_cores = max(1, (os.cpu_count() or 1) - 1)
        launches = [self.threads.submit(self._kernel) for _ in range(min(self.jobs, spare_cores))]
        for launch in launches:
            launch.result()

    def run(
        self, source: Path, target: Path, cwd: Path, own: bool, **values: object
    ) -> Future[None]:
        """Start a notebook with these parameters. `own` code, the user's, ends its kernel's use."""
        if not self.started:
            self.warm()
        from .execute import execute  # slow, so a kernel starts first

        target.parent.mkdir(parents=True, exist_ok=True)  # it may be `cwd` too
        job = partial(execute, source.absolute(), target, values)
        return self.threads.submit(self._run, job, cwd, own)

    def _run(self, job: Callable[[Kernel], None], cwd: Path, own: bool) -> None:
        kernel = self._kernel()
        self.of_thread.kernel = None  # after a failure, it is not used again
        kernel.change_folder(cwd)
        job(kernel)
        if own:
            kernel.stop_gently()
        else:
            kernel.forget_notebook()
            self.of_thread.kernel = kernel

    def _kernel(self) -> Kernel:
        """This thread's kernel, which is launched if there is none."""
        if not getattr(self.of_thread, "kernel", None):
            self.of_thread.kernel = Kernel.launch(self.scratch.name, self.env)
            self.started.append(self.of_thread.kernel)
            if self.stopping:
                self.of_thread.kernel.kill()
        return self.of_thread.kernel


def _environment(extra: dict[str, str], scratch: str) -> dict[str, str]:
    env = {**os.environ, **extra}
    env["IPYTHONDIR"] = scratch  # so that no start-up file of the user's runs
    env["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    env["OMP_NUM_THREADS"] = env["OPENBLAS_NUM_THREADS"] = "1"
    env["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # or ipykernel 6 prints a warning
    for name in "NBHELPERS_CACHE", "NBHELPERS_DATA":  # a kernel works in another folder
        if env.get(name):
            env[name] = str(Path(env[name]).expanduser().absolute())
    return env
