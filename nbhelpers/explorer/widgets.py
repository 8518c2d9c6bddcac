"""The explorer's own widgets, and the helpers that lay them out."""

from pathlib import Path

import ipywidgets as w
import numpy as np
from anywidget import AnyWidget
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from traitlets import Dict, List

from ..analysis.run import Evaluation
from ..errors import InputError
from ..plots.base import SCREEN_DPI, png
from ..text import escape

HERE = Path(__file__).parent
BUSY = "<progress></progress>"


class Matrix(AnyWidget):
    """The confusion matrix in row percentages. `cell` is the chosen [true, predicted]."""

    _esm = HERE / "matrix.js"
    _css = HERE / "widgets.css"
    table: Dict = Dict({"names": [], "rates": []}).tag(sync=True)
    cell: List = List().tag(sync=True)

    def show(self, run: Evaluation) -> None:
        rates = np.nan_to_num(run.confusion().to_numpy(), nan=-1).tolist()
        other_classes = self.table["names"] != run.class_names
        self.table = {"names": run.class_names, "rates": rates}
        if other_classes:
            self.cell = list(run.pairs_to_show()[0])


class Canvas(AnyWidget):
    """`strokes` holds a list of [x, y] points for each stroke."""

    _esm = HERE / "canvas.js"
    _css = HERE / "widgets.css"
    strokes: List = List().tag(sync=True)


class Picture(w.Image):
    def show(self, drawing: Axes | Figure | None) -> None:
        self.layout.object_fit = "contain"
        self.layout.align_self = "flex-start"
        set_visible(self, drawing is not None)
        if drawing:
            self.value = png(drawing, SCREEN_DPI)


def set_visible(widget: w.Widget, visible: bool) -> None:
    widget.layout.display = None if visible else "none"


def row(*children: w.Widget) -> w.Widget:
    return w.HBox(children, layout={"flex_flow": "row wrap", "grid_gap": "4px 12px"})


def error_html(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "<b>Interrupted.</b>"
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return f"<b>{kind}{escape(error)}</b>"
