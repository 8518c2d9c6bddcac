"""What the student was asked to classify, and with which features."""

from functools import lru_cache, partial

import numpy as np
from numpy import ndarray

from ..data.dataset import Dataset
from ..errors import InputError
from ..features import Patches, Pixels, Ternary
from ..images import GREY
from ..recipes.names import parse_recipe
from . import program as ways
from .counts import Counts, Rows
from .program import Program, Way

MAX_COUNTS = 10**8  # test images × features × classes; all of MNIST has 78 million
MAX_V_WITH_GREY = 2**16  # so that a patch's code fits in 32 bits


class Assignment:
    def __init__(self, data: Dataset, features: str = "pixels") -> None:
        recipe = parse_recipe(features) if ":" not in features else None  # no user's code is run
        if not recipe or recipe.steps or not isinstance(recipe.base, Pixels | Patches):
            sets = "pixels, ternary, disjoint-NxM and overlap-NxM"
            raise InputError(
                f"check knows the assignment's feature sets, {sets}; got {features!r}."
            )
        self.data = data
        self.features = recipe.base
        self.title = f"{recipe.title} on {data.name}"
        self.truth = np.searchsorted(data.classes, data.test.labels)
        self.all_rows: Rows = tuple(range(len(self.truth)))

        n_features = self.features.fit_transform(data.test.images[:1]).size
        n_counts = len(self.truth) * n_features * len(data.classes)
        if n_counts > MAX_COUNTS:
            size = f"test images × features × classes is {n_counts:,}"
            raise InputError(f"{data.name}: {size}, over check's limit of {MAX_COUNTS:,}.")

        self.feature_slips = self._feature_slips()
        self.counts = lru_cache(48)(partial(Counts, data, self.features))

    def _feature_slips(self) -> list[Way]:
        """Those that are possible with this feature set."""
        found = []
        if GREY in self.data.train.images:
            found.append(ways.GREY_AS_BLANK)
            if not isinstance(self.features, Ternary) and self.features.n_values <= MAX_V_WITH_GREY:
                found.append(ways.GREY_APART)
        if not isinstance(self.features, Patches):
            found += [*ways.LAST_MISSED, *ways.LINE_ENDS]
        elif max(self.features.rows, self.features.columns) < min(self.data.shape):
            found += [*ways.LAST_MISSED, *ways.OTHER_PATCHES]
        return found

    def labels(self, program: Program, least: float = -np.inf) -> ndarray:
        """Each test image's best class. Scores below `least` underflow, and then tie."""
        counts = self.counts(program.features, program.order, self.all_rows)
        return counts.scores(program).clip(least).argmax(axis=1)
