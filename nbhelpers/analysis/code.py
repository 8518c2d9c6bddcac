"""The code that made some results, and so belongs in their appendix."""

from collections.abc import Sequence

from .run import Evaluation


def own_sources(runs: Sequence[Evaluation]) -> dict[str, str]:
    """The text of the user's files, by name."""
    return {name: text for run in runs for name, text in run.recipe.sources.items()}


def model_files(runs: Sequence[Evaluation]) -> list[str]:
    """The package's files. A user's own classifier needs none of them."""
    ours = [run for run in runs if not run.is_own]
    files = ["model.py", "features.py"] if ours else []
    if any(run.boosted for run in ours):
        files.append("recipes/boosting.py")
    return files
