"""The panel that reads what is drawn with the mouse."""

from functools import lru_cache

import numpy as np

from .. import plots
from ..analysis.evidence import evidence_map
from ..analysis.run import Evaluation
from ..data.photo.digit import SIDE, inked
from ..predict.predictor import Predictor
from ..predict.training import train_model
from ..text import escape
from .panels import Panel
from .state import State
from .widgets import BUSY, Canvas, row


class Draw(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.canvas = Canvas()
        self.predictor = lru_cache(1)(self.train)
        self.open(self.message, row(self.canvas, self.picture))
        self.canvas.observe(self.refresh, "strokes")

    def draw(self, run: Evaluation) -> None:
        if run.data.shape != (SIDE, SIDE):
            self.prompt(f"To draw, choose a data set of {SIDE}×{SIDE} images.")
        elif sum(map(len, self.canvas.strokes)) > 1:  # one click is no drawing
            self.read(self.predictor(run))
        else:
            self.prompt("Draw a digit." if run.data.kind == "digits" else "Draw an image.")

    def prompt(self, words: str) -> None:
        self.message.value = words
        self.picture.show(None)

    def train(self, run: Evaluation) -> Predictor:
        """The run's model, as `nbhelpers train` would make it. No other panel sees it."""
        self.prompt(f"{BUSY} Training for new images …")
        features = run.winner if run.ladder else run.recipe  # so that no search is repeated
        return train_model(run.data, features, run.bayes.k_)

    def read(self, predictor: Predictor) -> None:
        ink = inked([np.array(stroke, float) for stroke in self.canvas.strokes])
        images = predictor.input_format.for_model(ink[None])
        found = evidence_map(predictor.classifier, images[0])
        self.picture.show(plots.explanation(found, predictor.class_names))

        name, model = self.class_name(found.first), escape(self.state.run.title)
        if predictor.answers(images).unsure.item():
            self.message.value = f"Unsure. The best guess of {model} is {name}."
        else:
            self.message.value = f"<b>Read as {name}</b> by {model}."
