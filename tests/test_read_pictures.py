import shutil
import struct
import zipfile

import numpy as np
import pandas as pd
import pytest
from helpers import GREYS, assert_holds, make_arrays, zip_folder
from PIL import Image, ImageOps

from nbhelpers import InputError, load_dataset, load_images
from nbhelpers.data import cache
from nbhelpers.data.new import read_each

LEVELS = make_arrays(n_train=15, n_test=6)
LEVELS = {key: array[LEVELS[f"y{key[1:]}"].argsort(kind="stable")] for key, array in LEVELS.items()}


def with_alpha(grey, alpha):
    return Image.fromarray(np.dstack(np.broadcast_arrays(grey, alpha)).astype(np.uint8))


LOOKS = {
    "white on black": Image.fromarray,
    "black on white": lambda ink: Image.fromarray(~ink).convert("RGB"),
    "black on transparent": lambda ink: with_alpha(0, ink).convert("RGBA"),
    "white on transparent": lambda ink: with_alpha(255, ink),
    "opaque dark on transparent": lambda ink: with_alpha(~ink * (ink > 0), 255 * (ink > 0)),
    "on tinted paper": lambda ink: Image.fromarray((~ink * 0.88).astype(np.uint8)),
    "palette": lambda ink: Image.fromarray(ink).convert("P"),
    "16 bits": lambda ink: Image.fromarray(ink.astype(np.uint16) * 257),
}


def write(
    folder, look=Image.fromarray, names="012", splits=("train", "test"), ending=".png", **options
):
    for split, subfolder in zip(("train", "test"), splits, strict=True):
        for i, (image, y) in enumerate(
            zip(LEVELS[f"x_{split}"], LEVELS[f"y_{split}"], strict=True)
        ):
            path = folder / subfolder / names[y] / f"{split}{i:02}{ending}"
            path.parent.mkdir(parents=True, exist_ok=True)
            look(GREYS[image]).save(path, **options)
    return folder


@pytest.mark.parametrize("look", LOOKS)
def test_every_look_gives_the_same_levels(tmp_path, look):
    assert_holds(load_dataset(write(tmp_path, LOOKS[look])), LEVELS)


def test_turned_jpegs_in_a_zip_with_system_files(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # to be shown a quarter turn clockwise
    look = lambda ink: Image.fromarray(np.rot90(~ink))  # noqa: E731
    folder = write(
        tmp_path / "p", look, splits=("Train", "Test"), ending=".JPG", quality=100, exif=exif
    )
    for junk in ".DS_Store", "Train/0/._train00.JPG", "Train/0/Thumbs.db":
        (folder / junk).write_bytes(b"\0")
    data = load_dataset(zip_folder(folder, "pictures/"))
    assert_holds(data, LEVELS)
    assert "inverted" in data.notes[0]


def test_without_train_and_test_the_seed_splits_each_class(tmp_path):
    write(tmp_path, names=["cat", "dog", "猫"], splits=("", ""))
    first, again, other = (load_dataset(tmp_path, seed=seed) for seed in (0, 0, 1))
    assert first.class_names == ["cat", "dog", "猫"]
    assert first.class_sizes().to_numpy().tolist() == [[6, 1]] * 3
    assert first.digest() == again.digest() != other.digest()


def test_sizes_must_agree_unless_resized(tmp_path):
    path = write(tmp_path) / "test/1/test02.png"
    Image.open(path).resize((16, 18), Image.Resampling.NEAREST).save(path)
    with pytest.raises(InputError, match=r"test02\.png: 18×16 pixels.*--shape"):
        load_dataset(tmp_path)
    assert_holds(load_dataset(tmp_path, shape=(9, 8)), LEVELS)


@pytest.mark.parametrize("keep", [0, 20, 60])
def test_a_broken_picture_is_named(tmp_path, keep):
    path = write(tmp_path) / "test/1/test02.png"
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(InputError, match=r"test02\.png: cannot be read"):
        load_dataset(tmp_path)


def test_a_picture_outside_the_classes_is_named(tmp_path):
    (write(tmp_path) / "test/1/test02.png").rename(tmp_path / "test/loose.png")
    with pytest.raises(InputError, match=r"loose\.png: out of place"):
        load_dataset(tmp_path)


def test_a_flat_test_folder_beside_the_classes_is_no_class(tmp_path):
    (write(tmp_path) / "test/1").rename(tmp_path / "train/Test")
    with pytest.raises(InputError, match=r"Test.*out of place"):
        load_dataset(tmp_path / "train")


def test_train_and_test_are_not_taken_for_classes(tmp_path):
    with pytest.raises(InputError, match="train/CLASS/"):
        load_dataset(write(tmp_path, names=["", "", ""]))


@pytest.mark.parametrize("name", ["val", "Valid", "validation"])
def test_validation_pictures_are_the_test_set_unless_there_is_one(tmp_path, name):
    assert_holds(load_dataset(write(tmp_path, splits=("train", name))), LEVELS)
    data = load_dataset(write(tmp_path))
    assert_holds(data, LEVELS)
    assert f"6 in {name}/ (" in data.notes[0]


@pytest.mark.parametrize(("ending", "options"), [(".pgm", {}), (".jfif", {"quality": 100})])
def test_less_usual_endings(tmp_path, ending, options):
    assert_holds(load_dataset(write(tmp_path, ending=ending, **options)), LEVELS)


def test_unread_files_are_named_and_no_class_vanishes(tmp_path):
    (write(tmp_path) / "train/0/a.heic").write_text("photo")
    (tmp_path / "train.csv").write_text("file,label\n")
    [note] = load_dataset(tmp_path).notes
    assert "1 in train/0/ (.heic is not read)" in note
    (tmp_path / "train/3").mkdir()
    (tmp_path / "train/3/a.heic").write_text("photo")
    with pytest.raises(InputError, match=r"a\.heic.*class would vanish"):
        load_dataset(tmp_path)


def test_pictures_without_class_folders(tmp_path):
    (write(tmp_path, names=["", "", ""], splits=("", "")) / "labels.csv").write_text("a,b\n")
    with pytest.raises(InputError, match="a folder for each class"):
        load_dataset(tmp_path)


def test_file_names_survive_slicing_and_the_cache(tmp_path):
    data = load_dataset(write(tmp_path, LOOKS["on tinted paper"]))
    again = load_dataset(cache.store(data))
    assert again.test[2:4].files.tolist() == ["test/1/test02.png", "test/1/test03.png"]
    assert again.preprocessing.inverted


def test_folders_with_similar_names_stay_apart(tmp_path):
    write(tmp_path, lambda ink: Image.fromarray(ink[::-1]), splits=("train_old", "test_rotated"))
    data = load_dataset(write(tmp_path))
    assert_holds(data, LEVELS)
    assert "15 in train_old/" in data.notes[0] and "6 in test_rotated/" in data.notes[0]


def test_split_folders_need_exact_names_and_no_rival(tmp_path):
    with pytest.raises(InputError, match="train/CLASS/ and test/CLASS/"):
        load_dataset(write(tmp_path, splits=("seg_train", "seg_test")))
    write(tmp_path, splits=("train", "val"))
    with pytest.raises(InputError, match="val and valid could each be the validation set"):
        load_dataset(write(tmp_path, splits=("train", "valid")))


def test_a_folder_in_an_archive_is_the_one_that_is_named(tmp_path):
    write(tmp_path / "z/new")
    write(tmp_path / "z/old/new", names="abc")
    assert_holds(load_dataset(zip_folder(tmp_path / "z") / "new"), LEVELS)
    assert_holds(load_dataset(zip_folder(tmp_path / "z", "all/") / "new"), LEVELS)


def test_every_page_of_a_tiff_is_an_image(tmp_path):
    for split in "train", "test":
        for label in range(3):
            own = GREYS[LEVELS[f"x_{split}"][LEVELS[f"y_{split}"] == label]]
            first, *rest = map(Image.fromarray, own)
            (tmp_path / split / str(label)).mkdir(parents=True)
            first.save(tmp_path / f"{split}/{label}/a.tif", save_all=True, append_images=rest)
    data = load_dataset(tmp_path)
    assert_holds(data, LEVELS)
    assert data.test.files[:2].tolist() == ["test/0/a.tif:1", "test/0/a.tif:2"]
    np.testing.assert_array_equal(load_images(tmp_path / "test", like=data), LEVELS["x_test"])
    first.save(tmp_path / "a.gif", save_all=True, append_images=rest)
    with pytest.raises(InputError, match=r"a\.gif: an animation"):
        load_images(tmp_path / "a.gif", like=data)


@pytest.mark.parametrize("ending", [".png", ".tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_are_turned_as_pillow_shows_them(tmp_path, orientation, ending):
    (exif := Image.Exif())[0x0112] = orientation
    for name in f"a{ending}", "b.png":
        Image.fromarray(GREYS[LEVELS["x_test"][0]]).save(tmp_path / name, exif=exif)
    [seen] = read_each(tmp_path / f"a{ending}", load_dataset(LEVELS).input_format)
    with Image.open(tmp_path / "b.png") as picture:
        np.testing.assert_array_equal(seen.stored, ImageOps.exif_transpose(picture))


def test_a_mistyped_exif_tag_does_no_harm(tmp_path):
    turned = struct.pack("<HHIHH", 0x0112, 3, 1, 6, 0)
    resolution_as_text = struct.pack("<HHI4s", 0x011A, 2, 4, b"abc")
    exif = b"Exif\0\0II*\0\x08\0\0\0\2\0" + turned + resolution_as_text + bytes(4)
    look = lambda ink: Image.fromarray(np.rot90(ink))  # noqa: E731
    assert_holds(load_dataset(write(tmp_path, look, ending=".jpg", quality=100, exif=exif)), LEVELS)


def test_a_photo_of_fifty_megapixels(tmp_path):
    small = Image.fromarray(~GREYS[LEVELS["x_test"][0]])
    small.resize((6720, 7560), Image.Resampling.NEAREST).save(tmp_path / "a.jpg")
    np.testing.assert_array_equal(load_images(tmp_path, like=LEVELS), LEVELS["x_test"][:1])


def catalogued(folder, name="{i}.png", places=("images", "images")):
    """Pictures outside class folders, and a table of them."""
    rows = []
    for split, place in zip(("train", "test"), places, strict=True):
        (folder / place).mkdir(exist_ok=True)
        for i, image in enumerate(LEVELS[f"x_{split}"], len(rows)):
            Image.fromarray(GREYS[image]).save(folder / place / f"{i}.png")
            rows.append({"file": name.format(i=i, place=place), "split": split})
    table = pd.DataFrame(rows).set_index("split")
    return table.assign(label=[*LEVELS["y_train"], *LEVELS["y_test"]])


def save_splits(table, folder, **options):
    for split, rows in table.groupby("split"):
        rows.to_csv(folder / f"{split}.csv", index=False, **options)


@pytest.mark.parametrize(
    "name", ["{i}.png", "{place}/{i}.PNG", "C:\\scans\\{place}\\{i}.png", "{i}"]
)
def test_pictures_beside_a_table_of_labels(tmp_path, name):
    save_splits(catalogued(tmp_path, name), tmp_path)
    Image.new("L", (8, 9)).save(tmp_path / "images/unlisted.png")
    data = load_dataset(zip_folder(tmp_path))
    assert_holds(data, LEVELS)
    assert data.notes[0] == "The labels are in column 'label' of train.csv."
    assert "1 in images/" in data.notes[-1]


def test_tables_of_labels_without_a_header(tmp_path):
    save_splits(catalogued(tmp_path, places=("train", "test")), tmp_path, header=False, sep=" ")
    assert_holds(load_dataset(tmp_path), LEVELS)


@pytest.mark.parametrize("name", ["{i}.png", "{i}"])
def test_row_numbers_are_not_taken_for_names(tmp_path, name):
    table = catalogued(tmp_path, name)[::-1].reset_index(drop=True)
    table.to_csv(tmp_path / "labels.csv", index=False)
    clean = load_dataset(tmp_path)
    table.to_csv(tmp_path / "labels.csv")
    assert load_dataset(tmp_path).digest() == clean.digest()


def test_a_submission_gives_no_labels(tmp_path):
    table = catalogued(tmp_path, places=("train", "test"))[["file", "label"]]
    table[:15].to_csv(tmp_path / "train.csv", index=False)
    table[15:].assign(label=0).to_csv(tmp_path / "sample_submission.csv", index=False)
    data = load_dataset(tmp_path)
    assert data.random_split and len(data.train) + len(data.test) == 15


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.replace("3.png", "lost.png"), "line 5 names 'lost.png', which is not among"),
        (lambda t: t.replace("14.png", "0.png"), "gives images/0.png a second label"),
        (lambda t: t.rename(columns={"label": "kind"}).assign(writer=1), "--label-column"),
        (lambda t: t.assign(label=["Cat"] + ["cat", "dog"] * 10), "one label is 'Cat'"),
        (lambda t: t.reset_index(), "column split. Save it as train.csv and test.csv"),
    ],
)
def test_a_faulty_table_of_labels_is_named(tmp_path, change, message):
    change(catalogued(tmp_path)).to_csv(tmp_path / "labels.csv", index=False)
    with pytest.raises(InputError, match=rf"labels\.csv: .*{message}"):
        load_dataset(tmp_path)


def test_folders_and_a_table_must_agree(tmp_path):
    table = catalogued(tmp_path, "{place}/{i}.png", places=("part1", "part2"))
    save_splits(table, tmp_path)
    with pytest.raises(InputError, match=r"differ from the folders.*--label-column label"):
        load_dataset(tmp_path)
    assert_holds(load_dataset(tmp_path, label_column="label"), LEVELS)


@pytest.mark.parametrize("copy", ["old/images", "Images"])
@pytest.mark.parametrize("home", ["", "lists"])
def test_an_exact_path_is_not_ambiguous(tmp_path, copy, home):
    (folder := tmp_path / "scans").mkdir()
    (folder / home).mkdir(exist_ok=True)
    save_splits(catalogued(folder, "images/{i}.png"), folder / home)
    with zipfile.ZipFile(zip_folder(folder, "scans/"), "a") as archive:
        archive.write(folder / "images/1.png", f"scans/{copy}/0.png")
    assert_holds(load_dataset(tmp_path / "scans.zip", label_column="label"), LEVELS)


def test_a_name_that_fits_two_pictures_is_refused(tmp_path):
    save_splits(catalogued(tmp_path), tmp_path)
    shutil.copytree(tmp_path / "images", tmp_path / "old/images")
    with pytest.raises(InputError, match=r"could be images/0\.png and old/images/0\.png"):
        load_dataset(tmp_path)
