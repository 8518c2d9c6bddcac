"""A fitted classifier as plain arrays, and back. Model files hold these, so their meaning is fixed.

settings          JSON: the feature set's class and parameters, the steps, k, the priors and more
classes, class_count
features.NAME     what the feature set fitted, such as where the ferns look
plain counts      feature, value, truth and count, for each count above 0
boosted counts    terms (n_features, n_slots, n_classes); for many values, seen and n_seen
"""

import json
from collections.abc import Mapping

import numpy as np
from sklearn.base import clone

from ..counts.table import CountTable
from ..data.grey import COURSE_THRESHOLDS
from ..errors import InputError
from ..features import FeatureSet, Patches, Pixels, Ternary
from ..model import NaiveBayes
from ..validation import check_priors
from .boosting import BoostedBayes
from .classifier import ImageClassifier
from .ferns import Ferns
from .grey_ferns import GreyFerns
from .steps import PREPARATIONS
from .training import Model, learns

State = Mapping[str, np.ndarray]
BUILT_IN = {kind.__name__: kind for kind in (Pixels, Ternary, Patches, Ferns, GreyFerns)}
CELLS = "feature", "value", "truth", "count"


def state_of(classifier: ImageClassifier) -> dict[str, np.ndarray]:
    """All that prediction needs. A user's feature set is only named, as its code stays out."""
    features, model = classifier.features_, classifier.model_
    step_names = {step: name for name, step in PREPARATIONS.items()}
    if any(step not in step_names for step in classifier.prepare):
        raise InputError("A model that prepares images by a function of your own cannot be saved.")
    built_in = type(features) in BUILT_IN.values()
    priors = classifier.priors
    settings = {
        "features": type(features).__name__,
        "parameters": features.get_params() if built_in else None,
        "n_values": features.n_values,
        "seen_shape": features.shape_,
        "shape": classifier.shape_,
        "grey": classifier.fitted_on_grey_,
        "thresholds": classifier.thresholds_,
        "prepare": [step_names[step] for step in classifier.prepare],
        "k": classifier.k_,
        "priors": priors if isinstance(priors, str) else check_priors(priors, model.classes_),
        "temperature": classifier.temperature_,
    }
    return {
        "settings": np.array(json.dumps(settings, default=lambda number: number.tolist())),
        "classes": np.array(model.classes_.tolist()),
        "class_count": model.class_count_,
        **_fitted_arrays(features),
        **_table_of(model),
    }


def restore_classifier(state: State, features: FeatureSet | None = None) -> ImageClassifier:
    """`features` is the user's own feature set, if the classifier had one."""
    settings = json.loads(state["settings"].item())
    if settings["parameters"] is not None:
        features = BUILT_IN[settings["features"]](**settings["parameters"])
    elif features is None:
        name = f"FILE.py:{settings['features']}"
        raise InputError(f"The model was trained with a feature set of your own. Name it: {name}.")
    steps = tuple(PREPARATIONS[name] for name in settings["prepare"])
    boost = "terms" in state
    classifier = ImageClassifier(features, settings["k"], settings["priors"])
    classifier.set_params(prepare=steps, boost=boost)
    classifier.shape_ = tuple(settings["shape"])
    classifier.fitted_on_grey_ = settings["grey"]
    grey_begins, black_begins = settings["thresholds"] or COURSE_THRESHOLDS
    classifier.thresholds_ = grey_begins, black_begins
    classifier.k_ = settings["k"]
    classifier.temperature_ = settings["temperature"]
    classifier.cv_accuracy_ = {}
    classifier.features_ = _restore_features(clone(features), tuple(settings["seen_shape"]), state)
    if classifier.features_.n_values != settings["n_values"]:
        values = f"{settings['n_values']} values, but this one has {classifier.features_.n_values}"
        raise InputError(f"The model's feature set had {values}.")
    classifier.model_ = _restore_model(classifier, state)
    return classifier


def _fitted_arrays(features: FeatureSet) -> dict[str, np.ndarray]:
    fitted = {}
    for name, value in vars(features).items():
        if name == "shape_" or name in features.get_params():
            continue
        if _is_plain_data(value):
            fitted[f"features.{name}"] = np.asarray(value)
        elif learns(features):  # otherwise lay_out makes it again
            what = f"{type(features).__name__}.{name} is a {type(value).__name__}"
            raise InputError(f"A model file holds only numbers and arrays, but {what}.")
    return fitted


def _is_plain_data(value: object) -> bool:
    is_number_or_array = isinstance(value, np.ndarray | np.generic | float | int)
    return is_number_or_array and np.asarray(value).dtype != object


def _restore_features(features: FeatureSet, shape: tuple[int, ...], state: State) -> FeatureSet:
    features.shape_ = shape
    features.lay_out()
    for key in state:
        if key.startswith("features."):
            array = state[key]
            setattr(features, key.removeprefix("features."), array if array.ndim else array.item())
    return features


def _table_of(model: Model) -> dict[str, np.ndarray]:
    if isinstance(model, NaiveBayes):
        return dict(zip(CELLS, model.table_.cells(), strict=True))
    seen = np.concatenate(model.seen_ or [np.zeros(0, np.uint8)])
    n_seen = np.array([len(values) for values in model.seen_], np.int64)
    return {"terms": model.table_, "seen": seen, "n_seen": n_seen}


def _restore_model(classifier: ImageClassifier, state: State) -> Model:
    features = classifier.features_
    kind = BoostedBayes if classifier.boost else NaiveBayes
    model = kind(classifier.k_, features.n_values, classifier.priors)
    model.n_features_in_ = features.transform(np.zeros((1, *features.shape_), np.uint8)).size
    if isinstance(model, NaiveBayes):
        model.table_ = CountTable(model.n_features_in_, features.n_values, state["classes"])
        model.table_.class_count = state["class_count"]
        model.table_.add_cells(*(state[name] for name in CELLS))
    else:
        model.classes_ = state["classes"]
        model.class_count_ = state["class_count"]
        model.table_ = state["terms"]
        model.seen_ = np.split(state["seen"], state["n_seen"].cumsum())[:-1]
    return model
