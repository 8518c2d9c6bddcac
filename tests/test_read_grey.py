"""Loading keeps the pixels as they are stored, apart from one scale and one polarity."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from nbhelpers import InputError, evaluate, load_dataset, load_images
from nbhelpers.data.preprocessing import otsu_thresholds

N = 400


@pytest.fixture(scope="module")
def digits(sample):
    return sample.train[np.random.default_rng(0).permutation(4000)[:500]]


def load(images, labels, **options):
    arrays = {"x_train": images[:N], "y_train": labels[:N]}
    return load_dataset(arrays | {"x_test": images[N:], "y_test": labels[N:]}, **options)


def photographed(ink):
    rng = np.random.default_rng(0)
    paper = rng.uniform(130, 220, (len(ink), 1, 1)) - np.linspace(0, 30, 28)
    lines = 15 * (np.arange(28) % 6 == 0)[:, None]
    return np.rint(paper - lines - 0.2 * ink + rng.normal(0, 1, ink.shape)).astype(np.uint8)


@pytest.mark.parametrize("stored", [lambda x: x, lambda x: 255 - x, lambda x: x / 127.5 - 1])
def test_a_plain_background_gives_the_course_s_levels(digits, stored):
    data = load(stored(digits.grey), digits.labels)
    np.testing.assert_array_equal(data.test.grey, digits.grey[N:])
    np.testing.assert_array_equal(data.test.images, digits.images[N:])
    assert not any("flatten" in note for note in data.notes)


def test_photographs_are_only_inverted_and_flatten_reads_them(digits):
    photos = photographed(digits.grey)
    data = load(photos, digits.labels)
    np.testing.assert_array_equal(data.test.grey, 255 - photos[N:])
    assert all(word in " ".join(data.notes) for word in ("inverted", "Otsu", "flatten+"))
    clean = evaluate(load(digits.grey, digits.labels), "pixels", 1).accuracy
    assert evaluate(data, "pixels", 1).accuracy < clean - 0.3
    run = evaluate(data, "flatten+pixels", 1)
    assert run.accuracy > clean - 0.04
    np.testing.assert_array_equal(load_images(photos[N:], like=run), run.test_images)
    assert evaluate(data, "best").winner.startswith("flatten+")


@given(arrays(np.uint8, (6, 5, 5), elements=st.integers(0, 255), fill=st.nothing()))
def test_any_images_come_through_whole(grey):
    grey[0, 2, 2], grey[0, 0, 0] = 255, 0
    labels = np.arange(6) % 2
    data = load_dataset({"x_train": grey, "y_train": labels, "x_test": grey, "y_test": labels})
    assert (data.test.grey == grey).all() or (data.test.grey == 255 - grey).all()
    np.testing.assert_array_equal(load_images(grey, like=data), data.test.images)


@given(st.lists(st.integers(0, 255), min_size=3, max_size=12).filter(lambda x: len(set(x)) > 2))
def test_otsu_s_thresholds_leave_the_least_variance_within_the_levels(values):
    greys = np.array(values, np.uint8)

    def spread(cuts):
        levels = np.digitize(greys, cuts)
        return sum(greys[levels == n].var() * (levels == n).sum() for n in set(levels))

    least = min(map(spread, combinations(sorted(set(values))[1:], 2)))
    assert spread(otsu_thresholds(greys[None, None])) == pytest.approx(least, abs=1e-6)


def test_faint_ink_of_one_shade_is_black(digits):
    data = load(np.where(digits.images > 0, 170, 180).astype(np.uint8), digits.labels)
    np.testing.assert_array_equal(data.test.images, 2 * (digits.images[N:] > 0))


def test_given_thresholds_cut_the_values_as_stored(digits):
    data = load(digits.grey // 4, digits.labels, thresholds=(10, 50))
    np.testing.assert_array_equal(data.test.images, np.digitize(digits.grey[N:] // 4, [10, 50]))


def test_an_odd_test_set_scores_lower_and_is_not_refused(digits):
    images = np.vstack([digits.grey[:N], 255 - digits.grey[N:]])
    images[-5:] = 0
    assert evaluate(load(images, digits.labels), "pixels", 1).accuracy < 0.3


def test_a_test_set_on_another_scale_is_refused(digits):
    with pytest.raises(InputError, match="one scale"):
        load(np.vstack([digits.grey[:N], digits.grey[N:] / 255]), digits.labels)


def test_images_with_the_same_levels_are_no_duplicates(digits):
    data = load_dataset((photographed(digits.grey), digits.labels), thresholds=(140, 256))
    assert (~data.test.images.any(axis=(1, 2))).sum() > 20
    assert data.shared_images() == 0


def test_a_new_image_of_the_opposite_polarity_is_inverted(digits):
    data = load(digits.grey, digits.labels)
    mixed = digits.grey[N:].copy()
    mixed[::2] = 255 - mixed[::2]
    np.testing.assert_array_equal(load_images(mixed, like=data), data.test.images)


def test_where_polarity_is_the_class_new_images_keep_theirs(digits):
    is_dark = digits.labels == 0
    images = np.where(is_dark[:, None, None], 255 - digits.grey, digits.grey)
    run = evaluate(load(images, is_dark.astype(int)), "pixels", 1)
    assert run.model.score(load_images(images, like=run), is_dark) == 1


def test_a_picture_of_another_outline_is_padded_with_its_own_background(digits):
    data = load(200 - digits.grey // 2, digits.labels)
    narrow = Image.fromarray(200 - digits.grey[-1, :, 2:-2] // 2).resize((72, 84), Image.NEAREST)
    np.testing.assert_array_equal(load_images(narrow, like=data), data.test.images[-1:])


def test_a_data_set_cannot_be_changed_in_place(digits):
    mine = digits.grey.copy()
    data = load(mine, digits.labels)
    for array in data.test.images, data.test.grey, data.test.labels, data.train[:5].images:
        with pytest.raises(ValueError, match="read-only"):
            array[:] = 0
    mine[:] = 0
    np.testing.assert_array_equal(data.test.grey, digits.grey[N:])
