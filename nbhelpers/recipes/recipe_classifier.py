"""The recipes. Each is the last step of an ablation, which adds one idea at a time."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..data.grey import COURSE_THRESHOLDS, LEVEL_INK, Thresholds
from ..errors import InputError
from ..model import Priors
from ..selection import accuracy_by_k
from ..validation import check_labels
from .best import AblationStep, Trial, kept_steps, search
from .classifier import ImageClassifier
from .names import assemble, parse_recipe
from .threads import one_thread
from .training import quick_folds

FIXED_RECIPES = {  # each step's name and k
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
    """A recipe by name. Fitting sets `ladder_`, its ablation, and `winner_`, the last kept name.

    It then has the winner's `features`, `prepare`, `augment` and `boost`. With k="cv", each step
    has its own k. `thresholds` cut grey images into levels, for steps that read those.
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
        return self.name not in FIXED_RECIPES

    @one_thread
    def fit(self, X: ArrayLike, y: ArrayLike, ladder: list[AblationStep] | None = None) -> Self:
        """A `ladder` that was found before takes the place of the search."""
        images = self._first_images(X)
        labels = check_labels(y, images)
        if self.fitted_on_grey_:
            self.thresholds_ = self.thresholds
        self.ladder_ = ladder or self._ablation(images, labels)

        last = kept_steps(self.ladder_)[-1]
        self.winner_ = last["features"]
        winner = assemble(parse_recipe(self.winner_))
        self.features = winner.features
        self.prepare = winner.prepare
        self.augment = winner.augment
        self.boost = winner.boost
        return self._fit(images, labels, last["k"] if self.k == "cv" else self.k)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        raise InputError(f"{self.name} needs all images at once, so it has no partial_fit.")

    @one_thread
    def validate(self, X: ArrayLike, y: np.ndarray) -> float:
        """The winner's accuracy on one fold of the training images, when fitted without it."""
        seen = self.as_seen(X)
        folds = quick_folds(seen, y, self.seed)[:1]
        scored = self.trainer().held_out(seen, y, folds, [self.k_])
        return accuracy_by_k(scored, [self.k_])[self.k_]

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        chosen = f", fitted as {self.winner_} with k = {self.k_:g}" if hasattr(self, "k_") else ""
        return f"<the recipe {self.name}{chosen}>"

    def _ablation(self, images: np.ndarray, labels: np.ndarray) -> list[AblationStep]:
        given_k = None if self.k == "cv" else float(self.k)
        if self.name in FIXED_RECIPES:
            fixed = FIXED_RECIPES[self.name]
            return [AblationStep(features=name, k=given_k or k, kept=True) for name, k in fixed]
        ink = images if self.fitted_on_grey_ else LEVEL_INK[images]
        trial = Trial(ink, labels, self.thresholds_, given_k, self.priors, self.seed)
        return search(trial, len(images))
