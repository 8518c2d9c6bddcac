import io

import matplotlib
import numpy as np
import pandas as pd
import pytest
from helpers import is_clipped, make_arrays
from matplotlib import pyplot
from matplotlib.figure import Figure
from PIL import Image

from nbhelpers import evaluate, evidence_map, load_dataset, plots
from nbhelpers.plots.base import png
from nbhelpers.plots.labels import label

NAMES = ["$x^$ and $", "_<b>#", "=\\frac{"]
ON_AXES = {
    "smoothing_curve": plots.smoothing_curve,
    "class_rates": plots.class_rates,
    "confusion_heatmap": plots.confusion_heatmap,
    "prototypes": plots.prototypes,
    "odds_maps": plots.odds_maps,
    "learned_maps": plots.learned_maps,
    "evidence_maps": lambda run, **where: plots.evidence_maps(run, [0, 1], **where),
    "chosen_images": lambda run, **where: plots.chosen_images(run, [0], **where),
    "examples": lambda run, **where: plots.examples(run.data, **where),
    "accuracy_chart": lambda run, **where: plots.accuracy_chart([run], **where),
}
# Event loops that papermill left in earlier tests may be collected during these.
pytestmark = pytest.mark.filterwarnings("error", "default::ResourceWarning")


@pytest.fixture(scope="module")
def run():
    return evaluate(load_dataset(make_arrays(), class_names=NAMES), "overlap-2x2")


@pytest.mark.parametrize("name", ON_AXES)
def test_plots_use_the_given_axes_and_no_global_state(run, name):
    before, ax = dict(matplotlib.rcParams.copy().items()), Figure().add_subplot()
    assert ON_AXES[name](run, ax=ax) is ax
    assert ax.has_data()
    assert ON_AXES[name](run)._repr_png_()[0].startswith(b"\x89PNG")
    assert dict(matplotlib.rcParams.copy().items()) == before
    assert not pyplot.get_fignums()


def test_plots_of_several_panels_use_the_given_figure(run):
    first, second = Figure(), Figure()
    assert plots.timing_chart([run], fig=first) is first
    found = evidence_map(run.model, run.data.test.images[0])
    assert plots.explanation(found, NAMES, fig=second) is second
    assert first.axes[0].has_data() and second.axes[1].has_data()


def test_the_heatmap_shows_names_and_row_percentages(run):
    ax = plots.confusion_heatmap(run)
    assert [tick.get_text() for tick in ax.get_yticklabels()] == NAMES
    shown = {text.get_position()[::-1]: float(text.get_text()) for text in ax.texts}
    assert shown == pytest.approx(
        {at: rate for at, rate in np.ndenumerate(run.confusion()) if rate}, abs=0.05
    )


@pytest.mark.parametrize(("n_classes", "shape"), [(2, (3, 40)), (10, (40, 5)), (47, (12, 12))])
def test_names_do_not_collide_or_leave_the_figure(n_classes, shape):
    arrays = make_arrays(shape, n_classes, 4 * n_classes, 2 * n_classes)
    run = evaluate(
        load_dataset(arrays, class_names=[f"category {i}" for i in range(n_classes)]), k=1
    )
    heatmap, tiles = (
        plots.confusion_heatmap(run),
        plots.prototypes(run, classes=slice(10)),
    )
    for ax, texts in (
        (heatmap, heatmap.get_xticklabels()),
        (heatmap, heatmap.get_yticklabels()),
        (tiles, tiles.texts),
    ):
        png(ax, dpi=100)
        boxes = [text.get_window_extent(dpi=100) for text in texts]
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)
        assert all(
            ax.figure.bbox.padded(1).contains(*corner) for box in boxes for corner in box.corners()
        )


def test_a_character_without_a_font_is_named():
    assert label("a\U0010fffd") == "a[U+10FFFD]"


@pytest.mark.parametrize("name", ON_AXES)
@pytest.mark.parametrize("text", ["MAXIMUM WOMBAT WARNING SIGN", "WWW"])
def test_no_text_leaves_the_picture(name, text):
    arrays = make_arrays(n_classes=5, n_train=400, n_test=400, noise=0.3)
    data = load_dataset(arrays, class_names=[f"{text} {i}" for i in range(5)])
    assert not is_clipped(io.BytesIO(png(ON_AXES[name](evaluate(data)))))


def test_long_ticks_leave_room_for_the_axis_label():
    curves = pd.DataFrame({"accuracy": [0.9981, 0.9999]})
    assert not is_clipped(io.BytesIO(png(plots.lines(curves, "k", "accuracy"))))


@pytest.mark.parametrize(("top", "highest"), [(1, 100), (1.5, 150)])
def test_no_tick_passes_100_percent_unless_the_values_do(top, highest):
    png(ax := plots.lines(pd.DataFrame({"share": [top, top]}), "k", "share"))
    ticks = [float(tick.get_text()[:-1]) for tick in ax.get_yticklabels() if tick.get_text()]
    assert highest in ticks and (max(ticks) > highest) == (top > 1)


def test_a_user_s_own_figure_keeps_labels_that_reach_beyond_it():
    ax = Figure((2, 2)).add_subplot()
    ax.barh(["a name that is far longer than the margin"], [1])
    assert not is_clipped(io.BytesIO(png(ax)))


def test_a_shown_figure_can_be_saved_at_another_size(run, tmp_path):
    ax = plots.smoothing_curve(run)
    width = Image.open(io.BytesIO(png(ax))).width
    ax.figure.savefig(tmp_path / "large.png", dpi=300)
    with Image.open(tmp_path / "large.png") as large:
        assert large.width == pytest.approx(2 * width, abs=2)
