"""Names for classifiers: a feature set, with optional steps joined to it by "+"."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import InputError, refusing
from ..features import FeatureSet, Patches, Pixels, Ternary
from ..model import Priors
from ..validation import check_k
from .augmentation import AUGMENTATIONS
from .classifier import ImageClassifier
from .ferns import Ferns
from .grey_ferns import GreyFerns
from .own import Sources, load_object
from .steps import PREPARATIONS

FEATURE_SETS: dict[str, Callable[[], FeatureSet]] = {
    "pixels": Pixels,
    "ternary": Ternary,
    "ferns": Ferns,
    "grey-ferns": GreyFerns,
}
SIZED_SETS: dict[str, Callable[[int, int], FeatureSet]] = {  # named as overlap-3x3 is
    "disjoint": lambda rows, columns: Patches(rows, columns, overlap=False),
    "overlap": Patches,
    "ferns": Ferns,
    "grey-ferns": GreyFerns,
}
STEPS = [*PREPARATIONS, *AUGMENTATIONS, "boost"]
RECIPES = ["best", "best-digits", "best-faces"]
SIZES = ["2x2", "2x4", "4x2", "4x4", "2x3", "3x2", "3x3"]
ASSIGNMENT_PATCHES = [f"disjoint-{s}" for s in SIZES[:4]] + [f"overlap-{s}" for s in SIZES]


@dataclass(frozen=True)
class Recipe:
    """A name, parsed once."""

    name: str
    title: str
    family: str  # "single pixels", "disjoint", "overlapping", "recipe", "classifier" or "other"
    patch: Sequence[int] = ()  # rows and columns
    steps: Sequence[str] = field(default=(), compare=False)  # the name has them too
    sources: Sources = field(default_factory=dict, hash=False)  # of the user's files
    base: object = field(default=None, compare=False)  # the feature set, or the user's classifier


def parse_recipe(features: object) -> Recipe:
    """A name, a feature set, or anything with fit and predict."""
    if isinstance(features, Recipe):
        return features
    if isinstance(features, FeatureSet) or _is_classifier(features):
        return _describe(features)
    name = str(features)
    if name in RECIPES:
        return Recipe(name, name, "recipe")

    words = name.split("+")
    steps = [word for word in words if word in STEPS]
    others = [word for word in words if word not in STEPS]
    if recipes := [word for word in others if word in RECIPES]:
        advice = "It has steps of its own, and `best` tries flatten by itself."
        raise InputError(f"{name}: the recipe {recipes[0]} takes no steps. {advice}")
    base = _parse_base(others[0] if len(others) == 1 else name)
    if not steps:
        return base
    if base.family == "classifier":
        raise InputError(f"Steps join a feature set, and {base.name} is a whole classifier.")
    if len(set(steps)) < len(steps) or set(AUGMENTATIONS) <= set(steps):
        raise InputError(f"{name}: give each step once, and warps or mirrors but not both.")
    name = "+".join(word if word in STEPS else base.name for word in words)
    return Recipe(name, name, "other", steps=tuple(steps), sources=base.sources, base=base.base)


def assemble(
    recipe: Recipe,
    k: float | str = "cv",
    priors: Priors = "empirical",
    calibrate: bool = False,
    seed: int = 0,
) -> ImageClassifier:
    """The classifier of a feature set and its steps."""
    if not isinstance(recipe.base, FeatureSet):
        uses = "Give it to `evaluate` or `nbhelpers report`; here a feature set is needed."
        raise InputError(f"{recipe.name} is a whole classifier. {uses}")
    prepare = tuple(PREPARATIONS[step] for step in recipe.steps if step in PREPARATIONS)
    augmentations = [AUGMENTATIONS[step] for step in recipe.steps if step in AUGMENTATIONS]
    augment = augmentations[0] if augmentations else None
    boost = "boost" in recipe.steps
    return ImageClassifier(recipe.base, k, priors, calibrate, prepare, augment, boost, seed)


def parse_k(k: object) -> float | str:
    if isinstance(k, str) and k == "cv":
        return k
    with refusing(ValueError, InputError, message=f"k must be a number above 0, or cv; got {k!r}."):
        return check_k(float(k) if isinstance(k, str) else k)


def _parse_base(word: str) -> Recipe:
    sized = re.fullmatch(r"([a-z-]+)-([1-9]\d{0,4})x([1-9]\d{0,3})", word)
    own = re.fullmatch(r"([^+]+\.py):(\w+)", word)
    base: object
    sources: Sources = {}
    if word in FEATURE_SETS:
        base = FEATURE_SETS[word]()
    elif sized and sized[1] in SIZED_SETS:
        base = SIZED_SETS[sized[1]](int(sized[2]), int(sized[3]))
        if isinstance(base, Patches):
            return _describe(base)
    elif own:
        base, sources = load_object(own[1], own[2])
        word = f"{Path(own[1]).name}:{own[2]}"
    else:
        known = [*RECIPES, *FEATURE_SETS, *(f"{name}-NxM" for name in SIZED_SETS), "FILE.py:CLASS"]
        steps = f"Steps join a feature set with +: {', '.join(STEPS)}."
        raise InputError(f"No feature set {word!r}. Give one of {', '.join(known)}. {steps}")

    if not isinstance(base, FeatureSet) and not _is_classifier(base):
        raise InputError(f"{word} is not a FeatureSet, nor a classifier with fit and predict.")
    return replace(_describe(base, word), sources=sources)


def _is_classifier(thing: object) -> bool:
    if isinstance(thing, type):
        raise InputError(f"Give an object, not its class: {thing.__name__}().")
    return hasattr(thing, "fit") and hasattr(thing, "predict")


def _describe(base: object, name: str = "") -> Recipe:
    if type(base) is Patches and not name:
        word, family = ("overlap", "overlapping") if base.overlap else ("disjoint", "disjoint")
        n, m = base.rows, base.columns
        return Recipe(f"{word}-{n}x{m}", f"{family} {n}×{m}", family, (n, m), base=base)
    registered = (word for word, kind in FEATURE_SETS.items() if kind is type(base))
    name = name or next(registered, type(base).__name__)
    if not isinstance(base, FeatureSet):
        return Recipe(name, name, "classifier", base=base)
    family = "single pixels" if name in ("pixels", "ternary") else "other"
    return Recipe(name, name, family, base=base)
