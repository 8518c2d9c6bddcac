from dataclasses import replace

import numpy as np
import pytest
from helpers import make_arrays, page, pdf_text, succeed, write_course
from scipy import ndimage
from sklearn.model_selection import cross_val_score

from nbhelpers import ImageClassifier, Pixels, evaluate, load_dataset, make_classifier
from nbhelpers.analysis.evaluation import climb
from nbhelpers.bayes.search import make_folds
from nbhelpers.bayes.styles import find_styles
from nbhelpers.features.copies import N_WARPS, mirrored, warped
from nbhelpers.features.ferns import Ferns, edge_maps
from nbhelpers.features.preparation import deskew, normalise
from nbhelpers.features.sliding import moved
from nbhelpers.recipes import LADDERS
from nbhelpers.story import many_runs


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
    assert model.classes_[model.background_] == clutter
    assert (model.predict(aside) == shape).all()
    assert model.seen(aside)[:, bar() > 0].all()
    assert (make_classifier("pixels", 1).fit(X, y).predict(aside) == clutter).all()


@pytest.mark.parametrize("recipe", LADDERS)
def test_a_recipe_repeats_with_its_seed(toy, recipe):
    first, again, other = (evaluate(toy, recipe, seed=seed) for seed in (0, 0, 1))
    np.testing.assert_array_equal(first.scores, again.scores)
    assert not np.allclose(first.scores, other.scores)
    assert first.k == LADDERS[recipe][-1].k
    assert make_classifier(recipe, 3).k == 3


def test_best_digits_leaves_patches_far_behind(sample):
    small = replace(sample, train=sample.train[::4])
    best, patches = (evaluate(small, name) for name in ("best-digits", "overlap-3x3"))
    assert len(best.mistakes) < len(patches.mistakes) / 2


def test_the_text_admits_a_lower_rung_that_scores_higher(toy):
    climb(run := evaluate(toy, "best-faces"))
    run.ladder[1].predicted = run.predicted = run.truth
    assert "Stopping at" not in many_runs.ladder(run)
    run.predicted = (run.truth + 1) % 3
    assert "would have scored 100.0%" in many_runs.ladder(run)


def test_the_report_shows_the_ladder_and_the_mistakes(tmp_path):
    folder = write_course(tmp_path / "toy", make_arrays(noise=0.47))
    succeed("report", "--dataset", folder, "--features", "best-digits", "--out", tmp_path / "out")
    data, html = load_dataset(folder), page(tmp_path / "out/report.html")
    for rung in LADDERS["best-digits"]:
        row = html.find("td", string=rung.idea).parent
        assert f"{evaluate(data, rung.features, rung.k).accuracy:.1%}" in row.text
    assert html.select_one("figure[id$=best-digits-mistakes]")
    assert "mixture of Naive Bayes models" in pdf_text(tmp_path / "out/report.pdf")
