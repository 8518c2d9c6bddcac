"""A cell's outputs as HTML. Each is shown, or its place is marked."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from html import escape
from itertools import groupby

from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from .gaps import gap, gap_paragraph, parse, tell
from .markdown import markdown_html
from .messages import WARNING, usage_error
from .pictures import drawings_as_pictures
from .privacy import without_folders
from .widgets import WIDGET_VIEW, Widgets, widget_parts

PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
STILLS = ("image/svg+xml", *PICTURES)
RICHEST_FIRST = ("text/html", "text/markdown", "image/svg+xml", "text/latex", *PICTURES)
ONLY_TEXT = {"text/plain", "application/vnd.google.colaboratory.intrinsic+json"}
MEDIA = "script", "iframe", "canvas", "video", "audio", "object", "embed"
CONTROLS = "button", "input", "select", "textarea"
NEEDS_BROWSER = MEDIA + CONTROLS
LIVE_TAG = re.compile(rf"<({'|'.join(NEEDS_BROWSER)})\b", re.IGNORECASE)
SIDES = "width", "height"
FIX_IT = "Fix it and run it again."
DRAW_STILL = "Show it as a picture, such as a matplotlib figure."


def outputs_html(outputs: list[NotebookNode], cell: int, widgets: Widgets) -> str:
    parts = []
    for is_printed, group in groupby(outputs, lambda output: output.output_type == "stream"):
        if is_printed:
            parts += [_stream(name, text, cell) for name, text in _joined(group).items()]
        else:
            parts += [_output(output, cell, widgets) for output in group]
    return "\n".join(parts)


def without_scripts(html: str, cell: int) -> str:
    """A page must work offline and on paper, so what only a browser can make is marked."""
    if not LIVE_TAG.search(html):
        return html
    part = parse(drawings_as_pictures(html))
    for decoration in part.select(".colab-df-container :is(button, script)"):
        decoration.extract()
    live = [tag for tag in part(NEEDS_BROWSER) if tag.get("type") != "checkbox"]  # of a task list
    if live:
        what = "a script" if live[0].name == "script" else f"a live <{live[0].name}>"
        live[0].insert_before(parse(gap(cell, f"not shown: {what}", DRAW_STILL)))
    for tag in live:
        tag.extract()
    return str(part)


def _joined(pieces: Iterable[NotebookNode]) -> dict[str, str]:
    """All that stdout and stderr got. One print, or one progress bar, arrives in many pieces."""
    texts: dict[str, str] = defaultdict(str)
    for piece in pieces:
        texts[piece.get("name", "stdout")] += piece.text
    return texts


def _stream(name: str, text: str, cell: int) -> str:
    text = strip_ansi(text)
    if name == "stdout":
        return _printed(text)
    if error := usage_error(text):
        return gap_paragraph(cell, f"this cell failed: {error.rstrip('.')}", FIX_IT)
    text, n_warnings = WARNING.subn("", text)  # they speak to the author, and quote files
    if n_warnings:
        tell(cell, "a warning is left out. The notebook shows it.")
    return _printed(without_folders(text))


def _printed(text: str) -> str:
    r"""Of a line that \r starts anew, as a progress bar does, only the last state is shown."""
    lines = text.replace("\b", "").split("\n")
    last_states = [line.rstrip("\r").rpartition("\r")[2] for line in lines]
    return _plain("\n".join(last_states))


def _output(output: NotebookNode, cell: int, widgets: Widgets) -> str:
    if output.output_type == "error":  # in a widget, or in a cell that is skipped
        return gap_paragraph(cell, f"an error: {output.ename}", FIX_IT)
    if "data" not in output:
        return gap_paragraph(cell, "not shown: an output that is damaged", "Run the cell again.")
    data = output.data
    if WIDGET_VIEW in data and not data.keys() & STILLS:
        return _widget(data[WIDGET_VIEW].get("model_id", ""), cell, widgets)
    for kind in RICHEST_FIRST:
        if kind in data and not (kind == "text/html" and _has_better_than_html(data)):
            return _rich(kind, data[kind], output.get("metadata", {}), cell)
    if "application/json" in data:
        return _plain(json.dumps(data["application/json"], indent=1, ensure_ascii=False))
    if others := sorted(data.keys() - ONLY_TEXT - {"text/html"}):
        return gap_paragraph(cell, f"not shown: an output of type {others[0]}", DRAW_STILL)
    return _plain(strip_ansi(data.get("text/plain", "")))


def _widget(name: str, cell: int, widgets: Widgets) -> str:
    html = []
    for part in widget_parts(name, widgets, cell):
        html.append(part if isinstance(part, str) else outputs_html(part, cell, widgets))
    return "\n".join(html)


def _has_better_than_html(data: dict[str, str]) -> bool:
    if "sk-top-container" in data["text/html"]:  # scikit-learn's folding diagram of a model
        return "text/plain" in data
    return bool(LIVE_TAG.search(data["text/html"]) and data.keys() & STILLS)


def _rich(kind: str, content: str, metadata: dict, cell: int) -> str:
    if kind == "text/html":
        return without_scripts(content, cell)
    if kind == "image/svg+xml":
        return "<svg" + content.partition("<svg")[2]
    if kind not in PICTURES:
        return without_scripts(markdown_html(content), cell)
    asked = metadata.get(kind, {})
    size = "".join(f' {side}="{escape(str(asked[side]))}"' for side in SIDES if side in asked)
    address = f"data:{kind};base64,{escape(content)}".replace("\n", "")
    return f'<img src="{address}" alt="A figure"{size}>'


def _plain(text: str) -> str:
    return f"<pre>{escape(text)}</pre>" if text.strip() else ""
