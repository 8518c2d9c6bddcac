"""The explorer's panels. They share one model, and all follow when it changes."""

from functools import lru_cache
from typing import Any

import ipywidgets as w
import numpy as np

from .. import plots
from ..analysis.evaluation import Evaluation
from ..analysis.evidence import evidence_map, imagine
from ..bayes.classifier import ImageClassifier
from ..data.dataset import Dataset
from ..data.load import Source
from ..plots.base import png
from ..recipes import make_classifier
from ..story import one_run
from ..text import escape
from .drawing import SIDE, digit_image
from .state import State
from .widgets import Canvas, Matrix

SCREEN_DPI = 100
MOST_IMAGES = 20


class Explorer:
    """Explorer("digits", "my/folder", features="pixels"). Each method returns a panel."""

    def __init__(self, *datasets: Source, features: str = "overlap-3x3") -> None:
        self.state = State(datasets, features)
        self.matrix = Matrix(layout={"flex": "none", "max_width": "100%", "overflow": "auto"})
        self.state.follow(self._show_matrix)

    @property
    def run(self) -> Evaluation:
        """The model on show, with its results."""
        return self.state.run

    def tune(self) -> w.Widget:
        rates = _image("rates")
        self.state.follow(lambda run: _paint(rates, plots.class_rates(run, width=5.5)))
        return _panel("tune", self.state.controls(), self.state.status, _row(self.matrix, rates))

    def compare(self) -> w.Widget:
        title, maps, members = w.HTML(), _image("maps"), _image("members")

        def redraw(_: object) -> None:
            run, (a, b) = self.run, self.matrix.cell
            inside = np.flatnonzero((run.truth == a) & (run.predicted == b))
            cut = f" (the first {MOST_IMAGES} are shown)" if len(inside) > MOST_IMAGES else ""
            title.value = (
                f"<b>{one_run.class_name(run, a)} read as {one_run.class_name(run, b)}: "
                f"{one_run.count(len(inside), 'test image')}</b>{cut}"
            )
            others = run.confusion_counts().iloc[a].mask(np.arange(len(run.class_names)) == a)
            rival = b if a != b else int(others.argmax())
            _paint(maps, plots.odds_maps(run, [(a, rival)]))
            shown = inside[:MOST_IMAGES].tolist()
            _paint(members, plots.chosen_images(run, run.data, shown) if shown else None)

        self.matrix.observe(redraw, "cell")
        self.state.follow(redraw)
        return _panel("compare", _row(self.matrix, w.VBox([title, maps])), members)

    def explain(self) -> w.Widget:
        first = int(self.run.mistakes[0]) if len(self.run.mistakes) else 0
        index = w.BoundedIntText(
            first, max=first, description="test image", layout={"width": "170px"}
        )
        back, forward = (
            w.Button(description="Previous mistake"),
            w.Button(description="Next mistake"),
        )
        title, picture = w.HTML(), _image("evidence")

        def redraw(_: object) -> None:
            run, test = self.run, self.run.data.test
            index.max = len(test) - 1
            back.disabled = forward.disabled = not len(run.mistakes)
            found = evidence_map(
                run.model, test.images[index.value], second=test.labels[index.value]
            )
            true = one_run.class_name(run, run.truth[index.value])
            _paint(picture, plots.explanation(found, run.class_names))
            title.value = (
                f"<b>Image {index.value} is of class {true}.</b> {one_run.balance(run, found)}"
            )

        def step(direction: int) -> None:
            ahead = (direction * (self.run.mistakes - index.value) - 1) % (index.max + 1)
            index.value = int(self.run.mistakes[ahead.argmin()])

        back.on_click(lambda _: step(-1))
        forward.on_click(lambda _: step(+1))
        index.observe(redraw, "value")
        self.state.follow(redraw)
        return _panel("explain", _row(index, back, forward), title, picture)

    def draw(self) -> w.Widget:
        canvas, title, picture = Canvas(), w.HTML(), _image("evidence")

        def redraw(_: object) -> None:
            run = self.run
            if run.data.shape != (SIDE, SIDE) or not canvas.strokes:
                _paint(picture, None)
                fits = run.data.shape == (SIDE, SIDE)
                title.value = "Draw a digit." if fits else "Choose a data set of 28×28 images."
                return
            found = evidence_map(run.model, digit_image(canvas.strokes))
            _paint(picture, plots.explanation(found, run.class_names))
            title.value = (
                f"<b>Read as {one_run.class_name(run, found.first)}</b> by {escape(run.title)}."
            )

        canvas.observe(redraw, "strokes")
        self.state.follow(redraw)
        return _panel("draw", title, _row(canvas, picture))

    def imagine(self) -> w.Widget:
        choice, again, picture = (
            w.Dropdown(description="class"),
            w.Button(description="Again"),
            _image("samples"),
        )
        rng = np.random.default_rng(0)
        shown: Dataset | None = None

        @lru_cache(1)
        def models(data: Dataset) -> dict[str, ImageClassifier]:
            names = ["pixels", *(f"disjoint-{n}x{n}" for n in (2, 4) if n <= min(data.shape))]
            return {
                name: make_classifier(name, 1e-6).fit(data.train.images, data.train.labels)
                for name in names
            }

        def redraw(_: object) -> None:
            data = self.run.data
            label = data.classes[choice.index].item()
            rows = {
                name: imagine(model, label, 10, int(rng.integers(2**32)))
                for name, model in models(data).items()
            }
            rows["real"] = rng.choice(data.train.images[data.train.labels == label], 10)
            _paint(picture, plots.image_rows(rows))

        def offer_classes(run: Evaluation) -> None:
            nonlocal shown
            if shown is not run.data:
                shown = run.data
                choice.unobserve_all("value")
                choice.options, choice.index = run.class_names, min(3, len(run.class_names) - 1)
                choice.observe(redraw, "value")
                redraw(None)

        again.on_click(redraw)
        self.state.follow(offer_classes)
        return _panel("imagine", _row(choice, again), picture)

    def _show_matrix(self, run: Evaluation) -> None:
        other_classes = self.matrix.table["names"] != run.class_names
        self.matrix.show(run)
        if other_classes:
            self.matrix.cell = list(plots.pairs_to_show(run)[0])

    def __repr__(self) -> str:
        return f"Explorer showing {self.run}"


def _image(name: str) -> w.Image:
    return w.Image(layout={"object_fit": "contain", "align_self": "flex-start"}).add_class(
        f"nbh-{name}"
    )


def _paint(image: w.Image, drawing: Any) -> None:
    image.layout.display = None if drawing else "none"
    if drawing:
        image.value = png(drawing, SCREEN_DPI)


def _row(*children: w.Widget) -> w.Widget:
    return w.HBox(children, layout={"flex_flow": "row wrap", "grid_gap": "12px"})


def _panel(name: str, *children: w.Widget) -> w.Widget:
    return w.VBox(children).add_class(f"nbh-{name}")
