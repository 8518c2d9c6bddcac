"""Model files. Every later release must open them; docs/predict.md lists what they hold."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy import ndimage
from sklearn.base import clone

from ..checksum import checksum
from ..data.preprocessing import InputFormat, Preprocessing
from ..errors import InputError, refusing
from ..features import FeatureSet
from ..images import BLACK, FULL_INK
from ..recipes.names import parse_recipe
from ..recipes.state import restore_classifier, state_of
from ..recipes.training import codes_of
from .archive import Arrays, check_replaceable, damaged, read_arrays, write_arrays
from .confidence import Confidence
from .novelty import Novelty
from .predictor import Predictor

if TYPE_CHECKING:
    from ..analysis.run import Evaluation

PROBE_BLURS = 0, 1, 2, 4  # in pixels
PROBE_DENSITIES = np.linspace(0.05, 0.95, 8)


def save_model(model: "Evaluation | Predictor", path: str | os.PathLike[str]) -> None:
    """Keep a run's classifier, or what train_model gave, in one .npz file."""
    path = Path(path).expanduser()
    check_replaceable(path)
    write_arrays(path, _arrays_of(model if isinstance(model, Predictor) else _from_run(model)))


def load_model(path: str | os.PathLike[str], features: str | FeatureSet | None = None) -> Predictor:
    """`features` names your own feature set, if the model was trained with one."""
    path = Path(path).expanduser()
    arrays = read_arrays(path)
    if features is not None and "probes" not in arrays:
        raise InputError(f"{path} holds its feature set. Name one only if it is your own.")
    with refusing(Exception, message=damaged(path)):
        about = json.loads(arrays["about"].item())
        own = None if features is None else _own_features(features, about["seed"])
        classifier = restore_classifier(arrays, own)
        if own and _fingerprint(classifier.features_, arrays["probes"]) != about["fingerprint"]:
            advice = "Name the one that it was trained with, as it was then, or train again."
            raise InputError(f"{path}: that feature set gives other codes. {advice}")
        novelty = Novelty(arrays["likeness.means"], arrays["likeness.axes"])
        limits = about["farthest"], about["least_confidence"]
        confidence = Confidence(novelty, about["temperature"], *limits)
        wanted = _input_format(json.loads(arrays["form"].item()))
        return Predictor(classifier, confidence, wanted, about["class_names"], about["title"])


def _input_format(stored: dict) -> InputFormat:
    rows, columns = stored["shape"]
    preprocessing = Preprocessing.from_stored(stored.get("preprocessing") or stored["reading"])
    return InputFormat((rows, columns), stored["kind"], preprocessing, stored["grey"])


def _from_run(run: object) -> Predictor:
    from ..analysis.run import Evaluation  # loading a model need not wait for these
    from .training import from_run

    if not isinstance(run, Evaluation):
        raise InputError("save_model takes what evaluate, train_model or load_model gave.")
    if run.recipe.family == "classifier":
        raise InputError(f"{run.title} is a classifier of your own, and a model holds no code.")
    return from_run(run)


def _arrays_of(model: Predictor) -> Arrays:
    confidence = model.confidence
    features = model.classifier.features_
    about = {
        "title": model.title,
        "class_names": model.class_names,
        "temperature": confidence.temperature,
        "farthest": confidence.farthest,
        "least_confidence": confidence.least_confidence,
    }
    arrays = state_of(model.classifier)
    if not features.built_in:
        arrays["probes"] = _probes(features)
        about["fingerprint"] = _fingerprint(features, arrays["probes"])
        about["seed"] = features.get_params().get("seed", 0)
    return arrays | {
        "about": np.array(json.dumps(about)),
        "form": np.array(json.dumps(asdict(model.input_format))),
        "likeness.means": confidence.novelty.means,
        "likeness.axes": confidence.novelty.axes,
    }


def _own_features(features: str | FeatureSet, seed: int) -> FeatureSet:
    base = parse_recipe(features).base
    if not isinstance(base, FeatureSet):
        raise InputError(f"{features} is not a feature set of your own, such as mine.py:Edges.")
    return clone(base).set_params(seed=seed) if "seed" in base.get_params() else base


def _probes(features: FeatureSet) -> np.ndarray:
    """Random blots, fine and coarse, on which a user's feature set is known again."""
    rng = np.random.default_rng(0)
    darkest = FULL_INK if features.reads_grey else BLACK
    probes = []
    for blur in PROBE_BLURS:
        for density in PROBE_DENSITIES:
            field = ndimage.gaussian_filter(rng.normal(size=features.shape_), blur)
            ink = (field - np.quantile(field, 1 - density)) / (field.std() or 1)
            probes.append(np.ceil(darkest * ink.clip(0, 1)))
    return np.array(probes, np.uint8)


def _fingerprint(features: FeatureSet, probes: np.ndarray) -> str:
    codes = codes_of(features, probes).astype("<i8")
    return checksum(f"codes <i8 {codes.shape}".encode(), codes.tobytes())
