"""A run: a classifier that was trained on a data set, and scored on its test images."""

import json
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TypedDict

import numpy as np
import pandas as pd

from .. import metrics
from ..data.dataset import Dataset, Split
from ..errors import InputError
from ..model import Priors
from ..recipes.best import AblationStep, kept_steps
from ..recipes.classifier import ImageClassifier
from ..recipes.factory import make_classifier
from ..recipes.names import Recipe, parse_recipe
from ..recipes.recipe_classifier import RecipeClassifier
from ..selection import ASSIGNMENT_RANGE, best_k
from ..text import decimal, pct
from .own_classifier import OwnClassifier
from .predictions import Predictions
from .provenance import own_codes, run_key


class Options(TypedDict, total=False):
    priors: Priors
    calibrate: bool
    seed: int


@dataclass(eq=False, repr=False, kw_only=True)
class Evaluation(Predictions):
    """One run. What a user's own classifier does not offer is None or empty."""

    recipe: Recipe
    train_seconds: float
    test_seconds: float
    asked_k: float | str = "cv"
    options: Options = field(default_factory=lambda: Options())
    on_grey: bool = False
    k: float | None = None
    n_features: int | None = None
    n_values: int | None = None
    cv_curve: dict[float, float] = field(default_factory=dict)  # accuracy by k, if searched for
    test_curve: dict[float, float] = field(default_factory=dict)  # if boosted, at its own k only
    ladder: list[AblationStep] = field(default_factory=list)
    has_joint_scores: bool = True  # otherwise `scores` are log posteriors, or None
    log_ink: np.ndarray | None = None  # from a user's own table: (n_classes, rows, columns)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.features = self.recipe.name
        self.title = self.recipe.title
        self.cv_accuracy = self.cv_curve.get(self.k or 0)
        self.k_in_range = best_k(self.cv_curve, ASSIGNMENT_RANGE) if self.cv_curve else None

    @property
    def winner(self) -> str:
        """The name of what was fitted, which for a recipe is its last kept step."""
        kept = kept_steps(self.ladder)
        return kept[-1]["features"] if kept else self.features

    @property
    def is_own(self) -> bool:
        """Whether a user's whole classifier made it, in place of the package's model."""
        return self.recipe.family == "classifier"

    @property
    def has_likelihoods(self) -> bool:
        """Whether there is a likelihood of ink to map for each pixel."""
        return not self.is_own or self.log_ink is not None

    @property
    def boosted(self) -> bool:
        return "boost" in self.winner.split("+")

    @property
    def validation(self) -> float | None:
        """Its accuracy on held-out training images. For `best`, the last that was measured."""
        kept = kept_steps(self.ladder)
        measured = [step["validation"] for step in kept if "validation" in step]
        return measured[-1] if measured else self.cv_accuracy

    @property
    def train_images(self) -> np.ndarray:
        """Levels or grey, as the model takes them."""
        return images_of(self.data.train, self.on_grey)

    @property
    def test_images(self) -> np.ndarray:
        return images_of(self.data.test, self.on_grey)

    @cached_property
    def model(self) -> ImageClassifier | OwnClassifier:
        """`evaluate` sets this. A run that was read from a file is fitted again when asked."""
        training = self.train_images, self.data.train.labels
        recipe = parse_recipe(self.recipe.name) if self.recipe.base is None else self.recipe
        if self.is_own:
            return OwnClassifier(recipe.base).fit(*training)
        model = classifier_for(self.data, recipe, self.k or "cv", self.options)
        if isinstance(model, RecipeClassifier):
            return model.fit(*training, ladder=self.ladder)
        return model.fit(*training)

    @property
    def bayes(self) -> ImageClassifier:
        """The model, where only one of ours will do."""
        if not isinstance(self.model, ImageClassifier):
            raise InputError(f"{self.title} is a classifier of your own, whose counts are unknown.")
        return self.model

    @cached_property
    def scores(self) -> np.ndarray | None:
        """The score of each test image and class."""
        if isinstance(self.model, OwnClassifier):
            return self.model.scores(self.test_images)
        return self.model.predict_joint_log_proba(self.test_images)

    def with_k(self, k: float | str) -> "Evaluation":
        """The same counts, smoothed by another k, or by "cv". Boosted counts are made again."""
        model = self.bayes.with_k(k, self.train_images, self.data.train.labels)
        scores = model.predict_joint_log_proba(self.test_images)
        run = replace(self, k=model.k_, cv_curve=model.cv_accuracy_, predicted=scores.argmax(1))
        run.asked_k = k
        run.test_curve = dict(sorted((self.test_curve | {model.k_: run.accuracy}).items()))
        run.model, run.scores = model, scores
        return run

    def log_odds(self) -> np.ndarray:
        """Each test image's log posterior odds for its true class. Posteriors would round to 1."""
        return metrics.log_posterior_odds(self._known_scores(), self.truth)

    def prototypes(self, by: str = "posterior") -> pd.DataFrame:
        """The indices of each class's highest and lowest test image, by "posterior" or "joint"."""
        if by not in ("posterior", "joint"):
            raise InputError(f'by must be "posterior" or "joint"; got {by!r}.')
        if by == "joint" and not self.has_joint_scores:
            raise InputError(f"{self.title} has no predict_joint_log_proba.")
        joint = self._known_scores()[np.arange(len(self.truth)), self.truth]
        table = metrics.prototypes(joint if by == "joint" else self.log_odds(), self.truth)
        return table.rename(index=dict(enumerate(self.class_names)))

    def predictions(self) -> pd.DataFrame:
        """Each test image's file name or index, its two classes, and the true one's log odds."""
        files = self.data.test.files
        names = np.array(self.class_names, object)
        columns = {
            "image": np.arange(len(self.truth)) if files is None else files,
            "truth": names[self.truth],
            "predicted": names[self.predicted],
            "log_odds": np.nan if self.scores is None else self.log_odds(),
        }
        return pd.DataFrame(columns)

    def to_json(self) -> str:
        """The results, with checksums of all that went into them. It holds no user's code."""
        plain = {each.name: getattr(self, each.name) for each in fields(self)}
        plain["data"] = self.data.digest()
        plain["recipe"] = vars(replace(self.recipe, sources={}, base=None))
        plain["key"] = run_key(self.data, self.recipe, self.asked_k, self.options)
        plain["codes"] = own_codes(self.data, self.recipe)
        if self.is_own:  # it may be slow to fit again, or random
            plain["scores"] = self.scores
        return json.dumps(plain, default=lambda array: array.tolist())

    @classmethod
    def restored(cls, plain: dict, data: Dataset, recipe: Recipe | None = None) -> "Evaluation":
        """A run from its JSON. A `recipe` that is already loaded serves for fitting it again."""
        values = {each.name: plain[each.name] for each in fields(cls)}
        values["data"] = data
        values["recipe"] = recipe or Recipe(**plain["recipe"])
        for name in "cv_curve", "test_curve":
            values[name] = {float(k): accuracy for k, accuracy in plain[name].items()}
        values["log_ink"] = _array_or_none(plain["log_ink"])
        run = cls(**values)
        if "scores" in plain:
            run.scores = _array_or_none(plain["scores"])
        return run

    def _known_scores(self) -> np.ndarray:
        if self.scores is None:
            raise InputError(f"{self.title} gives no scores: it has no predict_proba.")
        return self.scores

    def __repr__(self) -> str:
        run = f"{self.features} on {self.data.name}"
        if self.winner != self.features:
            run += f", as {self.winner}"
        if self.k:
            run += f", k = {decimal(self.k)}"
        interval = f"95% interval {' to '.join(map(pct, self.interval))}"
        return f"{run}: {pct(self.accuracy)} of {len(self.truth):,} test images ({interval})"


def _array_or_none(numbers: list | None) -> np.ndarray | None:
    return None if numbers is None else np.array(numbers)


def images_of(split: Split, grey: bool) -> np.ndarray:
    return split.grey if grey else split.images


def classifier_for(
    data: Dataset, features: Recipe, k: float | str, options: Options
) -> ImageClassifier:
    """As make_classifier. A recipe also learns how this data's grey is cut into levels."""
    model = make_classifier(features, k, **options)
    if isinstance(model, RecipeClassifier):
        model.thresholds = data.preprocessing.thresholds
    return model
