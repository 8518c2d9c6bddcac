"""Which of the package's files made some results, and so belong in an appendix of code."""

from collections.abc import Sequence

from .run import Evaluation


def model_files(runs: Sequence[Evaluation]) -> list[str]:
    """None for a user's own classifier, since our model had no part in its results."""
    files = []
    if any(run.recipe.family != "classifier" for run in runs):
        files += ["model.py", "features.py"]
    if any(run.boosted for run in runs):
        files.append("recipes/boosting.py")
    return files
