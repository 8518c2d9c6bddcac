"""Converted data sets, so that parallel notebooks read one copy and hold no local path."""

import hashlib
import json
import os
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import platformdirs

from ..errors import InputError
from .dataset import Dataset, Split
from .grey import Reading

PREFIX = "cache:"
DESCRIPTION = ("name", "names", "kind", "credit", "notes", "reading")


def cache_folder() -> Path:
    folder = os.environ.get("NBHELPERS_CACHE") or platformdirs.user_cache_dir("nbhelpers")
    return Path(folder).absolute()


def store(dataset: Dataset) -> str:
    """Keep the data set, and return a name that load_dataset accepts."""
    description = json.dumps({field: getattr(dataset, field) for field in DESCRIPTION})
    train, test = dataset.train, dataset.test
    files = [split.files for split in (train, test) if split.files is not None]
    identity = dataset.digest() + description + repr([names.tolist() for names in files])
    key = hashlib.sha256(identity.encode()).hexdigest()[:16]
    if not zipfile.is_zipfile(path := cache_folder() / f"{key}.npz"):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, "draft.npz")
            draft.touch(mode=0o600)
            arrays = train.images, train.labels, test.images, test.labels, *files
            np.savez(draft, description, *arrays)
            draft.replace(path)  # readers see a whole file or none
    return PREFIX + key


def fetch(key: str) -> Dataset:
    try:
        with (cache_folder() / f"{key}.npz").open("rb") as file:
            description, *arrays = np.load(file).values()
    except (OSError, EOFError, ValueError, zipfile.BadZipFile):
        advice = "Name its files instead, or run `nbhelpers report` on them again."
        raise InputError(f"{PREFIX}{key} is not in this computer's cache. {advice}") from None
    fields = json.loads(description.item())
    fields |= {"names": tuple(fields["names"]), "notes": tuple(fields["notes"])}
    fields["reading"] = Reading(*fields.get("reading", ()))
    train, test = Split(*arrays[:2], *arrays[4:5]), Split(*arrays[2:4], *arrays[5:])
    return Dataset(train=train, test=test, **fields)
