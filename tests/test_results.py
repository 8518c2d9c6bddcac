import json
from dataclasses import replace

import numpy as np
import pytest

from nbhelpers import (
    InputError,
    Patches,
    evaluate,
    evidence_map,
    imagine,
    load_dataset,
    make_classifier,
)
from nbhelpers.analysis import lessons, trends
from nbhelpers.analysis.evidence import ink_log_likelihoods
from nbhelpers.analysis.results import Result, mcnemar, wilson_interval
from nbhelpers.analysis.study import Study
from nbhelpers.story import many_runs, one_run


@pytest.fixture
def from_counts(toy):
    def build(counts):
        cells = np.repeat(np.arange(np.size(counts)), np.ravel(counts))
        truth, predicted = np.divmod(cells, len(counts))
        names = list("abcd"[: len(counts)])
        return replace(evaluate(toy, k=1), class_names=names, truth=truth, predicted=predicted)

    return build


def test_pairs_go_by_rate_and_skip_mirrors_and_zeros(from_counts):
    run = from_counts([[90, 10, 0, 0], [2, 2, 0, 0], [0, 1, 4, 0], [0, 0, 0, 0]])
    assert run.confused_pairs() == [(1, 0), (2, 1)]
    np.testing.assert_allclose(run.rates(), [0.9, 0.5, 0.8, np.nan])
    assert from_counts([[3, 0], [0, 3]]).confused_pairs() == []


def test_two_class_outcomes(from_counts):
    assert from_counts([[5, 2], [3, 7]]).outcomes() == {"tp": 7, "fp": 2, "fn": 3, "tn": 5}


def test_interval_and_paired_test(from_counts):
    assert wilson_interval(np.arange(100) < 50) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    before, after = from_counts([[1, 6], [0, 2]]), from_counts([[7, 0], [1, 1]])
    assert mcnemar(before, after) == (6, 1, pytest.approx(2 * (1 + 7) / 2**7))
    assert mcnemar(before, before) == (0, 0, 1)


def test_a_result_survives_json(toy):
    run = evaluate(toy, "overlap-2x2")
    assert Result.from_dict(json.loads(json.dumps(run.to_dict()))).row() == run.row()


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
        "deskew+overlap-2x2+styles",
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
        np.testing.assert_array_equal(found.image, model.seen(image[None])[0])


def test_evidence_lies_where_the_classes_differ():
    images = np.zeros((2, 4, 4), np.uint8)
    images[1, 0, 3] = 2
    found = evidence_map(make_classifier("disjoint-2x2", 1).fit(images, ["a", "b"]), images[1])
    np.testing.assert_allclose(
        found.map, np.log(2) / 4 * np.kron([[0, 1], [0, 0]], np.ones((2, 2)))
    )
    np.testing.assert_allclose(
        np.exp(ink_log_likelihoods(images, np.arange(2), 1))[:, 0, 3], [1 / 3, 2 / 3]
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


def test_the_first_grid_is_the_disjoint_feature_set(toy):
    grids = trends.grid_accuracies(toy, Patches(2, 3), 1)
    assert len(grids) == 6
    assert grids[0] == evaluate(toy, "disjoint-2x3", 1).accuracy


def test_checkerboards_and_vetoes():
    images, labels = np.array([[[2, 0], [0, 2]], [[0, 2], [2, 0]], [[2, 2], [2, 2]]]), [0, 0, 1]
    data = load_dataset(
        {"x_train": images, "y_train": labels, "x_test": images[:2], "y_test": [0, 1]}
    )
    assert trends.checkerboards(data) == pytest.approx((2 / 3, 2 * (2 / 16) / 3))
    assert lessons.vetoes(data, ["pixels"]).loc["pixels"].tolist() == [0.5, 0]


def test_ties_are_called_ties(from_counts, toy):
    assert "highest for “a” and “c” (100.0%)" in one_run.rates(
        from_counts([[2, 0, 0], [1, 1, 0], [0, 0, 2]])
    )
    names = ["overlap-3x3", "overlap-2x2"]
    runs = [replace(evaluate(toy, name, 1), cv_curve={1: 0.9}) for name in names]
    text = many_runs.findings([Study(toy, names, runs)])
    assert "2 tie for best; the smallest is overlapping 2×2" in text
