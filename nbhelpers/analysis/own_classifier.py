"""A user's whole classifier: anything with fit and predict. Only what it offers is reported."""

from copy import deepcopy
from functools import partial
from typing import Protocol, Self, cast

import numpy as np
from scipy.special import logsumexp

from ..errors import InputError, refusing
from ..recipes.own import located

SCORE_METHODS = "predict_joint_log_proba", "predict_log_proba", "predict_proba"
LEAST_LOG = np.log(np.finfo(float).tiny)  # stands for the logarithm of 0


class Classifier(Protocol):
    def fit(self, images: np.ndarray, labels: np.ndarray, /) -> object: ...


class OwnClassifier:
    """Gives a copy of the classifier the images as flat rows, or whole if it cannot fit rows."""

    def __init__(self, classifier: object) -> None:
        self.classifier = cast(Classifier, classifier)  # parse_recipe has checked that
        self.name = type(classifier).__name__
        self.reads_grey = bool(getattr(classifier, "reads_grey", False))

    def fit(self, images: np.ndarray, labels: np.ndarray) -> Self:
        self.classes_ = np.unique(labels)
        errors = []
        for self.takes_rows_ in True, False:
            try:
                self.fitted_ = deepcopy(self.classifier)
                self.fitted_.fit(self._given(images), labels.copy())
                return self
            except Exception as error:
                errors.append(error)
        of_rows, of_images = (located(type(self.classifier), error) for error in errors)
        both = f"Given flat rows of pixels, {of_rows}\nGiven (n, rows, columns), {of_images}"
        raise InputError(of_rows if of_rows == of_images else both) from errors[0]

    def predict(self, images: np.ndarray) -> np.ndarray:
        predicted = self._call("predict", images)
        if predicted.shape not in [(len(images),), (len(images), 1)]:
            found = f"{len(images):,} images gave the shape {predicted.shape}"
            raise InputError(f"{self.name}.predict must return a label an image, but {found}.")
        return predicted.ravel()

    @property
    def score_method(self) -> str | None:
        return next((name for name in SCORE_METHODS if hasattr(self.fitted_, name)), None)

    def scores(self, images: np.ndarray) -> np.ndarray | None:
        """Its log probabilities, joint if it has those: (n, n_classes)."""
        if not self.score_method:
            return None
        scores = self._call(self.score_method, images, float)
        where = f"{self.name}.{self.score_method}"
        wanted = len(images), len(self.classes_)
        if scores.shape != wanted:
            raise InputError(f"{where} must return the shape {wanted}, not {scores.shape}.")
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.log(scores) if self.score_method == "predict_proba" else scores
        if not (logs < np.inf).all():
            raise InputError(f"{where} gave NaN, infinity or a negative probability.")
        lowest = logs[np.isfinite(logs)].min(initial=0) + LEAST_LOG
        return logs.clip(lowest)[:, self._class_order()]

    def log_ink(self, shape: tuple[int, int]) -> np.ndarray | None:
        """log P(ink | c) as (n_classes, rows, columns), if its table has that for each pixel."""
        table = getattr(self.fitted_, "feature_log_prob_", None)
        n_classes, n_pixels = len(self.classes_), shape[0] * shape[1]
        if table is None or self.reads_grey:
            return None
        if len(table) == n_pixels and np.ndim(table[0]) == 2:  # as CategoricalNB: [F][c, v]
            logs = np.transpose([_log_of_any_ink(np.asarray(pixel)) for pixel in table])
        elif np.ndim(table[0]) == 1:  # as BernoulliNB: [c, F]
            logs = np.asarray(table, float)
        else:
            return None
        # MultinomialNB's table has this shape too, but shares out one whole among the pixels.
        shares = np.allclose(logsumexp(logs, axis=1), 0)
        if logs.shape != (n_classes, n_pixels) or shares or not (logs <= 0).all():
            return None
        return logs.clip(LEAST_LOG)[self._class_order()].reshape(n_classes, *shape)

    def _call(self, method: str, images: np.ndarray, dtype: type | None = None) -> np.ndarray:
        """An error in the user's method is told with its file and line."""
        with refusing(Exception, message=partial(located, type(self.classifier))):
            return np.asarray(getattr(self.fitted_, method)(self._given(images)), dtype)

    def _given(self, images: np.ndarray) -> np.ndarray:
        copy = images.astype(np.int64)  # a sum of bytes would wrap at 256
        return copy.reshape(len(images), -1) if self.takes_rows_ else copy

    def _class_order(self) -> np.ndarray:
        """Its columns follow its classes_, or else the sorted labels."""
        return np.argsort(list(getattr(self.fitted_, "classes_", self.classes_)))


def _log_of_any_ink(by_value: np.ndarray) -> np.ndarray:
    """From log P(F = v | c) at [c, v], log P(F > 0 | c)."""
    return np.logaddexp.reduce(by_value[:, 1:], axis=1, initial=-np.inf)
