"""The explorer's logic, without a browser."""

import numpy as np
import pytest
from helpers import make_arrays

from nbhelpers import evaluate, load_dataset
from nbhelpers.explorer import Explorer
from nbhelpers.explorer.drawing import digit_image

SEVEN = [[[0, 0], [60, 0], [20, 100]]]


@pytest.fixture
def explorer(toy):
    return Explorer(toy, load_dataset(make_arrays((5, 5), n_classes=2, n_test=2, noise=0)))


def test_size_and_place_do_not_change_a_drawing():
    large, small = digit_image(SEVEN), digit_image(np.array(SEVEN) / 8 + [200, 3])
    np.testing.assert_array_equal(small, large)
    assert large.any(axis=1).sum() == 20
    assert np.argwhere(large).mean(axis=0) == pytest.approx([14, 14], abs=1)
    assert digit_image([[[5, 5]]]).any()


def test_controls_give_the_model_that_they_name(explorer, toy):
    state = explorer.state
    assert explorer.run.k == evaluate(toy, "overlap-3x3").k
    state.family.value, state.rows.value, state.k.value = "disjoint", 2, 0.01
    np.testing.assert_array_equal(explorer.run.scores, evaluate(toy, "disjoint-2x3", 0.01).scores)
    state.search.click()
    assert explorer.run.k == evaluate(toy, "disjoint-2x3").k
    state.rows.value = 10
    assert "does not fit 9×8" in state.status.value
    assert explorer.run.features == "disjoint-2x3"


def test_stepping_visits_each_mistake_and_wraps(explorer):
    index, back, forward = explorer.explain().children[0].children
    mistakes, visited = explorer.run.mistakes.tolist(), []
    for _ in mistakes:
        visited.append(index.value)
        forward.click()
    back.click()
    assert (visited, index.value) == (mistakes, mistakes[-1])


def test_all_panels_follow_to_a_smaller_data_set(explorer):
    panels = {
        name: getattr(explorer, name)()
        for name in ["tune", "compare", "explain", "draw", "imagine"]
    }
    explorer.matrix.cell = [2, 2]
    panels["explain"].children[0].children[0].value = 20
    explorer.state.dataset.value = 1
    assert explorer.matrix.cell == [0, 1]
    assert "Image 1 " in panels["explain"].children[1].value
    assert panels["imagine"].children[0].children[0].options == ("0", "1")
    assert "28×28" in panels["draw"].children[0].value
