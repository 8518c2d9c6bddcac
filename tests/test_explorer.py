"""The explorer's logic, without a browser. Controls are found by their labels, as users do."""

import html
import re

import numpy as np
import pytest
from helpers import make_arrays

from nbhelpers import FEATURE_SETS, Pixels, Ternary, evaluate, load_dataset
from nbhelpers.data.digit import digit_image
from nbhelpers.explorer import Explorer

SEVEN = [[[0, 0], [60, 0], [20, 100]]]


@pytest.fixture
def explorer(toy):
    return Explorer(toy, load_dataset(make_arrays((5, 5), n_classes=2, n_test=2, noise=0)))


def parts(widget):
    return [widget, *(part for child in getattr(widget, "children", []) for part in parts(child))]


def control(panel, label):
    return next(part for part in parts(panel) if getattr(part, "description", "") == label)


def text(panel):
    shown = (part.value for part in parts(panel) if type(part).__name__ == "HTML")
    return html.unescape(re.sub("<.*?>", "", " ".join(shown)))


def test_size_and_place_do_not_change_a_drawing():
    large, small = digit_image(SEVEN), digit_image(np.array(SEVEN) / 8 + [200, 3])
    np.testing.assert_array_equal(small, large)
    assert large.any(axis=1).sum() == 20
    assert np.argwhere(large).mean(axis=0) == pytest.approx([14, 14], abs=1)
    assert digit_image([[[5, 5]]]).any()


def test_controls_give_the_model_that_they_name(explorer, toy):
    tune = explorer.tune()
    assert explorer.run.k == evaluate(toy, "overlap-3x3").k
    for label, value in {"features": "disjoint", "rows": 2, "k": 0.01, "deskew": True}.items():
        control(tune, label).value = value
    np.testing.assert_array_equal(
        explorer.run.scores, evaluate(toy, "deskew+disjoint-2x3", 0.01).scores
    )
    control(tune, "Cross-validate k").click()
    assert control(tune, "k").value == explorer.run.k == evaluate(toy, "deskew+disjoint-2x3").k
    control(tune, "rows").value = 10
    assert "does not fit 9×8 images.Still showing deskew+disjoint-2x3" in text(tune)


def test_a_recipe_brings_its_own_k_and_can_be_searched(explorer, toy):
    tune, expected = explorer.tune(), evaluate(toy, "best-faces")
    control(tune, "k").value = 0.037
    control(tune, "features").value = "best-faces"
    assert control(tune, "k").value == explorer.run.k == expected.k
    control(tune, "k").value = 0.037
    assert (explorer.run.k, explorer.run.cv_curve) == (0.037, {})
    control(tune, "Cross-validate k").click()
    assert explorer.run.cv_curve == expected.cv_curve


def test_it_starts_from_any_name(toy):
    for name in "deskew+overlap-2x4", "ternary", "best-faces":
        assert Explorer(toy, features=name).run.features == name


def test_an_edited_feature_set_is_trained_again(explorer, monkeypatch):
    tune = explorer.tune()
    for features in Pixels, Ternary:
        monkeypatch.setitem(FEATURE_SETS, "mine", features)
        explorer.state.notice_edits()  # as IPython does after each cell
        control(tune, "features").value = "mine"
        assert explorer.run.n_values == features.n_values


def test_stepping_visits_each_mistake_and_wraps(explorer):
    panel, mistakes = explorer.explain(), explorer.run.mistakes.tolist()
    for number, image in enumerate(mistakes, 1):
        assert re.match(f"Image {image} is .*mistake {number} of {len(mistakes)}", text(panel))
        control(panel, "Next mistake").click()
    control(panel, "Previous mistake").click()
    assert control(panel, "test image").value == mistakes[-1]
    control(panel, "test image").value = int(explorer.run.correct.argmax())
    assert "read rightly" in text(panel)


def test_all_panels_follow_to_a_smaller_data_set(explorer):
    names = ["tune", "compare", "explain", "draw", "imagine"]
    tune, compare, explain, draw, imagine = (getattr(explorer, name)() for name in names)
    explorer.matrix.cell = [2, 2]
    control(explain, "test image").value = 20
    control(tune, "data set").index = 1
    assert "“0” read as “1”: 0 test images" in text(compare)
    assert "Image 1 " in text(explain)
    assert control(imagine, "class").options == ("0", "1")
    assert "28×28" in text(draw)
