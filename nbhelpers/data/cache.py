"""Converted data sets, so that parallel notebooks read one copy and hold no local path."""

import hashlib
import json
import os
import tempfile
from pathlib import Path

import numpy as np
import platformdirs

from ..errors import InputError
from .dataset import Dataset, Split
from .files import READ_ERRORS

PREFIX = "cache:"
DESCRIPTION = ("name", "names", "kind", "credit", "notes")


def cache_folder() -> Path:
    return Path(
        os.environ.get("NBHELPERS_CACHE") or platformdirs.user_cache_dir("nbhelpers")
    ).absolute()


def store(dataset: Dataset, key: str = "") -> str:
    """Keep the data set, and return a name that load_dataset accepts."""
    description = json.dumps({field: getattr(dataset, field) for field in DESCRIPTION})
    key = key or hashlib.sha256((dataset.digest() + description).encode()).hexdigest()[:16]
    train, test = dataset.train, dataset.test
    cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
        draft = Path(scratch, "draft.npz")
        draft.touch(mode=0o600)
        np.savez(draft, description, train.images, train.labels, test.images, test.labels)
        draft.replace(cache_folder() / f"{key}.npz")  # readers see a whole file or none
    return PREFIX + key


def fetch(key: str) -> Dataset:
    try:
        with (cache_folder() / f"{key}.npz").open("rb") as file:
            description, *arrays = np.load(file).values()
    except READ_ERRORS:
        raise InputError(
            f"The data set {PREFIX}{key} is not in this computer's cache. Name its files instead, "
            "or run `nbhelpers report` on them again."
        ) from None
    fields = json.loads(description.item())
    fields |= {"names": tuple(fields["names"]), "notes": tuple(fields["notes"])}
    return Dataset(train=Split(*arrays[:2]), test=Split(*arrays[2:]), **fields)
