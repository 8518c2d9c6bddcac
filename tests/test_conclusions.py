"""What the notebooks conclude from runs whose answers are known, with each verdict both ways."""

import json
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from helpers import make_arrays, page, write_course

from nbhelpers import evaluate, load_dataset, make_classifier
from nbhelpers.analysis.evaluation import score_rungs
from nbhelpers.data.builtin import store
from nbhelpers.report import NOTEBOOKS
from nbhelpers.report.export import export
from nbhelpers.report.kernels import Kernels

ARRAYS = make_arrays(n_test=200)
PATCHES = [
    "disjoint-2x2",
    "disjoint-2x4",
    "disjoint-4x2",
    "disjoint-4x4",
    "overlap-2x2",
    "overlap-3x3",
    "overlap-4x4",
]


@pytest.fixture(scope="module")
def tell(tmp_path_factory):
    """Run a notebook on these arrays, and return its page. `runs` stand in for a batch's."""
    with Kernels() as kernels:

        def run(arrays, notebook="report", runs=(), **values):
            folder = tmp_path_factory.mktemp("told")
            write_course(folder / "toy", arrays)
            if runs:
                stored = {"k": values["k"], "runs": [json.loads(run.to_json()) for run in runs]}
                (folder / "runs.json").write_text(json.dumps(stored))
                values |= {"results": "runs.json", "features": [run.features for run in runs]}
            values.setdefault(
                *("datasets", ["toy"]) if notebook == "report" else ("dataset", "toy")
            )
            source = NOTEBOOKS / f"{notebook}.ipynb"
            kernels.run(source, folder / "a.ipynb", folder, own=False, **values).result()
            export(folder / "a.ipynb", ["html"], folder / "a", folder, "hidden")
            return page(folder / "a.html")

        yield run


def words(html):
    return " ".join(html.main.text.split())


def scoring(run, percent, **changes):
    """The run as if it had this accuracy, with its mistakes on the last images."""
    wrong = np.arange(len(run.truth)) >= round(percent * len(run.truth) / 100)
    curve = {k: percent / 100 - 0.001 * (k != run.k) for k in run.cv_curve}
    return replace(run, **{"predicted": (run.truth + wrong) % 3, "cv_curve": curve} | changes)


def study(tell, accuracies, k="cv", **changes):
    data = load_dataset(ARRAYS)
    runs = [
        scoring(evaluate(data, name, k), percent, train_seconds=percent / 1000, test_seconds=0.001)
        for name, percent in zip(["pixels", *PATCHES], accuracies, strict=True)
    ]
    runs[0] = replace(runs[0], **changes)
    return tell(ARRAYS, runs=runs, k=k)


def test_when_patches_and_overlap_win(tell):
    promise = dict.fromkeys([1e-6, 1e-5, 0.1, 1.0, 10.0], 0.7)
    html = study(tell, [50, 70, 80, 79, 75, 85, 95, 95], k="cv", cv_curve=promise | {1e-6: 0.71})
    text = words(html)
    for claim in [
        "score 70.0% to 95.0%. By cross-validation, the simplest of the best is overlapping 3×3, with 95.0%",
        "Patches beat single pixels in all 7 cases",
        "mends 90 test images and breaks 0, a difference larger than chance would explain",
        "disjoint patches of 4, 8 and 16 pixels, accuracy rises and then falls: 70.0%, 79.5% and 75.0%",
        "overlapping patches of 4, 9 and 16 pixels, accuracy rises and then levels off",
        "For the largest disjoint patches, that price seems to outweigh what they see",
        "Disjoint 2×4 scores 80.0% against 79.0% for 4×2 (p = 0.5)",
        "neither direction has a clear advantage",
        "Overlap wins at both sizes tried both ways, and changes accuracy by +15.0 to +20.0 points",
        "The quickest is pixels, with 72 features: 50.0 ms to train",
        "The slowest is overlapping 4×4",
    ]:
        assert claim in text
    assert [tag.text for tag in html.select("td:first-child strong")] == [
        "overlapping 3×3",
        "overlapping 4×4",
    ]
    assert not re.search("Extra credit|Part 1|handwriting", text)


def test_a_zigzag_or_two_images_make_no_trend(tell):
    text = words(study(tell, [50, 70, 70, 70, 69, 70, 70, 69], k=5))
    assert text.count("accuracy hardly changes") == 2 and "outweigh" not in text
    data, names = load_dataset(ARRAYS), ["2x2", "2x3", "2x4", "3x3", "4x4"]
    runs = [evaluate(data, f"overlap-{name}", 5) for name in names]
    text = words(tell(ARRAYS, runs=[*map(scoring, runs, [80, 70, 85, 70, 75])], k=5))
    assert "accuracy goes up and down" in text and "outweigh" not in text


def test_ties_are_told_as_ties(tell):
    perfect = make_arrays(noise=0.05)
    text = words(tell(perfect, features=["pixels", "disjoint-2x2", "overlap-2x2", "best"]))
    assert "only because it ties" in text and "Overlap leaves the accuracy as it is" in text
    assert not re.search("Hollow marks|McNemar's exact|a combination of", text)
    text = words(tell(perfect, "lessons"))
    assert "they all score 100.0%" in text and "no test image crosses it" in text


def test_when_they_lose_and_k_is_given(tell):
    text = words(study(tell, [91, 90, 89, 70, 60, 50, 55, 59], k=5))
    for claim in [
        "On the test set, the best is disjoint 2×2, with 90.0%",
        "k = 5 was given, not searched for",
        "Patches beat single pixels in none of the 7 cases",
        "mends 0 test images and breaks 2, a difference that chance could explain",
        "disjoint patches of 4, 8 and 16 pixels, accuracy falls:",
        "overlapping patches of 4, 9 and 16 pixels, accuracy rises:",
        "a gap with p below 0.05 is more than chance would explain",
        "Overlap wins at none of the 2 sizes tried both ways, and changes accuracy by −40.0 to −1.0",
        "The quickest is overlapping 2×2",
        "The slowest is pixels",
    ]:
        assert claim in text
    assert "cross-validation" not in text


@pytest.mark.parametrize(
    ("promise", "k", "claims"),
    [
        (0.9, 1e-6, ["appear to be harder", "even the worst scores 89.9%", "edge of the grid"]),
        (0.3, 1.0, ["appear to be easier", "This lies within the assignment's range"]),
        (0.7, 1.0, ["chance could explain the gap (Fisher's exact test, p = 0.17)"]),
        (0.61, 10.0, ["within the test's margin of error", "gained 0.10 points"]),
    ],
)
def test_the_gap_between_cross_validation_and_test(tell, promise, k, claims):
    run = evaluate(ARRAYS, "pixels")
    curve = {each: promise - 0.001 * (each != k) for each in run.cv_curve}
    text = words(tell(ARRAYS, runs=[scoring(run, 60, k=k, cv_curve=curve)], k="cv"))
    assert all(claim in text for claim in claims)
    assert ("edge of the grid" in text) == (k != 1)


def corners():
    """All classes ink the middle. 0 also inks the upper left, 1 the lower right, 2 the lower left."""
    images = np.zeros((3, 12, 12), np.uint8)
    images[:, 4:8, 4:8] = images[0, :2, :3] = images[1, 9:, 10:] = images[2, 10:, :2] = 2
    drawn_as, labels = [0, 0, 0, 1, 1, 1, 1, 0, 2, 2], [0, 0, 0, 0, 1, 1, 1, 1, 1, 2]
    train = np.tile(np.arange(3), 10)
    return {
        "x_train": images[train],
        "y_train": train,
        "x_test": images[drawn_as],
        "y_test": np.array(labels),
    }


def test_the_reading_of_rates_pairs_and_maps(tell):
    text = words(tell(corners(), features=["pixels", "overlap-2x2", "disjoint-2x2"], k=1))
    for claim in [
        "gets 70.0% of the test images right (7 of 10",
        "highest for “2” (100.0%) and lowest for “1” (60.0%)",
        "“0” is read as “1” in 25.0% of its images, and the reverse happens in 20.0%",
        "misclassified in 2 of the 3 classes",
        "“0” and “1” have 57% of their average ink in common, most of all at the centre (rows 4–7, columns 4–7)",
        "upper left (rows 0–1, columns 0–2) speaks for “0”, which inks 100% of that box, against 0%",
        "lower right (rows 9–11, columns 10–11) speaks for “1”",
        "The training set also holds all 10 test images",
        "the 4 grids of overlapping 2×2 score 70.0% each, and together 70.0%",
    ]:
        assert claim in text


def test_new_values_are_counted_for_the_true_class(tell):
    text = words(tell(corners(), features=["disjoint-2x2", "disjoint-4x4"], k=1))
    # The three mistakes differ from their class in 4, 4 and 3 of 36 tiles, and in 2 of 9.
    assert f"new values goes from {11 / 360:.1%} to {6 / 90:.1%}" in text


@pytest.mark.parametrize(
    ("drawn", "expected", "found"), [("bars", "16.7%", "0.0%"), ("dots", "8.3%", "16.7%")]
)
def test_neighbours_differ_less_than_chance_only_in_connected_shapes(tell, drawn, expected, found):
    images = np.zeros((4, 6, 6), np.uint8)
    for i, image in enumerate(images):
        image[np.s_[i, :] if drawn == "bars" else np.s_[i // 2, i % 2 :: 2]] = 2
    split = {"x": np.tile(images, (3, 1, 1)), "y": np.tile([0, 0, 1, 1], 3)}
    arrays = {f"{key}_{part}": split[key] for key in split for part in ("train", "test")}
    text = words(tell(arrays, features=["pixels", "disjoint-2x2"], k=1))
    assert f"differ in {expected} of cases; in the training images they differ in {found}" in text
    assert ("connected shapes" in text) == (drawn == "bars")


@pytest.mark.parametrize(("bars", "rival_bar", "verdict"), [(3, 0, "less"), (7, 2, "more")])
def test_whether_likely_images_have_less_ink(tell, bars, rival_bar, verdict):
    """Class 0 has a dot, and some of its images a bar. The rival has the bar always or never."""
    dot, both, rival = images = np.zeros((3, 6, 6), np.uint8)
    dot[0, 0] = both[0, 0] = both[3] = rival[5, 5] = 2
    rival[3] = rival_bar
    train = images[[1] * bars + [0] * (10 - bars) + [2] * 10]
    arrays = {"x_train": train, "y_train": np.repeat([0, 1], 10), "x_test": images}
    text = words(tell(arrays | {"y_test": np.array([0, 0, 1])}, features=["pixels"], k=1))
    assert f"being likely goes with {verdict} ink" in text


def test_the_table_gives_the_accuracy_at_each_k(tell):
    curves = {"cv_curve": {0.001: 0.8, 0.5: 0.7, 5.0: 0.6}, "k": 0.001}
    run = evaluate(ARRAYS, "overlap-2x2")
    run = scoring(run, 75, **curves, test_curve=run.test_curve | {0.001: 0.75, 0.5: 0.65})
    row = tell(ARRAYS, runs=[run], k="cv").find("td", string="overlapping 2×2").parent
    cells = ["0.001", "80.00%", "75.0%", "68.6%–80.5%", "0.5", "65.0%"]
    assert [cell.text for cell in row][1:] == cells


def test_a_gap_on_our_own_split_is_luck(tell):
    data = load_dataset((ARRAYS["x_test"], ARRAYS["y_test"]))
    run = evaluate(data, "pixels")
    run = scoring(run, 50, cv_curve=dict.fromkeys(run.cv_curve, 0.9))
    text = words(tell(ARRAYS, runs=[run], k="cv", datasets=[store(data)]))
    assert "luck of the draw" in text and "poor explanation" not in text


def test_a_few_mistakes_never_round_to_all_right(tell):
    arrays = make_arrays(n_test=10_000)
    text = words(tell(arrays, runs=[scoring(evaluate(arrays, "pixels", 1), 99.96)], k=1))
    assert "classify 99.96% of the test images" in text


@pytest.mark.parametrize("last", [90, 60])
def test_the_ladder_admits_a_lower_rung_that_scores_higher(tell, last):
    run = scoring(score_rungs(evaluate(ARRAYS, "best-faces", 2)), last)
    for rung, percent in zip(run.ladder, [50, 80, 70, last], strict=True):
        rung["test"] = percent / 100
    run.ladder[2] |= {"mended": 0, "broken": 20}
    html = tell(ARRAYS, runs=[run], k=2)
    text = words(html)
    assert f"mistakes go from 100 to {200 - 2 * last}" in text
    assert ("Stopping at ferns would have scored 80.0%" in text) == (last == 60)
    assert "one random draw" in text and "Every rung uses the given k" in text
    assert "beforehand" not in text
    row = [cell.text for cell in html.find("td", string="ferns+mirrors").parent]
    assert row[:5] == ["ferns+mirrors", "2", "70.0%", "0", "20"]


def test_what_best_kept_is_told_and_its_styles_count_among_the_priors(tell):
    run = evaluate(ARRAYS, "best", 1)
    first = run.ladder[0]
    told = f"{first['features']}, k = 1: validation {first['validation']:.2%}, test "
    assert told in words(tell(ARRAYS, "feature_set", features="best", k=1))
    for name, clause in ("pixels", ","), ("pixels+styles", " of the classes and of their styles,"):
        assert f"from the priors{clause}" in words(tell(ARRAYS, features=[name], k=1))


def test_each_rung_is_compared_with_the_one_before(tell, sample):
    data = replace(sample, train=sample.train[::20], test=sample.test[::5])
    arrays = {
        "x_train": data.train.images,
        "y_train": data.train.labels,
        "x_test": data.test.images,
        "y_test": data.test.labels,
    }
    text = words(tell(arrays, "feature_set", features="best-faces", k=2))
    runs = [evaluate(data, name, 2) for name in ("overlap-3x3", "ferns", "ferns+mirrors")]
    for before, after in pairwise(runs):
        mended, broken = (after.correct > before.correct), (after.correct < before.correct)
        assert mended.sum() != broken.sum()
        change = f"test {after.accuracy:.1%}; mends {mended.sum()} and breaks {broken.sum()}"
        assert f"{after.features}, k = 2: {change}" in text


@pytest.fixture(scope="module")
def lessons(tell, sample):
    train, test = sample.train[::3], sample.test[::2]
    train = train[(train.labels != 1) | (np.arange(len(train)) % 2 == 0)]  # one small class
    arrays = {
        "x_train": train.images,
        "y_train": train.labels,
        "x_test": test.images,
        "y_test": test.labels,
    }
    html = tell(arrays, "lessons", author="A. Student")
    return load_dataset(arrays), html, words(html)


def numbers(pattern, text):
    return [float(found) for found in re.search(pattern.replace("N", r"([\d.]+)"), text).groups()]


def test_the_lesson_on_drift_follows_from_the_call_that_it_shows(lessons):
    data, _, text = lessons
    rising, *told = numbers(
        "class “N”, the training priors give N%, the new ones N%, and.*? N%. Always naming that class gives N%",
        text,
    )
    run, priors = evaluate(data, calibrate=True), np.where(np.arange(10) == rising, 0.9, 0.1 / 9)
    tempered = (run.scores - run.model.log_prior()) / run.model.temperature_ + np.log(priors)
    runs = (
        run,
        evaluate(data, "pixels", run.k, priors=priors),
        replace(run, predicted=tempered.argmax(1)),
    )
    assert told == pytest.approx([*(100 * priors @ each.rates() for each in runs), 90], abs=0.06)
    assert told[0] < told[2]


def test_a_costly_miss_makes_the_model_miss_less(lessons):
    _, html, text = lessons
    before, after, alarms, more_alarms = numbers(
        "misses from N to N, and the false alarms from N to (\\d+)", text
    )
    assert after < before and more_alarms > alarms
    assert numbers("total cost goes from N to (\\d+)", text) == [
        alarms + 20 * before,
        more_alarms + 20 * after,
    ]
    assert html.select_one(".byline").text == "A. Student"


def test_the_other_lessons(lessons):
    data, _, text = lessons
    once, twice = numbers(
        "leaving one out scores N%. With each of them entered twice, it scores N%", text
    )
    assert once < 95 and twice == 100
    few, many = numbers(
        "true class is vetoed in N% of the test images. With overlapping 4×4 patches it is N%", text
    )
    assert 0 < few < 50 < many
    given, equal = numbers(
        "and accuracy is N%. Cutting them all to \\d+ (?:lifts it to|gives) N%", text
    )
    assert given == pytest.approx(100 * evaluate(data, "overlap-4x4", 1).accuracy, abs=0.05)
    assert ("does better with less data" in text) == (equal > given)
    plain, calibrated = numbers("calibration error from N% to N%", text)
    assert calibrated < plain / 2
    model = make_classifier("overlap-3x3").fit(data.train.images, data.train.labels)
    tiny = (model.predict_joint_log_proba(data.test.images).max(axis=1) < -745.2).sum()
    assert f"(676 factors): for {tiny or 'none'} of the 500 test images" in text
