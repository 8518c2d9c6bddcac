"""A student's program as a row of steps, and the ways in which people write each step.

To teach check a new mistake, add a way.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..features import FeatureSet, Patches
from ..images import BLACK, BLANK

USUAL_KS = 1, 0.1, 0.5, 2, 5, 10, 0.2, 3, 0.01
OTHER_KS = 0.3, 0.4, 0.6, 0.7, 0.8, 0.9, 4, 6, 7, 8, 9, 0.02, 0.05, 0.15, 0.25, 0.75, 1.5, 2.5
ROUND_KS = *USUAL_KS, *OTHER_KS, 15, 20, 50, 100, 1e-3, 1e-4, 1e-5, 1e-6


@dataclass(frozen=True, eq=False)
class Way:
    slip: str  # "" if this way is right
    compute: Callable[..., ndarray]
    text: str = ""  # as a part of the formula
    is_fitted: bool = False  # it has a number of its own, which is read off the scores


class Order(NamedTuple):
    """Which training images go with which labels, and where the test results stand."""

    slip: str = ""
    lost_images: tuple[int, ...] = ()
    lost_labels: tuple[int, ...] = ()
    is_n_lowered: bool = True  # whether a lost label is missing from N too
    test_shift: int = 0


def _encode(features: FeatureSet, images: ndarray) -> ndarray:
    return features.fit_transform(images)


def _with_grey_apart(features: FeatureSet, images: ndarray) -> ndarray:
    ink = _encode(features, images).astype(np.int64)
    black = _encode(features, images // BLACK)
    return ink + features.n_values * black.astype(np.int64)


def _widened(images: ndarray, value: int) -> ndarray:
    return np.insert(images, images.shape[2], value, axis=2)


# From a feature set f and images to codes.
ASSIGNED_FEATURES = Way("", _encode)
GREY_AS_BLANK = Way("grey-as-blank", lambda f, images: _encode(f, images * (images == BLACK)))
GREY_APART = Way("grey-as-third-value", _with_grey_apart)
LINE_ENDS = [
    Way("line-end-as-pixel", lambda f, images: _encode(f, _widened(images, BLANK))),
    Way("line-end-as-pixel", lambda f, images: _encode(f, _widened(images, BLACK))),
]
OTHER_PATCHES = [
    Way("patch-swapped", lambda f, x: _encode(Patches(f.columns, f.rows, f.overlap), x)),
    Way("wrong-stride", lambda f, x: _encode(Patches(f.rows, f.columns, not f.overlap), x)),
]
LAST_MISSED = [
    Way("last-missed", lambda f, images: _encode(f, images[:, :-1, :-1])),
    Way("last-missed", lambda f, images: _encode(f, images[:, :-1])),
    Way("last-missed", lambda f, images: _encode(f, images[:, :, :-1])),
]

FIRST, LAST = (0,), (-1,)
ORDERS = [
    Order(),
    Order("last-image-lost", LAST, LAST),
    Order("last-image-lost", LAST, LAST, is_n_lowered=False),
    Order("last-image-lost", LAST),  # blanks are N less the ink, so it counts as a blank image
    Order("training-off-by-one", FIRST, LAST),
    Order("training-off-by-one", LAST, FIRST),
    Order("test-off-by-one", test_shift=1),
    Order("test-off-by-one", test_shift=-1),
]

# From a count n, the class's size N, k and the denominator D to a likelihood.
ADD_K = Way("", lambda n, N, k, D: (n + k) / D, "(count + {k}) / {D}")
UNSMOOTHED = Way("no-smoothing", lambda n, N, k, D: n / D, "count / {D}")
ZEROS_SKIPPED = Way("zeros-skipped", lambda n, N, k, D: np.where(n, n / D, 1), "count / {D}")
WITHOUT_KV = [  # these are mostly written with a denominator of N
    Way("wrong-numerator", lambda n, N, k, D: n / D + k, "count / {D} + {k}"),
    Way("zeros-only", lambda n, N, k, D: np.where(n, n, k) / D, "(count or {k}) / {D}"),
    ZEROS_SKIPPED,
    Way("zeros-only", lambda n, N, k, D: np.where(n, n / D, k), "count / {D} or {k}"),
    Way("wrong-denominator", lambda n, N, k, D: (n + k) / D + 2 * k, "(count + {k}) / {D} + 2k"),
]
WITH_KV = [
    ADD_K,
    Way("zeros-only", lambda n, N, k, D: np.where(n, n / N, k / D), "count / N or {k} / {D}"),
    Way("wrong-numerator", lambda n, N, k, D: n + k / D, "count + {k} / {D}"),
    Way("wrong-numerator", lambda n, N, k, D: (n / N + k) / D, "(count / N + {k}) / {D}"),
]

# From a Model m, k and a fitted number d to the denominator.
PLUS = "(N + {added})"
PLUS_KV = Way("", lambda m, k, d: m.N + k * m.V, PLUS)
JUST_N = Way("no-kv", lambda m, k, d: m.N, "N")
FITTED_DENOMINATORS = [
    Way("wrong-denominator", lambda m, k, d: m.N + d, PLUS, is_fitted=True),
    Way("wrong-denominator", lambda m, k, d: m.N * d, "({d} * N)", is_fitted=True),
    Way("wrong-denominator", lambda m, k, d: np.array(d), "{d}", is_fitted=True),
    Way("wrong-denominator", lambda m, k, d: m.ink + d, "(all ink in c + {d})", is_fitted=True),
]
DENOMINATORS = [
    JUST_N,
    PLUS_KV,
    Way("k-not-kv", lambda m, k, d: m.N + k, PLUS),
    Way("wrong-v", lambda m, k, d: m.N + k * len(m.N), PLUS),
    Way("wrong-v", lambda m, k, d: m.N + k * 2, PLUS),
    Way("wrong-v", lambda m, k, d: m.N + k * 3, PLUS),
    Way("wrong-v", lambda m, k, d: m.N + k * m.n_features, PLUS),
    Way("wrong-v", lambda m, k, d: m.N + k * max(m.area, 2), PLUS),
    Way("values-seen", lambda m, k, d: m.N + k * m.values_seen, "(N + {k} * values seen)"),
    Way("values-seen", lambda m, k, d: m.N + k * m.values_seen_by_class, "(N + {k} * values seen)"),
    Way("all-images", lambda m, k, d: m.N.sum() + k * m.V, "{mean}"),
]

# From the likelihood of a blank feature, and that of ink in its place, to the one that is used.
COUNTED = Way("", lambda blank, ink: blank)
COMPLEMENT = Way("", lambda blank, ink: 1 - ink, "P(blank) = 1 - P(ink)")
LEFT_OUT = Way("ink-only", lambda blank, ink: np.ones_like(blank), "blanks are left out")

# From a Model m, likelihoods and the scale to the terms of the sum.
LOGARITHMS = Way("", lambda m, p, scale: scale * np.log(p))
NO_LOGS = Way("no-logs", lambda m, p, scale: scale * p, "summed without logarithms")
INTEGERS = Way("integer-scores", lambda m, p, scale: np.trunc(scale * np.log(p)), "cut to integers")
TIMES_PRIOR = Way(
    "wrong-prior",
    lambda m, p, scale: scale * np.log(p) * m.N / m.N.sum(),
    "the sum is multiplied by P(c)",
)


def _log_shares(counts: ndarray) -> ndarray:
    return np.log(counts / counts.sum())


# From a Model m and k to log P(c).
SHARES = Way("", lambda m, k: _log_shares(m.N))
NO_PRIOR = Way("no-prior", lambda m, k: np.zeros(len(m.N)), "no log P(c)")
NOT_LOGGED = Way("prior-not-logged", lambda m, k: m.N / m.N.sum(), "P(c) has no logarithm")
ANY_CONSTANT = Way("", NO_PRIOR.compute, "a constant for each class")  # which is then fitted
SMOOTHED = "P(c) is smoothed"
PRIORS = [
    SHARES,
    Way("", lambda m, k: np.log(m.N / m.label_counts.sum())),  # the same, unless an image is lost
    Way("", lambda m, k: _log_shares(m.label_counts)),
    NO_PRIOR,
    NOT_LOGGED,
    Way("no-prior", lambda m, k: _log_shares(np.ones(len(m.N))), "P(c) = 1 / classes"),
    Way("prior-as-count", lambda m, k: np.log(m.N), "P(c) = N"),
    Way("prior-smoothed", lambda m, k: _log_shares(m.N + k), SMOOTHED),
    Way("prior-smoothed", lambda m, k: _log_shares(m.N + 1), SMOOTHED),
    Way("prior-smoothed", lambda m, k: np.log((m.N + k) / (m.N.sum() + k * m.V)), SMOOTHED),
    Way("wrong-prior", lambda m, k: _log_shares(m.test_sizes), "P(c) is from the test labels"),
]


class Program(NamedTuple):
    """The defaults are the assignment's."""

    features: Way = ASSIGNED_FEATURES
    order: Order = ORDERS[0]
    smoothing: Way = ADD_K
    denominator: Way = PLUS_KV
    blanks: Way = COUNTED
    terms: Way = LOGARITHMS
    prior: Way = SHARES
    k: float = 1.0
    d: float = 0.0  # the number in a fitted denominator
    scale: float = 1.0  # 1 / ln 2 for logarithms to base 2, and negative for costs

    @property
    def slips(self) -> list[str]:
        slips = [step.slip for step in self if isinstance(step, Way | Order) and step.slip]
        if self.smoothing != ADD_K and self.denominator == JUST_N:
            slips.remove(JUST_N.slip)  # it is a part of the other slip
        if self.terms == TIMES_PRIOR and self.prior == NO_PRIOR:
            slips.remove(NO_PRIOR.slip)
        return slips

    @property
    def uses_k(self) -> bool:
        return self.smoothing not in (UNSMOOTHED, ZEROS_SKIPPED)
