"""The panels that follow the model. Each builds its widgets, and draws them from `state.run`."""

from math import ceil

import ipywidgets as w
import numpy as np

from .. import plots
from ..analysis.evidence import evidence_map, imagine
from ..analysis.run import Evaluation
from ..data.dataset import Dataset
from ..plots.tiles import Tile, draw_tiles, greys_of
from ..recipes.factory import make_classifier
from ..recipes.threads import one_thread
from ..text import counted, escape, quoted
from .state import State
from .widgets import Matrix, Picture, error_html, row, set_visible

PAGE = 20  # images
IMAGINED = 8  # images in a row
TINY_K = 1e-6  # smoothing would sprinkle imagined images with ink


class Panel:
    """A message and a picture, which always belong to what the panel's controls say."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.message = w.HTML()
        self.picture = Picture()

    def open(self, *rows: w.Widget) -> None:
        self.box = w.VBox(rows).add_class(f"nbh-{type(self).__name__.lower()}")
        self.state.followers.append(self.refresh)
        self.refresh()

    @one_thread
    def refresh(self, _: object = None) -> None:
        try:
            self.draw(self.state.run)
        except (Exception, KeyboardInterrupt) as error:  # Jupyter would hide it
            self.message.value = error_html(error)
            self.picture.show(None)

    def draw(self, run: Evaluation) -> None:
        raise NotImplementedError

    def class_name(self, index: int) -> str:
        return quoted(escape(self.state.run.class_names[index]))


class Tune(Panel):
    def __init__(self, state: State, matrix: Matrix) -> None:
        super().__init__(state)
        self.message = state.status
        self.open(state.controls.box, self.message, row(matrix, self.picture))

    def draw(self, run: Evaluation) -> None:
        self.picture.show(plots.class_rates(run, width=5.5))


class Compare(Panel):
    def __init__(self, state: State, matrix: Matrix) -> None:
        super().__init__(state)
        self.matrix = matrix
        self.images = Picture()
        self.page = w.BoundedIntText(1, min=1, description="page", layout={"width": "150px"})
        self.open(row(matrix, w.VBox([self.message, self.picture])), self.page, self.images)
        self.page.observe(self.refresh, "value")
        matrix.observe(self.choose_cell, "cell")

    def choose_cell(self, _: object) -> None:
        self.page.value = 1
        self.refresh()

    def draw(self, run: Evaluation) -> None:
        true, other = self.matrix.cell
        in_cell = np.flatnonzero((run.truth == true) & (run.predicted == other)).tolist()
        cell = f"{self.class_name(true)} read as {self.class_name(other)}"
        self.message.value = f"<b>{cell}: {counted(len(in_cell), 'test image')}</b>"

        self.page.max = ceil(len(in_cell) / PAGE) or 1
        set_visible(self.page, self.page.max > 1)
        end = PAGE * self.page.value
        shown = in_cell[end - PAGE : end]
        self.images.show(plots.chosen_images(run, shown) if shown else None)

        if other == true:  # then take the class that it is most often mistaken for
            counts = run.confusion_counts().to_numpy()[true].copy()
            counts[true] = -1
            other = int(counts.argmax())
        self.picture.show(plots.odds_maps(run, [(true, other)]))


class Explain(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        first = int(state.run.correct.argmin())  # the first mistake
        self.index = w.BoundedIntText(first, max=first, description="test image")
        self.back = w.Button(description="Previous mistake")
        self.forward = w.Button(description="Next mistake")
        self.open(row(self.index, self.back, self.forward), self.message, self.picture)
        self.back.on_click(lambda _: self.step(-1))
        self.forward.on_click(lambda _: self.step(+1))
        self.index.observe(self.refresh, "value")

    def draw(self, run: Evaluation) -> None:
        mistakes = run.mistakes.tolist()
        self.index.max = len(run.truth) - 1
        self.back.disabled = self.forward.disabled = not mistakes

        i = self.index.value
        found = evidence_map(run.bayes, run.test_images[i], second=run.data.test.labels[i])
        self.picture.show(plots.explanation(found, run.class_names, greys=greys_of(run.data)))

        verdict = "read correctly"
        if i in mistakes:
            verdict = f"mistake {mistakes.index(i) + 1:,} of {len(mistakes):,}"
        true, first, second = map(self.class_name, [run.truth[i], found.first, found.second])
        lead = found.map.sum() + found.log_prior_ratio
        gap = f"{first} leads {second} by {lead:,.1f}"
        self.message.value = f"<b>Image {i} is of class {true}: {verdict}.</b> {gap}."

    def step(self, direction: int) -> None:
        """Go to the nearest mistake in that direction, round the end if need be."""
        run = self.state.run
        skipped = (direction * (run.mistakes - self.index.value) - 1) % len(run.truth)
        self.index.value = int(run.mistakes[skipped.argmin()])


class Imagine(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.rng = np.random.default_rng(0)
        self.shown: Dataset | None = None
        self.choice = w.Dropdown(options=state.run.class_names, description="class")
        again = w.Button(description="Again")
        self.open(row(self.choice, again), self.message, self.picture)
        again.on_click(self.again)
        self.choice.observe(self.again, "value")

    def again(self, _: object) -> None:
        self.shown = None
        self.refresh()

    def draw(self, run: Evaluation) -> None:
        data = run.data
        if data is self.shown:  # these models do not depend on the chosen one
            return
        self.shown = data
        if list(self.choice.options) != data.class_names:
            self.choice.options = data.class_names
        label = data.classes[self.choice.index or 0].item()
        rows = {}
        patches = [f"disjoint-{n}x{n}" for n in (2, 4) if n <= min(data.shape)]
        for name in ["pixels", *patches]:
            model = make_classifier(name, TINY_K).fit(data.train.images, data.train.labels)
            rows[name] = imagine(model, label, IMAGINED, seed=int(self.rng.integers(2**32)))
        rows["real"] = self.rng.choice(data.train.images[data.train.labels == label], IMAGINED)
        tiles = []
        for name, images in rows.items():
            tiles += [Tile(image, name, greys=greys_of(data)) for image in images]
        self.message.value = ""
        self.picture.show(draw_tiles(tiles, IMAGINED, inches=0.9, ax=None))
