import numpy as np
import pandas as pd
import pytest
from helpers import GREYS, as_text, in_grey, make_arrays, zip_folder
from PIL import Image, ImageDraw

from nbhelpers import InputError, load_dataset, load_images, make_classifier
from nbhelpers.data import builtin
from nbhelpers.data.digit import digit_image
from nbhelpers.data.load import read_images

LEVELS = make_arrays()


def photo(levels, rng):
    """Dark ink somewhere on grainy paper, under a shadow with an edge."""
    side, (top, left) = rng.integers(50, 110), rng.integers(0, 50, 2)
    ink = Image.new("L", (200, 160))
    ink.paste(Image.fromarray(GREYS[levels]).resize((side, side)), (left, top))
    paper = 220 - 60 / (1 + np.exp((rng.integers(200) - np.arange(200)) / 4))
    grey = paper * (1 - np.asarray(ink) / 400) + rng.normal(0, 3, (160, 200))
    return Image.fromarray(grey.astype(np.uint8))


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
    drawn = digit_image([seven])
    assert ((read > 0) & (drawn > 0)).sum() >= 0.8 * ((read > 0) | (drawn > 0)).sum()


@pytest.mark.parametrize("name", ["sample", "toy"])
def test_images_in_the_training_form_are_unchanged(tmp_path, sample, name):
    like = sample if name == "sample" else load_dataset(in_grey(LEVELS))
    levels, folder = like.test.images[:6], tmp_path / "scans"
    folder.mkdir()
    for i, image in enumerate(GREYS[levels]):
        Image.fromarray(~image if i % 2 else image).save(folder / f"{i}.png")
    for name in "readme.txt", "README", "scan.log":
        (folder / name).write_text("Six scans.")
    pd.DataFrame(GREYS[levels].reshape(6, -1)).to_csv(tmp_path / "test.csv", index=False)
    (tmp_path / "images").write_text(as_text(levels) + "\n")
    files = folder, zip_folder(folder), sorted(folder.glob("*.png")), tmp_path / "test.csv"
    for source in *files, tmp_path / "images", levels, GREYS[levels]:
        np.testing.assert_array_equal(load_images(source, like), levels, strict=True)


def test_what_training_taught_is_applied_unchanged():
    faint = {key: 200 - GREYS[x] // 8 if key[0] == "x" else x for key, x in LEVELS.items()}
    like = load_dataset(builtin.store(load_dataset(faint)))
    np.testing.assert_array_equal(load_images(faint["x_test"], like), LEVELS["x_test"])
    only_grey = np.minimum(LEVELS["x_test"][:1], 1)
    np.testing.assert_array_equal(load_images(200 - GREYS[only_grey] // 8, like), only_grey)
    with pytest.raises(InputError, match="one scale"):
        load_images(faint["x_test"] / 255, like)


def test_names(tmp_path, monkeypatch, toy):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(GREYS[toy.test.images[0]]).save("a.png")
    (tmp_path / "images").write_text(as_text(toy.test.images[:2]))
    assert read_images(["./a.png", "images"], toy)[0] == ["./a.png", "images:1", "images:2"]


@pytest.mark.parametrize("fault", ["blank.png", "shadow.png", "broken.png", "photo.heic"])
def test_a_picture_that_cannot_be_read_is_named(tmp_path, sample, fault):
    rng = np.random.default_rng(0)
    photo(sample.test.images[0], rng).save(tmp_path / "a.png")
    if fault == "blank.png":
        Image.new("L", (28, 28), 255).save(tmp_path / fault)
    elif fault == "shadow.png":
        photo(np.zeros((28, 28), int), rng).save(tmp_path / fault)
    else:
        (tmp_path / fault).write_bytes(b"\0\0\0\x18ftyp")
    with pytest.raises(InputError, match=fault):
        load_images(tmp_path, like=sample)


@pytest.mark.parametrize("mark", ["slanting lines", "a hand's shadow"])
def test_an_empty_page_is_no_digit(sample, mark):
    page = Image.new("L", (300, 200), 225)
    if mark == "slanting lines":
        for y in 50, 130:
            ImageDraw.Draw(page).line([(0, y), (300, y + 15)], 170, 2)
    else:
        ImageDraw.Draw(page).ellipse([(120, 170), (200, 260)], 150)
    with pytest.raises(InputError, match="blank"):
        load_images(page, like=sample)


def test_a_wide_digit_that_fills_its_picture_is_read(sample):
    page = Image.new("L", (120, 100), 225)
    ImageDraw.Draw(page).ellipse([(0, 0), (119, 99)], outline=60, width=10)
    model = make_classifier("overlap-3x3", 0.1).fit(sample.train.images, sample.train.labels)
    assert model.predict(load_images(page, like=sample)) == [0]


def test_one_try_names_every_such_picture(tmp_path, sample):
    Image.new("L", (28, 28), 255).save(tmp_path / "blank.png")
    (tmp_path / "broken.png").write_bytes(b"\0\0\0\x18ftyp")
    with pytest.raises(InputError, match=r"blank\.png: .*\n.*broken\.png: "):
        load_images(tmp_path, like=sample)


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_one_picture_in_memory_is_read_as_its_file_is(tmp_path, sample, mode):
    picture = photo(sample.test.images[0], np.random.default_rng(0)).convert(mode)
    picture.save(tmp_path / "a.png")
    for source in picture, np.atleast_3d(picture)[..., :3]:
        np.testing.assert_array_equal(load_images(source, "sample"), load_images(tmp_path, sample))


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


def test_a_picture_from_pillow_is_turned_upright(tmp_path, sample):
    upright = photo(sample.test.images[0], np.random.default_rng(0))
    (exif := Image.Exif())[274] = 6
    upright.rotate(90, expand=True).save(tmp_path / "a.png", exif=exif)
    with Image.open(tmp_path / "a.png") as turned:
        np.testing.assert_array_equal(load_images(turned, sample), load_images(upright, sample))


def test_a_blank_row_is_named_on_any_data():
    grey = in_grey(LEVELS)
    with pytest.raises(InputError, match="array:2: the image is blank"):
        load_images(grey["x_test"][:2] * [[[1]], [[0]]], like=grey)


@pytest.mark.parametrize("size", [(1, 1), (40, 1), (2, 3)])
def test_a_tiny_picture_is_no_digit(sample, size):
    with pytest.raises(InputError, match="blank"):
        load_images(Image.new("L", size, 200), like=sample)
