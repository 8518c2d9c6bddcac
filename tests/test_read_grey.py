"""The path from grey values to levels, which arrays and pictures share."""

import numpy as np
import pytest
from helpers import plotted
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from matplotlib import cbook
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage
from sklearn.datasets import load_digits
from sklearn.preprocessing import scale

from nbhelpers import InputError, load_dataset, load_images
from nbhelpers.data.ground import _rubbed_out
from nbhelpers.data.new import read_each

RAMP = np.linspace(0, 1, 28)
LINES = np.arange(28) % 9 == 4
N = 40


@pytest.fixture(scope="module")
def digits(sample):
    """Levels, and the same as ink from 0 to 1."""
    levels = sample.test.images[::20]
    return levels, np.array([0, 0.4, 1])[levels]


def as_arrays(images, _=None):
    labels = np.arange(len(images)) // N
    labels[: N // 2] = 1
    return {
        "x_train": images[:N],
        "y_train": labels[:N],
        "x_test": images[N:],
        "y_test": labels[N:],
    }


def as_pictures(images, folder):
    for i, image in enumerate(images):
        path = folder / ("train/a" if i < N // 2 else "train/b" if i < N else "test/a")
        path.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(path / f"{i:02}.tif")
    return folder


def each(low, high):
    return np.random.default_rng(0).uniform(low, high, (50, 1, 1))


def framed(grey):
    return np.pad(grey[:, 1:-1, 1:-1], [(0, 0), (1, 1), (1, 1)])


LOOKS = {
    "shadow": lambda ink: np.uint8((230 - each(0, 70) * (RAMP + RAMP[:, None])) * (1 - 0.7 * ink)),
    "squared paper": lambda ink: np.uint8(np.where(LINES | LINES[:, None], 180, 230) * (1 - ink)),
    "ruled white paper": lambda ink: np.uint8(np.where(LINES[:, None], 200, 255) * (1 - ink)),
    "dim paper": lambda ink: np.uint8(each(70, 200) * (1 - 0.6 * ink)),
    "pencil": lambda ink: np.uint8(251 - 30 * ink),
    "grey ground": lambda ink: np.uint8(150 + 70 * ink),
    "mixed polarity": lambda ink: np.uint8(255 * np.where(each(0, 1) < 0.5, ink, 1 - ink)),
    "0 to 16": lambda ink: np.uint8(16 * ink),
    "-1 to 1": lambda ink: np.float32(2 * ink - 1),
    "standardised": lambda ink: np.float32((ink - ink.mean()) / ink.std()),
    "12 bits": lambda ink: np.uint16(4095 * (1 - ink)),
    "32 bits": lambda ink: np.int32(2**30 * ink),
    "red": lambda ink: np.uint8(ink[..., None] * [255, 0, 0]),
}


@pytest.mark.parametrize("form", [as_arrays, as_pictures])
@pytest.mark.parametrize("look", LOOKS)
def test_every_look_gives_the_clean_levels(tmp_path, digits, look, form):
    data = load_dataset(form(LOOKS[look](digits[1]), tmp_path))
    np.testing.assert_array_equal(np.concatenate([data.train.images, data.test.images]), digits[0])
    assert data.notes


def test_a_shadows_edge_costs_only_grey_pixels_beside_it(digits):
    shaded = each(0.1, 0.9) > RAMP
    data = load_dataset(as_arrays(np.uint8(np.where(shaded, 130, 230) * (1 - digits[1]))))
    differs = np.concatenate([data.train.images, data.test.images]) != digits[0]
    beside = ndimage.maximum_filter1d(shaded, 11, axis=2) & ~shaded
    assert not (differs & ~(beside & (digits[0] == 1))).any()
    assert differs.mean() < 0.002


def test_a_slanting_shadow_over_most_of_the_page_is_not_ink(digits):
    shaded = RAMP + each(0.3, 3) * RAMP[:, None] < each(0.8, 1.2)
    data = load_dataset(as_arrays(np.uint8(np.where(shaded, 130, 230) * (1 - digits[1]))))
    assert not data.test.images[digits[0][N:] == 0].any()
    assert (data.test.images[digits[0][N:] == 2] == 2).all()


def test_a_stroke_from_border_to_border_is_no_ruled_line():
    ink = np.zeros((50, 28, 28), np.uint8)
    ink[np.arange(50), :, np.arange(50) % 20 + 4] = 2
    data = load_dataset(as_arrays(220 - 90 * ink))
    np.testing.assert_array_equal(data.test.images, ink[N:])


@pytest.mark.parametrize("with_std", [True, False])
def test_pixels_that_were_each_centred_are_refused(digits, with_std):
    rows = scale(digits[1].reshape(50, -1), with_std=with_std)
    with pytest.raises(InputError, match="x_train: each pixel was centred"):
        load_dataset(as_arrays(rows))


def test_a_frame_is_not_the_ground(digits):
    data = load_dataset(as_arrays(framed(np.uint8(240 - 160 * digits[1]))))
    np.testing.assert_array_equal(framed(data.test.images) > 0, framed(digits[0][N:]) > 0)


@pytest.mark.parametrize("form", [as_arrays, as_pictures])
def test_light_on_black_is_cut_as_it_is_even_at_the_border(tmp_path, digits, form):
    grey = np.uint8(digits[1] * each(130, 255))[:, 6:-6, 6:-6]
    data = load_dataset(form(grey, tmp_path))
    np.testing.assert_array_equal(data.test.images, np.digitize(grey[N:], [20, 192]))
    assert not data.notes


def test_given_thresholds_cut_the_values_as_stored(digits):
    for grey, thresholds in (16 * digits[1], (2, 12)), (60 + 100 * digits[1], (80, 150)):
        data = load_dataset(as_arrays(np.uint8(grey)), thresholds=thresholds)
        np.testing.assert_array_equal(data.test.images, digits[0][N:])


def test_a_thin_pen_survives_shrinking(tmp_path):
    scan = Image.new("L", (600, 600), 240)
    ImageDraw.Draw(scan).line([(100, 310), (500, 310)], 120)
    data = load_dataset(as_pictures([np.asarray(scan)] * (N + 1), tmp_path), shape=(20, 20))
    assert np.argwhere(data.test.images[0]).tolist() == [[10, column] for column in range(3, 17)]


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (lambda ink: 15 * ink, "x_train runs from 0 to 255, but x_test from 0 to 15"),
        (lambda ink: 65535 * ink, "x_test from 0 to 65535"),
    ],
)
def test_a_test_set_unlike_the_training_set_is_refused(digits, test, message):
    with pytest.raises(InputError, match=message):
        load_dataset(as_arrays(255 * digits[1]) | {"x_test": test(digits[1][N:])})


@pytest.mark.parametrize("form", [as_arrays, as_pictures])
def test_images_that_lose_their_contrast_are_counted(tmp_path, digits, form):
    grey = np.uint8(255 * digits[1])
    grey[:5] = 0  # truly blank, which is allowed
    assert "5 of the 40 training images" in load_dataset(form(grey, tmp_path)).notes[-1]
    grey[-4:] //= 16
    with pytest.raises(InputError, match=r"4 of the 10 test images.*nearly blank.*--thresholds"):
        load_dataset(form(grey, tmp_path))


def garments(n=60, seed=0):
    """Solid, textured shapes that reach the top and the bottom."""
    rng, images = np.random.default_rng(seed), np.zeros((n, 28, 28), np.uint8)
    for image in images:
        left, right = rng.integers(3, 9), rng.integers(19, 25)
        image[:, left:right] = rng.integers(90, 256, (28, right - left))
    return images


def tilted(images, slope):
    down, across = np.indices((28, 28))
    return np.where((down + slope * across + each(0, 9)) % 9 < 1, 0.75, 1) * images


def grain(spread):
    return np.random.default_rng(1).normal(0, spread, (50, 28, 28))


MARKS = {
    "shadow": lambda ink: 255 * (1 - ink) * np.where(RAMP < 0.35, 0.8, 1),
    "lifted": lambda ink: 40 + 215 * ink,
    "noise": lambda ink: np.maximum(255 * ink, 18 + grain(6)),
    "tilted lines": lambda ink: tilted(255 * (1 - ink), each(-0.15, 0.15)),
    "tilted lines and grain": lambda ink: tilted(230 - 200 * ink, 0.1) + grain(2),
}


@pytest.mark.parametrize("mark", MARKS)
@pytest.mark.parametrize("marked", [slice(N, None), slice(None), slice(None, None, 10)])
def test_marks_on_any_share_of_the_images_are_removed(digits, mark, marked):
    grey = np.uint8(255 * digits[1])
    grey[marked] = MARKS[mark](digits[1]).clip(0, 255)[marked]
    data = load_dataset(as_arrays(grey))
    read = np.concatenate([data.train.images, data.test.images])
    assert np.mean((read > 0) == (digits[0] > 0), axis=(1, 2))[marked].mean() > 0.99
    assert any("was removed from" in note for note in data.notes)


@pytest.mark.parametrize(
    "look",
    [
        lambda x: 255 - x,
        lambda x: 240 - 0.9 * x,
        lambda x: (255 - x) * np.where(RAMP < 0.4, 0.8, 1),
        lambda x: (255 - x) * np.where(RAMP + RAMP[:, None] < 0.7, 0.8, 1),
    ],
    ids=["white", "grey", "shaded", "shaded corner"],
)
def test_solid_objects_keep_their_insides(look):
    stored = garments()
    data = load_dataset(as_arrays(stored))
    np.testing.assert_array_equal(data.train.grey, stored[:N])
    read = load_images(np.uint8(look(stored[:N])), like=data)
    np.testing.assert_array_equal(read > 0, stored[:N] > 0)


def test_a_dim_object_with_a_bright_spot_is_no_thin_stroke():
    stored = garments() // 3
    stored[:, 12:16, 12:16] = 255
    read = load_images(np.uint8(240 - 0.9 * stored), like=as_arrays(stored))
    assert np.mean((read > 0) == (stored > 0)) > 0.995


def test_objects_may_mix_dark_and_light_ink():
    stored = garments(50)
    grey = np.uint8(np.where(each(0, 1) < 0.5, 240 - 0.9 * stored, 15 + 0.9 * stored))
    assert np.mean((load_dataset(as_arrays(grey)).test.images > 0) == (stored[N:] > 0)) > 0.995


@pytest.fixture(scope="module")
def cropped(sample):
    """Digits that reach from the top of their image to its foot, as grey of 0 to 255."""
    images = np.zeros((50, 28, 28), np.uint8)
    for image, digit in zip(images, sample.test.grey[::20], strict=True):
        rows = np.flatnonzero(digit.any(axis=1))
        box = 4, rows[0], 24, rows[-1] + 1
        image[:] = Image.fromarray(digit).resize((28, 28), Image.Resampling.BILINEAR, box)
    return images


FROM_THE_MIDDLE = (RAMP - 0.5) ** 2 + (RAMP[:, None] - 0.5) ** 2
FADING = (2 * RAMP + each(-2, 2) * RAMP[:, None] - each(0.4, 1.4)).clip(0, 1)
UNEVEN = {
    "band": lambda x: (230 - 0.8 * x) * np.where(abs(RAMP - each(0.2, 0.8)) < 0.18, 0.7, 1),
    "glow": lambda x: 90 - 130 * FROM_THE_MIDDLE + 0.65 * x + grain(2),
    "dark corners": lambda x: (240 - 180 * FROM_THE_MIDDLE) * (1 - 0.9 * x / 255),
    "pencil in shade": lambda x: (230 - 0.4 * x) * np.where(each(0.2, 0.8) > RAMP, 0.7, 1),
    "soft shadow on white": lambda x: (255 - x) * (1 - 0.3 * FADING),
    "squared paper": lambda x: np.where(LINES | LINES[:, None], 0.8, 1) * (230 - 0.85 * x),
}


@pytest.mark.parametrize("look", UNEVEN)
@pytest.mark.parametrize("trained_on_it", [False, True])
def test_strokes_that_reach_the_border_lose_their_ground(cropped, look, trained_on_it):
    marked = np.uint8(UNEVEN[look](cropped).clip(0, 255))
    like = load_dataset(as_arrays(marked if trained_on_it else cropped))
    read = load_images(marked, like=like)
    assert np.mean(read[cropped == 0] > 0) < 0.02
    assert np.mean(read[cropped > 160] > 0) > 0.97


@pytest.mark.parametrize("look", UNEVEN)
def test_objects_that_reach_the_border_lose_their_ground(look):
    stored = garments(50)
    read = load_images(np.uint8(UNEVEN[look](stored).clip(0, 255)), like=as_arrays(stored))
    assert np.mean(read[stored == 0] > 0) < 0.05
    assert np.mean(read[stored > 160] > 0) > 0.97


def test_pencil_in_deep_shade_is_no_scene(cropped):
    shaded = RAMP + each(-1, 1) * RAMP[:, None] < each(0.2, 0.7)
    grey = np.uint8((230 - 0.35 * cropped) * np.where(shaded, 0.7, 1) + grain(1))
    data = load_dataset(as_arrays(grey))
    assert np.mean(data.train.images[cropped[:N] == 0] > 0) < 0.02
    assert np.mean(data.train.images[cropped[:N] > 160] > 0) > 0.9


@pytest.mark.parametrize("size", [(900, 30), (30, 900), (900, 60)])
def test_a_strip_that_shrinks_to_a_line_is_read_or_refused(size):
    stored = garments()
    strip = Image.fromarray(np.uint8(240 - 0.9 * stored[0])).resize(size)
    [seen] = read_each(strip, load_dataset(as_arrays(stored)).form)
    assert seen.error or seen.ink.any()


def test_a_picture_that_shrinks_to_one_pixel_is_blank(cropped):
    reading = load_dataset(as_arrays(cropped)).reading
    assert reading.thin
    assert not reading.read(np.full((1, 1, 1), 90, np.uint8), (28, 28)).images.any()


def test_a_backdrop_on_exact_black_stays_as_fashion_mnists_do():
    stored = garments(50)
    stored[::5, :, 2:26] = stored[::5, :, 2:26].clip(40)
    np.testing.assert_array_equal(load_dataset(as_arrays(stored)).train.grey, stored[:N])


def test_cropped_bitmaps_are_read_the_same_inverted(cropped):
    bitmaps = 255 * np.uint8(cropped > 100)
    data = load_dataset(as_arrays(bitmaps))
    np.testing.assert_array_equal(data.train.grey, bitmaps[:N])
    np.testing.assert_array_equal(load_images(~bitmaps, like=data), 2 * (bitmaps > 0))


def test_ruled_paper_without_ink_is_blank(digits):
    empty = LOOKS["squared paper"](np.zeros((28, 28)))
    with pytest.raises(InputError, match="array:1: the image is blank"):
        load_images(empty, like=as_arrays(np.uint8(255 * digits[1])))


def test_greys_from_0_to_2_are_no_levels(digits):
    np.testing.assert_array_equal(load_dataset(as_arrays(2 * digits[1])).test.images, digits[0][N:])


def test_a_box_inside_the_margin_is_no_frame(digits):
    grey = np.pad(np.uint8(255 * digits[1]), [(0, 0), (1, 1), (1, 1)], constant_values=255)
    grey = np.pad(grey, [(0, 0), (2, 2), (2, 2)])
    np.testing.assert_array_equal(load_dataset(as_arrays(grey)).train.grey, grey[:N])


def test_the_ground_may_be_a_die_on_a_table():
    dice = np.full((50, 28, 28), 235, np.uint8)
    for i, die in enumerate(dice):
        die[6 + i % 12 : 10 + i % 12, 12:16] = 20
    table = np.pad(dice, [(0, 0), (3, 3), (3, 3)])
    np.testing.assert_array_equal(load_dataset(as_arrays(table)).test.images > 0, table[N:] == 20)


def test_a_class_of_squares_is_no_panel():
    grey = np.zeros((50, 28, 28), np.uint8)
    grey[::2, 4:24, 4:24] = 255
    grey[1::2, 13:16] = 255
    data = load_dataset(as_arrays(grey))
    assert not data.notes
    np.testing.assert_array_equal(load_images(grey, like=data), 2 * (grey > 0))


def on_paper(ink, spread):
    return np.uint8((each(200, 235) * (1 - 0.8 * ink) + grain(spread)).clip(0, 255))


@pytest.mark.parametrize("spread", [1, 3, 6])
def test_grainy_paper_without_ink_is_refused(digits, spread):
    data = load_dataset(as_arrays(np.uint8(255 * digits[1])))
    assert inks(on_paper(0, spread), data) == [None] * 50


@pytest.mark.parametrize("spread", [1, 3])
def test_a_class_may_be_empty_paper(digits, spread):
    labels = np.arange(50) % 3 == 0
    ink = digits[1] * labels[:, None, None]
    grey = on_paper(ink, spread)
    data = load_dataset(as_arrays(grey) | {"y_train": labels[:N], "y_test": labels[N:]})
    np.testing.assert_array_equal(data.test.images > 0, ink[N:] > 0)
    np.testing.assert_array_equal(load_images(grey, like=data) > 0, ink > 0)
    assert "A class has little or no ink, so images may be blank." in data.notes
    assert not any("Unlike" in note for note in data.notes)


def test_heavy_noise_does_not_blank_strong_ink(digits):
    data = load_dataset(as_arrays(digits[1] + grain(0.2)))
    assert np.mean(data.test.images[digits[0][N:] == 2] > 0) > 0.9


def test_dim_ink_on_exact_black_keeps_its_grey(digits):
    grey = np.uint8(150 * digits[1])
    np.testing.assert_array_equal(load_dataset(as_arrays(grey)).train.grey, grey[:N])


def test_a_dim_stroke_along_a_small_border_is_no_shadow():
    grey = np.zeros((50, 8, 8), np.uint8)
    grey[:, 0], grey[:, 1:, 4] = 100, 255
    np.testing.assert_array_equal(load_dataset(as_arrays(grey)).train.grey, grey[:N])


def test_a_bright_block_in_a_corner_is_ink(digits):
    grey = np.uint8(255 * digits[1])
    grey[::2] = 0
    grey[::2, :10, :10] = 255
    np.testing.assert_array_equal(load_dataset(as_arrays(grey)).train.grey, grey[:N])


def test_a_test_set_with_marks_that_pass_for_ink_is_refused():
    stored = garments(100)
    stored[N:, 10:16] = stored[N:, 10:16].clip(50)
    with pytest.raises(InputError, match=r"x_test: .* more of their border.*--thresholds 20 192"):
        load_dataset(as_arrays(stored) | {"y_test": np.ones(60)})
    kept = load_dataset(as_arrays(stored) | {"y_test": np.ones(60)}, thresholds=(20, 192))
    np.testing.assert_array_equal(kept.test.grey, stored[N:])


def test_images_that_cannot_be_brought_into_form_are_named(digits):
    clean = np.uint8(255 * digits[1])
    boxed = framed(np.uint8(240 - 160 * digits[1]))
    with pytest.raises(InputError, match=r"array:2: the image has ink, a shadow or noise"):
        load_images([clean[0], boxed[0]], like=as_arrays(clean))
    with pytest.raises(InputError, match=r"10 of the 10 test images.*image 1, image 2"):
        load_dataset(as_arrays(clean) | {"x_test": boxed[N:]})
    clean[-1] = boxed[-1]
    assert "1 of the 10 test images (image 10)" in load_dataset(as_arrays(clean)).notes[-1]


def test_photographs_keep_their_grey():
    rng = np.random.default_rng(0)
    clouds = ndimage.gaussian_filter(rng.normal(size=(50, 28, 28)), (0, 3, 3))
    grey = np.uint8((120 + 350 * clouds).clip(1, 254))
    data = load_dataset(as_arrays(grey))
    np.testing.assert_array_equal(data.train.grey, grey[:N])
    np.testing.assert_allclose(np.bincount(data.train.images.ravel()) / grey[:N].size, 1 / 3, 0.05)
    assert "No ground was removed" in data.notes[0]


def test_portraits_keep_their_grey():
    """They all lean the same way, but neither tone is a ground."""
    with cbook.get_sample_data("grace_hopper.jpg") as file:
        portrait = Image.open(file).convert("L")
    boxes = [(150 + i, 110 - i, 370 + i, 350 - i) for i in range(-25, 25)]
    grey = np.array([portrait.resize((32, 32), box=box) for box in boxes])
    np.testing.assert_array_equal(load_dataset(as_arrays(grey)).train.grey, grey[:N])


@pytest.fixture(scope="module")
def trained(digits, cropped):
    """Data sets of each kind of ground, and for each a pool of images in many looks."""
    ink, solid = digits[1], garments(50)
    strokes = [255 * ink, 255 * ink // 2, *(mark(ink) for mark in MARKS.values())]
    objects = [solid, 255 - solid, 230 - 0.8 * solid + grain(3), 30 + 0.5 * solid]
    glyphs = [cropped, *(look(cropped) for look in UNEVEN.values())]
    pools = [np.uint8(np.concatenate(looks).clip(0, 255)) for looks in (strokes, objects, glyphs)]
    sources = [
        (pools[0][:50], pools[0]),
        (LOOKS["pencil"](ink), pools[0]),
        (solid, pools[1]),
        (cropped, pools[2]),
    ]
    return [(load_dataset(as_arrays(images)), pool) for images, pool in sources]


def inks(images, data):
    seen = read_each(images, data.form)
    return [None if each.error else each.ink.tolist() for each in seen]


@given(st.integers(0, 3), st.lists(st.integers(0, 999), min_size=2, max_size=12))
def test_an_image_is_read_the_same_alone_in_any_company_and_inverted(trained, kind, picks):
    data, pool = trained[kind]
    images = pool[np.array(picks) % len(pool)]
    together = inks(images, data)
    assert together == [inks(image, data)[0] for image in images]
    assert together == inks(255 - images, data)
    assert any(together)


@given(st.integers(0, 3), st.integers(0, 999))
def test_a_test_image_is_read_as_a_new_one_is(trained, kind, pick):
    data, pool = trained[kind]
    image = pool[pick % len(pool)]
    stored = LOOKS["pencil"](data.train.grey / 255) if kind == 1 else data.train.grey
    again = load_dataset(as_arrays(np.concatenate([stored, stored[:39], [image]])))
    assert inks(image, again) == [again.test.grey[-1].tolist()]


def test_a_panel_in_a_white_margin_is_no_object():
    stored = garments()
    panel = np.pad(stored[0, 2:-2, 2:-2] // 2, 2, constant_values=255)
    with pytest.raises(InputError, match="array:1: the image has ink, a shadow or noise"):
        load_images(panel, like=as_arrays(stored))


@pytest.mark.parametrize("axes", ["on", "off"])
@pytest.mark.parametrize("colours", ["gray", "binary", "viridis"])
def test_a_plot_of_an_image_is_refused(digits, colours, axes):
    for stored in garments(), np.uint8(255 * digits[1]):
        plots = [plotted(image, colours, axes) for image in stored[:2]]
        assert inks(plots, load_dataset(as_arrays(stored))) == [None, None]


@pytest.mark.parametrize("axes", ["on", "off"])
def test_a_data_set_of_plots_loses_their_margin(tmp_path, digits, axes):
    stored = np.uint8(255 * digits[1][:5])
    plots = [np.asarray(plotted(image, "gray", axes).convert("L")) for image in stored]
    data = load_dataset(as_pictures(plots * 9, tmp_path), shape=(48, 64))
    assert any("A frame" in note for note in data.notes)
    for read, image in zip(data.test.grey, stored, strict=True):
        panel = np.asarray(Image.fromarray(image).resize((37, 37), Image.Resampling.BOX))
        expected = np.pad(panel, [(5, 6), (13, 14)])
        assert np.corrcoef(read.ravel(), expected.ravel())[0, 1] > 0.8


def test_bars_on_two_sides_are_a_frame(digits):
    boxed = np.pad(np.uint8(240 - 200 * digits[1]), [(0, 0), (0, 0), (8, 8)])
    expected = np.pad(digits[0][N:], [(0, 0), (0, 0), (8, 8)])
    np.testing.assert_array_equal(load_dataset(as_arrays(boxed)).test.images, expected)


@pytest.mark.parametrize("shaded", [slice(19, None), slice(9, 19), slice(12, 27)])
def test_a_shade_that_all_images_share_is_no_panel(digits, shaded):
    grey = 235 * (1 - 0.9 * digits[1])
    grey[:, shaded] *= 0.7
    assert not any(load_dataset(as_arrays(np.uint8(grey))).reading.frame)


def test_digits_that_fill_tiny_images_have_no_frame():
    tiny = load_digits()
    chosen = np.isin(tiny.target, (0, 8))
    assert not any(load_dataset((tiny.images[chosen], tiny.target[chosen])).reading.frame)


@pytest.mark.parametrize("margin", [(8, 8), (8, 0)], ids=["all round", "on two sides"])
def test_an_object_in_too_wide_a_margin_is_refused(margin):
    stored = garments()
    picture = ImageOps.expand(Image.fromarray(255 - stored[0]), margin, 255)
    with pytest.raises(InputError, match="array:1: the image has a much wider or narrower margin"):
        load_images(picture, like=as_arrays(stored))


def test_a_digit_without_its_margin_is_refused(digits):
    stored = np.uint8(255 * digits[1])
    data = load_dataset(as_arrays(stored))
    pictures = [Image.fromarray(255 - image).resize((100, 100)) for image in stored]
    assert all(inks(pictures, data))
    tight = [picture.crop(ImageOps.invert(picture).getbbox()) for picture in pictures]
    assert not any(inks(tight, data))


def test_size_counts_only_for_resized_pictures_and_objects_of_one_size():
    stored = garments()
    small = np.pad(stored[:, ::2, ::2], [(0, 0), (7, 7), (7, 7)])
    enlarged = Image.fromarray(small[0].repeat(2, axis=0).repeat(2, axis=1))
    data = load_dataset(as_arrays(stored))
    assert inks(small[0], data) == [small[0].tolist()]
    assert inks(enlarged, data) == [None]
    stored[:2] = small[:2]
    assert inks(enlarged, load_dataset(as_arrays(stored))) == [small[0].tolist()]


def test_a_dark_garment_with_a_bright_logo_is_not_small():
    stored = garments()
    dark = stored[0] // 9
    dark[10:16, 12:15] = 255
    enlarged = Image.fromarray(dark.repeat(2, axis=0).repeat(2, axis=1))
    assert inks(enlarged, load_dataset(as_arrays(stored))) == [dark.tolist()]


def test_pictures_of_another_outline_are_measured_as_fitted(tmp_path, digits):
    wide = np.pad(np.uint8(255 * digits[1]), [(0, 0), (0, 0), (14, 14)])
    data = load_dataset(as_pictures(wide, tmp_path), shape=28)
    assert data.reading.size == pytest.approx(10, abs=0.6)
    np.testing.assert_array_equal(load_images(tmp_path / "test", like=data), data.test.images)


@given(arrays(np.uint8, array_shapes(min_dims=3, max_dims=3, max_side=12)), st.integers(1, 14))
def test_rubbing_out_is_scipys_opening(light, reach):
    padded = np.pad(light, [(0, 0), (reach, reach), (reach, reach)], "edge")
    opened = ndimage.grey_opening(padded, (1, reach, reach), mode="nearest")
    np.testing.assert_array_equal(_rubbed_out(light, reach), opened[:, reach:-reach, reach:-reach])
