import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
from helpers import COURSE_FILES, assert_holds, make_arrays, write_course, zip_folder
from hypothesis import given
from hypothesis import strategies as st

from nbhelpers import InputError, load_dataset
from nbhelpers.data.builtin import DIGESTS, default_datasets
from nbhelpers.data.load import load_datasets
from nbhelpers.parse import read_images, read_labels

DIGITS = make_arrays((28, 28), n_train=6, n_test=3)
FACES = make_arrays((70, 60), n_classes=2, n_train=6, n_test=3)
SHAPES = st.tuples(st.integers(3, 12), st.integers(3, 12))


def stripped(text):
    return re.sub(" +\n", "\n", text)


ORDINARY = {
    "windows": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no final newline": lambda text: text[:-1],
    "blank lines": lambda text: text + "\n  \n\n",
    "stripped": stripped,
    "padded": lambda text: text.replace("\n", "  \n"),
    "all at once": lambda text: "\ufeff" + stripped(text).replace("\n", "\r\n"),
}


@pytest.mark.parametrize("arrays", [DIGITS, FACES], ids=["28x28", "70x60"])
@pytest.mark.parametrize("change", ORDINARY)
def test_ordinary_files_read_like_clean_ones(tmp_path, arrays, change):
    assert_holds(load_dataset(write_course(tmp_path, arrays, ORDINARY[change])), arrays)


@given(SHAPES, st.integers(0, 99), st.sampled_from(list(ORDINARY)))
def test_round_trip_at_any_size(shape, seed, change):
    arrays = make_arrays(shape, n_train=9, n_test=4, margin=seed % 2, seed=seed)
    ragged = change in ("stripped", "padded", "all at once")
    with tempfile.TemporaryDirectory() as folder:
        write_course(Path(folder), arrays, ORDINARY[change])
        assert_holds(load_dataset(folder, shape=shape), arrays)
        try:
            assert_holds(load_dataset(folder, shape=shape if ragged else None), arrays)
        except InputError as error:
            assert shape[0] != shape[1] and "--shape" in str(error)


@given(SHAPES, st.sampled_from(list(COURSE_FILES)), st.sampled_from(["lose", "repeat"]), st.data())
def test_a_lost_or_repeated_line_never_gives_a_result(shape, key, harm, data):
    def change(text):
        lines = text.splitlines(keepends=True)
        at = data.draw(st.integers(0, len(lines) - 1))
        return "".join(lines[:at] + lines[at : at + 1] * 2 * (harm == "repeat") + lines[at + 1 :])

    with tempfile.TemporaryDirectory() as folder:
        write_course(Path(folder), make_arrays(shape, n_train=9, n_test=4), change, [key])
        with pytest.raises(InputError):
            load_dataset(folder)
        with pytest.raises(InputError, match=COURSE_FILES[key]):
            load_dataset(folder, shape=shape)


@given(
    st.integers(0, 83),
    st.integers(0, 27),
    st.characters(codec="utf-8", exclude_characters=" +#\n\r\ufeff"),
)
def test_a_stray_character_is_located(line, column, character):
    at = 29 * line + column
    with tempfile.TemporaryDirectory() as folder:
        write_course(Path(folder), DIGITS, lambda t: t[:at] + character + t[at + 1 :], ["x_test"])
        with pytest.raises(InputError, match=f"testimages: line {line + 1}, column {column + 1} "):
            load_dataset(folder)


@pytest.mark.parametrize("prefix", ["", "./", "digit data\\", "数据/{x}/"])
def test_zips_endings_and_system_files(tmp_path, prefix):
    folder = write_course(tmp_path / "我的 {data}", DIGITS)
    for file, ending in zip(list(folder.iterdir()), [".txt", ".TXT", "", ".txt"], strict=True):
        file.rename(folder / (file.name.title() + ending))
    (folder / "__MACOSX").mkdir()
    for junk in ".DS_Store", "Thumbs.db", "readme.txt", "validationimages", "__MACOSX/._testimages":
        (folder / junk).write_bytes(b"\0\xff")
    assert_holds(load_dataset(folder), DIGITS)
    assert_holds(load_dataset(zip_folder(folder, prefix)), DIGITS)


@pytest.mark.parametrize(
    ("keys", "change", "message"),
    [
        (["x_test"], lambda t: t.rstrip(), "83 lines.*need 84.*blank rows were trimmed"),
        (["x_test"], lambda t: stripped(t)[1:], "83 lines.*need 84"),
        (["y_test"], lambda t: t + "1\n", "84 lines for the 4 labels in testlabels"),
        (["y_train", "y_test"], lambda t: t + "1\n", "images.*lines for the . labels"),
        (["y_train"], lambda t: t[:8], "trainingimages has 168 lines for the 4 labels"),
        (["x_train"], lambda t: t[: len(t) // 2], "trainingimages has 84 lines for the 6 labels"),
        (["y_test"], lambda t: "1\n\n" + t, "testlabels: line 2 holds ''"),
        (["y_test"], lambda t: "seven\n" + t, "line 1 holds 'seven'"),
        (["y_test"], lambda t: "", "testlabels: the file is empty"),
        (["y_test"], lambda t: "9" + t, "test class 9. has no training images"),
        (["x_test"], lambda t: "", "testimages: the file is empty"),
        (["x_test"], lambda t: " " * 28 + "#" + t[28:], "line 1 has ink in column 29"),
    ],
)
def test_broken_files_are_named(tmp_path, keys, change, message):
    with pytest.raises(InputError, match=message):
        load_dataset(write_course(tmp_path, DIGITS, change, keys))


def test_swapped_files_and_different_sizes(tmp_path):
    swapped = DIGITS | {"x_test": DIGITS["y_test"], "y_test": DIGITS["x_test"]}
    with pytest.raises(InputError, match=r"testlabels: line 1 .*not a whole number"):
        load_dataset(write_course(tmp_path, swapped))
    with pytest.raises(InputError, match=r"testimages has 210 lines.*28 rows need 84"):
        load_dataset(write_course(tmp_path, DIGITS | {"x_test": FACES["x_test"]}))


@pytest.mark.parametrize("keys", [COURSE_FILES, ["x_train"]])
def test_ragged_files_of_another_size_need_a_shape(tmp_path, keys):
    with pytest.raises(InputError, match="--shape"):
        load_dataset(write_course(tmp_path, make_arrays(), stripped, keys))


def test_a_link_that_leads_back_up_is_not_followed(tmp_path, monkeypatch):
    (write_course(tmp_path / "own", DIGITS) / "loop").symlink_to(tmp_path)
    monkeypatch.chdir(tmp_path / "own")
    assert_holds(load_dataset(".."), DIGITS)


def test_missing_ambiguous_truncated_and_unknown(tmp_path, toy_folder):
    archive = zip_folder(toy_folder)
    archive.write_bytes(archive.read_bytes()[:-40])
    write_course(tmp_path / "second", DIGITS)
    (toy_folder / "testlabels").unlink()
    (tmp_path / "empty").mkdir()
    for path, message in [
        (archive, r"toy\.zip.*cut short"),
        (tmp_path, "two files could be"),
        (toy_folder, "no test labels"),
        (toy_folder / "testimages", "no training images"),
        (tmp_path / "empty", "unknown format"),
        (tmp_path / "nowhere", "digits, faces, sample or a path"),
    ]:
        with pytest.raises(InputError, match=message):
            load_dataset(path)


def test_a_named_data_set_never_falls_back(tmp_path, monkeypatch):
    monkeypatch.setenv("NBHELPERS_DATA", str(tmp_path))
    assert default_datasets() == ["sample"]
    with pytest.raises(InputError, match="nbhelpers download"):
        load_dataset("digits")
    write_course(tmp_path / "digitdata", DIGITS)
    assert default_datasets() == ["digits"]
    assert_holds(load_dataset("digits"), DIGITS)
    changed = DIGITS | {"y_test": np.roll(DIGITS["y_test"], 1)}
    write_course(tmp_path / "digitdata", changed)
    assert_holds(load_dataset("digits"), changed)


def test_the_sample_is_split_evenly(sample):
    assert sample.class_sizes().to_numpy().tolist() == [[400, 100]] * 10
    assert load_dataset("sample").digest() == sample.digest() == "86cd3c814798fd37"


@pytest.mark.parametrize("shape", [(28, 28), (70, 60), (16, 16)])
@pytest.mark.parametrize("keys", [["x_train", "x_test"], ["y_train", "y_test"]])
def test_files_cut_short_by_the_same_factor_are_refused(tmp_path, shape, keys):
    arrays = make_arrays(shape, n_train=12, n_test=6)
    with pytest.raises(InputError, match=r"labels are cut short.*--shape"):
        load_dataset(write_course(tmp_path, arrays, lambda text: text[: len(text) // 2], keys))


def test_a_size_that_is_in_doubt_can_be_stated(tmp_path):
    flat = make_arrays((14, 28))
    assert_holds(load_dataset(write_course(tmp_path, flat), shape=(14, 28)), flat)


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        (str.rstrip, "trimmed from the end, add 1"),
        (lambda text: text + " " * 28, "remove the last 1"),
    ],
)
def test_only_the_checksum_allows_an_end_to_be_mended(tmp_path, monkeypatch, change, advice):
    digest = load_dataset(write_course(tmp_path, DIGITS)).digest()
    write_course(tmp_path, DIGITS, change, ["x_train", "x_test"])
    with pytest.raises(InputError, match=advice):
        load_dataset(tmp_path)
    monkeypatch.setitem(DIGESTS, digest, "digits")
    assert_holds(load_dataset(tmp_path), DIGITS)
    write_course(tmp_path, DIGITS, lambda text: text[29:], ["x_test"])
    with pytest.raises(InputError, match=r"83 lines.*need 84"):
        load_dataset(tmp_path)


@pytest.mark.parametrize("prefix", ["", "data/"])
def test_an_archive_of_two_data_sets(tmp_path, monkeypatch, prefix):
    write_course(tmp_path / "data/digitdata", DIGITS)
    (write_course(tmp_path / "data/facedata", FACES) / "facedatavalidation").write_text("#")
    (tmp_path / "data/pacman.pkl").write_text("unrelated")
    archive = zip_folder(tmp_path / "data", prefix)
    for data, arrays in zip(load_datasets(archive), [DIGITS, FACES], strict=True):
        assert_holds(data, arrays)
    assert_holds(load_dataset(archive / "facedata"), FACES)
    with pytest.raises(InputError, match=r"2 data sets.*data\.zip.*digitdata and .*facedata"):
        load_dataset(archive)
    for variable in archive, tmp_path:
        monkeypatch.setenv("NBHELPERS_DATA", str(variable))
        assert_holds(load_dataset("faces"), FACES)


def test_a_name_that_is_also_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NBHELPERS_DATA", str(write_course(tmp_path / "digitdata", DIGITS).parent))
    Path("digits").mkdir()
    assert_holds(load_dataset("digits"), DIGITS)
    write_course(Path("digits"), DIGITS)
    assert_holds(load_dataset("digits"), DIGITS)
    write_course(Path("digits"), FACES)
    assert_holds(load_dataset("./digits"), FACES)
    with pytest.raises(InputError, match=r"built-in digits and .*\./digits"):
        load_dataset("digits")
    with pytest.raises(InputError, match=f"'digit' in {re.escape(str(Path.cwd()))}"):
        load_dataset("digit")


@pytest.mark.parametrize("name", ["toy/testimages", "toy.zip", "toy.csv"])
def test_a_git_lfs_pointer_is_named(tmp_path, toy_folder, name):
    (tmp_path / name).write_text("version https://git-lfs.github.com/spec/v1\nsize 812000\n")
    with pytest.raises(InputError, match="a Git LFS pointer"):
        load_dataset(tmp_path / name.split("/")[0])


def test_a_zip_compression_that_python_lacks_is_named(toy_folder):
    archive = zip_folder(toy_folder)
    deflate64 = re.sub(rb"(?s)(PK\x01\x02.{6})\x08", b"\\1\x09", archive.read_bytes())
    archive.write_bytes(deflate64)
    with pytest.raises(InputError, match="Python lacks this kind of zip compression"):
        load_dataset(archive)


@pytest.mark.parametrize(
    ("shape", "share"), [((14, 14), 1 / 2), ((9, 8), 1 / 2), ((20, 20), 4 / 5), ((6, 6), 2 / 3)]
)
def test_small_images_that_lost_labels_need_a_shape(tmp_path, shape, share):
    arrays = make_arrays(shape, n_train=60, n_test=30)
    fewer = {key: arrays[key][: round(share * len(arrays[key]))] for key in ("y_train", "y_test")}
    with pytest.raises(InputError, match="--shape"):
        load_dataset(write_course(tmp_path, arrays | fewer))


@pytest.mark.parametrize("change", ["\n{}".format, "{}\n".format])
def test_stripped_files_have_no_line_to_spare(tmp_path, change):
    write_course(tmp_path, DIGITS, lambda text: change(stripped(text)), ["x_train"])
    with pytest.raises(InputError, match=r"169 lines for the 6 labels .* need 168"):
        load_dataset(tmp_path)


@pytest.mark.parametrize("change", ORDINARY)
def test_the_parser_alone(tmp_path, change):
    write_course(tmp_path, FACES, ORDINARY[change])
    images = read_images(tmp_path / "testimages", (70, 60))
    np.testing.assert_array_equal(images, FACES["x_test"], strict=True)
    np.testing.assert_array_equal(read_labels(tmp_path / "testlabels"), FACES["y_test"])
    with pytest.raises(InputError, match="210 lines do not make whole images of 28 rows"):
        read_images(tmp_path / "testimages", (28, 28))
