"""The panel that reads what is drawn with the mouse."""

import ipywidgets as w
import numpy as np

from .. import plots
from ..analysis.evidence import evidence_map
from ..analysis.run import Evaluation, images_of
from ..data.grey import to_levels
from ..data.photo.digit import SIDE, inked
from ..predict.hands import with_hands
from ..recipes.classifier import ImageClassifier
from ..recipes.factory import make_classifier
from ..recipes.threads import one_thread
from ..text import escape
from .panels import class_name
from .state import State, message
from .widgets import Canvas, paint, panel, picture, row


class Draw:
    def __init__(self, state: State) -> None:
        self.state = state
        self.readers: dict[Evaluation, ImageClassifier] = {}  # for the last run only
        self.canvas = Canvas()
        self.title = w.HTML()
        self.evidence = picture("evidence")
        self.box = panel("draw", self.title, row(self.canvas, self.evidence))

        self.canvas.observe(self.redraw, "strokes")
        state.follow(self.redraw)

    @one_thread
    def redraw(self, _: object = None) -> None:
        run = self.state.run
        is_digits = run.data.kind == "digits"
        if run.data.shape != (SIDE, SIDE):
            self.prompt(f"To draw, choose a data set of {SIDE}×{SIDE} images.")
        elif not self.canvas.strokes:
            self.prompt("Draw a digit." if is_digits else "Draw one of the classes.")
        elif not is_digits:
            self.read(run.bayes, escape(run.title))
        elif reader := self.reader(run):
            self.read(reader, f"{escape(run.title)}, trained also on generated handwriting")

    def prompt(self, words: str) -> None:
        self.title.value = words
        paint(self.evidence, None)

    def read(self, model: ImageClassifier, by: str) -> None:
        run = self.state.run
        ink = inked([np.array(stroke, float) for stroke in self.canvas.strokes])
        image = ink if model.fitted_on_grey_ else to_levels(ink, run.data.reading.thresholds)
        found = evidence_map(model, image)
        paint(self.evidence, plots.explanation(found, run.class_names))
        self.title.value = f"<b>Read as {class_name(self.state, found.first)}</b> by {by}."

    def reader(self, run: Evaluation) -> ImageClassifier | None:
        """The run's model, fitted again with hands that MNIST lacks. No other panel sees it."""
        if run not in self.readers:
            self.title.value = "<progress></progress> Training on generated handwriting …"
            try:
                self.readers = {run: _fitted_with_hands(run)}
            except (Exception, KeyboardInterrupt) as error:
                self.prompt(f"<b>{escape(message(error))}</b>")
        return self.readers.get(run)


def _fitted_with_hands(run: Evaluation) -> ImageClassifier:
    recipe = run.winner if run.ladder else run.recipe
    model = make_classifier(recipe, run.bayes.k_)
    training = with_hands(run.data)
    return model.fit(images_of(training, model.reads_grey), training.labels)
