"""Two widgets that ipywidgets lacks: a heatmap to click on, and a canvas to draw on."""

from pathlib import Path
from typing import Any

import numpy as np
from anywidget import AnyWidget
from traitlets import Dict, List

from ..analysis.results import Evaluation

HERE = Path(__file__).parent
STYLE = (HERE / "widgets.css").read_text("utf-8")


class Matrix(AnyWidget):
    """The confusion matrix in row percentages. `cell` is the chosen [true, predicted]."""

    _esm = (HERE / "matrix.js").read_text("utf-8")
    _css = STYLE
    table: Any = Dict({"names": [], "rates": []}).tag(sync=True)
    cell: Any = List().tag(sync=True)

    def show(self, run: Evaluation) -> None:
        rates = np.nan_to_num(run.confusion().to_numpy(), nan=-1).tolist()
        other_classes = self.table["names"] != run.class_names
        self.table = {"names": run.class_names, "rates": rates}
        if other_classes:
            self.cell = list(run.pairs_to_show()[0])


class Canvas(AnyWidget):
    """`strokes` holds a list of [x, y] points for each stroke."""

    _esm = (HERE / "canvas.js").read_text("utf-8")
    _css = STYLE
    strokes: Any = List().tag(sync=True)
