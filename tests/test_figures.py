"""The arrays that figures draw, on data whose right picture is known."""

import numpy as np
import pytest

from nbhelpers import evaluate, load_dataset, plots

TOP, BOTTOM = (0, 0), (3, 3)


def inked(*pixels):
    image = np.zeros((4, 4), np.uint8)
    for pixel in pixels:
        image[pixel] = 2
    return image


@pytest.fixture(scope="module")
def run():
    """Class 0 inks the top corner, and class 1 the bottom. Test image 3 is a 0 drawn as a 1."""
    test = [inked(TOP, BOTTOM), inked(TOP), inked(TOP), inked(BOTTOM), inked(BOTTOM)]
    arrays = {
        "x_train": np.array([inked(TOP)] * 9 + [inked(BOTTOM)] * 8),
        "y_train": [0] * 9 + [1] * 8,
        "x_test": np.array(test),
        "y_test": [0, 0, 0, 0, 1],
    }
    return evaluate(load_dataset(arrays), "pixels", 1)


def drawn(ax):
    return [np.asarray(image.get_array()).astype(int) for image in ax.images]


def test_ink_of_the_first_class_is_red_in_the_odds_map(run):
    redness = drawn(plots.odds_maps(run, [(0, 1)]))[2] @ [1, 0, -1, 0]
    assert redness[TOP] > 50 > abs(redness[1, 1])
    assert redness[BOTTOM] < -50


def test_the_highest_prototype_comes_first(run):
    highest, lowest = (image[..., 0] == 0 for image in drawn(plots.prototypes(run))[:2])
    np.testing.assert_array_equal(highest, inked(TOP) > 0)
    np.testing.assert_array_equal(lowest, inked(BOTTOM) > 0)


def test_bars_are_the_rates(run):
    assert [bar.get_height() for bar in plots.class_rates(run).patches] == [0.75, 1]
