import json
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from helpers import in_grey, make_arrays

from nbhelpers import (
    Evaluation,
    InputError,
    Patches,
    compare,
    evaluate,
    evidence_map,
    imagine,
    load_dataset,
    make_classifier,
)
from nbhelpers.text import to_csv


@pytest.fixture
def from_counts():
    def build(counts):
        n, cells = len(counts), np.repeat(np.arange(np.size(counts)), np.ravel(counts))
        truth, predicted = np.divmod(cells, n)
        images = 2 * np.eye(n, dtype=np.uint8)[:, None]
        arrays = {
            "x_train": images,
            "y_train": range(n),
            "x_test": images[predicted],
            "y_test": truth,
        }
        return evaluate(load_dataset(arrays, class_names="abcd"[:n]), k=1)

    return build


def test_pairs_go_by_rate_and_skip_mirrors_and_zeros(from_counts):
    run = from_counts([[90, 10, 0, 0], [2, 2, 0, 0], [0, 1, 4, 0], [0, 0, 0, 0]])
    assert run.confused_pairs() == [(1, 0), (2, 1)]
    np.testing.assert_allclose(run.rates(), [0.9, 0.5, 0.8, np.nan])
    assert from_counts([[3, 0], [0, 3]]).confused_pairs() == []


def test_two_class_outcomes(from_counts):
    assert from_counts([[5, 2], [3, 7]]).outcomes() == {"tp": 7, "fp": 2, "fn": 3, "tn": 5}


def test_the_wilson_interval(from_counts):
    assert from_counts([[25, 25], [25, 25]]).interval == pytest.approx((0.4038, 0.5962), abs=1e-4)


@pytest.mark.parametrize("spelling", [[0, 1], [0.0, 1.0], ["a", "b"], ["0", "1"]])
def test_comparing_with_a_student_s_labels(from_counts, spelling):
    run = from_counts([[1, 6], [0, 2]])
    found = compare(run, np.array(spelling)[[0] * 8 + [1]])
    assert (found.accuracy, found.other_accuracy) == (3 / 9, 8 / 9)
    assert (found.mended, found.broken, found.differing.tolist()) == (6, 1, [1, 2, 3, 4, 5, 6, 7])
    assert found.p == pytest.approx(2 * (1 + 7) / 2**7)


def test_comparing_two_runs(toy, from_counts):
    first, second = evaluate(toy, "pixels"), evaluate(toy, "disjoint-4x4")
    found = compare(first, second)
    assert found.mended - found.broken == len(first.mistakes) - len(second.mistakes) != 0
    assert compare(first, first)[3:] == (0, 0, 1)
    for other, message in [
        ([0, 1], "2 predictions for 24"),
        ([0] * 23 + [7], "7 is no class"),
        (from_counts([[1, 1], [1, 1]]), "different images"),
    ]:
        with pytest.raises(InputError, match=message):
            compare(first, other)


def test_predictions_name_each_image_s_classes(from_counts):
    table = from_counts([[1, 1], [0, 1]]).predictions()
    assert table.drop(columns="log_odds").to_numpy().tolist() == [
        [0, "a", "a"],
        [1, "a", "b"],
        [2, "b", "b"],
    ]
    np.testing.assert_allclose(table.log_odds, np.log([4, 1 / 4, 4]))


def test_a_run_survives_json(toy):
    run = evaluate(toy, "overlap-2x2")
    again = Evaluation.restored(json.loads(run.to_json()), toy)
    assert (again.to_json(), again.cv_curve, again.title) == (
        run.to_json(),
        run.cv_curve,
        run.title,
    )
    np.testing.assert_array_equal(again.scores, run.scores)


@pytest.mark.parametrize("features", ["ferns-32x4", "pixels+warps+boost", "best"])
def test_a_restored_run_is_fitted_again_with_its_options(features):
    data = load_dataset(in_grey(make_arrays()))
    run = evaluate(data, features, seed=3, priors=[0.6, 0.3, 0.1], calibrate=True)
    again = Evaluation.restored(json.loads(run.to_json()), data)
    np.testing.assert_array_equal(again.scores, run.scores)
    assert again.model.temperature_ == run.model.temperature_


@pytest.mark.parametrize("names", ["120", ["01", "02", "00"], ["=a", "-1", "b"], ["1.0", "2", "0"]])
def test_predictions_come_back_from_their_csv(names):
    data = load_dataset(make_arrays(), class_names=list(names))
    run, other = evaluate(data, "pixels", 1), evaluate(data, "disjoint-4x4", 1)
    own, others = (pd.read_csv(BytesIO(to_csv(each.predictions()))) for each in (run, other))
    assert not len(compare(run, own.predicted, names=True).differing)
    assert compare(run, others.predicted, names=True).other_accuracy == other.accuracy


def test_predictions_that_could_be_names_or_labels_must_say_which():
    run = evaluate(load_dataset(make_arrays(), class_names=list("120")), "disjoint-4x4", 1)
    with pytest.raises(InputError, match="names=True"):
        compare(run, run.data.test.labels)
    assert compare(run, run.data.test.labels, names=False).other_accuracy == 1
    assert compare(run, run.data.test.labels, names=True).other_accuracy == 0


def test_a_feature_set_given_as_an_object_is_the_named_one(toy):
    assert evaluate(toy, Patches(3, 3)).recipe == evaluate(toy, "overlap-3x3").recipe
    assert evaluate(toy, Patches(2, 3, overlap=False)).title == "disjoint 2×3"


def test_with_k_keeps_nothing_of_the_old_k(toy):
    moved = evaluate(toy, "overlap-2x2", calibrate=True).with_k(1e-5)
    fresh = evaluate(toy, "overlap-2x2", 1e-5, calibrate=True)
    assert moved.model.temperature_ == fresh.model.temperature_ > 1
    assert moved.cv_curve == moved.model.cv_accuracy_ == {}
    assert fresh.with_k("cv").cv_curve == evaluate(toy, "overlap-2x2").cv_curve


def test_with_k_equals_a_new_fit_and_leaves_the_original(toy):
    run = evaluate(toy, "overlap-2x2", 1)
    np.testing.assert_array_equal(
        run.with_k(0.01).scores, evaluate(toy, "overlap-2x2", 0.01).scores
    )
    np.testing.assert_array_equal(run.model.predict_joint_log_proba(toy.test.images), run.scores)


@pytest.mark.parametrize(
    "features",
    [
        "pixels",
        "ternary",
        "disjoint-2x3",
        "overlap-3x3",
        "deskew+overlap-2x2+boost",
        "overlap-4x4+boost",
        "grey-ferns-64x5+mirrors+boost",
        "best",
        "best-digits",
        "best-faces",
    ],
)
def test_evidence_and_priors_add_up_to_the_score_difference(toy, features):
    model = make_classifier(features, 0.5).fit(toy.train.images[7:], toy.train.labels[7:])
    for image, label in zip(toy.test.images[:5], toy.test.labels, strict=False):
        found, scores = (
            evidence_map(model, image, second=label),
            model.predict_joint_log_proba(image[None])[0],
        )
        assert found.first == scores.argmax()
        assert found.second == (label if label != found.first else scores.argsort()[-2])
        assert found.map.sum() + found.log_prior_ratio == pytest.approx(
            scores[found.first] - scores[found.second]
        )


def test_evidence_lies_where_the_classes_differ():
    images = np.zeros((2, 4, 4), np.uint8)
    images[1, 0, 3] = 2
    found = evidence_map(make_classifier("disjoint-2x2", 1).fit(images, ["a", "b"]), images[1])
    np.testing.assert_allclose(
        found.map, np.log(2) / 4 * np.kron([[0, 1], [0, 0]], np.ones((2, 2)))
    )


@pytest.mark.parametrize("features", ["pixels", "ternary", "disjoint-3x2"])
def test_imagined_images_have_their_class_s_ink_rates(toy, features):
    model = make_classifier(features, 1e-6).fit(toy.train.images, toy.train.labels)
    real = toy.train.images[toy.train.labels == 1]
    np.testing.assert_allclose(
        (imagine(model, 1, 4000) > 0).mean(axis=0), (real > 0).mean(axis=0), atol=0.04
    )


def test_overlapping_patches_cannot_be_imagined(toy):
    with pytest.raises(InputError, match="disjoint"):
        imagine(evaluate(toy, "overlap-2x2", 1).model, 0)
