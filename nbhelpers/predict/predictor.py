"""A fitted classifier, with all else that new images need: their format, names and confidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..data.preprocessing import InputFormat
from ..recipes.classifier import ImageClassifier
from ..recipes.threads import one_thread
from .confidence import Confidence


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """Its methods take what `load_images(source, like=predictor)` gives."""

    classifier: ImageClassifier
    confidence: Confidence
    input_format: InputFormat
    class_names: list[str]
    title: str  # what was trained, on what

    @property
    def classes_(self) -> np.ndarray:
        return self.classifier.classes_

    def predict(self, images: ArrayLike) -> np.ndarray:
        return self.classifier.predict(images)

    def predict_proba(self, images: ArrayLike) -> np.ndarray:
        return self.classifier.predict_proba(images)

    @one_thread
    def answers(self, images: ArrayLike) -> pd.DataFrame:
        """For each image: the name of its class, the confidence, and whether it is unsure."""
        scores = self.classifier.predict_joint_log_proba(images)
        flattened = self.classifier.flattened(np.asarray(images))
        confidence, unsure = self.confidence.judge(flattened, scores)
        names = np.array(self.class_names, object)[scores.argmax(axis=1)]
        return pd.DataFrame({"predicted": names, "confidence": confidence, "unsure": unsure})

    def __repr__(self) -> str:
        return f"<{self.title}>"
