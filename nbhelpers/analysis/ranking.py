"""Which runs validation favours, and whether the test set agrees with its estimate."""

from collections.abc import Sequence

from scipy.stats import chi2_contingency

from .. import selection
from .run import Evaluation

SIGNIFICANCE = 0.05


def leaders(runs: Sequence[Evaluation]) -> list[Evaluation]:
    """The runs that tie for the best validation, the simplest first. None if none was validated."""
    validated = [run for run in runs if run.validation is not None]
    best = max((run.validation or 0 for run in validated), default=None)
    tied = [run for run in validated if run.validation == best]
    return sorted(tied, key=lambda run: (run.n_values or 0, run.n_features or 0))


def promise_p(promised: float, run: Evaluation) -> float:
    """The p-value of the gap between a cross-validated accuracy and the run's test accuracy.

    It is the two-proportion test with Yates's correction, since both are estimates.
    """
    if promised == run.accuracy:
        return 1.0  # the test is undefined where both are 0 or 1
    n_train = len(run.data.train)
    validation = [promised * n_train, (1 - promised) * n_train]
    test = [run.correct.sum(), len(run.mistakes)]
    return float(chi2_contingency([validation, test]).pvalue)


def falls_short(run: Evaluation) -> bool:
    """Whether the test accuracy is below the cross-validated one, by more than chance explains."""
    if run.cv_accuracy is None or run.boosted:  # boosting holds out only some of the images
        return False
    return run.accuracy < run.cv_accuracy and promise_p(run.cv_accuracy, run) < SIGNIFICANCE


def count_folds(run: Evaluation) -> int:
    """Users' copies of 0.3.0's report.ipynb import this."""
    return len(selection.make_folds(run.train_images, run.data.train.labels, seed=0))
