"""What the notebooks conclude from runs whose answers are known, with each verdict both ways.

A case reads one section, and claims what it says and omits. The last test finds every branch of
every notebook by itself, turns it the other way, and fails unless some case then notices.
"""

import re
from dataclasses import replace
from functools import cache
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import make_arrays
from reading import Reading, branches, sections
from sklearn.linear_model import Perceptron
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsClassifier

from nbhelpers import InputError, NaiveBayes, compare, evaluate, load_dataset
from nbhelpers.analysis.baseline import Baseline
from nbhelpers.analysis.evaluation import score_rungs
from nbhelpers.analysis.study import Study
from nbhelpers.recipes.names import parse_recipe

TOY = replace(load_dataset(make_arrays(n_test=200)), name="toy")
DIGITS = replace(TOY, name="digits", kind="digits", credit="From the course.")
PAIR = replace(load_dataset(make_arrays(n_classes=2, n_test=200)), name="pair")
PERFECT = replace(load_dataset(make_arrays(noise=0.05)), name="perfect")
CASES = {}


def case(function):
    """A case yields readings, each with its claims."""
    CASES[function.__name__] = cache(lambda: list(function()))


def read(notebook, section, **given):
    """The opening cells' code, and then one section. "" reads the opening itself."""
    [heading] = [
        each for each in sections(notebook) if section in each and bool(each) == bool(section)
    ]
    reading = Reading(**given)
    if heading:
        reading.run(cell for cell in sections(notebook)[""] if not cell.is_say).forget()
    return reading.run(sections(notebook)[heading])


def report(section, *runs, left_out=(), **given):
    studies = [
        Study(data, [], list(left_out), [run for run in runs if run.data is data])
        for data in dict.fromkeys(run.data for run in runs)
    ]
    return read("report", section, gather=lambda *_: studies, **given)


@cache
def made(features="pixels", k="cv", data=TOY):
    return evaluate(data, features, k)


def scoring(percent, features="pixels", k="cv", data=TOY, validation=None, **changes):
    """A run as if it had this accuracy, with its mistakes on the last images."""
    run = made(features, k, data)
    wrong = np.arange(len(run.truth)) >= round(percent * len(run.truth) / 100)
    best = (validation or percent) / 100
    chosen = changes.get("chosen_k", 1.0 if run.cv_curve else run.k)
    curve = {each: best - 0.001 * (each != chosen) for each in run.cv_curve}
    predicted = (run.truth + wrong) % len(run.class_names)
    changes.pop("chosen_k", None)
    return replace(run, **{"predicted": predicted, "cv_curve": curve, "k": chosen} | changes)


def recipe(name, percent, rungs, data=TOY, **changes):
    """A recipe whose rungs have these names and test scores. One without a score was not kept."""
    ladder = [
        {"features": features, "k": 1.0, "kept": bool(test)} | ({"test": test} if test else {})
        for features, test in rungs.items()
    ]
    run = scoring(percent, "pixels", 1, data, recipe=parse_recipe(name), ladder=ladder, **changes)
    run.model = made("pixels", 1, data).model
    return run


def drawn(train, train_labels, test, test_labels):
    arrays = {"x_train": train, "y_train": train_labels, "x_test": test, "y_test": test_labels}
    return load_dataset({key: np.array(array) for key, array in arrays.items()})


def inked(*places, side=12):
    image = np.zeros((side, side), np.uint8)
    for place in places:
        image[place] = 2
    return image


MIDDLE, UPPER_LEFT, LOWER_RIGHT = np.s_[4:8, 4:8], np.s_[:2, :3], np.s_[9:, 10:]
LOWER_LEFT = np.s_[10:, :2]


@cache
def corners():
    """All classes ink the middle. 0 also inks the upper left, 1 the lower right, 2 the lower left."""
    images = np.array([inked(MIDDLE, corner) for corner in (UPPER_LEFT, LOWER_RIGHT, LOWER_LEFT)])
    drawn_as, labels = [0, 0, 0, 1, 1, 1, 1, 0, 2, 2], [0, 0, 0, 0, 1, 1, 1, 1, 1, 2]
    train = np.tile(np.arange(3), 10)
    return drawn(images[train], train, images[drawn_as], labels)


@cache
def many_classes():
    return load_dataset(make_arrays(n_classes=40, n_train=200, n_test=120, noise=0.4))


@cache
def own(kind, data=TOY):
    """With scores and a table, with posteriors alone, or with neither."""
    classifiers = {
        "table": BernoulliNB(alpha=30),
        "posteriors": KNeighborsClassifier(),
        "labels": Perceptron(random_state=0),
    }
    return evaluate(data, classifiers[kind])


# The report's first page


@case
def the_summary_gives_each_result():
    best = recipe("best", 97, {"ferns": 0.97})
    runs = scoring(60), scoring(65, "ternary"), scoring(70, "deskew+pixels"), own("labels"), best
    yield (
        report("", *runs, left_out=["overlap-4x4"])
        .says(
            "toy has 60 training and 200 test images of 9×8 pixels, in 3 classes",
            "Single pixels reach 60.0%",
            "Ternary pixels, which tell grey from black, reach 65.0%",
            "The feature set deskew+pixels reaches 70.0%",
            f"own classifier Perceptron reaches {own('labels').accuracy:.1%}",
            "The recipe best, which combines several steps, reaches 97.0%",
            "Left out, as they do not fit this data: overlap-4x4",
        )
        .omits("Patches, in", "One caution", "MNIST", "also holds")
    )
    yield (
        report("", made(data=corners(), k=1))
        .says("also holds all 10 test images")
        .omits("Left out")
    )
    yield report("", made(data=replace(DIGITS, name="sample"))).says("are not the course's")
    yield report("", recipe("best-digits", 90, {"ferns": 0.9})).says("did see the course's test")


@case
def validation_picks_the_patches_and_test_scores_never_do():
    lucky = scoring(95, "overlap-2x2", validation=70)
    simple, large = (scoring(80, f"overlap-{size}", validation=90) for size in ("3x3", "4x4"))
    yield report("", lucky, large, simple).says(
        "Patches, in 3 sets, reach 80.0% to 95.0%",
        "Held-out training images favour overlapping 3×3 (80.0%)",
    )
    yield report("", scoring(95, "overlap-2x2", 5), scoring(80, "overlap-3x3", 5)).omits("favour")
    yield (
        report("Pixel groups", lucky, large, simple)
        .says("its best result is in bold")
        .says(
            "| overlapping 2×2 | 1 | 70.00% | 95.0% | 91.0%–97.3% | | overlapping 4×4",
            "| overlapping 4×4 | 1 | 90.00% | 80.0% | 73.9%–85.0% | (bold)",
        )
    )
    yield report("Pixel groups", scoring(95, "overlap-2x2", 5)).omits("bold")
    yield report("Single pixels as", lucky, simple).says(
        "## “overlapping 3×3” in detail", "no run scores higher on held-out images"
    )
    yield report("Single pixels as", lucky, simple, detail="overlap-2x2").omits(
        "scores higher", "a recipe"
    )


@case
def one_set_of_patches_is_named():
    yield report("", scoring(95, "overlap-2x2")).says(
        "The feature set overlapping 2×2 reaches 95.0%"
    )


@case
def a_few_mistakes_never_round_to_all_right():
    data = load_dataset(make_arrays(n_test=10_000))
    yield report("", scoring(99.96, k=1, data=data)).says("reach 99.96%")


# The run that is told in detail


@case
def parts_are_named_only_for_the_assignment():
    yield report("Single pixels as", made(data=DIGITS)).says(
        "## Part 1.1: Single pixels as features"
    )
    yield (
        report("Single pixels as", made())
        .says("## Single pixels as features")
        .omits("own classifier")
    )


@case
def the_model_is_described_as_what_it_is():
    best = recipe("best", 90, {"pixels": 0.8, "ferns": 0.9, "deskew+ferns": None})
    yield report("Single pixels as", best).says("a recipe, and stands for ferns.")
    yield (
        report("The model", made())
        .says("Bayes' rule", "Laplace", "The implementation")
        .omits("was run as it is", "boosted")
    )
    yield report("The model", made("pixels+boost", 1)).says("“pixels+boost” goes further")
    yield (
        report("The model", own("table"))
        .says("It was run as it is: its `fit` takes")
        .omits("The implementation")
    )


@case
def where_k_comes_from():
    curve = dict.fromkeys(made().test_curve, 0.5) | {1e-6: 0.6, 10.0: 0.55}
    at_edge = scoring(60, data=DIGITS, chosen_k=1e-6, test_curve=curve)
    yield report("choice of k", at_edge).says(
        "by 10-fold cross-validation",
        "Of 12 values from 0.000001 to 10, the best is k = 0.000001, with 60.0%",
        "That is the edge of the grid",
        "test accuracy is 50.0% to 60.0%",
        "range of 0.1 to 10, validation prefers k = 10, which scores 55.0%",
    )
    yield report("choice of k", scoring(60)).omits("edge of the grid", "assignment")
    few = load_dataset(make_arrays(n_train=12))
    yield report("choice of k", made(data=few)).says("by 4-fold cross-validation")
    yield report("choice of k", made(k=5), k=5).says("k = 5 was given").omits("promises")
    yield (
        report("choice of k", made("pixels+boost"))
        .says("by holding out some of them")
        .omits("Over all values of k", "promises")
    )
    yield report("choice of k", recipe("best", 90, {"ferns": 0.9})).says("comes with the recipe")


@case
def the_gap_between_cross_validation_and_test():
    yield report("choice of k", scoring(60, validation=70)).says(
        "promises 70.0%, and the test set gives 60.0% (two-proportion test, p = 0.21)",
        "chance could explain a gap of this size",
    )
    yield report("choice of k", scoring(60, validation=90)).says("test images seem harder")
    yield report("choice of k", scoring(60, validation=30)).says("test images may also be easier")
    split_here = replace(TOY, random_split=True)
    yield report("choice of k", scoring(60, validation=90, data=split_here)).says(
        "so the gap is luck"
    )


@case
def rates_precision_and_confused_pairs():
    yield (
        report("Classification rates", made(data=corners(), k=1))
        .says(
            "gets 70.0% of the test images right (7 of 10",
            "highest for “2” (100.0%) and lowest for “1” (60.0%)",
            "| 0 | 4 | 75.0% | 75.0% | | 1 | 5 | 60.0% | 75.0% | | 2 | 1 | 100.0% | 50.0% |",
            "“0” is read as “1” in 25.0% of its images. The reverse happens to 1 image.",
            "“1” is read as “2” in 20.0% of its images. The reverse happens to 0 images.",
        )
        .omits("no rate", "we show")
    )
    untested = replace(PERFECT, test=PERFECT.test[PERFECT.test.labels != 2])
    yield report("Classification rates", made(data=untested)).says(
        "has the same rate", "no rate, for “2”", "makes no mistake", "| 2 | 0 | – | – |"
    )
    run = made(data=many_classes(), k=1)
    predicted = np.where(run.truth < 6, run.truth + 1, run.truth)
    yield report("Classification rates", replace(run, predicted=predicted)).says(
        "highest for 34 classes (100.0%) and lowest for 6 classes (0.0%)",
        "Of the 40 classes, we show 20",
        "the median rate is 100.0%",
    )


@case
def the_least_prototypical_images():
    yield (
        report("prototypical", made(data=corners(), k=1))
        .says(
            "misclassified in 2 of the 3 classes",
            f"lowest log odds are −{12 * np.log(11):.1f}. So the model can be wrong and yet sure of itself",
            "The highest and lowest posterior of each class",
            "The two rankings agree on 3 of the 3 highest",
        )
        .omits("being likely", "offers no scores", "only posteriors")
    )
    yield (
        report("prototypical", made(data=PERFECT))
        .says("none of the 3 classes")
        .omits("sure of itself")
    )
    yield report("prototypical", made("pixels+boost", 1)).omits("joint")


@case
def whether_likely_images_have_less_ink():
    """Class 0 has a dot, and some of its images a bar. The rival has the bar always or never."""
    dot, both = inked((0, 0), side=6), inked((0, 0), 3, side=6)
    for bars, rival, verdict in (
        (3, inked((5, 5), side=6), "less"),
        (7, inked((5, 5), 3, side=6), "more"),
    ):
        train = [both] * bars + [dot] * (10 - bars) + [rival] * 10
        data = drawn(train, np.repeat([0, 1], 10), [dot, both, rival], [0, 0, 1])
        yield report("prototypical", made(data=data, k=1)).says(
            f"being likely goes with {verdict} ink"
        )


@case
def the_evidence_adds_up():
    """Image 3 is a 0 drawn as a 1. Twelve pixels each speak for 1, by 11 to 1."""
    data = replace(corners(), test=corners().test[:5])
    yield report("What misleads", made(data=data, k=1)).says(
        "### What misleads the model?",
        f"Take image 3. The pixels for “1” add up to {12 * np.log(11):.1f}, and those for “0” to 0.0",
        f"With +0.0 from the priors, “1” leads by {12 * np.log(11):.1f}",
    )


@case
def where_a_pair_differs_and_why_it_is_confused():
    yield (
        report("odds ratios", made(data=corners(), k=1))
        .says(
            "Which pixels?",
            "“0” and “1” (figure) share most of their ink",
            "“0” has more at the upper left, and “1” at the lower right",
            "a misread “0” lacks the ink of the solid box and fills the dashed one, as “1” does",
        )
        .omits("No pair is confused", "nothing to map", "itself learned")
    )
    first, second = inked(UPPER_LEFT), inked(LOWER_RIGHT)
    for image, words in [
        (inked(), "lacks the ink of the solid box, as “1” does"),
        (first + second, "fills the dashed box, as “1” does"),
        (first, "stays nearer to its own class in both boxes, and leans most towards “1” nowhere"),
    ]:
        data = drawn([first, second] * 5, [0, 1] * 5, [image, second], [0, 1])
        run = replace(made(data=data, k=1), predicted=[1, 1])
        yield report("odds ratios", run).says(f"a misread “0” {words}", "ink in different places")
    second = inked(MIDDLE, LOWER_LEFT)
    data = drawn([first, second] * 5, [0, 1] * 5, [inked(UPPER_LEFT, LOWER_LEFT), second], [0, 1])
    run = replace(made(data=data, k=1), predicted=[1, 1])
    yield report("odds ratios", run).says("leans most towards “1” at the lower left")
    within = drawn([first + second, second] * 5, [0, 1] * 5, [first + second, second], [0, 1])
    yield (
        report("odds ratios", made("overlap-2x2", 1, within))
        .says("No pair is confused", "and “1” nowhere", "“overlapping 2×2” itself learned")
        .omits("misread")
    )


@case
def an_own_classifier_is_told_by_what_it_offers():
    table, posteriors, labels = own("table"), own("posteriors"), own("labels")
    yield report(
        "Single pixels as", own("table", DIGITS), made(data=DIGITS), detail="BernoulliNB"
    ).says(
        "## Part 1.1: “BernoulliNB” in detail",
        "comes from BernoulliNB, the author's own classifier",
    )
    yield report("Pixel groups", made(), table).says("Only the results of BernoulliNB come from")
    yield report("Pixel groups", made(), made("ternary")).omits("own code")
    yield report("choice of k", table).says("does its own smoothing").omits("k =")
    yield report("prototypical", table).says(
        f"are {table.log_odds().min():.1f}".replace("-", "−"), "joint"
    )
    yield report("prototypical", posteriors).says("gives only posteriors").omits("joint")
    yield report("prototypical", labels).says("Perceptron offers no scores").omits("highest")
    yield report("What misleads", table).omits("misleads", "Take image")
    yield report("odds ratios", table).says("Log likelihoods of").omits("itself learned")
    yield (
        report("odds ratios", posteriors)
        .says("nothing to map")
        .omits("Which pixels?", "Log likelihoods")
    )


# Patches


def sized(family, percents, **changes):
    sizes = ["2x2", "2x3", "3x3", "4x4"]
    return [
        scoring(percent, f"{family}-{size}", **changes)
        for size, percent in zip(sizes, percents, strict=False)
    ]


@case
def sections_that_do_not_apply_say_nothing():
    for section in [
        "Pixel groups",
        "against single",
        "Size and",
        "against disjoint",
        "Running time",
    ]:
        yield report(section, made()).omits("#", "patch", "table", "ccuracy")
    for section in ["Ternary", "The classifier on", "Boosting", "Recipes", "standard classifier"]:
        yield report(section, made(data=DIGITS)).omits("#", "the")


@case
def the_table_gives_the_accuracy_at_each_k():
    curves = {"cv_curve": {0.001: 0.8, 0.5: 0.7, 5.0: 0.6}, "test_curve": {0.001: 0.75, 0.5: 0.65}}
    run = scoring(75, "overlap-2x2", data=DIGITS, chosen_k=0.001, **curves)
    yield report("Pixel groups", run).says(
        "## Pixel groups as features",
        "| overlapping 2×2 | 0.001 | 80.00% | 75.0% | 68.6%–80.5% | 0.5 | 65.0% |",
    )
    yield report("Pixel groups", scoring(60), scoring(70, "deskew+pixels")).says(
        "## The feature sets side by side",
        "Against single pixels, deskew+pixels mends 20 test images and breaks 0",
    )
    yield report("Pixel groups", scoring(60, "ternary"), scoring(70, "deskew+pixels")).omits(
        "Against"
    )


@case
def patches_against_pixels():
    patches = scoring(95, "overlap-2x2"), scoring(70, "disjoint-2x2")
    yield report("against single", scoring(50), *patches).says(
        "### Patches against single pixels",
        "Patches beat single pixels in both cases",
        "to overlapping 2×2 (95.0%) mends 90 test images and breaks 0, a gain that chance would not",
    )
    yield report("against single", scoring(96), *patches).says(
        "in none of the 2 cases", "breaks 2, a difference that chance could explain"
    )
    yield report("against single", scoring(100), *patches).says(
        "a loss that chance would not explain"
    )


@case
def neighbours_differ_less_than_chance_only_in_connected_shapes():
    bars = [inked(i, side=6) for i in range(4)]
    dots = [inked(np.s_[i // 2, i % 2 :: 2], side=6) for i in range(4)]
    words = "differ in {} of cases; in the training images they differ in {}"
    bars, dots = (
        report(
            "against single", made("disjoint-2x2", 1, drawn(*[images * 3, [0, 0, 1, 1] * 3] * 2))
        )
        for images in (bars, dots)
    )
    yield bars.says(words.format("16.7%", "0.0%"), "connected shapes")
    yield dots.says(words.format("8.3%", "16.7%")).omits("connected shapes", "Patches beat")


@case
def the_trend_with_size():
    for percents, words in [
        ([70, 70, 69], "hardly changes with size"),
        ([70, 85, 85], "gains from size, and the largest do about as well as any"),
        ([85, 85, 70], "loses from size, and the smallest do about as well as any"),
        ([70, 80, 85, 75], "peaks at 9 pixels"),
        ([85, 70, 85], "dips between the smallest size and the largest"),
    ]:
        yield report("Size and", *sized("overlap", percents)).says(
            "### Size and shape", f"accuracy {words}"
        )
    # The three mistakes differ from their class in 4, 4 and 3 of 36 tiles, and in 2 of 9.
    runs = [made(f"disjoint-{size}", 1, corners()) for size in ("2x2", "4x4")]
    yield report("Size and", *runs).says(
        f"new values goes from {11 / 360:.1%} to {6 / 90:.1%}", "| disjoint | 16 | 65,536 | 6.7% |"
    )


@case
def large_patches_and_k():
    suffering = sized("overlap", [80] * 4, test_curve={0.001: 0.8, 1: 0.7}, chosen_k=1e-6)
    yield (
        report("Size and", *suffering)
        .says(
            "With V = 65,536 and about 20 images in a class, k = 1 makes 99.97% of each distribution",
            "scores 70.0% there, and 80.0% at k = 0.001. So large patches suffer from a large k",
            "For all 4 patch sets, cross-validation chooses the smallest k",
        )
        .omits("changes nothing", "direction")
    )
    unharmed = sized("overlap", [80] * 2, test_curve={0.001: 0.7, 1: 0.8})
    yield report("Size and", *unharmed).says("little or no harm").omits("the smallest k")


@case
def wide_against_tall():
    wide = scoring(80, "disjoint-2x4")
    yield (
        report("Size and", wide, scoring(79, "disjoint-4x2"))
        .says(
            "Disjoint 2×4 scores 80.0%, against 79.0% for 4×2 (p = 0.5)",
            "neither direction has a clear",
        )
        .omits("sets that price")
    )
    yield report("Size and", wide, scoring(60, "disjoint-4x2")).says(
        "more than chance would explain"
    )


@case
def overlap_against_disjoint():
    runs = [made(f"{family}-2x2", 1, corners()) for family in ("disjoint", "overlap")]
    yield report("against disjoint", *runs).says(
        "### Overlapping against disjoint",
        "Overlap wins at no size tried both ways",
        "the 4 grids of overlapping 2×2 score 70.0% each, and together 70.0%",
        "no better than its best part",
    )
    yield report(
        "against disjoint", *sized("disjoint", [85, 80]), *sized("overlap", [100, 100])
    ).says(
        "Overlap wins at both sizes tried both ways, and changes accuracy by +15.0 to +20.0 points",
        "The sum beats every one of its parts",
    )


@case
def running_time():
    def seconds(*totals):
        return pd.DataFrame({"training": totals, "testing": 0}, [500, 2000])

    quick = scoring(80, "disjoint-2x2", train_seconds=0.002, test_seconds=0.001)
    slow = scoring(80, "overlap-2x2", train_seconds=0.001, test_seconds=0.05)
    yield report(
        "Running time", slow, quick, scaling=lambda _: (seconds(1, 3.8), seconds(1, 4.2))
    ).says(
        "### Running time",
        "the quickest is disjoint 2×2 (2.0 ms to train and 1.0 ms to test)",
        "the slowest is overlapping 2×2 (1.0 ms and 50.0 ms)",
        "| overlapping 2×2 | 56 | 16 | 1.0 | 50.0 |",
        "4 times the features take 3.8 times as long, and 4 times the images 4.2 times",
        "That is roughly in proportion",
    )
    for other in 1.5, 9:
        cases = seconds(1, 4), seconds(1, other)
        yield report("Running time", slow, quick, scaling=lambda _, cases=cases: cases).says(
            "blurs that"
        )


# The report's later sections


@case
def ternary_pixels():
    for percent, words in (61, "no clear difference"), (80, "ink helps"), (40, "ink misleads"):
        yield report("Ternary", scoring(60), scoring(percent, "ternary")).says(
            "## Ternary pixels", f"from 60.0% to {percent}.0%", words
        )


@case
def other_data_sets():
    run = scoring(90, data=PAIR)
    yield report(
        "The classifier on", made(data=DIGITS), run, scoring(95, "overlap-2x2", data=PAIR)
    ).says(
        "## Extra credit: The classifier on pair",
        "With pixels it gets 90.0%",
        "tp = {tp} and fp = {fp}, and the false and true negatives fn = {fn} and tn = {tn}".format(
            **run.outcomes()
        ),
        "accuracy is 90.0% to 95.0%",
        "One test image is worth 0.50 points",
        "each class's clearest case",
        "The highest and lowest posterior on pair",
        "ink on a red pixel",
        "Log likelihoods of ink on pair",
    )
    yield report("The classifier on", own("labels", PAIR), own("labels")).omits(
        "positive", "clearest", "posterior", "red pixel", "Log likelihoods"
    )


def repeated(plain, boosted):
    table = pd.DataFrame({"plain": [0.8, plain], "boosted": [0.9, boosted]}, [1, 32])
    return {"repeated_row": lambda *_, **__: table}


@case
def what_boosting_repairs():
    boosted = made("pixels+boost", 1)
    yield report("Boosting", made(), boosted, **repeated(0.6, 0.88)).says(
        "## Boosting",
        "Plain counts go from 80.0% to 60.0%, and boosted counts from 90.0% to 88.0%",
        "boosting repairs most of the damage",
        "stops being plain Naive Bayes",
        "applies only to “pixels+boost”.",
    )
    yield report("Boosting", boosted, **repeated(0.6, 0.7)).says("does not repair most")
    yield report("Boosting", made("pixels+boost", 1, DIGITS), **repeated(0.8, 0.9)).says(
        "little to repair", "stops being the assignment's"
    )


@case
def the_ladder_admits_a_lower_rung_that_scores_higher():
    rungs = {
        "overlap-3x3": 0.5,
        "shrink+deskew+ferns": 0.8,
        "ferns+mirrors": None,
        "ferns+warps+boost": 0.6,
    }
    yield report("Recipes", recipe("best", 60, rungs)).says(
        "## Recipes",
        *["Shrinking", "Deskewing", "Ferns replace", "Warps are", "Boost counts"],
        "“best” finds its own steps",
        "ends at ferns+warps+boost, which scores 60.0%, with 80 mistakes",
        "Stopping at shrink+deskew+ferns would have scored 80.0%",
        "| ferns+mirrors (not kept) | 1 | – |",
        "images that it misreads",
    )
    yield (
        report("Recipes", recipe("best-faces", 100, {"pixels": 0.5, "overlap-3x3": 1}))
        .says("“best-faces” has fixed steps")
        .omits("Shrinking", "Deskewing", "Ferns replace", "Warps", "Boost", "Stopping", "misreads")
    )


@case
def the_baseline():
    def against(percent, n_train):
        change = compare(scoring(60), scoring(percent))
        return report(
            "standard classifier",
            scoring(60),
            svm_baseline=lambda _: Baseline(n_train, 200, change),
        )

    yield (
        against(80, 60)
        .says(
            "## Would a standard classifier do better?",
            "trains on all 60 training images. On all 200 test images it scores 80.0%, where “pixels” scores 60.0%",
            "It mends 40 mistakes and makes 0 of its own",
            "The SVM is ahead",
        )
        .omits("probably do better")
    )
    yield against(40, 30).says("30 of the 60 training", "The SVM is behind", "probably do better")
    yield against(61, 60).says("neither is clearly ahead")


@case
def the_conclusion():
    pixels = scoring(60, test_curve={0.1: 0.6, 10: 0.5})
    steep, flat = {0.1: 0.9, 10: 0.5}, {0.1: 0.62, 10: 0.6}
    yield report("Conclusion", pixels, scoring(90, "overlap-2x2", test_curve=steep)).says(
        "run from 60.0% for “pixels” to 90.0% for “overlapping 2×2”",
        "by 30.0 points. The choice of k moves it by 10.0 for single pixels, and by 40.0 for overlapping",
        "need more care with the smoothing",
    )
    yield report("Conclusion", pixels, scoring(62, "overlap-2x2", test_curve=flat)).says(
        "no more sensitive"
    )
    yield (
        report("Conclusion", made(data=corners(), k=1))
        .says("With “pixels”, 70.0% of the test images", "worst confusion is to read “0” as “1”")
        .omits("run from", "moves accuracy", "Boosting")
    )
    yield report("Conclusion", made("pixels+boost", 1)).says("Boosting goes the other way")


@case
def credit_for_the_data():
    yield report("Limits", made(data=DIGITS), made()).says(
        "digits: From the course.", "origin of toy was not stated"
    )
    yield report("Limits", made(), credit="Drawn by me.").says("Drawn by me.").omits("not stated")


# One run's page


def page_of(run, section="", **given):
    return read(
        "feature_set", section, evaluate=lambda *_: run, **{"score_rungs": lambda run: run} | given
    )


@case
def a_run_s_page():
    run = scoring(60, validation=70, train_seconds=0.002, test_seconds=0.003)
    yield (
        page_of(run)
        .says(
            "With pixels (72 features of 2 values) and k = 1, the classifier gets 60.0%",
            "training takes 2.0 ms and testing 3.0 ms",
        )
        .omits("boosted")
    )
    yield page_of(run, "smoothing").says("chooses k = 1, where it scores 70.0%", "the test curve")
    yield page_of(run, "mistaken").omits("We show")
    yield page_of(run, "prototypical").says("highest and lowest posterior")
    yield page_of(run, "apart").says("Two maps show").omits("this model learned")
    boosted = made("pixels+boost", 1)
    yield page_of(boosted).says("no longer plain Naive Bayes")
    yield page_of(boosted, "smoothing", k=1).says("it was given").omits("the test curve")
    yield page_of(boosted, "apart").says("this model learned")
    yield page_of(recipe("best", 90, {"ferns": 0.9}), "smoothing").says("comes with the recipe")
    yield page_of(made(data=many_classes(), k=1), "mistaken").says("We show 20 classes")
    yield page_of(own("labels")).says("Perceptron is the author's own classifier")
    yield page_of(own("labels"), "smoothing").omits("smoothing")
    yield page_of(own("labels"), "prototypical").says("offers no scores")
    yield page_of(own("labels"), "apart").says("nothing to map")


@case
def a_run_is_saved_only_where_asked():
    def saved(**files):
        def write(name):
            reading.outputs.append(f"wrote <{name}>")

        def path(name):
            return SimpleNamespace(write_bytes=lambda _: write(name))

        writers = {"store_run": lambda _, name: write(name), "Path": path, "to_csv": len}
        reading = Reading(run=made(), **writers, **files)
        return reading.run(sections("feature_set")["The steps to this recipe"])

    yield saved(save_to="a.json", predictions_to="").says("<a.json>").omits("<>", "steps")
    yield saved(save_to="", predictions_to="b.csv").says("<b.csv>").omits("<>")


@cache
def some_digits():
    sample = load_dataset("sample")
    train, test = sample.train[::5], sample.test[::4]
    train = train[(train.labels != 1) | (np.arange(len(train)) % 2 == 0)]  # one small class
    return drawn(train.images, train.labels, test.images, test.labels)


@case
def each_rung_is_compared_with_the_one_before():
    names = ["pixels", "overlap-2x2", "deskew+overlap-2x2"]
    runs = [made(name, 2, some_digits()) for name in names]
    ladder = [{"features": name, "k": 2, "kept": True} for name in names]
    page = page_of(replace(runs[-1], ladder=ladder), "steps", score_rungs=score_rungs)
    for before, after in pairwise(runs):
        mended, broken = (
            np.sum(after.correct > before.correct),
            np.sum(after.correct < before.correct),
        )
        assert mended != broken
        page.says(f"| {after.features} | 2 | {after.accuracy:.1%} | {mended} | {broken} |")
    yield page


# The lessons


def lessons(section, data=TOY, **given):
    return read("lessons", section, **{"dataset": "mine", "load_dataset": lambda _: data} | given)


def numbers(pattern, reading):
    found = re.search(
        pattern.replace("N", r"([-+]?\d+(?:\.\d+)?)"), reading.text().replace("−", "-")
    )
    return [float(number) for number in found.groups()]


@case
def the_lessons_choose_their_data():
    course = {
        "load_dataset": {"digits": TOY, "faces": PAIR}.get,
        "default_datasets": lambda: ["digits", "faces"],
    }
    yield lessons("", dataset="", **course).says("We use toy: all 60 training", "we use pair")
    images = [inked(UPPER_LEFT), inked(MIDDLE), inked(MIDDLE)] * 10
    alike = drawn(*[images, [0, 1, 2] * 10] * 2)
    yield lessons("", alike).says("tell “1” from “2”")
    too_small = load_dataset(make_arrays(n_train=9))
    yield lessons("", too_small, refusal=InputError).says("two tested classes with ten training")


@case
def three_pixels_by_hand_are_what_the_model_computes():
    page = lessons("by hand")
    images = np.vstack([*page.names["TRAINING"].values()])
    model = NaiveBayes(1, 2).fit(images, ["left"] * 3 + ["right"] * 2)
    yield page.says(
        "“left” has the training images 110, 100 and 110",
        "| left | 3/5 | 1/5 | 3/5 | 4/5 | 0.0576 | | right | 2/5 | 3/4 | 2/4 | 1/4 | 0.0375 |",
        f"“left”. Its share of the products, {model.predict_proba([[0, 1, 0]])[0, 0]:.1%}",
    )
    yield lessons("by hand", NEW_IMAGE=[0, 0, 1], K=2).says(
        "image 001", "k = 2", "answer is “right”"
    )


@case
def the_weighted_sum_is_the_model():
    page = lessons("linear", PAIR)
    names = page.names
    lead = np.diff(names["binary"].scores).ravel()
    np.testing.assert_allclose(names["bias"] + names["new"] @ names["weights"], lead, atol=1e-9)
    yield page.says("the model's own answer for all 200 test images")


@case
def underflow():
    yield lessons("logarithms").says("(72 factors): for none of the 200", "These products survive")
    yield lessons("logarithms", underflows=lambda _: 3).says("fails on every one of these tasks")
    page = lessons("logarithms", some_digits())
    tiny = np.sum(page.names["patches"].scores.max(axis=1) < -745.2)
    yield page.says(
        f"(676 factors): for {tiny} of the 250 test images", "fail silently on the next"
    )


@case
def vetoes_are_counted_for_the_true_class():
    yield lessons("Why smooth", corners()).says(
        "With pixels, the true class is vetoed in 30.0%",
        "overlap-4x4 it is 30.0%, and in 0.0% no class",
    )


@case
def the_bias_of_smoothing():
    yield lessons("unfair").says("equal in size, so the bias cannot act")
    unequal = replace(TOY, train=TOY.train[1:])
    for percent, words in (
        (70, "the model does better with less data"),
        (60, "here, equal sizes do not"),
    ):
        runs = {
            "as_given": scoring(60, "overlap-4x4", 1),
            "equal": scoring(percent, "overlap-4x4", 1),
        }
        yield lessons("unfair", unequal, **runs).says(
            "have 19 to 20 training images",
            f"60.0%. Cutting them all to 19 gives {percent}.0%: {words}",
        )


@case
def a_shift_in_the_data_is_not_called_overfitting():
    """Every model learns the training images' classes, but no test image has its right label."""
    shifted = replace(PERFECT, test=replace(PERFECT.test, labels=(PERFECT.test.labels + 1) % 3))
    yield lessons("generalise", shifted).says(
        "For Bayes on pixels, overfitting is +0.0 points and shift is +100.0",
        "the best held-out score goes to all models alike (100.0%)",
    )
    page = lessons("generalise", some_digits())
    last = page.names["last"]
    gap = last["training"] - last["held-out"]
    yield page.says(f"greatest for {gap.idxmax()} ({100 * gap.max():+.1f} points)")


@case
def why_a_promise_is_broken():
    def promised(promise, same_mix, separability=0.5, data=TOY):
        values = {"promise": promise, "same_mix": same_mix, "separability": separability}
        return lessons("promise", data, pixels=scoring(60), **values)

    yield promised(0.7, 0.7).says(
        "promises 70.0%, and the test set gives 60.0%", "luck is explanation enough"
    )
    yield promised(0.9, 0.62).says("proportions gives 62.0%", "together with the mix it is enough")
    yield promised(0.9, 0.9, data=replace(TOY, random_split=True)).says("Yet it is luck")
    yield promised(0.3, 0.3).says("The promise is exceeded")
    yield promised(0.9, 0.9, 0.8).says("That leaves the images")
    yield promised(0.9, 0.9, 0.55).says("The promise stays broken")


@case
def copies_leak_only_where_the_lesson_makes_them():
    doubled = replace(TOY, train=TOY.train[np.tile(np.arange(60), 2)])
    page = lessons("twice?", doubled)
    once, twice = numbers(
        "leaving one out scores N%. With each of them entered twice, it scores N%", page
    )
    blind, together = numbers("patches score N%. Folds that keep the twins together give N%", page)
    assert once < 80 and twice == 100 and together + 20 < blind
    assert np.mean(page.names["held_out"] == doubled.train.labels) < 0.85
    yield page.says("On 60 different images")


@case
def counting_twice():
    page = lessons("counting twice", some_digits())
    plain, repeated_plain, boosted, repeated_boosted = numbers(
        "from N% to N%, and boosted counts from N% to N%", page
    )
    assert plain - repeated_plain > 10 and boosted - repeated_boosted < 5
    yield page.says("Boosting repairs most of the harm")
    yield lessons("counting twice", **repeated(0.6, 0.7)).says("leaves at least half of the harm")
    yield lessons("counting twice", **repeated(0.8, 0.9)).says("for the repeats to do much harm")


@case
def calibration():
    page = lessons("confidence", some_digits())
    plain, calibrated = numbers("calibration error from N% to N%", page)
    assert calibrated < plain / 2
    yield page.says(f"is right {page.names['pixels'].accuracy:.1%} of the time")


@case
def drift_follows_its_constant_and_the_call_that_it_shows():
    data = some_digits()
    run = evaluate(data, calibrate=True)
    for percent in 90, 55:
        page = lessons("drift", data, DRIFT=percent)
        share = percent / 100
        priors = np.where(np.arange(10) == page.names["rising"], share, (1 - share) / 9)
        tempered = (run.scores - run.model.log_prior()) / run.model.temperature_ + np.log(priors)
        runs = (
            run,
            evaluate(data, "pixels", run.k, priors=priors),
            replace(run, predicted=tempered.argmax(1)),
        )
        told = numbers(
            "training priors give N%, the new ones N%, and.*? N%. Always.*? gives N%", page
        )
        assert told == pytest.approx(
            [*(100 * priors @ each.rates() for each in runs), percent], abs=0.06
        )
        yield page.says(f"When {percent}% of the images")
    yield lessons("drift", stale=0.7, mended=0.8, tempered=0.95).says(
        "only the tempered rule is better"
    )
    yield lessons("drift", stale=0.7, mended=0.92, tempered=0.95).says(
        "which 2 of the 3 rules can beat"
    )


@case
def a_costly_miss_makes_the_model_miss_less():
    for cost in 20, 5:
        page = lessons("costs more", PAIR, COST=cost)
        before, after, alarms, more_alarms = numbers(
            "misses from N to N, and the false alarms from N to N", page
        )
        assert after < before and more_alarms > alarms
        totals = f"from {alarms + cost * before:g} to {more_alarms + cost * after:g}."
        yield page.says(f"When a miss costs {cost},", f"The total cost goes {totals}")
    yield lessons("costs more", PERFECT).says("no test image crosses the threshold")


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    for reading in CASES[name]():
        assert reading.claims
        assert not reading.broken_claims(reading.text()), reading.text()
        assert reading.cited() == set(reading.shown)


@pytest.mark.parametrize("notebook", ["report", "feature_set", "lessons"])
def test_every_branch_is_reached_and_checked(notebook):
    readings = [reading for readings in CASES.values() for reading in readings()]
    readings = [each for each in readings if not each.broken_claims(each.text())]
    unchecked = []
    for branch in sorted(branches(notebook)):
        reaching = [reading for reading in readings if branch in reading.taken]
        if not any(reading.notices_loss_of(branch) for reading in reaching):
            unchecked.append(f"{'not checked' if reaching else 'not reached'}: {branch}")
    assert not unchecked, "\n".join(unchecked)
