"""Converted copies of users' data sets, which notebooks name in place of a path."""

import json
import os
import zipfile
from dataclasses import asdict
from pathlib import Path

import numpy as np
import platformdirs

from ..errors import refusing
from ..writing import whole_file
from .dataset import Dataset, Split
from .preprocessing import Preprocessing, with_tuples

PREFIX = "cache:"
OWNER_ONLY = 0o600  # the images may be private


def cache_folder() -> Path:
    folder = os.environ.get("NBHELPERS_CACHE") or platformdirs.user_cache_dir("nbhelpers")
    return Path(folder).absolute()


def store(data: Dataset) -> str:
    """Keep the data set, and return a name that load_dataset accepts."""
    key = data.identity()
    path = cache_folder() / f"{key}.npz"
    if zipfile.is_zipfile(path):
        return PREFIX + key
    described = data.description()
    del described["preprocessing"]
    description = json.dumps(described | {"reading": asdict(data.preprocessing)})
    train, test = data.train, data.test
    arrays = [train.images, train.labels, test.images, test.labels]
    arrays += [split.files for split in (train, test) if split.files is not None]
    splits = {"train_grey": train, "test_grey": test}
    greys: dict = {name: split.grey for name, split in splits.items() if split.has_grey}
    with whole_file(path, OWNER_ONLY) as file:
        np.savez(file, description, *arrays, **greys)
    return PREFIX + key


def fetch(key: str) -> Dataset:
    advice = "Name its files instead, or run `nbhelpers report` on them again."
    missing = f"{PREFIX}{key} is not in this computer's cache. {advice}"
    with refusing(Exception, message=missing), (cache_folder() / f"{key}.npz").open("rb") as file:
        stored = dict(np.load(file))
    train = Split(stored["arr_1"], stored["arr_2"], stored.get("arr_5"))
    test = Split(stored["arr_3"], stored["arr_4"], stored.get("arr_6"))
    if "train_grey" in stored:
        train = train.with_grey(stored["train_grey"])
    if "test_grey" in stored:
        test = test.with_grey(stored["test_grey"])
    description = json.loads(stored["arr_0"].item())
    preprocessing = Preprocessing.from_stored(description.pop("reading", []))
    return Dataset(train=train, test=test, preprocessing=preprocessing, **with_tuples(description))
