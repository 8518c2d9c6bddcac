import json
import os

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from helpers import assert_holds, in_grey, make_arrays, write_idx, zip_folder

from nbhelpers import InputError, load_dataset, load_images
from nbhelpers.data import cache

LEVELS = make_arrays()
GREY = in_grey(LEVELS)


def changed(change, arrays=GREY):
    return {key: change(array) if key[0] == "x" else array for key, array in arrays.items()}


@pytest.mark.parametrize(
    "change",
    [
        np.asfortranarray,
        lambda x: x.astype(">i4"),
        lambda x: x.astype(float),
        lambda x: x / 255,
        lambda x: (x / 255).astype(np.float16),
        lambda x: x[..., None],
        lambda x: 255 - x,
    ],
)
def test_grey_values_in_any_form(tmp_path, change):
    assert_holds(load_dataset(changed(change)), LEVELS)
    np.savez_compressed(tmp_path / "a.npz", **changed(change))
    assert_holds(load_dataset(tmp_path / "a.npz"), LEVELS)


def test_booleans_flat_rows_and_thresholds():
    assert_holds(
        load_dataset(changed(lambda x: x > 0)), changed(lambda x: 2 * (x > 0).astype("u1"))
    )
    assert_holds(load_dataset(changed(lambda x: x.reshape(len(x), -1)), shape=(9, 8)), LEVELS)
    edges = np.pad([[[0, 19, 20, 191, 192, 255]]] * 2, [(0, 0), (1, 1), (1, 1)])
    for x in edges, edges / 255:
        arrays = {"x_train": x, "x_test": x, "y_train": ["a", "b"], "y_test": ["a", "a"]}
        for thresholds, levels in (None, [0, 0, 1, 1, 2, 2]), ((1, 255), [0, 1, 1, 1, 1, 2]):
            data = load_dataset(arrays, thresholds=thresholds)
            assert data.test.images[0, 1, 1:-1].tolist() == levels


@pytest.mark.parametrize("zipped", [False, True])
def test_idx(tmp_path, zipped):
    folder = write_idx(tmp_path / "idx", GREY, zipped)
    assert_holds(load_dataset(folder), LEVELS)
    assert_holds(load_dataset(zip_folder(folder, "mnist/")), LEVELS)
    assert_holds(load_dataset(write_idx(folder, GREY, not zipped)), LEVELS)  # both forms at once


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("keep", [0, 3, 9, -5])
def test_a_truncated_idx_file_is_named(tmp_path, zipped, keep):
    file = next(write_idx(tmp_path, GREY, zipped).glob("t10k-images*"))
    file.write_bytes(file.read_bytes()[:keep])
    with pytest.raises(InputError, match=file.name):
        load_dataset(tmp_path)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"y_test": GREY["y_test"][1:]}, "24 images, but .*y_test.* has 23 labels"),
        ({"x_test": GREY["y_test"], "y_test": GREY["x_test"]}, "swapped"),
        ({"x_test": GREY["x_test"][:, 1:]}, "differ in size"),
        ({"x_test": np.stack([GREY["x_test"]] * 4, axis=3)}, "expected grey or RGB"),
        ({"x_test": GREY["x_test"] / 255}, "from 0 to 255, but .* to 1"),
        ({"x_test": GREY["x_test"] * np.nan}, "found nan"),
        ({"x_test": GREY["x_test"] - 255.0}, "x_test.* from -255 to 0"),
        ({"y_test": GREY["y_test"] + 0.5}, "whole number or a name"),
        ({"y_test": GREY["y_test"] * np.nan}, "label at index 0 is missing"),
        ({"y_test": np.eye(3)[GREY["y_test"]]}, "y_test.*one-hot.*argmax"),
        ({"y_train": 0 * GREY["y_train"]}, "needs 2 to"),
    ],
)
def test_broken_arrays_are_named(tmp_path, wrong, message):
    np.savez(tmp_path / "a.npz", **GREY | wrong)
    for source in GREY | wrong, tmp_path / "a.npz":
        with pytest.raises(InputError, match=message):
            load_dataset(source)


def test_nothing_is_unpickled(tmp_path):
    np.savez(tmp_path / "a.npz", **GREY | {"y_test": GREY["y_test"].astype(object)})
    with pytest.raises(InputError, match=r"y_test.*pickled"):
        load_dataset(tmp_path / "a.npz")


def test_class_names_survive_the_cache():
    data = load_dataset(GREY, class_names=np.array(["一", "b", "c"]))
    again = load_dataset(cache.store(data))
    assert_holds(again, LEVELS)
    assert again.class_names == ["一", "b", "c"]
    with pytest.raises(InputError, match="3 classes need as many"):
        load_dataset(GREY, class_names=["a", "b"])


def test_idx_files_that_a_browser_unpacked_but_did_not_rename(tmp_path):
    for file in list(write_idx(tmp_path, GREY).iterdir()):
        file.rename(f"{file}.gz")
    assert_holds(load_dataset(tmp_path), LEVELS)


def test_tinted_paper_is_not_ink():
    assert_holds(load_dataset(changed(lambda x: (~x * 0.88).astype(np.uint8))), LEVELS)


@pytest.mark.parametrize(
    "keys",
    [
        "X_train Y_train X_test Y_test",
        "trainX trainY testX testY",
        "train_images train_labels val_images val_labels",
        "kmnist-train-imgs kmnist-train-labels kmnist-test-imgs kmnist-test-labels",
    ],
)
def test_usual_spellings(tmp_path, keys):
    arrays = dict(zip(keys.split(), GREY.values(), strict=True))
    assert_holds(load_dataset(arrays), LEVELS)
    (folder := tmp_path / "four").mkdir()
    for key, array in arrays.items():
        np.savez(folder / key, array)
    assert_holds(load_dataset(folder), LEVELS)
    assert_holds(load_dataset(zip_folder(folder)), LEVELS)


def test_arrays_without_a_split(tmp_path):
    square = in_grey(make_arrays((8, 8)))
    x, y = square["x_train"], square["y_train"]
    np.savez(tmp_path / "two.npz", x, y)
    bunch = {"data": x.reshape(60, 64), "target": y, "images": x, "target_names": [0, 1, 2]}
    sources = (x, y), (bunch["data"], list(y)), {"y": y, "X": x}, bunch, tmp_path / "two.npz"
    assert len({load_dataset(source).digest() for source in sources}) == 1
    assert load_dataset((x, y)).class_sizes().to_numpy().tolist() == [[16, 4]] * 3


def test_copies_stay_on_one_side_or_are_counted():
    x, y = GREY["x_train"], GREY["y_train"]
    data = load_dataset((np.concatenate([x, x]), np.concatenate([y, y])))
    assert (len(data.test), data.shared_images()) == (24, 0)
    leaky = GREY | {"x_test": np.concatenate([x[:5], GREY["x_test"][5:]])}
    assert load_dataset(leaky).shared_images() == 5


def test_emnist_is_turned_upright(tmp_path):
    for file in list(write_idx(tmp_path, changed(lambda x: x.transpose(0, 2, 1))).iterdir()):
        file.rename(tmp_path / f"emnist-letters-{file.name}")
    assert_holds(load_dataset(tmp_path), LEVELS)


@pytest.mark.parametrize("stem", ["", "class "])
def test_class_names_follow_numbered_labels(stem):
    labels = np.array([f"{stem}{n}" for n in (2, 9, 10)])
    arrays = GREY | {key: labels[GREY[key]] for key in ("y_train", "y_test")}
    data = load_dataset(arrays, class_names=["two", "nine", "ten"])
    names = dict(zip(map(str, data.classes), data.class_names, strict=True))
    assert [names[label] for label in labels] == ["two", "nine", "ten"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_their_owner_may_read_the_cached_images():
    key = cache.store(load_dataset(GREY)).removeprefix(cache.PREFIX)
    assert (cache.cache_folder() / f"{key}.npz").stat().st_mode & 0o077 == 0


def test_the_cache_is_written_once_and_mended_if_cut_short():
    name = cache.store(data := load_dataset(GREY, class_names="xyz"))
    file = cache.cache_folder() / f"{name.removeprefix(cache.PREFIX)}.npz"
    before = file.stat().st_ino
    assert (cache.store(data), file.stat().st_ino) == (name, before)
    file.write_bytes(file.read_bytes()[:99])
    assert_holds(load_dataset(cache.store(data)), LEVELS)


def test_two_pairs_as_keras_gives_them():
    levels = make_arrays()
    x_train, y_train, x_test, y_test = in_grey(levels).values()
    assert_holds(load_dataset(((x_train, y_train), (x_test, y_test))), levels)


def test_the_grey_is_kept_and_is_part_of_the_identity():
    data = load_dataset(GREY)
    np.testing.assert_array_equal(data.train.grey, GREY["x_train"], strict=True)
    other = load_dataset(changed(lambda x: np.where(x == 100, 90, x)))
    assert other.digest() == data.digest() and other.identity() != data.identity()
    again = load_dataset(cache.store(data))
    np.testing.assert_array_equal(again.test.grey, GREY["x_test"])
    assert again.identity() == data.identity() and again.input_format == data.input_format


def test_one_number_is_the_side_of_a_square():
    assert load_dataset(in_grey(make_arrays((8, 8))), shape=8).shape == (8, 8)
    for shape in "8x8", (8,), 8.5:
        with pytest.raises(InputError, match="rows, columns"):
            load_dataset(GREY, shape=shape)


@pytest.mark.parametrize(
    "reading", [None, [[169, 200], [0, 255], [20, 192], True, False, 1.8, True]]
)
def test_what_earlier_versions_cached_opens(reading):
    """Their files, as they wrote them: 0.1 stored no reading, and 0.2 a list."""
    description = {"name": "old", "names": [], "kind": "", "credit": "", "notes": ["A note."]}
    description |= {"reading": reading, "random_split": False} if reading else {}
    cache.cache_folder().mkdir(exist_ok=True)
    np.savez(cache.cache_folder() / "old.npz", json.dumps(description), *LEVELS.values())
    data = load_dataset("cache:old")
    assert_holds(data, LEVELS)
    assert data.notes == ("A note.",)
    new = np.uint8(200 - 0.43 * GREY["x_test"]) if reading else GREY["x_test"]
    np.testing.assert_array_equal(load_images(new, like=data), LEVELS["x_test"])


MATLAB = {
    "a row each": lambda x: x.transpose(0, 2, 1).reshape(len(x), -1) / 255,
    "a column each": lambda x: x.transpose(2, 1, 0).reshape(-1, len(x)),
    "images last": lambda x: x.transpose(1, 2, 0),
    "colour": lambda x: np.stack([x.transpose(1, 2, 0)] * 3, axis=2),
}


@pytest.mark.parametrize("form", MATLAB)
def test_matlab(tmp_path, form):
    scipy.io.savemat(tmp_path / "a.mat", changed(MATLAB[form]), do_compression=True)
    data = load_dataset(tmp_path / "a.mat", shape=(9, 8))
    assert_holds(data, LEVELS)
    assert any("down each image's columns" in note for note in data.notes) == (
        form not in ("images last", "colour")
    )
    (folder := tmp_path / "two").mkdir()
    for split in "train", "test":
        own = {"X": MATLAB[form](GREY[f"x_{split}"]), "y": GREY[f"y_{split}"][:, None]}
        scipy.io.savemat(folder / f"{split}_9x8.mat", own)
    assert_holds(load_dataset(zip_folder(folder), shape=(9, 8)), LEVELS)
    with pytest.raises(InputError, match="not read from MATLAB"):
        load_images(folder / "test_9x8.mat", data)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda file: file.write_bytes(b"MATLAB 7.3".ljust(124) + b"\0\2IM"), "HDF5.*'-v7'"),
        (lambda file: file.write_bytes(b"MATLAB"), "cannot be read"),
        (lambda file: scipy.io.savemat(file, {"X": scipy.sparse.eye_array(4)}), "two full"),
        (lambda file: scipy.io.savemat(file, {"data": GREY}), "a struct"),
    ],
)
def test_other_matlab_files_are_named(tmp_path, write, message):
    write(tmp_path / "a.mat")
    with pytest.raises(InputError, match=message):
        load_dataset(tmp_path)


@pytest.mark.parametrize("kind", [str, object])
def test_matlab_labels_that_are_names(tmp_path, kind):
    labels = np.array(["a", "bb", "ccc"], kind)[GREY["y_train"]]
    scipy.io.savemat(tmp_path / "a.mat", {"fea": GREY["x_train"], "gnd": labels})
    assert load_dataset(tmp_path / "a.mat").class_names == ["a", "bb", "ccc"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.parquet", b"PAR1", "a Parquet table.*read_parquet"),
        ("a.arff", b"@relation a", "an ARFF table.*loadarff"),
        ("a.h5", b"\x89HDF", "an HDF5 file.*h5py"),
        ("cats/a.heic", b"\0", "a HEIC photo.*JPEG"),
        ("cats/a.avif", b"\0", "an AVIF picture.*JPEG"),
        ("a.tar.gz", b"\0", "an archive. Unpack"),
    ],
)
def test_other_formats_are_named_with_their_conversion(tmp_path, toy, name, content, message):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(content)
    for load in load_dataset, lambda path: load_images(path, like=toy):
        with pytest.raises(InputError, match=message):
            load(tmp_path)


def test_two_matlab_files_with_the_same_variables_are_rivals(tmp_path):
    for name, split in ("a", "train"), ("b", "test"):
        own = {"X": GREY[f"x_{split}"], "y": GREY[f"y_{split}"]}
        scipy.io.savemat(tmp_path / f"{name}.mat", own)
    with pytest.raises(InputError, match=r"could be the images: a\.mat/X and b\.mat/X"):
        load_dataset(tmp_path)


@pytest.mark.parametrize("channels_first", [False, True])
def test_red_green_and_blue_become_their_greys(channels_first):
    rgb = np.zeros((2, 4, 6, 3), np.uint8)
    rgb[:, 1, 1:5] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]]
    x = np.moveaxis(rgb, 3, 1) if channels_first else rgb
    data = load_dataset({"x_train": x, "y_train": [0, 1], "x_test": x, "y_test": [0, 1]})
    assert data.test.grey[0, 1].tolist() == [0, 76, 150, 29, 255, 0]
