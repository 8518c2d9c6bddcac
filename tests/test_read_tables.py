import gzip

import numpy as np
import pandas as pd
import pytest
from helpers import assert_holds, in_grey, make_arrays

from nbhelpers import InputError, load_dataset

LEVELS = make_arrays((8, 8))
GREY = in_grey(LEVELS)


def table(split):
    pixels = pd.DataFrame(GREY[f"x_{split}"].reshape(-1, 64)).add_prefix("pixel")
    return pixels.assign(label=GREY[f"y_{split}"])[["label", *pixels]]


def text(frame, **options):
    return frame.to_csv(lineterminator="\n", **{"index": False} | options)


def write(folder, form=text, names=("train.csv", "test.csv")):
    for split, name in zip(("train", "test"), names, strict=True):
        content = form(table(split)).encode()
        (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return folder


FORMS = {
    "header": text,
    "no header": lambda t: text(t, header=False),
    "label last": lambda t: text(t.iloc[:, [*range(1, 65), 0]], header=False, sep="\t"),
    "numbered columns": lambda t: text(t, header=list(range(65))),
    "row numbers": lambda t: text(t, index=True),
    "another word for label": lambda t: text(t.rename(columns={"label": "Ziffer"})),
    "columns in alphabetical order": lambda t: text(t.sort_index(axis=1)),
    "remarks": lambda t: text(t.assign(usage="public", writer="Ann")),
    "decimal commas": lambda t: text((t / 255).assign(label=t.label), sep=";", decimal=","),
    "spaces, -1 to 1": lambda t: text(
        (t / 127.5 - 1).assign(label=1.0 * t.label), sep=" ", header=False
    ).replace("\n", " \n"),
    "spreadsheet": lambda t: f"\ufeffDigits\n\n{text(t)},,,\n".replace("\n", ",\r\n"),
    "numpy's header": lambda t: "# " + text(t, sep=" "),
    "saved twice": lambda t: text(t.reset_index(names="Unnamed: 0.1"), index=True),
    "numbers that repeat": lambda t: text(t, header=["y", *(f"p{i % 40}" for i in range(64))]),
    "empty margin": lambda t: text(t.set_axis([""] * len(t)), index=True, header=False),
    "two files joined": lambda t: text(t[:9]) + text(t[9:]),
    "quoted": lambda t: text(t, quoting=1),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_data(tmp_path, form):
    assert_holds(load_dataset(write(tmp_path, FORMS[form])), LEVELS)


@pytest.mark.parametrize(
    "names",
    [
        ("a.tra", "a.tes"),
        ("zip.train.gz", "zip.test.gz"),
        ("myTrain.tsv", "my_val.txt"),
        ("TRAININGSET.CSV", "testset2.csv"),
    ],
)
def test_the_names_of_a_pair(tmp_path, names):
    (tmp_path / "readme.txt").write_text("Digits.")
    assert_holds(load_dataset(write(tmp_path, names=names)), LEVELS)


def test_a_test_file_without_labels_is_left_out(tmp_path):
    (write(tmp_path) / "test.csv").write_text(text(table("test").drop(columns="label")))
    data = load_dataset(tmp_path)
    assert data.digest() == load_dataset(tmp_path / "train.csv").digest()
    assert "test.csv has no labels, so it was left out." in data.notes


def test_documents_beside_the_tables_change_nothing(tmp_path):
    for number in range(12):
        (tmp_path / f"figure{number}.pdf").write_bytes(b"%PDF")
    assert_holds(load_dataset(write(tmp_path)), LEVELS)


def test_a_table_of_labels_does_not_hide_that_photos_need_converting(tmp_path):
    for number in range(12):
        (tmp_path / f"{number}.heic").write_bytes(b"\0")
    (tmp_path / "labels.csv").write_text("file,label\n0.heic,cat\n1.heic,dog\n")
    with pytest.raises(InputError, match="a HEIC photo"):
        load_dataset(tmp_path)


def test_names_as_labels(tmp_path):
    names = np.resize(["zéro", "ze\u0301ro ", "two words"], 60)
    (tmp_path / "a.csv").write_text(text(table("train").assign(label=names), header=False), "utf-8")
    assert load_dataset(tmp_path).class_names == ["two words", "zéro"]


def with_line(number, change):
    lines = text(table("train")).splitlines()
    return "\n".join([*lines[: number - 1], change(lines[number - 1]), *lines[number:]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_line(61, lambda line: line[:30]), "line 61 lacks a number"),
        (with_line(55, lambda line: line + ",7"), "line 55 has more cells"),
        (with_line(9, lambda line: "#REF!" + line[1:]), "line 9 lacks a label: it holds '#REF!'"),
        (with_line(9, lambda line: line.replace(",255,", ",ink,", 1)), "'ink'"),
        (text(table("train").assign(pixel63=np.arange(60) % 4), header=False), "first column or"),
        (text(table("train").iloc[:, :-8]), "57 columns.*--shape"),
        (text(table("train").iloc[:, 1:]), "no column of labels"),
        ("", "empty"),
    ],
    ids=range(8),
)
def test_broken_tables_are_named(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=rf"a\.csv: .*{message}"):
        load_dataset(tmp_path / "a.csv")


def bitmaps(frame):
    lines = []
    for label, *pixels in frame.to_numpy():
        lines += ["".join(map(str, row)) for row in np.sign(pixels).reshape(8, 8)] + [f" {label}"]
    return "\n".join(lines)


@pytest.mark.parametrize("preamble", ["", "Handwritten digits\nentwidth = 8\n\n"])
def test_bitmaps_each_followed_by_its_label(tmp_path, preamble):
    write(tmp_path, lambda t: preamble + bitmaps(t), ("bits_train.txt", "bits_test.txt"))
    black = {key: 2 * np.sign(LEVELS[key]) for key in ("x_train", "x_test")}
    assert_holds(load_dataset(tmp_path), LEVELS | black)


@pytest.mark.parametrize("lost", [3, 8, 12, 17, -1])
def test_bitmaps_that_lost_a_line_are_refused(tmp_path, lost):
    lines = bitmaps(table("train")).split("\n")
    del lines[lost]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    with pytest.raises(InputError, match=r"a\.txt: .*label"):
        load_dataset(tmp_path)


def test_each_table_proves_where_its_labels_are(tmp_path):
    write(tmp_path, FORMS["no header"])
    (tmp_path / "test.csv").write_text(FORMS["label last"](table("test")))
    assert_holds(load_dataset(tmp_path), LEVELS)


@pytest.mark.parametrize("word", ["latest", "contest", "testament", "evaluated", "restrain"])
def test_a_word_inside_another_names_no_split(tmp_path, word):
    with pytest.raises(InputError, match=f"two files could be .*digits_{word}.csv"):
        load_dataset(write(tmp_path, names=("digits.csv", f"digits_{word}.csv")))
    (tmp_path / "digits.csv").rename(tmp_path / "digits_train.csv")
    data = load_dataset(tmp_path)
    assert data.random_split and f"Not read: digits_{word}.csv." in data.notes


def saved(folder, frame, **options):
    (folder / "a.csv").write_text(text(frame, **options), "utf-8")
    return folder / "a.csv"


@pytest.mark.parametrize(
    ("others", "chosen"),
    [
        ({"x": 1, "y": np.arange(60) % 4}, "label"),
        ({"category": np.resize(["odd", "even"], 60)}, "label"),
        ({"label2": 1, "fold1": 2}, "label"),
    ],
)
def test_the_notes_name_the_label_column(tmp_path, others, chosen):
    frame = table("train").assign(**others)
    data = load_dataset(saved(tmp_path, frame[[*others, *table("train")]]))
    assert len(data.classes) == 3
    assert data.notes[0] == f"The labels are in column {chosen!r}."
    assert all(repr(name) in data.notes[1] for name in others)


def test_a_label_column_in_doubt_is_asked_for(tmp_path):
    frame = table("train").rename(columns={"label": "Digit"}).assign(category=np.arange(60) % 2)
    with pytest.raises(InputError, match=r"'digit' and column 'category'.*--label-column"):
        load_dataset(path := saved(tmp_path, frame))
    for given, n_classes in ("digit", 3), ("first", 3), ("category", 2), ("last", 2):
        assert len(load_dataset(path, label_column=given).classes) == n_classes
    with pytest.raises(InputError, match="has no column 'digits', but column 'digit'"):
        load_dataset(path, label_column="digits")


def test_a_rare_label_does_not_lose_to_the_last_pixel(tmp_path):
    rare = (np.arange(60) % 12 == 0) * 1
    path = saved(
        tmp_path, table("train").assign(label=rare, pixel63=np.arange(60) % 4), header=False
    )
    with pytest.raises(InputError, match="--label-column first"):
        load_dataset(path)
    assert load_dataset(path, label_column="first").class_sizes().sum(axis=1).tolist() == [55, 5]


@pytest.mark.parametrize("given", ["label", "first"])
def test_a_given_column_may_be_missing_from_the_test_file(tmp_path, given):
    (write(tmp_path) / "test.csv").write_text(text(table("test").drop(columns="label")))
    assert load_dataset(tmp_path, label_column=given).random_split


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["None", "NA", "null"], ["NA", "None", "null"]),
        (["a", "A", "b"], ["A", "a", "b"]),
        (["0", "00", "0E01"], ["0", "00", "0E01"]),
        (["10"] * 29 + ["9"] * 29 + ["X"] * 2, ["10", "9", "X"]),
        (["09", "1.0e+01", "+2"], ["2", "9", "10"]),
    ],
)
@pytest.mark.parametrize("header", [True, False])
def test_labels_are_text_until_all_are_different_numbers(tmp_path, labels, classes, header):
    path = saved(tmp_path, table("train").assign(label=np.resize(labels, 60)), header=header)
    assert load_dataset(path, label_column=None if header else "first").class_names == classes


@pytest.mark.parametrize(("usual", "typo"), [("cat", "Cat"), ("cat", "cat."), ("7", "７")])
def test_a_label_that_is_once_spelled_otherwise_is_no_class(tmp_path, usual, typo):
    labels = np.resize([usual, "8"], 59).tolist()
    with pytest.raises(InputError, match=f"one label is '{typo}', and others are '{usual}'"):
        load_dataset(saved(tmp_path, table("train").assign(label=[typo, *labels])))


@pytest.mark.parametrize("word", ["Total", "Summe", ""])
def test_a_row_of_totals_is_no_class(tmp_path, word):
    frame = table("train").astype(object)
    frame.loc[60] = [word, *table("train").iloc[:, 1:].sum()]
    with pytest.raises(InputError, match=r"a\.csv: line 62 is a Total or Mean row"):
        load_dataset(saved(tmp_path, frame))


def test_a_class_may_be_called_sum(tmp_path):
    frame = table("train").assign(label=np.resize(["pi", "root", "sum"], 60))
    assert load_dataset(saved(tmp_path, frame)).class_names == ["pi", "root", "sum"]


def one_hot():
    return pd.get_dummies(table("train"), columns=["label"], dtype=int)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text(one_hot()), "one-hot.*argmax"),
        (text(one_hot(), header=False), "one-hot.*argmax"),
        ("emotion,pixels\n" + "3," + "0 17 " * 32 + "\n", "2 columns.*one text column.*split"),
        ("a,b,c,d,class\n" + "5.1,3.5,1.4,0.2,setosa\n" * 9, "expected a square image.*5 columns"),
        ("file,label\na.png,1\nb.png,2\n", "2 columns.*give their folder"),
        (text(table("train")) + "Mean" + ",9" * 64, "line 62 is a Total or Mean row"),
        (with_line(9, lambda line: line.replace(",255,", ",nan,", 1)), "line 9 .*'nan'"),
        (with_line(9, lambda line: line.replace(",255,", ',"1,020",', 1)), "thousands"),
        (with_line(9, lambda line: "0.5" + line[1:]), "0.5 is neither a whole number nor a name"),
        (
            text(
                table("train").assign(pixel0=["n/a"] + [0] * 59).iloc[:, [*range(1, 65), 0]],
                header=False,
            ),
            "line 1 .*'n/a'",
        ),
    ],
    ids=range(10),
)
def test_other_tables_are_told_what_they_are(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=rf"a\.csv: .*{message}"):
        load_dataset(tmp_path / "a.csv")


TWO_TABLES = {
    "bare": (lambda x: text(x, header=False), lambda y: text(y, header=False)),
    "headers": (text, text),
    "y": (lambda x: text(x, header=False), lambda y: text(y.rename("y"))),
    "pandas": (lambda x: text(x, index=True), lambda y: text(y.rename(None), index=True)),
    "unnamed": (text, lambda y: text(y.rename(None))),
    "numpy": (
        lambda x: text(1.0 * x, header=False, sep=" "),
        lambda y: text(1.0 * y, header=False, float_format="%e"),
    ),
}


@pytest.mark.parametrize("form", TWO_TABLES)
@pytest.mark.parametrize(
    "names",
    [
        ("X_{}.csv", "y_{}.csv"),
        ("X{}.csv", "y{}.csv"),
        ("{}.csv", "{}_labels.txt"),
        ("{}Images 60x64.csv", "{}Label 60x1.csv"),
    ],
)
def test_pixels_and_labels_in_two_tables(tmp_path, form, names):
    for split in "train", "test":
        parts = table(split).drop(columns="label"), table(split).label
        for name, as_text, part in zip(names, TWO_TABLES[form], parts, strict=True):
            (tmp_path / name.format(split)).write_text(as_text(part))
    assert_holds(load_dataset(tmp_path), LEVELS)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (lambda y: y[1:], "60 images, but .* 59 labels"),
        (lambda y: y[::-1], "Sort both alike"),
        (lambda y: pd.get_dummies(y, "is", dtype=int), "one-hot"),
    ],
)
def test_two_tables_that_do_not_match(tmp_path, labels, message):
    frame = table("train").rename_axis("id")
    frame.drop(columns="label").to_csv(tmp_path / "X.csv")
    labels(frame.label).to_csv(tmp_path / "y.csv")
    with pytest.raises(InputError, match=message):
        load_dataset(tmp_path)
