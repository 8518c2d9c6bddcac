"""Making a Predictor, from a data set or from a finished run."""

from dataclasses import replace

import numpy as np

from ..analysis.run import Evaluation, classifier_for, images_of
from ..analysis.study import data_recipe
from ..data.dataset import Dataset
from ..data.load import Source, load_dataset
from ..features import FeatureSet
from ..recipes.classifier import ImageClassifier
from ..recipes.names import Recipe, parse_recipe
from .confidence import Confidence
from .predictor import Predictor
from .synthetic import with_synthetic


def train_model(
    data: Source, features: str | FeatureSet | Recipe | None = None, k: float | str = "cv"
) -> Predictor:
    """What `nbhelpers train` saves. Digits are joined by synthetic ones, in other styles."""
    data = load_dataset(data)
    recipe = parse_recipe(features or data_recipe(data))
    classifier = classifier_for(data, recipe, k, {})
    split = with_synthetic(data)
    images = images_of(split, classifier.reads_grey and data.train.has_grey)
    classifier.fit(images, split.labels)
    predictor = _predictor(classifier, images, split.labels, data, recipe.name)
    classifier.temperature_ = predictor.confidence.temperature
    return predictor


def from_run(run: Evaluation) -> Predictor:
    """The run's own classifier, unchanged."""
    return _predictor(run.bayes, run.train_images, run.data.train.labels, run.data, run.features)


def _predictor(
    classifier: ImageClassifier, images: np.ndarray, labels: np.ndarray, data: Dataset, name: str
) -> Predictor:
    confidence = Confidence.learn(classifier, images, labels)
    wanted = replace(data.input_format, grey=classifier.fitted_on_grey_)
    return Predictor(
        classifier, confidence, wanted, data.class_names, f"{name}, trained on {data.name}"
    )
