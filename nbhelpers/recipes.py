"""Names for classifiers: a feature set, with optional steps joined to it by "+"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .bayes.checks import check_k
from .bayes.classifier import Climber, ImageClassifier
from .bayes.model import Priors
from .errors import InputError, refusing
from .features.ferns import Ferns
from .features.own import load_features
from .features.sets import FeatureSet, Patches, Pixels, Ternary
from .features.steps import deskew, mirrored, normalise, warped

FEATURE_SETS: dict[str, Any] = {"pixels": Pixels, "ternary": Ternary, "ferns": Ferns}
STEPS: dict[str, tuple[str, Any]] = {  # the parameter that each sets, and its value
    "deskew": ("prepare", deskew),
    "normalise": ("prepare", normalise),
    "warps": ("copies", warped),
    "mirrors": ("copies", mirrored),
    "styles": ("styles", 64),
    "slide": ("slide", (0, -4, 4, -8, 8)),
}
SIZES = ["2x2", "2x4", "4x2", "4x4", "2x3", "3x2", "3x3"]
ASSIGNMENT_PATCHES = [f"disjoint-{s}" for s in SIZES[:4]] + [f"overlap-{s}" for s in SIZES]
LADDERS = {
    "best-digits": ["overlap-3x3", "deskew", "normalise", "ferns", "styles", "warps"],
    "best-faces": ["overlap-3x3", "ferns", "mirrors", "slide"],
    "best": [
        " ".join(["pixels", "ternary", *ASSIGNMENT_PATCHES, "ferns"]),
        "deskew normalise",
        "styles overlap-3x3+styles overlap-4x4+styles ferns+styles",
        "warps mirrors warps+styles",
    ],
}
# Each rung's k on the course's training images, by their fingerprint (see benchmarks/recipes.py).
COURSE_KS: dict[str, dict[str, Sequence[float]]] = {
    "best-digits": {"c5a7c0d2d6d16328": (1e-4, 1e-6, 1e-4, 1e-6, 0.001, 0.01)},
    "best-faces": {"8b486f1b7d51fba1": (5, 1e-4, 0.5, 0.2)},
}


@dataclass(frozen=True)
class Recipe:
    """A name, parsed once."""

    name: str
    title: str
    family: str  # "single pixels", "disjoint", "overlapping", "recipe" or "other"
    patch: Sequence[int] = ()  # rows and columns
    sources: dict[str, str] = field(default_factory=dict, hash=False)  # the user's files, by name
    settings: dict[str, Any] = field(default_factory=dict, compare=False)  # the classifier's


def parse_recipe(features: str | FeatureSet | Recipe, seed: int = 0) -> Recipe:
    if isinstance(features, Recipe):
        return features
    if isinstance(features, FeatureSet):
        return _describe(features)
    if stages := LADDERS.get(features):
        top = parse_recipe(_join("", "+".join(s.split()[0] for s in stages)), seed).settings
        ladder: Any = {"stages": stages, "join": _join, "make": make_classifier}
        ladder["known_ks"] = COURSE_KS.get(features)
        return Recipe(features, features, "recipe", settings=top | ladder)
    words = str(features).split("+")
    steps, rest = [STEPS[w] for w in words if w in STEPS], [w for w in words if w not in STEPS]
    base = _feature_set(rest[0] if len(rest) == 1 else features, seed)
    if not steps:
        return base
    prepare = tuple(value for parameter, value in steps if parameter == "prepare")
    if len(settings := dict(steps) | {"prepare": prepare}) - 1 < len(steps) - len(prepare):
        raise InputError(f"{features}: give each step once, and warps or mirrors but not both.")
    name = "+".join(word if word in STEPS else base.name for word in words)
    return Recipe(name, name, "other", (), base.sources, base.settings | settings)


def make_classifier(
    features: str | FeatureSet | Recipe = "pixels",
    k: float | str = "cv",
    *,
    priors: Priors = "empirical",
    calibrate: bool = False,
    seed: int = 0,
) -> ImageClassifier:
    """A classifier by name, such as "overlap-3x3", "deskew+ternary", "mine.py:Edges" or "best"."""
    recipe = parse_recipe(features, seed)
    given: Any = {"k": parse_k(k), "priors": priors, "calibrate": calibrate, "seed": seed}
    return (Climber if recipe.family == "recipe" else ImageClassifier)(**recipe.settings, **given)


def parse_k(k: Any) -> float | str:
    with refusing(ValueError, InputError, message=f"k must be a number above 0, or cv; got {k!r}."):
        return k if k == "cv" else check_k(float(k) if isinstance(k, str) else k)


def _join(name: str, steps: str) -> str:
    """The name with more words, each in place of any other of its kind."""
    words = dict.fromkeys(["prepare", "features", "copies", "styles", "slide"], "")
    for word in filter(None, f"{name}+{steps}".split("+")):
        words[STEPS[word][0] if word in STEPS else "features"] = word
    return "+".join(filter(None, words.values()))


def _feature_set(word: Any, seed: int) -> Recipe:
    sources: dict[str, str] = {}
    if word in FEATURE_SETS:
        features = FEATURE_SETS[word]()
    elif found := re.fullmatch(r"(disjoint|overlap)-([1-9]\d{0,3})x([1-9]\d{0,3})", str(word)):
        return _describe(Patches(int(found[2]), int(found[3]), found[1] == "overlap"))
    elif found := re.fullmatch(r"([^+]+\.py):(\w+)", str(word)):
        features, sources = load_features(*found.groups())
        word = f"{Path(found[1]).name}:{found[2]}"
    else:
        known = ", ".join([*LADDERS, *FEATURE_SETS, "disjoint-NxM", "overlap-NxM", "FILE.py:CLASS"])
        steps = f"Steps join a feature set with +: {', '.join(STEPS)}."
        raise InputError(f"No feature set {word!r}. Give one of {known}. {steps}")
    if not isinstance(features, FeatureSet):
        raise InputError(f"{word} is not in that file, or is not a FeatureSet.")
    if "seed" in features.get_params():
        features.set_params(seed=seed)
    return replace(_describe(features, word), sources=sources)


def _describe(features: FeatureSet, name: str = "") -> Recipe:
    settings, kind = {"features": features}, type(features)
    if type(features) is Patches and not name:
        word, family = ("overlap", "overlapping") if features.overlap else ("disjoint", "disjoint")
        n, m = features.rows, features.columns
        return Recipe(f"{word}-{n}x{m}", f"{family} {n}×{m}", family, (n, m), settings=settings)
    name = name or next((n for n, known in FEATURE_SETS.items() if known is kind), kind.__name__)
    family = "single pixels" if name in ("pixels", "ternary") else "other"
    return Recipe(name, name, family, settings=settings)
