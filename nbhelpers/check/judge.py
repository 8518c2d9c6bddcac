"""From an array or a file to its finding."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike

from ..data.dataset import Dataset
from ..data.files import list_files
from ..data.load import load_dataset
from ..errors import InputError
from ..recipes.names import parse_k
from ..recipes.threads import one_thread
from .assignment import Assignment
from .finding import Finding
from .judge_labels import judge_labels
from .judge_scores import judge_scores
from .tables import from_array, read_table


def check(
    scores: ArrayLike | str | os.PathLike[str],
    dataset: Dataset | str = "digits",
    features: str = "pixels",
    k: float | str | None = None,
) -> Finding:
    """Judge a classifier's scores, labels or confusion matrix, given as an array or a file.

    Scores have a row for each test image and a column for each class. Without k, it is found.
    """
    assignment = Assignment(load_dataset(dataset), features)
    if not isinstance(scores, str | os.PathLike):
        return _judge(partial(from_array, scores), assignment, given_k(k))
    findings = list(check_files(Path(scores), assignment, given_k(k)))
    if len(findings) != 1:
        raise InputError(f"{scores} is not one file. For a folder, run `nbhelpers check`.")
    return findings[0][1]


def given_k(k: float | str | None) -> float | None:
    return None if k in (None, "", "cv") else float(parse_k(k))


def check_files(
    path: Path, assignment: Assignment, k: float | None
) -> Iterator[tuple[Path, Finding]]:
    """A finding for each file in a folder or a zip, or for the path itself if it holds none."""
    try:
        with list_files(path) as files:
            if not files:
                raise InputError("It holds no files.")
            for file in files:
                yield Path(str(file)), _judge(partial(read_table, file), assignment, k)
    except InputError as error:
        yield path, Finding("unreadable", str(error))


@one_thread
@np.errstate(all="ignore")  # a file may hold any number, and a program may take log 0
def _judge(read: Callable[[Dataset], ndarray], assignment: Assignment, k: float | None) -> Finding:
    try:
        table = read(assignment.data)
        n_rows, n_columns = table.shape
        if n_columns == 1 or n_rows == n_columns:
            return judge_labels(table, assignment, k)
        return judge_scores(table, assignment, k)
    except InputError as error:
        return Finding("unreadable", str(error))
