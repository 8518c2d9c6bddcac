"""The calls that a notebook's code cells make: its title, its figures and tables, its versions."""

import os
import re
from collections.abc import Collection, Iterable
from importlib.metadata import version
from platform import python_version

import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, display
from matplotlib._pylab_helpers import Gcf
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

from ..checksum import checksum
from ..errors import InputError
from ..plots.base import Picture
from ..text import assignment_checksums, escape, html_table, slug
from .magic import flush

MODEL_FILES = ("model.py", "features.py")
PACKAGES = "nbhelpers", "numpy", "scipy", "scikit-learn", "pandas", "matplotlib", "papermill"


def heading(
    title: str,
    byline: str = "",
    listings: dict[str, str] | None = None,
    package: Iterable[str] = MODEL_FILES,
) -> None:
    """The title, and what an export with the code as appendix lists.

    `package` names files of nbhelpers, and `listings` holds the user's sources by name. Notebooks
    get handed in, so only their checksums are saved, unless the appendix was asked for.
    """
    markdown = f"# {escape(title)}"
    if byline:
        markdown += f'\n\n<p class="byline">{escape(byline)}</p>'
    sources = listings or {}
    metadata: dict[str, object] = {"package_files": list(package)}
    if os.environ.get("NBHELPERS_LISTINGS") == "1":
        metadata["listings"] = sources
    else:
        metadata["checksums"] = {name: checksum(text.encode()) for name, text in sources.items()}
    display({"text/markdown": markdown}, metadata=metadata, raw=True)


def show(
    thing: Figure | Axes | pd.DataFrame, caption: str, name: str = "", bold: Collection[int] = ()
) -> None:
    """A figure, or a data frame with `bold` rows. The caption is plain text.

    Prose cites it as [any words](#figure:NAME) or (#table:NAME). A figure is also saved as `name`.
    """
    flush()
    if isinstance(thing, pd.DataFrame):
        display(HTML(html_table(_with_row_labels(thing), escape(caption), bold, name)))
    elif isinstance(getattr(thing, "figure", None), FigureBase):
        _show_figure(thing, caption, slug(name or "figure"))
    else:
        kind = type(thing).__name__
        raise InputError(f"show takes a figure, its axes or a DataFrame, not this {kind}.")


def _with_row_labels(table: pd.DataFrame) -> pd.DataFrame:
    """The index becomes a column, unless it holds mere row numbers or a column repeats it."""
    only_numbers = table.index.name is None and pd.api.types.is_integer_dtype(table.index)
    is_repeated = any(list(column) == list(table.index) for _, column in table.items())
    if only_numbers or is_repeated:
        return table
    names = [name or "" for name in table.index.names]
    return table.reset_index(names=names, allow_duplicates=True)


def _show_figure(drawing: Figure | Axes, caption: str, name: str) -> None:
    png, size = Picture._repr_png_(drawing)  # type: ignore[arg-type]
    Gcf.destroy_fig(drawing.figure)  # type: ignore[arg-type]  # or pyplot would show it again
    metadata = {"image/png": size | {"alt": caption}}
    display({"image/png": png, "text/plain": caption}, metadata=metadata, raw=True)
    attributes = f'class="caption" data-name="{name}" id="figure:{name}"'
    display(HTML(f"<p {attributes}><i>{escape(caption)}</i></p>"))


def leave_out(reason: str = "") -> None:
    """Exports will drop the section that this cell stands in, and tell the console any reason."""
    note = f"*Exports leave this section out.* {escape(reason)}"
    display({"text/markdown": note}, metadata={"left_out": reason}, raw=True)


def versions() -> str:
    libraries = [f"{package} {version(package)}" for package in PACKAGES]
    return ", ".join([f"Python {python_version()}", *libraries])


def check_parameters(*known: str) -> None:
    """Refuse a misspelled papermill parameter, of which papermill itself only warns.

    It also saves how each parameter was set, so that an export notices a later change.
    """
    shell = get_ipython()
    if not shell:
        return
    earlier_cells = shell.history_manager.input_hist_raw[:-1]
    injected = [cell for cell in earlier_cells if cell.startswith("# Parameters\n")]
    for name in re.findall(r"^(\S+) = ", "\n".join(injected), re.MULTILINE):
        if name not in known:
            raise InputError(f"No parameter {name!r}; this notebook takes {', '.join(known)}.")
    checksums = assignment_checksums(earlier_cells)
    saved = {name: checksums[name] for name in known if name in checksums}
    display({"text/markdown": ""}, metadata={"parameters": saved}, raw=True)
