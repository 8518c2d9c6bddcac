"""The steps that change images, and the ferns."""

import numpy as np
import pytest
from scipy import ndimage
from sklearn.model_selection import cross_val_score

from nbhelpers import ImageClassifier, Pixels, make_classifier
from nbhelpers.data.flatten import flatten
from nbhelpers.recipes.augmentation import N_WARPS, mirrored, warped
from nbhelpers.recipes.ferns import Ferns, edge_maps
from nbhelpers.recipes.grey_ferns import GreyFerns, grey_maps
from nbhelpers.recipes.steps import deskew, normalise, shrink
from nbhelpers.selection import make_folds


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
    model = ImageClassifier(Pixels(), augment=lambda images, _: iter([images] * 3)).fit(X, y)
    assert model.score(X, y) > 0.9
    assert max(model.cv_accuracy_.values()) < 0.7
    np.testing.assert_allclose(model.log_prior(), np.log([0.5, 0.5]))


@pytest.mark.parametrize("features", ["pixels+warps", "pixels+mirrors"])
def test_the_search_equals_refitting_with_new_copies(toy, features):
    X, y = toy.train.images, toy.train.labels
    refitted = cross_val_score(make_classifier(features, 1), X, y, cv=make_folds(X, y, 0))
    assert make_classifier(features).fit(X, y).cv_accuracy_[1] == pytest.approx(refitted.mean())


def test_edges_face_the_ink_and_lie_beside_it():
    half = np.zeros((1, 20, 20), np.uint8)
    half[:, :, 10:] = 2
    row = edge_maps(half)[:, 10, 3:17, 0]
    assert np.flatnonzero(row.any(axis=1)).tolist() == [0]  # towards the right
    assert (3 + np.flatnonzero(row[0])).tolist() == [7, 8, 9, 10, 11, 12]


@pytest.mark.parametrize(("kind", "scale"), [(Ferns, 1), (GreyFerns, 127)])
def test_a_fern_ignores_the_pixels_that_it_does_not_list(toy, kind, scale):
    images = np.tile(toy.train.images, (1, 3, 3)) * scale
    ferns = kind(n_ferns=20, bits=4).fit(images)
    codes = ferns.transform(images)
    assert len(np.unique(codes)) == 16
    for fern, read in enumerate(ferns.pixels_read()):
        erased = images * np.isin(ferns.pixel_grid(), read)
        np.testing.assert_array_equal(ferns.transform(erased)[:, fern], codes[:, fern])


def test_grey_maps_do_not_overflow_on_the_sharpest_texture():
    board = (np.indices((12, 12)).sum(axis=0) % 2 * 255).astype(np.uint8)
    stripes = (np.indices((12, 12))[0] % 2 * 255).astype(np.uint8)
    maps = grey_maps(np.array([board, stripes, np.full_like(board, 255)]))
    assert maps.min() == 0
    assert maps[-2, 6, 6, 2] == 81 * 100  # full ink, summed widely


def test_grey_ferns_tell_shades_that_have_one_level():
    rng = np.random.default_rng(0)
    y = np.arange(80) % 2
    grey = (60 + 60 * y[:, None, None] + rng.integers(20, size=(80, 8, 8))).astype(np.uint8)
    model = make_classifier("grey-ferns-32x4", 1).fit(grey[:40], y[:40])
    assert model.score(grey[40:], y[40:]) == 1


def test_the_codes_of_an_image_do_not_depend_on_its_company(sample):
    for ferns, images in (Ferns(32, 6), sample.train.images), (GreyFerns(32, 6), sample.train.grey):
        codes = ferns.fit_transform(images[:400])
        np.testing.assert_array_equal(ferns.transform(images[399:400]), codes[399:])


@pytest.mark.parametrize(
    ("shape", "small"), [((28, 28), (28, 28)), ((512, 512), (64, 64)), ((2, 300), (1, 60))]
)
def test_shrinking_keeps_the_mean(shape, small):
    images = np.random.default_rng(0).integers(256, size=(2, *shape), dtype=np.uint8)
    assert shrink(images).shape == (2, *small)
    np.testing.assert_allclose(shrink(images).mean((1, 2)), images.mean((1, 2)), rtol=1e-5)


def test_steps_treat_grey_as_they_treat_levels():
    levels = np.array([bar(lean=0.4)])
    np.testing.assert_allclose(normalise(levels * 100), normalise(levels) * 100, atol=1e-3)


def on_paper(ink, rng):
    """Dark ink on dim, unevenly lit, grainy graph paper."""
    paper = rng.uniform(140, 220, (len(ink), 1, 1)) - np.linspace(0, 40, 28)
    grid = 12 * (np.indices((28, 28)) % 5 == 0).sum(axis=0)
    return np.rint(paper - grid - 0.25 * ink + rng.normal(0, 1.5, ink.shape)).astype(np.uint8)


def test_flatten_leaves_the_writing_and_nothing_else(sample):
    ink = sample.test.grey[::10]
    photos = on_paper(ink, np.random.default_rng(0))
    flat = flatten(photos)
    assert (flat[ink == 0] < 20).mean() > 0.999
    assert (flat[ink > 200] > 128).mean() > 0.98
    np.testing.assert_array_equal(flatten(255 - photos), flat)
    np.testing.assert_array_equal(flatten(photos[:1]), flat[:1])


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (28, 28)])
def test_flatten_keeps_blank_paper_blank(shape):
    assert not flatten(np.full((2, *shape), 180, np.uint8)).any()


@pytest.mark.parametrize("name", ["pixels", "deskew+overlap-2x2", "grey-ferns-128x6"])
def test_flatten_makes_photographs_as_good_as_clean_digits(sample, name):
    train, test, rng = sample.train[::4], sample.test[::2], np.random.default_rng(0)
    clean = make_classifier(name, 1).fit(train.images, train.labels).score(test.images, test.labels)
    model = make_classifier(f"{name}+flatten", 1).fit(on_paper(train.grey, rng), train.labels)
    assert model.score(on_paper(test.grey, rng), test.labels) > clean - 0.03
