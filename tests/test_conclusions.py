"""What the notebooks say of runs whose answers are known. Each claim is tried both ways."""

import re
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from helpers import make_arrays
from reading import read, sections
from sklearn.linear_model import Perceptron
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsClassifier

from nbhelpers import InputError, NaiveBayes, compare, evaluate, load_dataset
from nbhelpers.analysis import timing
from nbhelpers.analysis.baseline import Baseline
from nbhelpers.analysis.study import FlattenTrial, Study
from nbhelpers.recipes.names import parse_recipe

TOY = replace(load_dataset(make_arrays(n_test=200)), name="toy")
DIGITS = replace(TOY, name="digits", kind="digits", credit="From the course.")
PAIR = replace(load_dataset(make_arrays(n_classes=2, n_test=200)), name="pair")
PERFECT = replace(load_dataset(make_arrays(noise=0.05)), name="perfect")


def report(section, *runs, notebook="report", about=None, **given):
    studies = [
        replace(Study(data, [], [], [run for run in runs if run.data is data]), **about or {})
        for data in dict.fromkeys(run.data for run in runs)
    ]
    return read(notebook, section, load_studies=lambda *_: studies, **given)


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


def recipe(name, percent, steps, data=TOY, **changes):
    """A recipe whose steps have these names and test scores. One without a score was not kept."""
    ladder = [
        {"features": features, "k": 1.0, "kept": bool(test)} | ({"test": test} if test else {})
        for features, test in steps.items()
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
    """All classes ink the middle, and each a corner of its own."""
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


@cache
def some_digits():
    sample = load_dataset("sample")
    train, test = sample.train[::5], sample.test[::4]
    train = train[(train.labels != 1) | (np.arange(len(train)) % 2 == 0)]  # one small class
    return drawn(train.images, train.labels, test.images, test.labels)


# The report


def test_the_first_page_gives_each_result():
    patches = scoring(95, "overlap-2x2"), scoring(80, "overlap-3x3")
    report("", scoring(60), *patches, own("labels")).says(
        "toy has 60 training and 200 test images of 9×8 pixels, in 3 classes",
        "single pixels reach 60.0%, and patches 80.0% to 95.0%",
        f"own classifier Perceptron reaches {own('labels').accuracy:.1%}",
    ).omits("One caution", "MNIST", "boosted")
    report("", made("pixels+boost", 1)).says("no longer plain Naive Bayes")
    report("", made(data=replace(DIGITS, name="sample"))).says("are not the course's")
    report("", recipe("best-digits", 90, {"ferns": 0.9})).says("did see the course's test")


def test_validation_picks_the_patches_and_test_scores_never_do():
    lucky = scoring(95, "overlap-2x2", validation=70)
    simple, large = (scoring(80, f"overlap-{size}", validation=90) for size in ("3x3", "4x4"))
    assert report("", lucky, large, simple).names["shown"] == [simple]
    report("Part 1.2", lucky, large, simple).says(
        "it favours overlapping 3×3, which scores 80.0%",
        "| overlapping 2×2 | 1 | 70.00% | 95.0% | 91.0%–97.3% |",
    )
    assert report("Part 1.2", lucky, large, simple).text().count("(bold)") == 2
    given_k = scoring(95, "overlap-2x2", 5), scoring(80, "overlap-3x3", 5)
    report("Part 1.2", *given_k).omits("favours", "(bold)")


def test_the_model_is_described_as_what_it_is():
    report("The model", made()).says("the package nbhelpers").omits("author's")
    report("The model", own("table")).says("own classifier, BernoulliNB").omits("nbhelpers")
    report("in detail", made("overlap-2x2")).says("## “overlapping 2×2” in detail")
    assert not report("in detail", made()).text()


def test_where_k_comes_from():
    curve = dict.fromkeys(made().test_curve, 0.5) | {1e-6: 0.6, 10.0: 0.55}
    report("choice of k", scoring(60, chosen_k=1e-6, test_curve=curve)).says(
        "Of 12 values from 0.000001 to 10, the best is k = 0.000001, with 60.0%",
        "range of 0.1 to 10 it is k = 10, which scores 55.0%",
        "test accuracy is 50.0% to 60.0%",
    )
    report("choice of k", made("pixels+boost")).says("Of 3 values").omits("surprise")
    report("choice of k", made(k=5)).says("k = 5").omits("cross-validation")


def test_only_a_real_gap_to_the_test_set_is_a_surprise():
    report("choice of k", scoring(60, validation=90)).says(
        "predicts 90.0%, but the test set gives 60.0%", "seem to be harder"
    )
    split_here = scoring(60, validation=90, data=replace(TOY, random_split=True))
    for run in scoring(60, validation=70), scoring(60, validation=30), split_here:
        report("choice of k", run).omits("surprise")


def test_rates_precision_and_confused_pairs():
    report("Classification rates", made(data=corners(), k=1)).says(
        "gets 70.0% of the test images right (7 of 10",
        "harder than “1” (60.0%), and none is easier than “2” (100.0%)",
        "| 0 | 4 | 75.0% | 75.0% | | 1 | 5 | 60.0% | 75.0% | | 2 | 1 | 100.0% | 50.0% |",
        "“0” is read as “1” in 25.0% of its images. The reverse happens to 1 image.",
        "“1” is read as “2” in 20.0% of its images. The reverse happens to 0 images.",
    )
    untested = replace(PERFECT, test=PERFECT.test[PERFECT.test.labels != 2])
    report("Classification rates", made(data=untested)).says("| 2 | 0 | – | – |").omits("pairs")
    report("Classification rates", made(data=many_classes(), k=1)).says("20 of the 40 classes")


def test_the_least_prototypical_images():
    report("prototypical", made(data=corners(), k=1)).says(
        "misclassified in 2 of the 3 classes",
        f"lowest log odds are −{12 * np.log(11):.1f}. So the model can be wrong and yet very sure",
        "The two rankings agree on 3 of the 3 highest",
    )
    report("prototypical", made(data=PERFECT)).omits("sure of itself")
    for run in made("pixels+boost", 1), own("posteriors"):
        report("prototypical", run).omits("rankings")


def test_the_evidence_adds_up():
    """Image 3 is a 0 drawn as a 1. Twelve pixels each speak for 1, by 11 to 1."""
    data, lead = replace(corners(), test=corners().test[:5]), f"{12 * np.log(11):.1f}"
    report("What misleads", made(data=data, k=1)).says(
        f"image 3. The pixels for “1” add up to {lead}, and those for “0” to 0.0",
        f"With +0.0 from the priors, “1” leads by {lead}",
    )


def test_the_strokes_are_named_only_for_the_pairs_that_they_tell_apart(course):
    run = evaluate(course["digits"])
    report("odds ratios", run).says("closes its loop", "Log likelihoods of “4” and “9”")
    other = replace(run, predicted=np.where(run.truth == 0, 6, run.predicted))
    report("odds ratios", other).says("“0” and “6”").omits("closes its loop")


@pytest.mark.parametrize(
    ("section", "kind", "advice"),
    [
        ("choice of k", "table", "--k does not apply"),
        ("prototypical", "labels", r"predict_joint_log_proba.*\(200, 3\)"),
        ("odds ratios", "posteriors", r"feature_log_prob_.*\(3, 72\)"),
        ("What misleads", "table", "does not ask for it"),
    ],
)
def test_what_an_own_classifier_cannot_fill_is_left_out(section, kind, advice):
    assert re.search(advice, report(section, own(kind)).left_out)


@pytest.mark.parametrize(
    "section",
    ["Part 1.2", "against single", "Size", "against disjoint", "Running", "Ternary", "Better"],
)
def test_a_section_without_its_runs_is_left_out(section):
    assert report(section, made()).left_out


def sized(family, percents, **changes):
    sizes = zip(["2x2", "2x3", "4x4"], percents, strict=False)
    return [scoring(percent, f"{family}-{size}", **changes) for size, percent in sizes]


def test_patches_against_pixels():
    patches = scoring(95, "overlap-2x2"), scoring(70, "disjoint-2x2")
    report("against single", scoring(50), *patches).says(
        "in both cases, and change the accuracy by +20.0 to +45.0 points",
        "to overlapping 2×2 corrects 90 mistakes and makes 0 new ones",
    )
    report("against single", scoring(96), *patches).says("in none of the 2 cases", "p = 0.5")
    bars = drawn(*[[inked(i, side=6) for i in range(4)] * 3, [0, 0, 1, 1] * 3] * 2)
    report("against single", made("pixels", 1, bars), made("disjoint-2x2", 1, bars)).says(
        "differ in 16.7% of cases; in the training images they differ in 0.0%"
    )


def test_size_and_shape():
    peaking, level = [70, 85, 75], [80, 90, 89]
    report("Size", *sized("disjoint", peaking), *sized("overlap", level)).says(
        "do best at 6 pixels. At 16 pixels", "score 10.0 points less", "only 1.0 points below"
    )
    report("Size", *sized("disjoint", level), *sized("overlap", peaking)).omits("do best at")
    # The three mistakes differ from their class in 2 of their 9 tiles.
    runs = [made(f"disjoint-{size}", 1, corners()) for size in ("2x2", "4x4")]
    report("Size", *runs).says("| disjoint | 16 | 65,536 | 6.7% |")

    report("Size", *sized("overlap", level, test_curve={0.001: 0.8, 1: 0.7})).says(
        "V = 65,536 and k = 1 they stand against only 20", "70.0% at k = 1, but 80.0% at k = 0.001"
    )
    report("Size", *sized("overlap", level, test_curve={0.001: 0.7, 1: 0.8})).omits("suffer")

    runs = scoring(70, "disjoint-2x2"), scoring(80, "disjoint-2x4")
    report("Size", *runs, scoring(79, "disjoint-4x2")).says(
        "no difference beyond chance", "Disjoint 2×4 scores 80.0%, against 79.0% for 4×2 (p = 0.5)"
    )
    report("Size", *runs, scoring(60, "disjoint-4x2")).omits("direction")


def test_overlap_against_disjoint():
    disjoint = sized("disjoint", [85, 80])
    report("against disjoint", *disjoint, *sized("overlap", [100, 100])).says(
        "by 15.0 to 20.0 points", "Its 6 grids score", "100.0% together"
    )
    report("against disjoint", *disjoint, *sized("overlap", [84, 100])).omits("Overlap wins")


def test_running_time(monkeypatch):
    times = [pd.DataFrame({"training": [1, n], "testing": 0}, [500, 2000]) for n in (3.8, 4.2)]
    monkeypatch.setattr(timing, "scaling", lambda _: times)
    quick = scoring(80, "disjoint-2x2", train_seconds=0.002, test_seconds=0.001)
    slow = scoring(80, "overlap-2x2", train_seconds=0.001, test_seconds=0.05)
    report("Running time", slow, quick).says(
        "fastest feature set is disjoint 2×2, with 16 features of 16 values: it takes 2.0 ms",
        "slowest is overlapping 2×2, with 56 features of 16 values: it takes 1.0 ms and 50.0 ms",
        "| overlapping 2×2 | 56 | 16 | 1.0 | 50.0 |",
        "4 times the features take 3.8 times as long, and 4 times the images 4.2 times",
    )


def test_ternary_pixels():
    pixels = scoring(60, data=DIGITS)
    report("Ternary", pixels, scoring(61, "ternary", data=DIGITS)).says(
        "from 60.0% to 61.0%", "correct 2 mistakes and make 0 new ones", "Chance could explain"
    )
    report("Ternary", pixels, scoring(80, "ternary", data=DIGITS)).omits("Chance")


def test_other_data_sets():
    faces = replace(PAIR, name="faces", kind="faces")
    runs = made(data=DIGITS), scoring(90, data=faces)
    report("The classifier on", *runs, scoring(95, "overlap-2x2", data=faces)).says(
        "## Extra credit: The classifier on faces",
        "“pixels” gets 90.0% of the test images right",
        "all runs together span 90.0% to 95.0%",
        "One test image is worth 0.50 points",
        "even the worst patches score 95.0%",
    )
    report("The classifier on", *runs, scoring(85, "overlap-2x2", data=faces)).omits("worst")
    report("The classifier on", own("labels"), own("labels", PAIR)).omits(
        "posterior", "odds", "span"
    )
    assert not report("The classifier on", made()).text()


def test_a_recipe_s_steps():
    steps = {"overlap-3x3": 0.5, "ferns+mirrors": None, "ferns+boost": 0.6}
    report("Better features", recipe("best", 60, steps)).says(
        "reaches 60.0%, with 80 mistakes", "| ferns+mirrors (not kept) | 1 | – |", "20 mistakes"
    )


def test_the_conclusion():
    pixels = scoring(60, test_curve={0.1: 0.6, 10: 0.5})
    report("Conclusion", pixels, scoring(90, "overlap-2x2")).says(
        "by more than 10.0 points", "raises it by 30.0 points, from 60.0% to 90.0%"
    )
    report("Conclusion", pixels, scoring(65, "overlap-2x2")).omits("matters more")


def test_the_ends_of_the_search_are_a_limit_only_if_k_was_searched_for():
    report("Limits", made()).says("searched range")
    report("Limits", made(k=5)).omits("searched range")


def test_credit_for_the_data():
    for notebook in "report", "dataset":
        reading = report("Limits", made(data=DIGITS), notebook=notebook, credit="Drawn by me.")
        reading.says("From the course. Drawn by me.")


# The report on a user's own data


def own_data(section, *runs, **given):
    return report(section, *runs, notebook="dataset", **given)


def test_the_winner_is_the_best_by_validation():
    runs = scoring(95, validation=70), scoring(80, "overlap-3x3", validation=90)
    own_data("", *runs).says("With “overlapping 3×3”, 80.0%").omits("also holds", "author")
    own_data("", own("labels")).says("Perceptron come from the author's own classifier")
    own_data("Which features", *runs).says("than “overlapping 3×3” (90.0%)").omits("flatten")
    own_data("Which features", *runs, detail="pixels").omits("No run does", "Left out")
    own_data("Which features", *runs).omits("No run was validated")
    given_k = scoring(80, k=5), scoring(95, "overlap-3x3", 5)
    own_data("Which features", *given_k).says("No run was validated", "the first, “pixels”")
    own_data("", made(data=corners(), k=1)).says("also holds all 10 test images")


def test_both_figures_of_the_flatten_trial_are_given():
    about = {"flatten_trial": FlattenTrial("pixels", 0.3, 0.45), "left_out": ["overlap-4x4"]}
    own_data("Which features", made(), about=about).says(
        "pixels scored 45.0% with it and 30.0% without", "do not fit this data: overlap-4x4"
    )


def test_the_baseline():
    def against(percent, n_train):
        found = Baseline(n_train, 200, compare(scoring(60), scoring(percent)))
        return own_data("standard classifier", scoring(60), svm_baseline=lambda _: found)

    against(80, 60).says(
        "On all 200 test images it scores 80.0%, where “pixels” scores 60.0%",
        "corrects 40 mistakes and makes 0 new ones",
    ).omits("probably do better", "Chance")
    against(61, 30).says("30 of the 60 training", "neither is clearly ahead", "probably do better")


def test_the_winner_s_mistakes_and_maps():
    own_data("mistaken", made(data=corners(), k=1)).says(
        "rates are 60.0% to 100.0%", "“0” is read as “1” in 25.0%"
    )
    own_data("mistaken", made(data=PERFECT)).omits("confused pairs")
    own_data("apart", made()).says("Log likelihoods")
    own_data("apart", made("overlap-2x2")).says("The evidence of")
    assert "predict_joint_log_proba" in own_data("clearest", own("labels")).left_out
    assert "feature_log_prob_" in own_data("apart", own("labels")).left_out


# One run's page


def page_of(run, section=""):
    return read("feature_set", section, load_dataset=lambda _: run.data, evaluate=lambda *_: run)


def test_a_run_s_page():
    run = scoring(60, validation=70, train_seconds=0.002, test_seconds=0.003)
    page_of(run).says("“pixels”, 60.0%", "takes 2.0 ms and testing 3.0 ms").omits("boosted")
    page_of(run, "smoothing").says("72 features of 2 values, and uses k = 1", "with 70.0%")
    boosted = made("pixels+boost", 1)
    page_of(boosted).says("no longer plain Naive Bayes")
    page_of(boosted, "smoothing").omits("held-out")
    for section in "smoothing", "prototypical", "apart", "steps":
        assert not page_of(own("labels"), section).text()


def test_each_step_is_compared_with_the_one_before():
    names = ["pixels", "overlap-2x2", "deskew+overlap-2x2"]
    runs = [made(name, 2, some_digits()) for name in names]
    ladder = [{"features": name, "k": 2, "kept": True} for name in names]
    page = page_of(replace(runs[-1], ladder=ladder), "steps")
    for before, after in pairwise(runs):
        corrected = np.sum(after.correct > before.correct)
        new = np.sum(after.correct < before.correct)
        assert corrected != new
        page.says(f"| {after.features} | 2 | {after.accuracy:.1%} | {corrected} | {new} |")


# The lessons


def lessons(section, data=TOY, **given):
    return read("lessons", section, **{"dataset": "mine", "load_dataset": lambda _: data} | given)


def numbers(pattern, reading):
    found = re.search(
        pattern.replace("N", r"([-+]?\d+(?:\.\d+)?)"), reading.text().replace("−", "-")
    )
    return [float(number) for number in found.groups()]


def test_the_lessons_choose_their_data():
    course = {
        "load_dataset": {"digits": TOY, "faces": PAIR}.get,
        "default_datasets": lambda: ["digits", "faces"],
    }
    lessons("", dataset="", **course).says("We use toy: all 60 training", "we use pair")
    images = [inked(UPPER_LEFT), inked(MIDDLE), inked(MIDDLE)] * 10
    alike = drawn(*[images, [0, 1, 2] * 10] * 2)
    lessons("", alike).says("tell “1” from “2”")
    too_small = load_dataset(make_arrays(n_train=9))
    with pytest.raises(InputError, match="two tested classes with ten training"):
        lessons("", too_small)


@pytest.mark.parametrize(
    ("section", "old", "new"),
    [
        ("by hand", "K = 1", "K = 0"),
        ("by hand", "NEW_IMAGE = [0, 1, 0]", "NEW_IMAGE = [0, 2, 0]"),
        ("by hand", "NEW_IMAGE = [0, 1, 0]", "NEW_IMAGE = [0, 1]"),
        ("Why smooth", '"overlap-2x2"', '"deskew+pixels"'),
        ("Why smooth", ', "overlap-2x2", "overlap-3x3", "overlap-4x4"', ""),
        ("counting twice", "[1, 4,", "[0, 4,"),
        ("drift", "DRIFT = 90", "DRIFT = 120"),
        ("costs more", "COST = 20", "COST = 0"),
    ],
)
def test_a_constant_outside_its_range_is_refused(section, old, new):
    [cells] = [cells for heading, cells in sections("lessons").items() if section in heading]
    [source] = [cell.source for cell in cells if old in cell.source]
    with pytest.raises(AssertionError):
        exec(source.replace(old, new), {})


def test_three_pixels_by_hand_are_what_the_model_computes():
    page = lessons("by hand")
    images = np.vstack([*page.names["TRAINING"].values()])
    model = NaiveBayes(1, 2).fit(images, ["left"] * 3 + ["right"] * 2)
    page.says(
        "“left” has the training images 110, 100 and 110",
        "| left | 3/5 | 1/5 | 3/5 | 4/5 | 0.0576 | | right | 2/5 | 3/4 | 2/4 | 1/4 | 0.0375 |",
        f"“left”. Its share of the products, {model.predict_proba([[0, 1, 0]])[0, 0]:.1%}",
    )
    lessons("by hand", NEW_IMAGE=[0, 0, 1], K=2).says("image 001", "k = 2", "belongs to “right”")


def test_the_weighted_sum_is_the_model():
    page = lessons("linear", PAIR)
    names = page.names
    lead = np.diff(names["binary"].scores).ravel()
    np.testing.assert_allclose(names["bias"] + names["new"] @ names["weights"], lead, atol=1e-9)
    page.says("the model's own answer for all 200 test images")


def test_underflow():
    lessons("logarithms").says("(72 factors): for none of the 200").omits("fail silently")
    page = lessons("logarithms", some_digits())
    tiny = np.sum(page.names["patches"].scores.max(axis=1) < -745.2)
    page.says(f"(676 factors): for {tiny} of the 250 test images", "fail silently on the next")


def test_zeros_are_counted_for_the_true_class():
    lessons("Why smooth", corners()).says(
        "With pixels, the true class is ruled out in 30.0%",
        "overlap-4x4 it is 30.0%, and in 0.0% no class",
    )


def test_the_bias_of_smoothing():
    assert "equal in size" in lessons("unfair").left_out
    unequal, as_given = replace(TOY, train=TOY.train[1:]), scoring(60, "overlap-4x4", 1)
    lessons("unfair", unequal, as_given=as_given, equal=scoring(70, "overlap-4x4", 1)).says(
        "have 19 to 20 training images", "60.0%. Cutting them all to 19 gives 70.0%", "less data"
    )
    lessons("unfair", unequal, as_given=as_given, equal=as_given).omits("less data")


def test_a_shift_in_the_data_is_not_called_overfitting():
    """Every model learns the training images' classes, but no test image has its right label."""
    shifted = replace(PERFECT, test=replace(PERFECT.test, labels=(PERFECT.test.labels + 1) % 3))
    lessons("generalise", shifted).says(
        "For Bayes on pixels, overfitting is +0.0 points and shift is +100.0",
    )
    page = lessons("generalise", some_digits())
    last = page.names["last"]
    gap = last["training"] - last["held-out"]
    page.says(f"greatest for {gap.idxmax()} ({100 * gap.max():+.1f} points)")


def test_why_a_promise_is_broken():
    def promised(promise, same_mix, separability=0.5, data=TOY):
        values = {"promise": promise, "same_mix": same_mix, "separability": separability}
        return lessons("promise", data, pixels=scoring(60), **values)

    promised(0.9, 0.9, 0.8).says(
        "promises 90.0%, and the test set gives 60.0%", "leaves the images"
    )
    promised(0.9, 0.62, 0.8).says("proportions gives 62.0%").omits("leaves the images")
    promised(0.9, 0.9, 0.55).omits("leaves the images")
    promised(0.9, 0.9, 0.8, replace(TOY, random_split=True)).omits("leaves the images")


def test_duplicates_leak_only_where_the_lesson_makes_them():
    doubled = replace(TOY, train=TOY.train[np.tile(np.arange(60), 2)])
    page = lessons("twice?", doubled)
    once, twice = numbers(
        "leaving one out scores N%. With each of them entered twice, it scores N%", page
    )
    blind, together = numbers("patches score N%. Folds that keep the twins together give N%", page)
    assert once < 80 and twice == 100 and together + 20 < blind
    assert np.mean(page.names["held_out"] == doubled.train.labels) < 0.85
    page.says("On 60 different images")


def test_counting_twice():
    page = lessons("counting twice", some_digits())
    plain, repeated_plain, boosted, repeated_boosted = numbers(
        "from N% to N%, and boosted counts from N% to N%", page
    )
    assert plain - repeated_plain > 10 and boosted - repeated_boosted < 5
    page.says("boosting prevents most of the harm")
    for plain, boosted in (0.6, 0.7), (0.8, 0.9):
        table = pd.DataFrame({"plain": [0.8, plain], "boosted": [0.9, boosted]}, [1, 32])
        lessons("counting twice", repeated_row=lambda *_, table=table: table).omits("prevents")


def test_calibration():
    page = lessons("confidence", some_digits())
    plain, calibrated = numbers("calibration error from N% to N%", page)
    assert calibrated < plain / 2
    page.says(f"is right {page.names['pixels'].accuracy:.1%} of the time")


def test_drift_follows_its_constant_and_the_call_that_it_shows():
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
        page.says(f"When {percent}% of the images")
    lessons("drift", stale=0.7, updated=0.8, tempered=0.95).says("only the tempered rule")
    lessons("drift", stale=0.7, updated=0.92, tempered=0.95).omits("only the tempered rule")


def test_a_costly_miss_makes_the_model_miss_less():
    for cost in 20, 5:
        page = lessons("costs more", PAIR, COST=cost)
        before, after, alarms, more_alarms = numbers(
            "misses from N to N, and the false alarms from N to N", page
        )
        assert after < before and more_alarms > alarms
        totals = f"from {alarms + cost * before:g} to {more_alarms + cost * after:g}."
        page.says(f"When a miss costs {cost},", f"The total cost goes {totals}")
