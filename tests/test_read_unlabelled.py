import numpy as np
import pandas as pd
import pytest
from helpers import GREYS, as_text, in_grey, make_arrays, photo, zip_folder
from PIL import Image

from nbhelpers import InputError, evaluate, load_dataset, load_images
from nbhelpers.data import cache
from nbhelpers.data.new import read_each

LEVELS = make_arrays()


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
    like = load_dataset(cache.store(load_dataset(faint)))
    np.testing.assert_array_equal(load_images(faint["x_test"], like), LEVELS["x_test"])
    only_grey = np.minimum(LEVELS["x_test"][:1], 1)
    np.testing.assert_array_equal(load_images(200 - GREYS[only_grey] // 8, like), only_grey)
    with pytest.raises(InputError, match="one scale"):
        load_images(faint["x_test"] / 255, like)


def test_names(tmp_path, monkeypatch, toy):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(GREYS[toy.test.images[0]]).save("a.png")
    (tmp_path / "images").write_text(as_text(toy.test.images[:2]))
    seen = read_each(["./a.png", "images"], toy.input_format)
    assert [each.name for each in seen] == ["./a.png", "images:1", "images:2"]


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


def test_a_picture_from_pillow_is_turned_upright(tmp_path, sample):
    upright = photo(sample.test.images[0], np.random.default_rng(0))
    (exif := Image.Exif())[274] = 6
    upright.rotate(90, expand=True).save(tmp_path / "a.png", exif=exif)
    with Image.open(tmp_path / "a.png") as turned:
        np.testing.assert_array_equal(load_images(turned, sample), load_images(upright, sample))


@pytest.mark.parametrize("name", ["sample", "toy"])
def test_booleans_are_black_and_blank(sample, name):
    like = sample if name == "sample" else load_dataset(in_grey(LEVELS))
    ink = like.test.images[:5] > 0
    np.testing.assert_array_equal(load_images(ink, like), 2 * ink)


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("label_at", [0, 784])
def test_one_labelled_row(tmp_path, sample, header, label_at):
    table = pd.DataFrame(sample.test.grey[-1:].reshape(1, -1)).add_prefix("pixel")
    table.insert(label_at, "label", 9)
    table.to_csv(tmp_path / "a.csv", index=False, header=header)
    np.testing.assert_array_equal(load_images(tmp_path, sample), sample.test.images[-1:])


def test_a_row_whose_label_looks_like_the_ground_needs_its_column(tmp_path, sample):
    np.savetxt(tmp_path / "a.csv", [[0, *sample.test.grey[0].ravel()]], "%d", ",")
    with pytest.raises(InputError, match="--label-column"):
        load_images(tmp_path, sample)
    read = load_images(tmp_path, sample, label_column="first")
    np.testing.assert_array_equal(read, sample.test.images[:1])


def test_a_digit_is_read_alone(sample):
    grey = sample.test.grey[::50]
    alone = load_images(grey, sample)
    for company in grey // 4, sample.test.images[::50], 255 - grey:
        np.testing.assert_array_equal(load_images(np.vstack([grey, company]), sample)[:20], alone)


def test_a_run_gets_the_kind_of_image_that_its_model_reads():
    grey = in_grey(LEVELS)
    for features, expected in ("pixels", LEVELS["x_test"]), ("grey-ferns-16x4", grey["x_test"]):
        run = evaluate(load_dataset(grey), features, 1)
        np.testing.assert_array_equal(load_images(~grey["x_test"], like=run), expected)
    with pytest.raises(InputError, match="data set or run"):
        load_images(grey["x_test"], like=run.model)
