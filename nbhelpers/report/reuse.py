"""A finished run is reused only under the same key: a digest of all that went into it."""

import hashlib
import shutil
import sys
from functools import cache
from pathlib import Path

from . import PACKAGE
from .publish import unchanged


def key_of(*parts: object) -> str:
    return hashlib.sha256(repr([*parts, software()]).encode()).hexdigest()


@cache
def software() -> str:
    """The package's source, and the name and version of everything that is installed."""
    files = sorted(path for path in PACKAGE.rglob("*.*") if path.suffix not in (".pyc", ".ipynb"))
    source = [path.read_bytes() for path in files if path.is_file()]
    installed = sorted(path.name for folder in sys.path for path in Path(folder).glob("*-info"))
    return hashlib.sha256(repr([source, installed, sys.version]).encode()).hexdigest()


def reuse(run: str, key: str, out: Path, stage: Path) -> bool:
    """Copy a run's folder to the stage, if it has this key and its files are as they were."""
    names = unchanged(out, folder := f"runs/{run}") or []
    same = f"{folder}/key.txt" in names and (out / folder / "key.txt").read_text() == key
    for name in names if same else []:
        (stage / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(out / name, stage / name)
    return same
