"""Input past a limit is refused before it is unpacked into memory."""

import gzip
import re
import struct
import tracemalloc
import zipfile

import numpy as np
import pytest
from helpers import in_grey, make_arrays, write_course, write_idx
from PIL import Image

from nbhelpers import InputError, load_dataset


def idx_claiming(*shape):
    def make(folder):
        file = next(write_idx(folder, in_grey(make_arrays()), zipped=True).glob("train-images*"))
        header = gzip.compress(struct.pack(">HBB3I", 0, 8, 3, *shape))
        file.write_bytes(header + gzip.compress(bytes(2**24)) * 80)
        return folder

    return make


def huge_zip(folder):
    with zipfile.ZipFile(folder / "a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in "traininglabels", "testlabels", "testimages":
            archive.writestr(name, "1\n")
        with archive.open("trainingimages", "w") as member:
            for _ in range(65):
                member.write(b" " * 2**24)
    return folder / "a.zip"


def huge_npz(folder):
    np.savez_compressed(
        folder / "a.npz", **make_arrays() | {"x_train": np.zeros((200, 1000, 1000), "u1")}
    )
    return folder / "a.npz"


def huge_picture(folder):
    for name in "ab":
        (folder / name).mkdir()
        Image.new("1", (13000, 13000)).save(folder / name / "0.png")
    return folder


def many_labels(folder):
    return write_course(folder, make_arrays(), lambda _: "1\n" * 2_000_001, ["y_train"])


def packed(name, block, times):
    def make(folder):
        (folder / name).write_bytes(gzip.compress(block, 1) * times)
        return folder / name

    return make


def many_classes(folder):
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        for label in range(1001):
            archive.writestr(f"{label}/a.png", "never decoded")
    return folder / "a.zip"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (idx_claiming(10, 60_000, 60_000), "limit is 1 to 512 a side"),
        (idx_claiming(2**31, 2, 2), "limit of 2,000,000 images"),
        (idx_claiming(10**6, 100, 100), "(1 GiB)"),
        (idx_claiming(60, 9, 8), "promises 4,320 bytes, but it has more"),
        (huge_zip, "(1 GiB)"),
        (huge_npz, "limit is 1 to 512 a side"),
        (huge_picture, "limit is 1 to 512 a side. --shape"),
        (many_classes, "needs 2 to 1,000 classes; has 1,001"),
        (packed("long.csv.gz", b"1,0,0,0,9\n" * 10**6, 30), "limit of 2,000,000 lines"),
        (packed("wide.csv.gz", b"0," * 2**22, 30), "limit is 1 to 512 a side"),
        (packed("large.csv.gz", (b"0," * 2**16 + b"1\n") * 128, 65), "(1 GiB)"),
        (packed("bits.txt.gz", (b"01" * 300 + b"\n") * 600 + b"1\n", 500), "1 to 512 a side"),
        (many_labels, "limit of 2,000,000 lines"),
    ],
)
def test_refused_in_little_memory(tmp_path, make, message):
    source = make(tmp_path)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=re.escape(message)):
            load_dataset(source)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 100 * 2**20
