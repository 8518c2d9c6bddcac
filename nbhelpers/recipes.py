"""Names for classifiers: a feature set, with optional steps joined to it by "+"."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sklearn.base import clone

from .bayes.classifier import ImageClassifier
from .bayes.model import Priors, check_k
from .data.dataset import Dataset
from .errors import InputError
from .features.copies import mirrored, warped
from .features.ferns import Ferns
from .features.preparation import deskew, normalise
from .features.sets import FeatureSet, Patches, Pixels, Ternary

FEATURE_SETS: dict[str, Callable[[], FeatureSet]] = {
    "pixels": Pixels,
    "ternary": Ternary,
    "ferns": Ferns,
}
STEPS: dict[str, dict[str, Any]] = {
    "deskew": {"prepare": deskew},
    "normalise": {"prepare": normalise},
    "warps": {"copies": warped},
    "mirrors": {"copies": mirrored},
    "styles": {"styles": 32},
    "slide": {"slide": (0, -4, 4, -8, 8)},
}
ASSIGNMENT_PATCHES = [
    *(f"disjoint-{size}" for size in ["2x2", "2x4", "4x2", "4x4"]),
    *(f"overlap-{size}" for size in ["2x2", "2x4", "4x2", "4x4", "2x3", "3x2", "3x3"]),
]


@dataclass(frozen=True)
class Rung:
    """A step on the way to a recipe, with the k that cross-validation found on the course data."""

    idea: str
    features: str
    k: float


LADDERS = {
    "best-digits": [
        Rung("overlapping 3×3 patches", "overlap-3x3", 1e-4),
        Rung("deskew", "deskew+overlap-3x3", 1e-6),
        Rung("normalise the size", "normalise+overlap-3x3", 1e-4),
        Rung("ferns in place of patches", "normalise+ferns", 1e-6),
        Rung("warped copies", "normalise+ferns+warps", 0.001),
        Rung("styles", "normalise+ferns+warps+styles", 0.01),
    ],
    "best-faces": [
        Rung("overlapping 3×3 patches", "overlap-3x3", 5),
        Rung("ferns in place of patches", "ferns", 0.001),
        Rung("shifted and mirrored copies", "ferns+mirrors", 0.1),
        Rung("a sliding window", "ferns+mirrors+slide", 0.1),
    ],
}


def make_classifier(
    features: str | FeatureSet = "pixels",
    k: float | str = "cv",
    *,
    priors: Priors = "empirical",
    calibrate: bool = False,
    seed: int = 0,
) -> ImageClassifier:
    """A classifier by name, such as "overlap-3x3", "deskew+ternary" or "best-digits".

    With k="cv", a best-… recipe takes the k that cross-validation found for it beforehand.
    """
    k = parse_k(k)
    settings: dict[str, Any] = {"features": features}
    if not isinstance(features, FeatureSet):
        if ladder := LADDERS.get(features):
            features, k = ladder[-1].features, ladder[-1].k if k == "cv" else k
        settings = _parse(str(features), seed)
    return ImageClassifier(k=k, priors=priors, calibrate=calibrate, seed=seed, **settings)


def parse_k(k: Any) -> float | str:
    try:
        return k if k == "cv" else check_k(float(k) if isinstance(k, str) else k)
    except ValueError:
        raise InputError(f"k must be a number above 0, or cv; got {k!r}.") from None


def check_fit(features: str, dataset: Dataset) -> None:
    """Raise an InputError unless this feature set exists and fits the data set's images."""
    unfitted = clone(make_classifier(features).features)
    unfitted.shape_ = dataset.shape
    unfitted.lay_out()


def default_features(dataset: Dataset) -> list[str]:
    """The feature sets that a report tries, whether or not they fit the images."""
    recipe = [f"best-{dataset.kind}"] if dataset.kind else []
    return ["pixels", *["ternary"] * dataset.has_grey, *ASSIGNMENT_PATCHES, *recipe]


def parse_patches(name: str) -> Patches | None:
    found = re.fullmatch(r"(disjoint|overlap)-([1-9][0-9]{0,3})x([1-9][0-9]{0,3})", name)
    return Patches(int(found[2]), int(found[3]), found[1] == "overlap") if found else None


def _parse(name: str, seed: int) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    prepare = []
    for part in name.split("+"):
        features = FEATURE_SETS[part]() if part in FEATURE_SETS else parse_patches(part)
        if features and "seed" in features.get_params():
            features.set_params(seed=seed)
        step = {"features": features} if features else STEPS.get(part)
        if not step or step.keys() & settings.keys():
            settings = {}
            break
        if "prepare" in step:
            prepare.append(step["prepare"])
        else:
            settings |= step
    if "features" not in settings:
        raise InputError(
            f"No feature set {name!r}. Give {', '.join(LADDERS)}, or one of "
            f"{', '.join(FEATURE_SETS)}, disjoint-NxM, overlap-NxM, with optional steps joined by "
            f"+ ({', '.join(STEPS)})."
        )
    return settings | {"prepare": tuple(prepare)}
