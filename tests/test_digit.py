from itertools import product

import numpy as np
import pytest
from helpers import GREYS, photo, plotted
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageChops, ImageDraw, ImageOps

from nbhelpers import InputError, load_images, make_classifier
from nbhelpers.data.grey import to_levels
from nbhelpers.data.photo.digit import inked, read_digit


def overlap(first, second):
    """The share of their ink that two images have in common. Centring may differ by a pixel."""
    moved = (np.roll(second > 0, shift, (0, 1)) for shift in product([-1, 0, 1], repeat=2))
    return max(((first > 0) & ink).sum() / ((first > 0) | ink).sum() for ink in moved)


def test_photos_are_read_about_as_well_as_the_digits_on_them(tmp_path, sample):
    rng, chosen = np.random.default_rng(0), sample.test[::20]
    for i, image in enumerate(chosen.images):
        photo(image, rng).save(tmp_path / f"{i:02}.jpg")
    model = make_classifier("overlap-3x3", 0.1).fit(sample.train.images, sample.train.labels)
    clean = model.score(chosen.images, chosen.labels)
    assert model.score(load_images(tmp_path, like=sample), chosen.labels) >= clean - 0.04


def test_a_thin_pen_gives_what_the_drawing_panel_gives(sample):
    seven, scan = [(300, 100), (600, 100), (400, 600)], Image.new("L", (900, 700), 250)
    ImageDraw.Draw(scan).line(seven, 90, 2)
    [read] = load_images([np.asarray(scan)], like=sample)
    assert overlap(read, to_levels(inked([np.array(seven)]))) >= 0.8


def test_a_wide_digit_that_fills_its_picture_is_read(sample):
    page = Image.new("L", (120, 100), 225)
    ImageDraw.Draw(page).ellipse([(0, 0), (119, 99)], outline=60, width=10)
    model = make_classifier("overlap-3x3", 0.1).fit(sample.train.images, sample.train.labels)
    assert model.predict(load_images(page, like=sample)) == [0]


@pytest.mark.parametrize("round_it", ["a dark desk", "a box"])
def test_what_surrounds_the_paper_or_the_digit_is_passed_over(sample, round_it):
    rng, chosen = np.random.default_rng(0), sample.test[::40]
    photos = [np.asarray(photo(image, rng)) for image in chosen.images]
    if round_it == "a box":
        box = np.pad(np.pad(np.ones((166, 206)), 2, constant_values=0.2), 15, constant_values=1)
        photos = [np.uint8(box * np.pad(x, 20, "edge")) for x in photos]
    else:
        photos = [np.pad(x, 80, constant_values=50) for x in photos]
    model = make_classifier("overlap-3x3", 0.1).fit(sample.train.images, sample.train.labels)
    clean = model.score(chosen.images, chosen.labels)
    assert model.score(load_images(photos, like=sample), chosen.labels) >= clean - 0.1


def test_digits_that_touch_the_border_are_read(sample):
    moved = np.roll(GREYS[sample.test.images[::10]], 4, axis=2)
    assert load_images(moved, like=sample).any(axis=(1, 2)).all()


@pytest.mark.parametrize("size", [(1, 1), (40, 1), (2, 3)])
def test_a_tiny_picture_is_no_digit(sample, size):
    with pytest.raises(InputError, match="blank"):
        load_images(Image.new("L", size, 200), like=sample)


TWO = [(70, 70), (90, 45), (125, 50), (130, 85), (70, 155), (140, 155)]


def drawn(*strokes, width=7, ground=255):
    """Each stroke is its points and its grey."""
    page = Image.new("L", (200, 200), ground)
    for points, grey in strokes:
        ImageDraw.Draw(page).line(points, grey, width, "curve")
    return page


def dashed_two():
    along = np.linspace(0, 5, 28)
    points = list(
        zip(*(np.interp(along, range(6), axis) for axis in zip(*TWO, strict=True)), strict=True)
    )
    return drawn(*((points[i : i + 3], 0) for i in range(0, 26, 3)), width=3)


def squared_paper():
    lines = [[(0, at), (200, at + 6)] for at in range(15, 200, 40)]
    lines += [[(at, 0), (at - 6, 200)] for at in range(15, 200, 40)]
    page = drawn(*((line, 200) for line in lines), width=2)
    return ImageChops.darker(page, drawn((TWO, 40)))


LOOKS = {
    "half of it faint": lambda: drawn((TWO[3:], 180), (TWO[:4], 0)),
    "a loose, faint foot": lambda: drawn((TWO[:5], 0), ([(84, 155), (140, 155)], 170)),
    "a loose, strong foot": lambda: drawn((TWO[:5], 170), ([(84, 155), (140, 155)], 0)),
    "dashed": dashed_two,
    "a cell's borders": lambda: drawn((TWO, 90), ([(8, 0), (10, 192), (200, 190)], 0)),
    "a neighbour": lambda: drawn((TWO, 0), ([(200, 60), (182, 100), (200, 140)], 0)),
    "a speck": lambda: drawn((TWO, 0), ([(30, 30), (33, 30)], 0)),
    "squared paper": squared_paper,
    "chalk": lambda: drawn((TWO, 180), ground=60),
    "cropped to the ink": lambda: drawn((TWO, 0)).crop((67, 42, 141, 159)),
    "far away": lambda: ImageOps.expand(drawn((TWO, 0)), (900, 200, 100, 700), 255),
}


@pytest.mark.parametrize("look", LOOKS)
def test_a_digit_is_seen_whole_and_alone(sample, look):
    [seen] = load_images(LOOKS[look](), like=sample)
    assert overlap(seen, to_levels(inked([np.array(TWO)]))) >= 0.75


@pytest.mark.parametrize("colours", ["gray", "binary", "viridis"])
@pytest.mark.parametrize("axes", ["on", "off"])
def test_a_digit_saved_by_matplotlib_is_read_as_it_was(tmp_path, sample, colours, axes):
    chosen = sample.test[::250]
    for i, ink in enumerate(chosen.grey):
        plotted(ink, colours, axes).save(tmp_path / f"{i}.png")
    read = load_images(tmp_path, like=sample)
    assert min(map(overlap, read, chosen.images)) >= 0.7


@pytest.mark.parametrize("pen", [6, 15, 30])
@pytest.mark.parametrize("dot", [False, True])
def test_a_round_zero_is_no_page(sample, pen, dot):
    page = Image.new("L", (120, 120), 255)
    ImageDraw.Draw(page).ellipse([(2, 2), (117, 117)], outline=0, width=pen)
    if dot:
        ImageDraw.Draw(page).circle((60, 60), 3, 0)
    [seen] = load_images(page, like=sample)
    assert seen[14, [6, 23]].all()
    assert seen[[6, 23], 14].all()
    assert not seen[11, 11]


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=40)), st.integers(1, 30))
def test_any_picture_gives_a_digit_or_none(grey, stretch):
    ink = read_digit(grey.repeat(stretch, axis=1).astype(np.float32))
    assert ink is None or (ink.shape == (28, 28) and ink.any())


@pytest.mark.parametrize("turn", [0, 2, -3])
@pytest.mark.parametrize(("ground", "inside"), [(235, {"outline": 40}), (80, {"fill": 225})])
def test_an_empty_box_or_sheet_is_no_0(sample, turn, ground, inside):
    page = Image.new("L", (200, 200), ground)
    ImageDraw.Draw(page).rectangle([25, 25, 175, 175], width=3, **inside)
    with pytest.raises(InputError, match="blank"):
        load_images(page.rotate(turn, Image.BILINEAR, fillcolor=ground), like=sample)


@pytest.mark.parametrize("form", ["file", "array"])
def test_ink_as_bright_as_its_paper_is_read_by_its_colour(tmp_path, sample, form):
    light = np.linspace(0.7, 1, 200)[:, None]
    ink = np.asarray(drawn((TWO, 255), ground=0))[..., None] / 255
    colours = np.uint8(light * np.where(ink > 0, [235, 125, 60], [155, 150, 145]))
    Image.fromarray(colours).save(tmp_path / "a.png")
    [seen] = load_images(colours if form == "array" else tmp_path, like=sample)
    assert overlap(seen, to_levels(inked([np.array(TWO)]))) >= 0.75


def test_digits_saved_as_rgb_come_through_unchanged(sample):
    pictures = [Image.fromarray(ink).convert("RGB") for ink in sample.test.grey[::100]]
    np.testing.assert_array_equal(load_images(pictures, sample), sample.test.images[::100])
