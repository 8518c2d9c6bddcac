"""Classifiers as students write them, slips included. They share no code with nbhelpers."""

from functools import lru_cache

import numpy as np

# Each takes a count n, the class's size N, k and V.
LIKELIHOODS = {
    "": lambda n, N, k, V: (n + k) / (N + k * V),
    "k-not-kv": lambda n, N, k, V: (n + k) / (N + k),
    "no-kv": lambda n, N, k, V: (n + k) / N,
    "wrong-v": lambda n, N, k, V: (n + k) / (N + k * len(N)),
    "all-images": lambda n, N, k, V: (n + k) / (N.sum() + k * V),
    "wrong-denominator": lambda n, N, k, V: (n + k) / (N + k * N),
    "wrong-numerator": lambda n, N, k, V: n / N + k / 1000,
    "no-smoothing": lambda n, N, k, V: n / N,
    "zeros-only": lambda n, N, k, V: np.where(n > 0, n / N, k / (N + k * V)),
    "zeros-skipped": lambda n, N, k, V: np.where(n > 0, n / N, 1),
}
# Each takes the classes' sizes N, k and the logarithm.
PRIORS = {
    "": lambda N, k, log: log(N / N.sum()),
    "no-prior": lambda N, k, log: 0 * N,
    "prior-not-logged": lambda N, k, log: N / N.sum(),
    "prior-as-count": lambda N, k, log: log(N),
    "prior-smoothed": lambda N, k, log: log((N + k) / (N.sum() + k * len(N))),
    "wrong-prior": lambda N, k, log: 2 * log(N / N.sum()),
}


def patch_codes(images, features, slips):
    if "line-end-as-pixel" in slips:
        images = np.dstack([images, np.full(images.shape[:2], 2)])
    ink = images == 2 if "grey-as-blank" in slips else images > 0
    if features == "ternary" or "grey-as-third-value" in slips:
        cells, base = np.where(ink, images, 0), 3
    else:
        cells, base = ink, 2
    kind, _, size = features.partition("-")
    n, m = map(int, (size or "1x1").split("x"))
    if "patch-swapped" in slips:
        n, m = m, n
    disjoint = (kind == "disjoint") != ("wrong-stride" in slips)
    down, across = (n, m) if disjoint else (1, 1)
    extra = 0 if "last-missed" in slips else 1
    tops = np.arange(0, images.shape[1] - n + extra, down)
    lefts = np.arange(0, images.shape[2] - m + extra, across)
    codes = np.zeros((len(images), len(tops), len(lefts)), np.int32)
    for i in range(n):
        for j in range(m):
            codes = codes * base + cells[:, tops + i][:, :, lefts + j]
    return codes.reshape(len(images), -1), base ** (n * m)


@lru_cache(4)
def count(data, features, slips):
    """At [feature, test image, class], the training images that have the test image's value."""
    images, labels = data.train.images, np.searchsorted(data.classes, data.train.labels)
    if "training-off-by-one" in slips:
        images, labels = images[:-1], labels[1:]
    if "last-image-lost" in slips:
        images, labels = images[:-1], labels[:-1]
    train, V = patch_codes(images, features, slips)
    test, _ = patch_codes(data.test.images, features, slips)
    N = np.bincount(labels)
    counts, n_seen = [], []
    for seen, shown in zip(train.T, test.T, strict=True):
        values, positions = np.unique(np.r_[seen, shown], return_inverse=True)
        table = np.zeros((len(values), len(N)))
        np.add.at(table, (positions[: len(seen)], labels), 1)
        counts.append(table[positions[len(seen) :]])
        n_seen.append(table.any(axis=1).sum())
    return np.array(counts), test.T[..., None] == 0, N, V, np.reshape(n_seen, (-1, 1, 1))


def scores(data, k, *slips, features="pixels", log=np.log, dtype=float, complement=False, **own):
    """Joint scores, added up one feature at a time. `own` may give a likelihood or a prior."""
    in_counting = tuple(slip for slip in slips if slip not in LIKELIHOODS | PRIORS)
    n, is_blank, N, V, n_seen = count(data, features, in_counting)
    V = n_seen if "values-seen" in slips else V
    likelihood = own.get(
        "likelihood", LIKELIHOODS[next((s for s in slips if s in LIKELIHOODS), "")]
    )
    prior = own.get("prior", PRIORS[next((s for s in slips if s in PRIORS), "")])

    with np.errstate(all="ignore"):
        p = likelihood(n, N, k, V)
        if complement:
            p = np.where(is_blank, 1 - likelihood(N - n, N, k, V), p)
        if "ink-only" in slips:
            p = np.where(is_blank, 1, p)
        if "underflow" in slips:
            return log(p.prod(axis=0) * np.exp(prior(N, k, np.log)))
        terms = p if "no-logs" in slips else log(p)
        total = np.tile(prior(N, k, log), (n.shape[1], 1)).astype(dtype)
        for term in terms:
            total += term.astype(dtype)
            total = np.trunc(total) if "integer-scores" in slips else total
    return total


def confusion(data, joint):
    counts = np.zeros((joint.shape[1],) * 2, int)
    for true, row in zip(np.searchsorted(data.classes, data.test.labels), joint, strict=True):
        counts[true, row.argmax()] += 1
    return counts
