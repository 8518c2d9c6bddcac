"""The panels that follow the model. Each builds its widgets, and redraws them from `state.run`."""

import ipywidgets as w
import numpy as np

from .. import plots
from ..analysis.evidence import evidence_map, imagine
from ..data.dataset import Dataset
from ..plots.tiles import Tile, draw_tiles
from ..recipes.classifier import ImageClassifier
from ..recipes.factory import make_classifier
from ..recipes.threads import one_thread
from ..text import counted, escape, quoted
from .state import State
from .widgets import Matrix, paint, panel, picture, row

PAGE = 20  # images
IMAGINED = 8  # images in a row
FAINT_K = 1e-6  # smoothing would sprinkle imagined images with ink


def class_name(state: State, index: int) -> str:
    return quoted(escape(state.run.class_names[index]))


class Tune:
    def __init__(self, state: State, matrix: Matrix) -> None:
        self.state = state
        self.rates = picture("rates")
        self.box = panel("tune", state.controls.box(), state.status, row(matrix, self.rates))
        state.follow(self.redraw)

    def redraw(self) -> None:
        paint(self.rates, plots.class_rates(self.state.run, width=5.5))


class Compare:
    def __init__(self, state: State, matrix: Matrix) -> None:
        self.state = state
        self.matrix = matrix
        self.title = w.HTML()
        self.maps = picture("maps")
        self.members = picture("members")
        self.page = w.Dropdown(description="images", layout={"width": "200px"})
        top = row(matrix, w.VBox([self.title, self.maps]))
        self.box = panel("compare", top, self.page, self.members)

        self.page.observe(self.turn_page, "value")
        matrix.observe(self.redraw, "cell")
        state.follow(self.redraw)

    def in_cell(self) -> list[int]:
        run = self.state.run
        true, predicted = self.matrix.cell
        return np.flatnonzero((run.truth == true) & (run.predicted == predicted)).tolist()

    @one_thread
    def redraw(self, _: object = None) -> None:
        run = self.state.run
        true, other = self.matrix.cell
        n = len(self.in_cell())
        cell = f"{class_name(self.state, true)} read as {class_name(self.state, other)}"
        self.title.value = f"<b>{cell}: {counted(n, 'test image')}</b>"

        if other == true:  # then take the class that it is most often mistaken for
            counts = run.confusion_counts().to_numpy()[true].copy()
            counts[true] = -1
            other = int(counts.argmax())
        paint(self.maps, plots.odds_maps(run, [(true, other)]))

        self.page.unobserve(self.turn_page, "value")
        self.page.options = [f"{i + 1}–{min(i + PAGE, n)}" for i in range(0, max(n, 1), PAGE)]
        self.page.index = 0
        self.page.observe(self.turn_page, "value")
        self.page.layout.display = None if n > PAGE else "none"
        self.turn_page()

    def turn_page(self, _: object = None) -> None:
        start = PAGE * self.page.index
        shown = self.in_cell()[start : start + PAGE]
        paint(self.members, plots.chosen_images(self.state.run, shown) if shown else None)


class Explain:
    def __init__(self, state: State) -> None:
        self.state = state
        first = int(state.run.mistakes[0]) if len(state.run.mistakes) else 0
        self.index = w.BoundedIntText(first, max=first, description="test image")
        self.back = w.Button(description="Previous mistake")
        self.forward = w.Button(description="Next mistake")
        self.title = w.HTML()
        self.evidence = picture("evidence")
        top = row(self.index, self.back, self.forward)
        self.box = panel("explain", top, self.title, self.evidence)

        self.back.on_click(lambda _: self.step(-1))
        self.forward.on_click(lambda _: self.step(+1))
        self.index.observe(self.redraw, "value")
        state.follow(self.redraw)

    @one_thread
    def redraw(self, _: object = None) -> None:
        run = self.state.run
        mistakes = run.mistakes.tolist()
        self.index.max = len(run.truth) - 1
        self.back.disabled = self.forward.disabled = not mistakes

        i = self.index.value
        found = evidence_map(run.bayes, run.test_images[i], second=run.data.test.labels[i])
        paint(self.evidence, plots.explanation(found, run.class_names))

        verdict = "read rightly"
        if i in mistakes:
            verdict = f"mistake {mistakes.index(i) + 1:,} of {len(mistakes):,}"
        classes = run.truth[i], found.first, found.second
        true, first, second = (class_name(self.state, c) for c in classes)
        lead = found.map.sum() + found.log_prior_ratio
        gap = f"{first} leads {second} by {lead:,.1f}"
        self.title.value = f"<b>Image {i} is of class {true}: {verdict}.</b> {gap}."

    def step(self, direction: int) -> None:
        """Go to the nearest mistake in that direction, round the end if need be."""
        run = self.state.run
        skipped = (direction * (run.mistakes - self.index.value) - 1) % len(run.truth)
        self.index.value = int(run.mistakes[skipped.argmin()])


class Imagine:
    def __init__(self, state: State) -> None:
        self.state = state
        self.data: Dataset | None = None
        self.models: dict[str, ImageClassifier] = {}
        self.rng = np.random.default_rng(0)
        self.choice = w.Dropdown(description="class")
        self.samples = picture("samples")
        again = w.Button(description="Again")
        self.box = panel("imagine", row(self.choice, again), self.samples)

        again.on_click(self.redraw)
        state.follow(self.follow_data)

    def follow_data(self) -> None:
        data = self.state.run.data
        if data is self.data:
            return
        self.data = data
        names = ["pixels", *(f"disjoint-{n}x{n}" for n in (2, 4) if n <= min(data.shape))]
        training = data.train.images, data.train.labels
        self.models = {name: make_classifier(name, FAINT_K).fit(*training) for name in names}

        self.choice.unobserve_all("value")
        self.choice.options = data.class_names
        self.choice.index = min(3, len(data.classes) - 1)
        self.choice.observe(self.redraw, "value")
        self.redraw()

    def redraw(self, _: object = None) -> None:
        data = self.state.run.data
        label = data.classes[self.choice.index].item()
        seed = int(self.rng.integers(2**32))
        rows = {name: imagine(model, label, IMAGINED, seed) for name, model in self.models.items()}
        rows["real"] = self.rng.choice(data.train.images[data.train.labels == label], IMAGINED)
        tiles = [Tile(image, name) for name, images in rows.items() for image in images]
        paint(self.samples, draw_tiles(tiles, IMAGINED, 0.9, None))
