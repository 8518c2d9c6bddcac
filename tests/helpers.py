"""Small made-up data sets, and ways to write and read them."""

import gzip
import io
import os
import struct
import subprocess
import sys
import zipfile

import numpy as np
from bs4 import BeautifulSoup
from matplotlib.figure import Figure
from PIL import Image
from pypdf import PdfReader

COURSE_FILES = {
    "x_train": "trainingimages",
    "y_train": "traininglabels",
    "x_test": "testimages",
    "y_test": "testlabels",
}
GREYS = np.array([0, 100, 255], np.uint8)


def make_arrays(shape=(9, 8), n_classes=3, n_train=60, n_test=24, noise=0.42, margin=1, seed=0):
    """Noisy copies of a random pattern for each class, in levels 0 to 2, inside a blank margin."""
    rng = np.random.default_rng(seed)
    inner = [side - 2 * margin for side in shape]
    patterns = rng.choice(3, (n_classes, *inner), p=[0.5, 0.15, 0.35])
    arrays = {}
    for split, n in ("train", n_train), ("test", n_test):
        labels = rng.permutation(np.arange(n) % n_classes)
        scrambled = rng.random((n, *inner)) < 2 * noise
        images = np.where(scrambled, rng.integers(3, size=scrambled.shape), patterns[labels])
        arrays[f"x_{split}"] = np.pad(images, [(0, 0), *[(margin, margin)] * 2]).astype(np.uint8)
        arrays[f"y_{split}"] = labels
    return arrays


def in_grey(arrays):
    return {key: GREYS[array] if key[0] == "x" else array for key, array in arrays.items()}


def as_text(array):
    if array.ndim == 1:
        return "".join(f"{label}\n" for label in array)
    return "".join("".join(" +#"[v] for v in row) + "\n" for image in array for row in image)


def write_course(folder, arrays, change=str, only=COURSE_FILES):
    folder.mkdir(parents=True, exist_ok=True)
    for key, name in COURSE_FILES.items():
        text = as_text(arrays[key])
        (folder / name).write_bytes((change(text) if key in only else text).encode())
    return folder


def idx_bytes(array):
    header = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
    return header + array.astype(np.uint8).tobytes()


def write_idx(folder, arrays, zipped=False):
    folder.mkdir(exist_ok=True)
    for key, array in arrays.items():
        name = f"{'train' if 'train' in key else 't10k'}-{'images' if key[0] == 'x' else 'labels'}"
        data, path = idx_bytes(array), f"{name}-idx{array.ndim}-ubyte{'.gz' * zipped}"
        (folder / path).write_bytes(gzip.compress(data) if zipped else data)
    return folder


def zip_folder(folder, prefix=""):
    path = folder.with_name(f"{folder.name}.zip")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in folder.rglob("*"):
            archive.write(file, prefix + file.relative_to(folder).as_posix())
    return path


def assert_holds(data, arrays):
    for name, split in ("train", data.train), ("test", data.test):
        np.testing.assert_array_equal(split.images, arrays[f"x_{name}"], strict=True)
        np.testing.assert_array_equal(split.labels, arrays[f"y_{name}"])


def start(*args, env=None, **options):
    command = [sys.executable, "-m", "nbhelpers", *map(str, args)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen(command, env=os.environ | (env or {}), **pipes | options)


def finish(process):
    stdout, stderr = process.communicate(timeout=900)
    assert "Traceback" not in stderr, stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def succeed(*args, **options):
    done = finish(start(*args, **options))
    assert done.returncode == 0, done.stderr
    return done


def page(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def pdf_text(path):
    return " ".join(" ".join(sheet.extract_text() for sheet in PdfReader(path).pages).split())


def is_clipped(picture):
    """Whether anything dark touches the picture's edge."""
    dark = np.asarray(Image.open(picture).convert("L")) < 140
    return dark[[0, -1]].any() or dark[:, [0, -1]].any()


def snapshot(folder):
    files = [p for p in folder.rglob("*") if p.is_file() and "failed" not in p.parts]
    return {p.relative_to(folder): p.read_bytes() for p in files if p.name != "lock"}


def photo(levels, rng):
    """Dark ink somewhere on grainy paper, under a shadow with an edge."""
    side, (top, left) = rng.integers(50, 110), rng.integers(0, 50, 2)
    ink = Image.new("L", (200, 160))
    ink.paste(Image.fromarray(GREYS[levels]).resize((side, side)), (left, top))
    paper = 220 - 60 / (1 + np.exp((rng.integers(200) - np.arange(200)) / 4))
    grey = paper * (1 - np.asarray(ink) / 400) + rng.normal(0, 3, (160, 200))
    return Image.fromarray(grey.astype(np.uint8))


def plotted(image, colours, axes):
    figure, file = Figure(), io.BytesIO()
    figure.add_subplot().imshow(image, cmap=colours).axes.axis(axes)
    figure.savefig(file)
    return Image.open(file)
