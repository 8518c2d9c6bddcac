"""Sentences that read one run's figures. Each returns Markdown, and claims only what it finds."""

from collections.abc import Collection

import numpy as np
from scipy.special import softmax

from ..analysis.evaluation import Evaluation
from ..analysis.evidence import Evidence, evidence_map, ink_log_likelihoods
from ..analysis.results import Result
from ..bayes.search import K_GRID, make_folds
from ..data.builtin import GET_COURSE_DATA
from ..data.dataset import Dataset
from ..plots.images import LOG_ODDS_LIMIT, pairs_to_show
from ..recipes import LADDERS
from ..text import decimal, escape, listing


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"


def share(n: int, total: int, noun: str) -> str:
    """3 of the 4 sizes, all 4 sizes, none of the 4 sizes."""
    nouns = f"{noun}es" if noun.endswith("s") else f"{noun}s"
    if total == 1:
        return f"the one {noun}" if n else f"no {noun}"
    if n == total:
        return f"both {nouns}" if n == 2 else f"all {n:,} {nouns}"
    return f"{f'{n:,}' if n else 'none'} of the {total:,} {nouns}"


def span(values: Collection[float], style: str) -> str:
    """2.0 to 3.5, or just 2.0 if that is all there is."""
    return " to ".join(dict.fromkeys(f"{value:{style}}" for value in (min(values), max(values))))


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.{int(seconds < 0.1)}f} ms"


def class_name(run: Result, index: int) -> str:
    return f"“{escape(run.class_names[index])}”"


def data_used(data: Dataset) -> str:
    rows, columns = data.shape
    origin = "The course's " if data.name == data.kind else "The data set "
    text = (
        f"{origin}**{escape(data.name)}**: {len(data.train):,} training and {len(data.test):,} "
        f"test images of {rows}×{columns} pixels, in {len(data.classes)} classes."
    )
    if data.name == "sample" and data.kind:
        text += f" These MNIST digits are not the course's. {GET_COURSE_DATA}"
    return " ".join([text, *map(escape, data.notes)])


def accuracy(run: Result) -> str:
    low, high = run.interval
    return (
        f"With {escape(run.title)} and k = {decimal(run.k)}, the classifier gets "
        f"**{run.accuracy:.1%}** of the test images right ({run.correct.sum():,} of "
        f"{len(run.truth):,}; 95% interval {low:.1%} to {high:.1%})."
    )


def search(run: Evaluation) -> str:
    if not run.cv_curve:
        return ""
    return (
        "Test labels must not steer a decision, so k comes from stratified "
        f"{len(make_folds(run.data.train.labels, seed=0))}-fold cross-validation on the training "
        f"images, over {len(K_GRID)} values from {decimal(K_GRID[0])} to {decimal(K_GRID[-1])}; a "
        "tie goes to the larger. Each feature set gets its own k."
    )


def smoothing(run: Result) -> str:
    spread = f"Over all values of k, test accuracy is {span(run.test_curve.values(), '.1%')}."
    if not (k := run.k_in_range):
        source = "was given, not searched for"
        if run.is_recipe and run.k == LADDERS[run.features][-1].k:
            source = (
                "is the recipe's own, found by cross-validation on the course's training images"
            )
        return f"Here **k = {decimal(run.k)}** {source}. {spread}"
    score = run.cv_curve[run.k]
    text = f"Cross-validation chooses **k = {decimal(run.k)}**, where it scores {score:.1%}."
    if run.k == K_GRID[0]:
        text += " That is the smallest value tried."
    if k == run.k:
        return f"{text} This lies within the assignment's range of 0.1 to 10. {spread}"
    return (
        f"{text} Within the assignment's range of 0.1 to 10 it prefers k = {decimal(k)}, which "
        f"scores {run.test_curve[k]:.1%} on the test set, against {run.accuracy:.1%}. {spread}"
    )


def rates(run: Result) -> str:
    rate = run.rates().to_numpy()
    best, worst = np.nanmax(rate), np.nanmin(rate)

    def holders(value: float) -> str:
        names = [class_name(run, c) for c in np.flatnonzero(rate == value).tolist()]
        return f"{listing(names) if len(names) < 4 else f'{len(names)} classes'} ({value:.1%})"

    text = (
        f"The rate is highest for {holders(best)} and lowest for {holders(worst)}."
        if best > worst
        else f"Every class that was tested has the same rate, {best:.1%}."
    )
    if absent := [class_name(run, c) for c in np.flatnonzero(np.isnan(rate)).tolist()]:
        text += f" There is no test image, and so no rate, for {listing(absent)}."
    return f"{accuracy(run)} {text}"


def confusion(run: Result) -> str:
    if not (pairs := run.confused_pairs()):
        return "The classifier makes no mistake on the test set, so no pair of classes is confused."
    if len(run.class_names) == 2:
        return (
            "Taking {0} as the positive class, tp = {tp}, fp = {fp}, fn = {fn} and tn = {tn}."
        ).format(class_name(run, 1), **run.outcomes())
    rate, counts = run.confusion().to_numpy(), run.confusion_counts().to_numpy()
    cells = [
        f"{class_name(run, a)} read as {class_name(run, b)} ({rate[a, b]:.1f}%)" for a, b in pairs
    ]
    covered = sum(counts[a, b] + counts[b, a] for a, b in pairs)
    return (
        f"The highest confusion rates: {listing(cells)}. Counting both directions, that covers "
        f"{covered:,} of {count(len(run.mistakes), 'mistake')}."
    )


def prototypes(run: Evaluation) -> str:
    wrong = ~run.correct[run.prototypes().lowest]
    saturated = int((softmax(run.scores, axis=1).max(axis=1) == 1).sum())
    return (
        "The least prototypical image is misclassified in "
        f"{share(wrong.sum(), len(wrong), 'class')}. The winning posterior rounds to exactly 1 for "
        f"{share(saturated, len(run.truth), 'test image')}"
        + ("; log odds keep such images apart." if saturated > 1 else ".")
    )


def rankings(run: Evaluation) -> str:
    by_odds, by_joint = run.prototypes(), run.prototypes("joint")
    same = by_odds == by_joint
    ink = [(run.data.test.images[t.highest] > 0).sum() / len(t) for t in (by_joint, by_odds)]
    return (
        f"The two rankings agree on {same.highest.sum()} of the {len(same)} highest images and on "
        f"{same.lowest.sum()} of the lowest. The highest by joint score have {ink[0]:.0f} inked "
        f"pixels on average, and the highest by odds have {ink[1]:.0f}."
    )


def odds(run: Evaluation) -> str:
    a, b = pairs_to_show(run)[0]
    train = run.data.train
    maps = ink_log_likelihoods(train.images, train.labels, run.k)
    inked = {c: (train.images[train.labels == run.data.classes[c]] > 0).mean(0) for c in (a, b)}
    lead = (
        "" if len(run.mistakes) else "No pair is confused, so the maps show the first two classes. "
    )
    weight = [np.exp(maps[c]) * (maps[c] - maps[d]) for c, d in [(a, b), (b, a)]]
    places = [np.unravel_index(w.argmax(), w.shape) for w in weight]
    spots = [
        f"for {class_name(run, c)} at row {at[0] + 1}, column {at[1] + 1} (inked in "
        f"{inked[c][at]:.0%} of its images, against {inked[d][at]:.0%})"
        for (c, d), at in zip([(a, b), (b, a)], places, strict=True)
    ]
    text = (
        f"{lead}A pixel matters when it is both often inked and lopsided. Weighing log odds by "
        f"likelihood, ink speaks most {spots[0]}, and {spots[1]}."
    )
    odds = np.abs(maps[a] - maps[b])
    if odds.max() <= LOG_ODDS_LIMIT:
        return text
    rare = np.maximum(inked[a], inked[b])[odds > LOG_ODDS_LIMIT] < 0.1
    return (
        f"{text} The colours stop at ±{LOG_ODDS_LIMIT}, though log odds reach {odds.max():.1f}: "
        f"for {share(rare.sum(), len(rare), 'clipped pixel')}, neither class has ink there in a "
        "tenth of its images."
    )


def least_prototypical(run: Evaluation, n: int = 5) -> list[int]:
    lowest = run.prototypes().lowest.to_numpy()
    return lowest[np.argsort(run.log_odds()[lowest], kind="stable")[:n]].tolist()


def evidence(run: Evaluation, index: int) -> str:
    test = run.data.test
    found = evidence_map(run.model, test.images[index], second=test.labels[index])
    return f"Take image {index}. {balance(run, found)}"


def balance(run: Result, found: Evidence) -> str:
    first, second = class_name(run, found.first), class_name(run, found.second)
    margin = found.scores[found.first] - found.scores[found.second]
    return (
        f"The pixels for {first} add up to {found.map.clip(0).sum():,.1f}, and those for {second} "
        f"to {(-found.map).clip(0).sum():,.1f}. With {found.log_prior_ratio:+.1f} from the priors, "
        f"{first} wins by {margin:,.1f}."
    )


def timing(run: Result) -> str:
    return (
        f"With {count(run.n_features, 'feature')} of {run.n_values:,} values, training takes "
        f"{duration(run.train_seconds)} and testing {duration(run.test_seconds)}, feature "
        "extraction included."
    )
