"""What a notebook has saved of its widgets: their outputs, their labels and their settings."""

from collections.abc import Iterator
from html import escape

import nbformat
from nbformat import NotebookNode

from .gaps import gap_paragraph

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"
# The mark names the remedy too, since the export menu has no console.
UNSAVED = "a widget whose state was not saved (Settings → Save Widget State Automatically)"
SAVE_STATE = "Turn that on and run the notebook again, or use --execute."
Widgets = dict[str, NotebookNode]  # by their ids


def saved_widgets(notebook: NotebookNode) -> Widgets:
    saved = notebook.metadata.get("widgets", {}).get(WIDGET_STATE, {})
    return saved.get("state", saved)  # Colab leaves out that level


def widget_parts(name: str, widgets: Widgets, cell: int) -> Iterator[str | list[NotebookNode]]:
    """From top to bottom, pieces of HTML and lists of outputs."""
    model = _model(name, widgets)
    kind = model.get("model_name", "").removesuffix("Model")
    state = model.get("state")
    if state is None:
        yield gap_paragraph(cell, f"not shown: {UNSAVED}", SAVE_STATE)
    elif _model(state.get("layout", ""), widgets).get("state", {}).get("display") == "none":
        return
    elif kind == "Output":
        yield _outputs(state.get("outputs", []))
    elif "children" in state:
        titles = dict(enumerate(state.get("titles", [])))
        titles |= {int(index): title for index, title in state.get("_titles", {}).items()}  # 7.x
        for index, child in enumerate(state.children):
            if title := titles.get(index):
                yield f"<p><strong>{escape(title)}</strong></p>"
            yield from widget_parts(child, widgets, cell)
    elif kind in ("HTML", "HTMLMath"):
        yield _displayed("text/html", state.get("value", ""))
    elif kind == "Image" and model.get("buffers"):
        yield _displayed("image/png", model.buffers[0].data)  # its real type is found later
    elif kind != "Password" and (setting := _setting(state)) is not None:
        label = state.get("description")
        yield f"<p>{escape(f'{label}: {setting}' if label else setting)}</p>"
    else:
        yield gap_paragraph(cell, f"not shown: the widget {kind}", "It works only in Jupyter.")


def _model(name: str, widgets: Widgets) -> NotebookNode:
    return widgets.get(name.removeprefix("IPY_MODEL_"), NotebookNode())


def _outputs(saved: list[NotebookNode]) -> list[NotebookNode]:
    """A file may hold a text as a list of lines. nbformat joins those of cells only."""
    cell = {"cell_type": "code", "outputs": saved}
    return nbformat.v4.rwbase.rejoin_lines(nbformat.from_dict({"cells": [cell]})).cells[0].outputs


def _displayed(kind: str, content: str) -> list[NotebookNode]:
    return [NotebookNode(output_type="display_data", data={kind: content})]


def _setting(state: NotebookNode) -> str | None:
    """What a control was set to, which tells what the output beside it shows."""
    if isinstance(state.get("index"), int) and "_options_labels" in state:
        return state["_options_labels"][state["index"]]
    return str(state.value) if "value" in state else None
