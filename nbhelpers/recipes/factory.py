"""make_classifier: from any name to a classifier."""

from ..features import FeatureSet
from ..model import Priors
from .classifier import ImageClassifier
from .names import Recipe, assemble, parse_k, parse_recipe
from .recipe_classifier import RecipeClassifier


def make_classifier(
    features: str | FeatureSet | Recipe = "pixels",
    k: float | str = "cv",
    *,
    priors: Priors = "empirical",
    calibrate: bool = False,
    seed: int = 0,
) -> ImageClassifier:
    """A classifier by name, such as "overlap-3x3", "deskew+ternary", "mine.py:Edges" or "best"."""
    recipe = parse_recipe(features)
    if recipe.family == "recipe":
        return RecipeClassifier(recipe.name, parse_k(k), priors, calibrate, seed)
    return assemble(recipe, parse_k(k), priors, calibrate, seed)
