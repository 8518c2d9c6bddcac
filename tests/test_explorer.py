"""The explorer's logic, without a browser. Controls are found by their labels, as users do."""

import html
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import in_grey, make_arrays, page, succeed
from ipywidgets import Image

from nbhelpers import FEATURE_SETS, Pixels, Ternary, evaluate, load_dataset
from nbhelpers.data.photo.digit import inked
from nbhelpers.explorer import Explorer, state
from nbhelpers.recipes.names import STEPS

SEVEN = [[[0, 0], [60, 0], [20, 100]]]


@pytest.fixture
def explorer(toy):
    return Explorer(toy, load_dataset(make_arrays((5, 5), n_classes=2, n_test=2, noise=0)))


def parts(widget, only_visible=False):
    if only_visible and widget.layout.display == "none":
        return []
    children = getattr(widget, "children", [])
    return [widget, *(part for child in children for part in parts(child, only_visible))]


def pictures(panel):
    return [part for part in parts(panel, only_visible=True) if isinstance(part, Image)]


def control(panel, label):
    return next(part for part in parts(panel) if getattr(part, "description", "") == label)


def text(panel):
    shown = (part.value for part in parts(panel) if type(part).__name__ == "HTML")
    return html.unescape(re.sub("<.*?>", "", " ".join(shown)))


def test_size_and_place_do_not_change_a_drawing():
    large, small = inked(np.array(SEVEN)), inked(np.array(SEVEN) / 8 + [200, 3])
    np.testing.assert_array_equal(small, large)
    assert (large > 127).any(axis=1).sum() in (19, 20)
    assert np.argwhere(large).mean(axis=0) == pytest.approx([14, 14], abs=1)
    assert inked(np.array([[[5, 5]]])).any()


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
    assert explorer.run.cv_curve == expected.with_k("cv").cv_curve


def test_a_recipe_names_what_won_and_then_gives_the_controls_back(explorer):
    tune = explorer.tune()
    for label, value in {"mirrors": True, "rows": 2, "k": 0.02, "features": "best"}.items():
        control(tune, label).value = value
    assert f"as {explorer.run.winner}," in text(tune)
    assert control(tune, "boost") not in parts(tune, only_visible=True)
    control(tune, "k").value = 5
    control(tune, "features").value = "overlap"
    assert (explorer.run.features, explorer.run.k) == ("overlap-2x3+mirrors", 0.02)


def test_every_step_is_offered(explorer):
    tune = explorer.tune()
    assert all(control(tune, step) for step in STEPS)
    control(tune, "flatten").value = True
    assert explorer.run.features == "flatten+overlap-3x3"


def test_another_k_repeats_no_training_or_search(toy, monkeypatch):
    explorer = Explorer(toy, features="best")
    monkeypatch.setattr(state, "evaluate", None)
    control(explorer.tune(), "k").value = 3.7
    assert explorer.run.k == 3.7


def test_boosting_has_a_k_of_its_own(explorer, toy):
    tune = explorer.tune()
    control(tune, "k").value = 1e-6
    control(tune, "boost").value = True
    assert control(tune, "k").value == 1
    np.testing.assert_array_equal(explorer.run.scores, evaluate(toy, "overlap-3x3+boost", 1).scores)
    control(tune, "boost").value = False
    assert control(tune, "k").value == explorer.run.k == 1e-6


def test_what_was_refused_can_be_corrected_after_a_detour(explorer):
    tune = explorer.tune()
    control(tune, "rows").value = 10
    for family in "pixels", "overlap":
        control(tune, "features").value = family
    assert "does not fit" in text(tune)
    assert not control(tune, "rows").disabled

    control(tune, "warps").value = control(tune, "mirrors").value = True
    for family in "best-faces", "pixels":
        control(tune, "features").value = family
    assert "but not both" in text(tune)
    assert control(tune, "warps") in parts(tune, only_visible=True)


def test_an_interrupt_ends_the_training(explorer, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    tune = explorer.tune()
    with monkeypatch.context() as patched:
        patched.setattr(state, "evaluate", interrupted)
        control(tune, "features").value = "ternary"
    assert text(tune).startswith("Interrupted.Still showing overlap-3x3")
    control(tune, "k").value = 3.7
    assert text(tune).startswith("ternary on")


def test_reload_takes_in_new_and_edited_feature_sets_and_shows_their_errors(explorer, monkeypatch):
    class Forgetful(Pixels):
        def codes(self, images):
            images.clip(0, 1)

    tune = explorer.tune()
    monkeypatch.setitem(FEATURE_SETS, "mine", Forgetful)
    control(tune, "Reload").click()
    assert text(tune).startswith("Forgetful.codes gave None. Did you forget its return?")
    for features in Pixels, Ternary:
        monkeypatch.setitem(FEATURE_SETS, "mine", features)
        control(tune, "Reload").click()
        control(tune, "features").value = "mine"
        assert explorer.run.n_values == features.n_values
        assert text(tune).startswith("mine on")


def test_a_feature_set_that_breaks_later_leaves_no_old_picture(toy, monkeypatch):
    settings = {"level": 0}

    class Fragile(Pixels):
        def codes(self, images):
            return images > settings["level"]

    monkeypatch.setitem(FEATURE_SETS, "mine", Fragile)
    explain = Explorer(toy, features="mine").explain()
    settings.clear()
    control(explain, "test image").value += 1
    assert "KeyError: 'level'" in text(explain) and not pictures(explain)
    settings["level"] = 0
    control(explain, "test image").value = 0
    assert text(explain).startswith("Image 0 ") and pictures(explain)


def canvas(panel):
    return next(part for part in parts(panel) if hasattr(part, "strokes"))


def test_a_model_of_grey_explains_grey_and_other_data_is_not_called_digits():
    arrays = in_grey(make_arrays((28, 28), n_train=30))
    arrays["x_test"] = (arrays["x_test"] * 0.9).astype(np.uint8)
    explorer = Explorer(load_dataset(arrays), features="grey-ferns-64x4")
    explain, draw = explorer.explain(), explorer.draw()
    second, best = np.sort(explorer.run.scores[0])[-2:]
    assert explorer.run.on_grey
    assert f"by {best - second:,.1f}." in text(explain)
    assert "digit" not in text(draw)
    canvas(draw).strokes = SEVEN
    assert re.fullmatch("Unsure. The best guess of grey-ferns-64x4 is “.”.", text(draw))


def test_it_starts_from_any_name(toy):
    for name in "deskew+overlap-2x4", "ternary", "best-faces":
        assert Explorer(toy, features=name).run.features == name


def test_stepping_visits_each_mistake_and_wraps(explorer):
    panel, mistakes = explorer.explain(), explorer.run.mistakes.tolist()
    for number, image in enumerate(mistakes, 1):
        assert re.match(f"Image {image} is .*mistake {number} of {len(mistakes)}", text(panel))
        control(panel, "Next mistake").click()
    control(panel, "Previous mistake").click()
    assert control(panel, "test image").value == mistakes[-1]
    control(panel, "test image").value = int(explorer.run.correct.argmax())
    assert "read correctly" in text(panel)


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


def test_a_copy_of_the_released_notebook_runs(tmp_path):
    notebook = Path(__file__).parent / "notebooks/explore-0.3.0.ipynb"
    succeed("export", notebook, "--execute", "--format", "html", "--out", tmp_path)
    assert "deskew+edges on" in page(tmp_path / "explore-0.3.0.html").text
