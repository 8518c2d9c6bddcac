"""The %%say magic: fill in a cell's template from the notebook's variables, and show it."""

from dataclasses import dataclass, field

from IPython import get_ipython
from IPython.core.magic import no_var_expand
from IPython.display import display
from jinja2.runtime import Macro

from ..errors import InputError
from ..text import wording_checksum
from .lines import to_markdown
from .mistakes import explain
from .template import compile_cell


@dataclass
class _Output:
    """A running cell's output. Its text waits here, so that a figure can stand in between."""

    checksum: str  # by which an export notices that the cell was reworded and not run again
    waiting: list[str] = field(default_factory=list)
    shown: bool = False

    def flush(self, last: bool = False) -> None:
        markdown = to_markdown("".join(self.waiting))
        self.waiting.clear()
        if markdown or (last and not self.shown):  # even a silent cell leaves its checksum
            display({"text/markdown": markdown}, metadata={"said": self.checksum}, raw=True)
            self.shown = True


_running: list[_Output] = []


@no_var_expand
def say(line: str, cell: str) -> None:
    """Show the cell as Markdown, unless the line holds `if CONDITION` and that is false."""
    names = get_ipython().user_ns
    source = f"%%say {line}\n{cell}"
    output = _Output(wording_checksum(source))
    _running.append(output)
    template = None
    try:
        if _applies(line.strip(), names):
            template = compile_cell(cell)
            context = template.new_context(names)
            for piece in template.root_render_func(context):
                output.waiting.append(piece)  # one by one, since a `show` in the cell flushes them
            exported = context.get_exported().items()
            names.update({name: value for name, value in exported if isinstance(value, Macro)})
    except Exception as error:
        raise explain(error, source, template) from None
    finally:
        _running.pop()
    output.flush(last=True)


def flush() -> None:
    """Show what the running %%say cell has said so far, if there is one."""
    if _running:
        _running[-1].flush()


def _applies(line: str, names: dict[str, object]) -> bool:
    if not line:
        return True
    if not line.startswith("if "):
        raise InputError("Write %%say or %%say if CONDITION.")
    return bool(eval(line.removeprefix("if "), names))
