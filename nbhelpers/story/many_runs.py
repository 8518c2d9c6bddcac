"""Sentences that compare a study's runs. Each returns Markdown, and claims only what it finds."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..analysis import trends
from ..analysis.results import Result, mcnemar
from ..analysis.study import Study
from ..recipes import LADDERS, parse_patches
from ..text import decimal, escape, listing
from . import one_run
from .one_run import class_name, count, data_used, duration, share, span

SIGNIFICANT = 0.05


def leaders(runs: Sequence[Result]) -> list[Result]:
    """The best by cross-validation or, where k was given, by test score. Simpler ones first."""
    searched = all(run.cv_curve for run in runs)
    scores = [run.cv_curve[run.k] if searched else run.accuracy for run in runs]
    tied = [run for run, score in zip(runs, scores, strict=True) if score == max(scores)]
    return sorted(tied, key=lambda run: (run.n_values, run.n_features))


def favourite(runs: Sequence[Result]) -> Result:
    return leaders(runs)[0]


def findings(studies: Sequence[Study]) -> str:
    """Page one: for each data set, what it is and what was found."""
    return "\n\n".join(
        f"{data_used(study.data)}\n\n" + "\n".join(f"- {line}" for line in _findings(study))
        for study in studies
    )


def _findings(study: Study) -> list[str]:
    lines, patches = [], study.patches
    if pixels := study.get("pixels"):
        line = f"Single pixels classify **{pixels.accuracy:.1%}** of the test images correctly."
        if len(pixels.class_names) > 2 and (pairs := pixels.confused_pairs()):
            true, predicted = (class_name(pixels, c) for c in pairs[0])
            rate = pixels.confusion().iloc[pairs[0]]
            line += f" Confusion peaks at {rate:.1f}%, with {true} read as {predicted}."
        if ternary := study.get("ternary"):
            line += f" Telling grey from black gives {ternary.accuracy:.1%}."
        lines.append(line)
    if patches:
        (best, *tied), scores = leaders(patches), [run.accuracy for run in patches]
        line = f"Patches ({best.title}) reach **{best.accuracy:.1%}**."
        if len(patches) > 1:
            judge = "By cross-validation" if best.cv_curve else "On the test set"
            verdict = f"{len(tied) + 1} tie for best; the smallest" if tied else "the best"
            line = (
                f"The {len(patches)} sets of patches score {span(scores, '.1%')}. {judge}, "
                f"{verdict} is {best.title}, which reaches **{best.accuracy:.1%}** at "
                f"k = {decimal(best.k)}."
            )
        lines.append(line)
    told = [*study.assigned, study.get("ternary") if pixels else None]
    lines += [
        f"{'The recipe' if run.is_recipe else 'The feature set'} {escape(run.features)} reaches "
        f"**{run.accuracy:.1%}**, with {count(len(run.mistakes), 'mistake')}."
        for run in study.results
        if run not in told
    ]
    if study.left_out:
        lines.append(f"Left out, as too large for these images: {listing(study.left_out)}.")
    return lines


def contrast(before: Result, after: Result) -> str:
    mended, broken, p = mcnemar(before, after)
    verdict = "larger than chance would explain" if p < SIGNIFICANT else "that chance could explain"
    return (
        f"Going from {escape(before.title)} ({before.accuracy:.1%}) to {escape(after.title)} "
        f"({after.accuracy:.1%}) mends {count(mended, 'test image')} and breaks {broken:,}"
        + (f", a difference {verdict}" if mended != broken else "")
        + f" (McNemar's test, p {p_value(p)})."
    )


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.2g}"


def range_of_k(study: Study) -> str:
    """What keeping to the assignment's range of k does to the patches."""
    below = [(run, k) for run in study.patches if (k := run.k_in_range) and k != run.k]
    if not below:
        return ""
    costs = [100 * (run.accuracy - run.test_curve[k]) for run, k in below]
    return (
        f"For {share(len(below), len(study.patches), 'patch set')}, cross-validation chooses "
        "a k below the assignment's range. That changes their test accuracy by "
        f"{span(costs, '+.1f')} points, most of all for {below[np.abs(costs).argmax()][0].title}."
    )


def in_brief(study: Study) -> str:
    """The trends of a data set that gets no chapters of its own."""
    sentences = [_patches_and_pixels(study)]
    if pairs := overlap_pairs(study):
        wins = sum(overlapping.accuracy > disjoint.accuracy for disjoint, overlapping in pairs)
        sentences.append(f"Overlap wins at {share(wins, len(pairs), 'size')} tried both ways.")
    sentences.append(
        f"One test image is worth {100 / len(study.data.test):.2g} points of accuracy."
    )
    return " ".join(sentences)


def limits(study: Study) -> str:
    run = favourite(study.assigned or study.results)
    low, high = run.interval
    text = (
        f"With {len(run.truth):,} test images, the 95% (Wilson) interval for {escape(run.title)} "
        f"on {escape(study.data.name)} is {100 * (high - low):.1f} points wide, so small "
        "differences between feature sets deserve a paired test before they are believed. The "
        "intervals cover the luck of the test set, not that of the training set. Posteriors are "
        "used only to rank: a model that counts dependent features as independent overstates its "
        "certainty."
    )
    if run.cv_curve and not low <= (promised := run.cv_curve[run.k]) <= high:
        text += (
            f" Cross-validation promised {promised:.1%} where the test set gives "
            f"{run.accuracy:.1%}, outside that interval: the training and test images may not be "
            "equally hard."
        )
    return text


def against_pixels(study: Study) -> str:
    found, expected = trends.checkerboards(study.data)
    text = (
        f"Checkered 2×2 squares test that assumption: independent pixels would give {expected:.1f} "
        f"of them per training image, and the images have {found:.2f}."
    )
    return f"{text} {_patches_and_pixels(study)}"


def _patches_and_pixels(study: Study) -> str:
    if not (study.patches and (pixels := study.get("pixels"))):
        return ""
    wins = sum(run.accuracy > pixels.accuracy for run in study.patches)
    return (
        f"Patches beat single pixels in {share(wins, len(study.patches), 'case')}. "
        f"{contrast(pixels, favourite(study.patches))}"
    )


def overlap_pairs(study: Study) -> list[tuple[Result, Result]]:
    """The sizes that were run both disjoint and overlapping."""
    twins = [(run, study.get(run.features.replace("disjoint", "overlap"))) for run in study.patches]
    return [(run, twin) for run, twin in twins if twin and twin is not run]


def overlap(study: Study) -> str:
    pairs = overlap_pairs(study)
    gains = [100 * (overlapping.accuracy - disjoint.accuracy) for disjoint, overlapping in pairs]
    largest = max((run for _, run in pairs), key=lambda run: run.n_values)
    patches = parse_patches(largest.features)
    assert patches
    alone = trends.grid_accuracies(study.data, patches, largest.k)
    return (
        f"Overlap wins at {share(sum(gain > 0 for gain in gains), len(pairs), 'size')} "
        f"tried both ways; it changes accuracy by {span(gains, '+.1f')} points. "
        f"Taken apart, the {count(len(alone), 'grid')} of {largest.title} score "
        f"{span(alone, '.1%')} each, and together {largest.accuracy:.1%}."
    )


def most_swamped(study: Study) -> Result | None:
    """The patch set with the most values, if at k = 1 its k·V outweighs every class's size."""
    run = max(study.patches, key=lambda run: (run.n_values, run.n_features), default=None)
    return run if run and run.n_values > study.data.class_sizes().training.max() else None


def swamping(study: Study, run: Result, accuracy: dict[str, float]) -> str:
    sizes = study.data.class_sizes().training
    text = (
        f"For {run.title}, V = {run.n_values:,}, while a class has {sizes.mean():,.0f} training "
        f"images on average: at k = 1, {run.n_values / (run.n_values + sizes.mean()):.1%} of each "
        f"distribution is smoothing. Test accuracy is {run.test_curve[0.001]:.1%} at k = 0.001, "
        f"{run.test_curve[0.1]:.1%} at 0.1 and {run.test_curve[1]:.1%} at 1."
    )
    if sizes.min() == sizes.max():
        return f"{text} These classes are equal in size, so the bias cannot act here."
    gain = accuracy["equalised"] - accuracy["as given"]
    verb = "lifts it to" if gain > 0 else "lowers it to" if gain < 0 else "leaves it at"
    return (
        f"{text} The classes have {sizes.min():,} to {sizes.max():,} images. Cutting them all to "
        f"{sizes.min():,}, still at k = 1, {verb} **{accuracy['equalised']:.1%}**"
        + (": the model does better with less data." if gain > 0 else ".")
    )


def timing(study: Study) -> str:
    ranked = sorted(study.timed, key=_seconds)
    sentences = [
        f"The {word} is {escape(run.title)}, with {count(run.n_features, 'feature')}: "
        f"{duration(run.train_seconds)} to train and {duration(run.test_seconds)} to test."
        for word, run in [("quickest", ranked[0]), ("slowest", ranked[-1])]
    ]
    if pairs := overlap_pairs(study):
        more = span([b.n_features / a.n_features for a, b in pairs], ".1f")
        longer = span([_seconds(b) / _seconds(a) for a, b in pairs], ".1f")
        sentences.append(
            f"Overlap multiplies the features by {more}, and the time by {longer}; either way, "
            "each pixel must be read once."
        )
    by_values: dict[int, list[float]] = {}
    for run in sorted(study.patches, key=lambda run: run.n_values):
        if run.features.startswith("overlap"):
            by_values.setdefault(run.n_values, []).append(1e6 * _seconds(run) / run.n_features)
    if len(by_values) > 1:
        costs = [f"{np.mean(each):.0f} µs at V = {V:,}" for V, each in by_values.items()]
        sentences.append(f"In all, one overlapping feature costs {listing(costs)}.")
    return " ".join(sentences)


def _seconds(run: Result) -> float:
    return run.train_seconds + run.test_seconds


def headline(studies: Sequence[Study]) -> tuple[list[Result], list[str]]:
    """The runs that page one charts, and their names."""
    runs = []
    for study in studies:
        chosen = [study.get("pixels"), favourite(study.patches) if study.patches else None]
        runs += [run for run in chosen if run] + study.recipes or study.results[:1]
    return runs, [f"{run.dataset}: {run.title}" for run in runs]


def ladder(recipe: Result) -> str:
    rungs, ideas = [*recipe.ladder, recipe], [rung.idea for rung in LADDERS[recipe.features]]
    steps = [mcnemar(before, after) for before, after in pairwise(rungs)]
    clear = [
        f"“{idea}”"
        for idea, (mended, broken, p) in zip(ideas[1:], steps, strict=True)
        if p < SIGNIFICANT and mended > broken
    ]
    text = (
        f"From the first rung to the last, mistakes go from {len(rungs[0].mistakes):,} to "
        f"{len(recipe.mistakes):,}. "
        + (
            f"Taken alone, the gain is significant at the 5% level for {listing(clear)}."
            if clear
            else "No single step's gain is significant at the 5% level on a test set of this size."
        )
    )
    if "styles" in LADDERS[recipe.features][-1].features:
        text += (
            " Styles make the model a **mixture of Naive Bayes models**, no longer a single one. "
            f"Without them it scores **{rungs[-2].accuracy:.1%}**, and with them "
            f"**{recipe.accuracy:.1%}**."
        )
    best = max(range(len(rungs)), key=lambda i: (rungs[i].accuracy, i))
    if rungs[best] is not recipe:
        text += (
            f" Stopping at “{ideas[best]}” would have scored {rungs[best].accuracy:.1%}, but test "
            "scores do not choose the recipe."
        )
    return f"{text} {one_run.timing(recipe)}"
