"""Every option is used or refused, whatever the source."""

import numpy as np
import pytest
from helpers import finish, in_grey, make_arrays, start, succeed, write_course, write_idx
from PIL import Image

from nbhelpers import InputError, load_dataset, load_images
from nbhelpers.data import cache
from nbhelpers.data.load import load_datasets

LEVELS = make_arrays((8, 8))
GREY = in_grey(LEVELS)
X, Y = GREY["x_train"], GREY["y_train"]
OPTIONS = {"shape": 4, "thresholds": (120, 200), "label_column": "last", "seed": 1}


def table(folder):
    header = ",".join(["label", *(f"p{i}" for i in range(64)), "parity"])
    rows = np.column_stack([Y, X.reshape(60, 64), Y % 2])
    np.savetxt(folder / "a.csv", rows, "%d", ",", header=header, comments="")
    return folder


def pictures(folder):
    for i, (image, label) in enumerate(zip(X, Y, strict=True)):
        (folder / str(label)).mkdir(exist_ok=True)
        Image.fromarray(image).save(folder / f"{label}/{i}.png")
    return folder


SOURCES = {
    "sample": (lambda _: "sample", "thresholds seed"),
    "data set": (lambda _: load_dataset((X, Y)), ""),
    "cache": (lambda folder: cache.store(load_dataset(table(folder))), ""),
    "course": (lambda folder: write_course(folder, LEVELS), ""),
    "levels": (lambda _: LEVELS, ""),
    "arrays": (lambda _: (X, Y), "thresholds seed"),
    "idx": (lambda folder: write_idx(folder, GREY), "thresholds"),
    "table": (table, "thresholds seed label_column"),
    "pictures": (pictures, "shape thresholds seed"),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_an_option_changes_the_data_or_is_refused(tmp_path, kind):
    make, useful = SOURCES[kind]
    source = make(tmp_path)
    plain = load_dataset(source)
    assert load_dataset(source, shape=plain.shape).digest() == plain.digest()
    for name, value in OPTIONS.items():
        if name in useful.split():
            assert load_dataset(source, **{name: value}).digest() != plain.digest()
        else:
            with pytest.raises(InputError, match=f"{name}|4 rows|4×4"):
                load_dataset(source, **{name: value})


def test_one_of_several_data_sets_may_use_an_option():
    fixed, drawn = load_datasets(GREY, (X, Y), seed=1)
    assert fixed.digest() == load_dataset(GREY).digest()
    assert drawn.digest() == load_dataset((X, Y), seed=1).digest()
    with pytest.raises(InputError, match=r"--seed.* has no effect"):
        load_datasets(GREY, LEVELS, seed=1)


def test_new_images_have_a_label_column_only_in_a_table(tmp_path):
    for source in X, pictures(tmp_path):
        with pytest.raises(InputError, match=r"label_column .* has no effect"):
            load_images(source, like=GREY, label_column="first")


def test_predict_needs_one_table_for_its_label_column(tmp_path):
    course = write_course(tmp_path / "course", LEVELS)
    options = "--dataset", course, "--features", "pixels", "--label-column", "label"
    assert len(succeed("predict", table(tmp_path) / "a.csv", *options).stdout.splitlines()) == 61
    assert "has no effect" in finish(start("predict", course / "testimages", *options)).stderr
