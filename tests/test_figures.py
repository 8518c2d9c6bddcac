"""The arrays that figures draw, on data whose right picture is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import BernoulliNB

from nbhelpers import InputError, evaluate, evidence_map, load_dataset, plots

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
    """The colours of each tile."""
    return [image.to_rgba(image.get_array(), bytes=True).astype(int) for image in ax.images]


def test_the_odds_map_holds_the_assignment_s_log_odds(run):
    ax = plots.odds_maps(run, [(0, 1)])
    squares = ax.collections[0]
    values = squares.get_array().reshape(4, 4)
    assert values[TOP] == pytest.approx(np.log((10 / 11) / (1 / 10)))
    assert values[BOTTOM] == pytest.approx(np.log((1 / 11) / (9 / 10)))
    red, _, blue, _ = squares.to_rgba(values[TOP])
    assert red > blue
    widths = np.reshape([path.get_extents().width for path in squares.get_paths()], (4, 4))
    assert widths[TOP] > 5 * widths[1, 1]
    first, second = (image[..., 1] for image in drawn(ax))  # viridis brightens in green
    assert (first.argmax(), second.argmax()) == (0, 15)


def test_boxes_lie_where_each_class_has_more_ink(run):
    ax = plots.odds_maps(run, [(0, 1)])
    pixels = [path.get_extents() for path in ax.collections[0].get_paths()]
    for box, style, pixel in zip(ax.patches[-2:], ["-", "--"], [0, 15], strict=True):
        assert box.get_linestyle() == style
        np.testing.assert_allclose(box.get_bbox().get_points(), pixels[pixel].get_points())


def test_evidence_is_red_for_the_predicted_class(run):
    image, evidence = drawn(plots.evidence_maps(run, [3]))
    np.testing.assert_array_equal(image[..., 0] == 0, inked(BOTTOM) > 0)
    assert evidence[BOTTOM][0] > evidence[BOTTOM][2] + 50
    on_first, on_second = (image[TOP] @ [1, 0, -1, 0] for image in drawn(plots.learned_maps(run)))
    assert on_first > 50 and on_second < -50


def test_an_explanation_s_scores_have_the_colours_of_its_map(run):
    found = evidence_map(run.model, inked(BOTTOM))
    tiles, ranking = plots.explanation(found, ["top", "bottom"]).axes
    assert tiles.texts[1].get_text() == "red: for bottom\nblue: for top"
    assert [tick.get_text() for tick in ranking.get_yticklabels()] == ["bottom", "top"]
    [dots] = ranking.collections
    assert dots.get_offsets().tolist() == [[found.scores[1], 0], [found.scores[0], 1]]
    redness = dots.get_facecolors() @ [1, 0, -1, 0]
    assert redness[0] > 0.5 and redness[1] < -0.5


def test_each_colour_bar_has_the_range_of_its_maps(run):
    ax = plots.odds_maps(run, [(0, 1)])
    likelihood, odds = ax.child_axes
    assert likelihood.get_xlabel() == "log P(ink | class)"
    assert likelihood.get_xlim() == ax.images[0].get_clim() == ax.images[1].get_clim()
    assert odds.get_xlim() == ax.collections[0].get_clim() == (-2, 2)


def test_charts_draw_the_run_s_numbers(toy):
    run = evaluate(toy, "overlap-3x3")
    curves = {line.get_label(): line.get_xydata() for line in plots.smoothing_curve(run).lines[1:]}
    assert dict(curves["cross-validation"]) == run.cv_curve
    assert dict(curves["test (not used to choose)"]) == run.test_curve
    interval, in_range, accuracy = plots.accuracy_chart([run], in_range=True).lines
    assert tuple(interval.get_xdata()) == run.interval
    assert (*in_range.get_xdata(), *accuracy.get_xdata()) == (
        run.test_curve[run.k_in_range],
        run.accuracy,
    )
    bars = plots.timing_chart([run]).axes[0].patches
    assert [bar.get_width() / 1000 for bar in bars] == pytest.approx(
        [run.train_seconds, run.test_seconds]
    )
    np.testing.assert_allclose(
        plots.confusion_heatmap(run).images[0].get_array() ** 2, run.confusion()
    )


def test_the_highest_prototype_comes_first(run):
    highest, lowest = (image[..., 0] == 0 for image in drawn(plots.prototypes(run))[:2])
    np.testing.assert_array_equal(highest, inked(TOP) > 0)
    np.testing.assert_array_equal(lowest, inked(BOTTOM) > 0)


def test_each_prototype_bears_its_log_odds(run):
    captions = [text.get_text().split("\n") for text in plots.prototypes(run).texts]
    assert captions[:2] == [["0: highest", "#1 → 0", "+4.7"], ["0: lowest", "#3 → 1", "−4.3"]]


def test_bars_are_the_rates(run):
    assert [bar.get_height() for bar in plots.class_rates(run).patches] == [0.75, 1]


def test_a_mistake_is_captioned_true_class_then_prediction(run):
    assert [text.get_text() for text in plots.chosen_images(run, [3]).texts] == ["#3\n0 → 1"]
    image, evidence = (text.get_text() for text in plots.evidence_maps(run, [3]).texts[:2])
    assert (image, evidence) == ("#3\ntrue class 0", "red: for 1\nblue: for 0")


def test_the_heatmap_of_chosen_classes_keeps_their_row_percentages(toy):
    run = evaluate(toy)
    ax = plots.confusion_heatmap(run, classes=["0", "2"])
    np.testing.assert_allclose(ax.images[0].get_array() ** 2, run.confusion().iloc[::2, ::2])
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["0", "2"]


def test_an_own_classifier_s_maps_are_of_its_own_table(run):
    theirs = evaluate(run.data, BernoulliNB(alpha=4))
    values = plots.odds_maps(theirs, [(0, 1)]).collections[0].get_array().reshape(4, 4)
    assert values[TOP] == pytest.approx(np.log((13 / 17) / (4 / 16)))
    for plot in plots.smoothing_curve, plots.learned_maps:
        with pytest.raises(InputError, match="classifier of your own"):
            plot(theirs)


def test_positive_weights_are_red():
    [image] = drawn(plots.weight_maps({"weights": inked(TOP) - inked(BOTTOM).astype(float)}))
    assert image[TOP] @ [1, 0, -1, 0] > 50 and image[BOTTOM] @ [1, 0, -1, 0] < -50


def test_panels_draw_their_own_tables():
    table = pd.DataFrame({"model": [0.5, 0.7]}, pd.Index([10, 100], name="images"))
    training, held_out = plots.learning_curves({"training": table, "held-out": table / 2}).axes
    assert training.get_title() == "on the training images"
    assert held_out.lines[0].get_xydata().tolist() == [[10, 0.25], [100, 0.35]]
    times, in_proportion = plots.scaling_chart([table]).axes[0].lines
    assert times.get_xydata().tolist() == [[10, 500], [100, 700]]
    assert in_proportion.get_xydata().tolist() == [[0, 0], [100, 700]]


@pytest.mark.parametrize("background", [0, 60, 255])
def test_pictures_are_drawn_as_they_were_stored(background):
    stored = np.full((20, 8, 8), background, np.uint8)
    stored[::2, 2:4, 2:6] = stored[1::2, 4:6, 2:6] = 255 - background
    labels = np.arange(20) % 2
    arrays = {"x_train": stored, "y_train": labels, "x_test": stored, "y_test": labels}
    run = evaluate(arrays, "pixels", 1)
    charts = plots.examples(run.data), plots.prototypes(run), plots.chosen_images(run, [0])
    for ax in *charts, plots.evidence_maps(run, [0]):
        np.testing.assert_array_equal(drawn(ax)[0][..., 0] > 128, stored[0] > 128)
