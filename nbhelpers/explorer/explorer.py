"""The explorer: five panels that share one model."""

import ipywidgets as w

from ..analysis.run import Evaluation
from ..data.load import Source
from .drawing import Draw
from .panels import Compare, Explain, Imagine, Tune
from .state import State
from .widgets import Matrix


class Explorer:
    """Explorer("digits", "my/folder", features="pixels"). Each method returns a panel."""

    def __init__(self, *datasets: Source, features: str = "overlap-3x3") -> None:
        self.state = State(datasets, features)
        self.matrix = Matrix(layout={"flex": "none", "max_width": "100%", "overflow": "auto"})
        self.matrix.show(self.run)
        self.state.followers.append(lambda: self.matrix.show(self.run))

    @property
    def run(self) -> Evaluation:
        return self.state.run

    def tune(self) -> w.Widget:
        return Tune(self.state, self.matrix).box

    def compare(self) -> w.Widget:
        return Compare(self.state, self.matrix).box

    def explain(self) -> w.Widget:
        return Explain(self.state).box

    def draw(self) -> w.Widget:
        return Draw(self.state).box

    def imagine(self) -> w.Widget:
        return Imagine(self.state).box

    def __repr__(self) -> str:
        return f"Explorer showing {self.run}"
