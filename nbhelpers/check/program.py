"""A student's program as a row of steps, and the ways in which people write each step.

To teach check a new mistake, add a way.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..features import FeatureSet, Patches
from ..images import BLACK, BLANK

USUAL_KS: tuple[float, ...] = 1, 0.1, 0.5, 2, 5, 10
OTHER_KS = 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9, 3, 4, 6, 7, 8, 9, 0.05, 0.25, 0.75, 1.5, 2.5
ROUND_KS = *USUAL_KS, *OTHER_KS, 15, 20, 50, 100, 0.01, 1e-3, 1e-4


class Way(NamedTuple):
    slip: str  # "" if this way is right
    compute: Callable
    text: str = ""  # as a part of the formula
    first_d: float = 0  # if the way has a number d of its own, where the search for it starts


def _with_grey_apart(features: FeatureSet, images: ndarray) -> ndarray:
    ink = features.fit_transform(images).astype(int)
    black = features.fit_transform(images // BLACK).astype(int)
    return ink + features.n_values * black


def _with_line_end(features: FeatureSet, images: ndarray, value: int) -> ndarray:
    return features.fit_transform(np.insert(images, images.shape[2], value, axis=2))


# From a feature set f and images x to codes.
ASSIGNED_FEATURES = Way("", lambda f, x: f.fit_transform(x))
GREY_AS_BLANK = Way("grey-as-blank", lambda f, x: f.fit_transform(x * (x == BLACK)))
GREY_APART = Way("grey-as-third-value", _with_grey_apart)
LAST_MISSED = [
    Way("last-missed", lambda f, x: f.fit_transform(x[:, :-1, :-1])),
    Way("last-missed", lambda f, x: f.fit_transform(x[:, :-1])),
    Way("last-missed", lambda f, x: f.fit_transform(x[:, :, :-1])),
]
LINE_ENDS = [
    Way("line-end-as-pixel", lambda f, x: _with_line_end(f, x, BLANK)),
    Way("line-end-as-pixel", lambda f, x: _with_line_end(f, x, BLACK)),
]
OTHER_PATCHES = [
    Way("patch-swapped", lambda f, x: Patches(f.columns, f.rows, f.overlap).fit_transform(x)),
    Way("wrong-stride", lambda f, x: Patches(f.rows, f.columns, not f.overlap).fit_transform(x)),
]

# From the training images x and their labels y to those that are counted.
IN_ORDER = Way("", lambda x, y: (x, y))
SHIFTS = [
    Way("training-off-by-one", lambda x, y: (x[1:], y[:-1])),
    Way("training-off-by-one", lambda x, y: (x[:-1], y[1:])),
]
LAST_LOST = [
    Way("last-image-lost", lambda x, y: (x[:-1], y[:-1])),
    # Where blanks are N less the ink, a lost image counts as a blank one.
    Way("last-image-lost", lambda x, y: (np.concatenate([x[:-1], 0 * x[:1]]), y)),
]

# From the Counts c and the Program p to the denominator.
PLUS = "(N + {added})"
PLUS_KV = Way("", lambda c, p: c.N + p.k * c.V, PLUS)
JUST_N = Way("no-kv", lambda c, p: c.N, "N")
DENOMINATORS = [
    JUST_N,
    PLUS_KV,
    Way("k-not-kv", lambda c, p: c.N + p.k, PLUS),
    Way("wrong-v", lambda c, p: c.N + p.k * 2, PLUS),
    Way("wrong-v", lambda c, p: c.N + p.k * 3, PLUS),
    Way("wrong-v", lambda c, p: c.N + p.k * len(c.N), PLUS),
    Way("wrong-v", lambda c, p: c.N + p.k * c.n_features, PLUS),
    Way("values-seen", lambda c, p: c.N + p.k * c.values_seen, "(N + {k} * values seen)"),
    Way("values-seen", lambda c, p: c.N + p.k * c.values_seen_by_class, "(N + {k} * values seen)"),
    Way("all-images", lambda c, p: c.N.sum() + p.k * c.V, "(total + kV)"),
]
PLUS_D = Way("wrong-denominator", lambda c, p: c.N + p.d, PLUS, first_d=10)
FITTED_DENOMINATORS = [
    PLUS_D,
    Way("wrong-denominator", lambda c, p: c.N * p.d, "({d} * N)", first_d=2),
    Way("wrong-denominator", lambda c, p: p.d, "{d}", first_d=1000),
]

# From a count n, the class's size N, k and the denominator D to a likelihood.
ADD_K = Way("", lambda n, N, k, D: (n + k) / D, "(count + {k}) / {D}")
UNSMOOTHED = Way("no-smoothing", lambda n, N, k, D: n / D, "count / {D}")
ZEROS_SKIPPED = Way("zeros-skipped", lambda n, N, k, D: np.where(n, n / D, 1), "count / {D}")
OVER_N = [  # these are written with a denominator of N
    UNSMOOTHED,
    ZEROS_SKIPPED,
    Way("wrong-numerator", lambda n, N, k, D: n / D + k, "count / {D} + {k}"),
    Way("zeros-only", lambda n, N, k, D: np.where(n, n, k) / D, "(count or {k}) / {D}"),
    Way("zeros-only", lambda n, N, k, D: np.where(n, n / D, k), "count / {D} or {k}"),
    Way("zeros-only", lambda n, N, k, D: np.clip(n / D, k, 1 - k), "count / {D}, clipped at {k}"),
]
OVER_N_PLUS_D = [
    Way("zeros-only", lambda n, N, k, D: np.where(n, n / N, k / D), "count / N or {k} / {D}"),
    Way("wrong-numerator", lambda n, N, k, D: n + k / D, "count + {k} / {D}"),
]

# From the likelihood of a blank feature, and that of ink in its place, to the one that is used.
COUNTED = Way("", lambda blank, ink: blank)
COMPLEMENT = Way("", lambda blank, ink: 1 - ink, "P(blank) = 1 - P(ink)")
LEFT_OUT = Way("ink-only", lambda blank, ink: 1, "blanks are left out")

# From likelihoods and the scale to the terms of the sum.
LOGARITHMS = Way("", lambda x, scale: scale * np.log(x))
NO_LOGS = Way("no-logs", lambda x, scale: scale * x, "summed without logarithms")
INTEGERS = Way("integer-scores", lambda x, scale: np.trunc(scale * np.log(x)), "cut to integers")


def _log_shares(sizes: ndarray) -> ndarray:
    return np.log(sizes / sizes.sum())


# From the Counts c and the Program p to log P(c).
SHARES = Way("", lambda c, p: _log_shares(c.N))
NO_PRIOR = Way("no-prior", lambda c, p: 0, "no log P(c)")
ANY_CONSTANT = Way("", NO_PRIOR.compute, "a constant for each class")  # which is then fitted
SMOOTHED = "P(c) is smoothed"
PRIORS = [
    SHARES,
    Way("", lambda c, p: np.log(c.N / c.train_sizes.sum())),  # the same, unless an image is lost
    Way("", lambda c, p: _log_shares(c.train_sizes)),
    NO_PRIOR,
    Way("no-prior", lambda c, p: -np.log(len(c.N)), "P(c) = 1 / classes"),
    Way("prior-not-logged", lambda c, p: c.N / c.N.sum() / abs(p.scale), "P(c) has no logarithm"),
    Way("prior-as-count", lambda c, p: np.log(c.N), "P(c) = N"),
    Way("prior-smoothed", lambda c, p: _log_shares(c.N + p.k), SMOOTHED),
    Way("prior-smoothed", lambda c, p: _log_shares(c.N + 1), SMOOTHED),
    Way("prior-smoothed", lambda c, p: np.log((c.N + p.k) / (c.N.sum() + p.k)), SMOOTHED),
    Way("prior-smoothed", lambda c, p: np.log((c.N + p.k) / (c.N.sum() + p.k * c.V)), SMOOTHED),
    Way("wrong-prior", lambda c, p: _log_shares(c.test_sizes), "P(c) is from the test labels"),
]
FITTED_PRIORS = [
    Way("wrong-prior", lambda c, p: np.log(c.N / p.d), "P(c) = N / {d}", first_d=1000),
    Way("wrong-prior", lambda c, p: p.d * _log_shares(c.N), "{d} * log P(c)", first_d=100),
]


class Program(NamedTuple):
    """The defaults are the assignment's."""

    features: Way = ASSIGNED_FEATURES
    order: Way = IN_ORDER
    smoothing: Way = ADD_K
    denominator: Way = PLUS_KV
    blanks: Way = COUNTED
    terms: Way = LOGARITHMS
    prior: Way = SHARES
    k: float = 1.0
    d: float = 0.0  # the number in a fitted denominator or prior
    scale: float = 1.0  # 1 / ln 2 for logarithms to base 2, and negative for costs

    @property
    def slips(self) -> list[str]:
        slips = [step.slip for step in self if isinstance(step, Way) and step.slip]
        if self.smoothing != ADD_K and self.denominator == JUST_N:
            slips.remove(JUST_N.slip)  # it is a part of the other slip
        return slips


NO_SMOOTHING = Program(smoothing=UNSMOOTHED, denominator=JUST_N)
