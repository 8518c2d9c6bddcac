import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from nbhelpers import ImageClassifier, Pixels, evaluate, evidence_map, make_classifier
from nbhelpers.bayes.parts import find_styles
from nbhelpers.bayes.search import make_folds
from nbhelpers.features.ferns import Ferns, edge_maps
from nbhelpers.features.steps import N_WARPS, deskew, mirrored, moved, normalise, warped


def bar(top=6, bottom=22, left=13, lean=0.0):
    image = np.zeros((28, 28), np.uint8)
    for row in range(top, bottom):
        start = left + round(lean * (row - 14))
        image[row, start : start + 3] = 2
    return image


def moments(image):
    points = np.indices(image.shape).reshape(2, -1)
    return ndimage.center_of_mass(image), np.cov(points, aweights=image.ravel(), ddof=0)


def test_deskew_centres_a_leaning_bar_and_sets_it_upright():
    leaning = bar(left=9, lean=0.5)
    centre, spread = moments(deskew(leaning[None])[0])
    assert moments(leaning)[1][0, 1] > 10
    assert abs(spread[0, 1]) < 0.3
    assert centre == pytest.approx((13.5, 13.5), abs=0.1)


def test_normalise_gives_short_and_tall_bars_one_height():
    short, tall = (moments(image)[1][0, 0] for image in normalise(np.array([bar(9, 19), bar(2)])))
    assert short**0.5 == pytest.approx(tall**0.5, rel=0.05)


def test_blank_images_and_single_dots_survive_preparation():
    images = np.zeros((2, 9, 7), np.uint8)
    images[1, 1, 1] = 2
    blank, dot = normalise(images)
    assert not blank.any()
    assert ndimage.center_of_mass(dot) == pytest.approx((4, 3), abs=0.5)


def test_each_warp_stays_with_its_own_image():
    images = np.array([bar(), np.zeros((28, 28), np.uint8)] * 150)
    copies = np.array(list(warped(images, np.random.default_rng(0))))
    assert copies.shape == (N_WARPS, *images.shape)
    assert not copies[:, 1::2].any()
    assert copies[:, ::2].mean() == pytest.approx(bar().mean(), rel=0.1)
    assert len({copy[0].tobytes() for copy in copies}) == N_WARPS


def test_mirrors_are_the_17_other_views():
    image = bar(left=5, lean=0.3)[None]
    views = {copy.tobytes() for copy in mirrored(image, None)}
    assert len(views) == 17
    assert image.tobytes() not in views
    assert image[:, :, ::-1].tobytes() in views


def test_copies_stay_in_their_image_s_fold():
    """Labels are random here, so only an image's own copy could give its label away."""
    rng = np.random.default_rng(0)
    X, y = rng.integers(2, size=(60, 12, 12)) * 2, np.arange(60) % 2
    model = ImageClassifier(Pixels(), copies=lambda images, _: iter([images] * 3)).fit(X, y)
    assert model.score(X, y) > 0.9
    assert max(model.cv_accuracy_.values()) < 0.7
    assert model.class_count_.tolist() == [30, 30]


@pytest.mark.parametrize("features", ["pixels+warps", "pixels+mirrors+slide"])
def test_the_search_equals_refitting_with_new_copies(toy, features):
    X, y = toy.train.images, toy.train.labels
    refitted = cross_val_score(make_classifier(features, 1), X, y, cv=make_folds(y, 0))
    assert make_classifier(features).fit(X, y).cv_accuracy_[1] == pytest.approx(refitted.mean())


def test_edges_face_the_ink_and_lie_beside_it():
    half = np.zeros((1, 20, 20), np.uint8)
    half[:, :, 10:] = 2
    row = edge_maps(half)[:, 10, 3:17, 0]
    assert np.flatnonzero(row.any(axis=1)).tolist() == [0]  # towards the right
    assert (3 + np.flatnonzero(row[0])).tolist() == [7, 8, 9, 10, 11, 12]


def test_a_fern_ignores_the_pixels_that_it_does_not_list(toy):
    images = np.tile(toy.train.images, (1, 3, 3))
    ferns = Ferns(n_ferns=20, bits=4).fit(images)
    codes = ferns.transform(images)
    assert len(np.unique(codes)) == 16
    for fern, read in enumerate(ferns.pixels_read()):
        erased = images * np.isin(ferns.pixel_grid(), read)
        np.testing.assert_array_equal(ferns.transform(erased)[:, fern], codes[:, fern])


def test_styles_solve_what_one_model_for_each_class_cannot():
    """Every bar is as common in one class as in the other; only their pairing differs."""
    X = np.array(
        [bar(left=first) | bar(left=second) for first in (2, 8) for second in (16, 22)] * 20
    )
    y = np.array([0, 1, 1, 0] * 20)
    assert find_styles(X, y, 32, seed=0).max() == 1
    assert make_classifier("pixels+styles", 1).fit(X, y).score(X, y) == 1
    assert make_classifier("pixels", 1).fit(X, y).score(X, y) < 0.8


@pytest.mark.parametrize("shape, clutter", [("a", "b"), ("b", "a")])
def test_sliding_finds_a_shape_that_stands_off_centre(shape, clutter):
    rng = np.random.default_rng(0)
    X = 2 * (rng.random((80, 28, 28)) < np.repeat([0.01, 0.07], 40)[:, None, None])
    X[:40] |= bar()
    y, aside = np.repeat([shape, clutter], 40), moved(X[:40], 0, 4)
    model = make_classifier("pixels+slide", 1).fit(X, y)
    assert (model.predict(aside) == shape).all()
    assert evidence_map(model, aside[0]).image[bar() > 0].all()
    assert (make_classifier("pixels", 1).fit(X, y).predict(aside) == clutter).all()


@pytest.mark.parametrize("classes", [range(10), [0, 1], [4, 9]])
def test_without_a_background_class_images_stay_in_place(sample, classes):
    train, test = (s[np.isin(s.labels, classes)] for s in (sample.train, sample.test))
    plain, slid = (
        make_classifier(n, 1).fit(train.images, train.labels) for n in ("pixels", "pixels+slide")
    )
    np.testing.assert_array_equal(slid.predict(test.images), plain.predict(test.images))


@pytest.mark.parametrize("recipe", ["best-digits", "best-faces"])
def test_a_recipe_searches_for_k_and_repeats_with_its_seed(toy, recipe):
    first, again, other = (evaluate(toy, recipe, seed=seed) for seed in (0, 0, 1))
    np.testing.assert_array_equal(first.scores, again.scores)
    assert not np.allclose(first.scores, other.scores)
    assert first.cv_accuracy == max(first.cv_curve.values())
    given = evaluate(toy, recipe, 3)
    assert {rung["k"] for rung in given.ladder} == {3}
    np.testing.assert_array_equal(
        given.scores, evaluate(toy, given.ladder[-1]["features"], 3).scores
    )


def test_best_keeps_the_steps_that_help_and_no_others():
    """The two bars are too far apart for any one feature to see both."""
    bars = [np.hstack([bar(left=a), bar(left=b)]) for a in (2, 8) for b in (16, 22)]
    X, kept = np.array(bars * 20)[:, 10:12], {}
    for name, y in ("one bar tells", [0, 0, 1, 1] * 20), ("their pairing tells", [0, 1, 1, 0] * 20):
        model = pickle.loads(pickle.dumps(clone(make_classifier("best")).fit(X, y)))
        assert model.score(X, y) == 1
        kept[name] = [rung["features"] for rung in model.ladder_ if rung["kept"]]
    assert kept["one bar tells"] == ["pixels"]
    assert len(kept["their pairing tells"]) > 1


def test_best_tries_copies_only_where_it_sees_most_images(monkeypatch):
    monkeypatch.setattr("nbhelpers.bayes.classifier.TRIAL_PIXELS", 0)  # the sample is 500 images
    X = np.random.default_rng(0).integers(3, size=(1100, 3, 3))
    for n in 60, 1100:
        model = make_classifier("best").fit(X[:n], X[:n, 0, 0] > 0)
        tried = " ".join(rung["features"] for rung in model.ladder_)
        assert ("warps" in tried or "mirrors" in tried) == (n == 60)
        assert model.k_ == [rung["k"] for rung in model.ladder_ if rung["kept"]][-1]


def test_best_never_reads_the_test_labels_nor_loses_to_plain_patches(toy):
    run = evaluate(toy, "best")
    other = evaluate(replace(toy, test=replace(toy.test, labels=(toy.test.labels + 1) % 3)), "best")
    assert (other.ladder, other.scores.tolist()) == (run.ladder, run.scores.tolist())
    X, y = toy.train.images, toy.train.labels
    patches = cross_val_score(make_classifier("overlap-2x2", 1), X, y, cv=make_folds(y, 0, 5))
    assert run.ladder[0]["validation"] >= patches.mean()


def test_best_digits_leaves_patches_far_behind(sample):
    small = replace(sample, train=sample.train[::4])
    best, patches = (evaluate(small, name, 0.01) for name in ("best-digits", "overlap-3x3"))
    assert len(best.mistakes) < len(patches.mistakes) / 2
