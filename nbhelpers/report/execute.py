"""Execute one notebook with papermill, and save it in a state that can be handed in."""

import ast
from functools import partial
from pathlib import Path

import papermill
from nbformat import NotebookNode, v4

from ..errors import NotebookFailed
from ..text import assignments
from .kernel import Kernel
from .messages import usage_error
from .privacy import make_private

KERNEL_SPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}


def execute(source: Path, target: Path, values: dict[str, object], kernel: Kernel) -> None:
    papermill.log.logger.disabled = True  # it would report each kernel that Ctrl-C stops
    run = partial(
        papermill.execute_notebook,
        _literal(source),
        _literal(target),
        values,
        kernel_name="python3",
        language="python",
        progress_bar=False,
    )
    try:
        run(km=kernel, request_save_on_cell_execute=False)
    except papermill.PapermillExecutionError as error:
        cause = _cause(error, _tidy(target, failed=True))
        raise NotebookFailed(
            f"{source.name}, at In [{error.exec_count}]: {cause}", target
        ) from error
    except RuntimeError as error:  # nbclient's word for a kernel that died or never started
        run(prepare_only=True)
        _tidy(target, failed=True)
        raise NotebookFailed(f"{error} (killed, or out of memory?)", target) from error
    _tidy(target, failed=False)


def _literal(path: Path) -> str:
    """papermill reads {name} in a path as a parameter."""
    return str(path).replace("{", "{{").replace("}", "}}")


def _tidy(path: Path, failed: bool) -> NotebookNode:
    notebook = v4.reads(path.read_text("utf-8"))  # without validating it a second time
    notebook.metadata.kernelspec = KERNEL_SPEC
    make_private(notebook, failed)
    if not failed:
        _merge_parameters(notebook)
    path.write_text(v4.writes(notebook) + "\n", "utf-8")
    return notebook


def _merge_parameters(notebook: NotebookNode) -> None:
    """papermill adds a cell below the parameters, which would undo any later edit of them."""
    first, injected = tagged(notebook, "parameters"), tagged(notebook, "injected-parameters")
    if first and injected:
        for name, value in assignments(injected.source).items():
            first.source = _with_value(first.source, name, ast.unparse(value))
        notebook.cells.remove(injected)


def tagged(notebook: NotebookNode, tag: str) -> NotebookNode | None:
    return next((cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])), None)


def _with_value(source: str, name: str, value: str) -> str:
    """The cell with another value for a name. Its comments stay."""
    old = assignments(source).get(name)
    if old is None:
        return f"{source}\n{name} = {value}"
    assert old.end_lineno
    lines = source.encode().splitlines(keepends=True)  # ast counts columns in bytes
    before = lines[old.lineno - 1][: old.col_offset]
    after = lines[old.end_lineno - 1][old.end_col_offset :]
    lines[old.lineno - 1 : old.end_lineno] = [before, value.encode(), after]
    return b"".join(lines).decode()


def _cause(error: papermill.PapermillExecutionError, notebook: NotebookNode) -> str:
    for cell in notebook.cells:
        if cell.get("execution_count") == error.exec_count:
            for output in cell.get("outputs", []):
                if output.get("name") == "stderr" and (found := usage_error(output.text)):
                    return found
    return f"{error.ename}: {error.evalue}"
