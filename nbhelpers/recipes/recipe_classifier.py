"""The recipes. Each is the top of a ladder of names, which adds one idea on each rung."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from .. import selection
from ..data.grey import COURSE_THRESHOLDS, Thresholds
from ..errors import InputError
from ..model import Priors
from ..validation import check_labels
from .best import AblationStep, Trial, kept_steps, search
from .classifier import ImageClassifier
from .names import make_classifier
from .threads import one_thread

FIXED_LADDERS = {  # each rung's name and k
    "best-digits": [
        ("overlap-3x3", 1e-4),
        ("deskew+overlap-3x3", 1e-6),
        ("deskew+ferns-2048x6", 1e-5),
        ("deskew+ferns-2048x6+boost", 1.0),
        ("deskew+ferns-2048x6+warps+boost", 1.0),
    ],
    "best-faces": [
        ("overlap-3x3", 5.0),
        ("ferns", 1e-4),
        ("ferns+mirrors", 0.5),
    ],
}


class RecipeClassifier(ImageClassifier):
    """A recipe by name. Fitting sets `ladder_`, and `winner_`, the name of its last kept rung.

    It then has the winner's `features`, `prepare`, `copies` and `boost`. With k="cv", each rung has
    its own k. `thresholds` cut grey images into levels, for rungs that read those.
    """

    def __init__(
        self,
        name: str = "best",
        k: float | str = "cv",
        priors: Priors = "empirical",
        calibrate: bool = False,
        seed: int = 0,
        thresholds: Thresholds = COURSE_THRESHOLDS,
    ) -> None:
        self.name = name
        self.k = k
        self.priors = priors
        self.calibrate = calibrate
        self.seed = seed
        self.thresholds = thresholds

    @property
    def reads_grey(self) -> bool:
        return self.name not in FIXED_LADDERS

    @one_thread
    def fit(self, X: ArrayLike, y: ArrayLike, ladder: list[AblationStep] | None = None) -> Self:
        """A `ladder` that was found before takes the place of the search."""
        images = self._first_images(X)
        labels = check_labels(y, images)
        self.ladder_ = ladder or self._rungs(images, labels)
        top = kept_steps(self.ladder_)[-1]
        winner = make_classifier(top["features"], seed=self.seed)
        self.winner_ = top["features"]
        self.features, self.prepare = winner.features, winner.prepare
        self.copies, self.boost = winner.copies, winner.boost
        if self.fitted_on_grey_ and not winner.reads_grey:
            self.thresholds_ = self.thresholds
        return self._fit(images, labels, top["k"] if self.k == "cv" else self.k)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        raise InputError(f"{self.name} needs all images at once, so it has no partial_fit.")

    @one_thread
    def validate(self, X: ArrayLike, y: np.ndarray) -> float:
        """The winner's accuracy on one fold of the training images, when fitted without it."""
        seen = self.as_seen(X)
        folds = selection.quick_folds(seen, y, self.seed)[:1]
        scored = self.trainer().held_out(seen, y, folds, [self.k_])
        return selection.accuracy_by_k(scored, [self.k_])[self.k_]

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        chosen = f", fitted as {self.winner_} with k = {self.k_:g}" if hasattr(self, "k_") else ""
        return f"<the recipe {self.name}{chosen}>"

    def _rungs(self, images: np.ndarray, labels: np.ndarray) -> list[AblationStep]:
        given_k = None if self.k == "cv" else float(self.k)
        if self.name in FIXED_LADDERS:
            fixed = FIXED_LADDERS[self.name]
            return [AblationStep(features=name, k=given_k or k, kept=True) for name, k in fixed]
        thresholds = self.thresholds if self.fitted_on_grey_ else None
        trial = Trial(images, labels, thresholds, given_k, self.priors, self.seed)
        return search(trial, len(images))
