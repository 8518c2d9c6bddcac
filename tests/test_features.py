import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from nbhelpers import FeatureSet, InputError, NaiveBayes, Patches, Pixels, Ternary, make_classifier
from nbhelpers.recipes.probing import pixels_read


@given(st.integers(1, 8), st.integers(1, 4), st.booleans(), st.integers(0, 5), st.booleans())
def test_patches_are_their_pixels_as_binary_numbers(rows, columns, overlap, spare, turn):
    rows, columns = (columns, rows) if turn else (rows, columns)
    images = np.random.default_rng(0).integers(3, size=(3, rows + spare, columns + 2 * spare))
    patches = Patches(rows, columns, overlap).fit(images)
    corners = [
        (top, left)
        for top in range(0, spare + 1, 1 if overlap else rows)
        for left in range(0, 2 * spare + 1, 1 if overlap else columns)
    ]
    cut = np.array(
        [[im[t : t + rows, x : x + columns].ravel() for t, x in corners] for im in images]
    )
    expected = (cut > 0) @ 2 ** np.arange(rows * columns)[::-1]
    np.testing.assert_array_equal(patches.transform(images), expected)
    np.testing.assert_array_equal(images.reshape(3, -1)[:, patches.pixels_read()], cut)
    assert patches.n_values == 2 ** (rows * columns)


def test_single_pixels():
    assert Pixels().fit_transform([[[0, 1, 2]]]).tolist() == [[0, 1, 1]]
    assert Ternary().fit_transform([[[0, 1, 2]]]).tolist() == [[0, 1, 2]]


@pytest.mark.parametrize(
    ("features", "images", "message"),
    [
        (Patches(6, 6), np.zeros((1, 9, 9)), "1 to 32 pixels"),
        (Patches(5, 2), np.zeros((1, 4, 9)), "does not fit 4×9"),
        (Pixels(), np.zeros((2, 9)), "shape"),
        (Pixels(), np.full((1, 2, 2), 255), "found 255"),
        (Pixels(), np.full((1, 2, 2), np.nan), "NaN"),
    ],
)
def test_bad_images_are_named(features, images, message):
    with pytest.raises(InputError, match=message):
        features.fit(images)


def test_another_size_with_as_many_pixels_is_refused():
    with pytest.raises(InputError, match="fitted on 2×3 images, but these are 3×2"):
        Pixels().fit(np.zeros((1, 2, 3))).transform(np.zeros((1, 3, 2)))


def test_grid_search_over_a_pipeline(toy):
    pipeline = make_pipeline(Patches(2, 2), NaiveBayes(n_values=16))
    grid = {"patches__overlap": [False, True], "naivebayes__k": [0.1, 1]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(toy.train.images, toy.train.labels)
    family = "overlap" if search.best_params_["patches__overlap"] else "disjoint"
    same = make_classifier(f"{family}-2x2", search.best_params_["naivebayes__k"])
    same.fit(toy.train.images, toy.train.labels)
    np.testing.assert_allclose(
        search.predict_proba(toy.test.images), same.predict_proba(toy.test.images)
    )


@pytest.mark.parametrize("differ", [np.not_equal, np.greater, np.logical_and])
def test_a_user_s_feature_is_placed_on_the_pixels_that_it_reads(differ):
    class Neighbours(FeatureSet):
        n_values = 2

        def codes(self, images):
            return differ(images[:, :, :-1] > 0, images[:, :, 1:] > 0)

    left = np.arange(28 * 28).reshape(28, 28)[:, :-1].ravel()
    found = pixels_read(Neighbours().fit(np.zeros((1, 28, 28))))
    np.testing.assert_array_equal(found, np.transpose([left, left + 1]))


@pytest.mark.parametrize("base", [FeatureSet, Pixels, Patches])
def test_n_values_may_be_set_in_init_and_sums_do_not_wrap(toy, base):
    class Heavy(base):
        def __init__(self):
            super().__init__()
            self.n_values = 17

        def codes(self, images):
            return sum(sum(images.T * 100)) // 900

    model = make_classifier(Heavy(), 1).fit(toy.train.images, toy.train.labels)
    assert model.model_.n_values == 17
    codes = model.features_.transform(toy.test.images)
    assert codes.ravel().tolist() == (toy.test.images.sum(axis=(1, 2)) // 9).tolist()
