"""Names tell what a file or an array is for: training or test, and images or labels."""

import hashlib
import re

from ..errors import InputError
from ..text import listing
from .dataset import MAX_BYTES
from .files import File

SPLITS = {
    **dict.fromkeys(["train", "training", "tra", "trn"], "training"),
    **dict.fromkeys(["test", "testing", "t10k", "tes", "tst"], "test"),
    **dict.fromkeys(["val", "valid", "validation"], "validation"),
}
PARTS = {"images": r"x|images?|imgs?|\w*data|features|pixels", "labels": "y|labels?|targets?"}


def role(*path: str) -> tuple[str, str]:
    """The split and the part that a name or its folder tells, or "". The last words decide."""
    name = re.sub(r"[-.]idx\d.*|\.(np[yz]|txt)|arr_0", " ", " ".join(path[-2:]).lower())
    words = re.findall("t10k|[a-z]+", re.sub("((train|test)(ing)?)", r" \1 ", name))
    splits = ["", *(SPLITS[word] for word in words if word in SPLITS)]
    others = ["", *(word for word in words if word not in SPLITS)]
    return splits[-1], next((part for part in PARTS if re.fullmatch(PARTS[part], others[-1])), "")


def pair_up(where: object, files: list[File], tables: bool) -> tuple[list[list[File]], list[str]]:
    """[images, labels], or [table], for training and for any test. Also returns notes."""
    roles: dict[tuple[str, str], list[File]] = {}
    for file in files:
        split, part = role(*file.parts)
        roles.setdefault((split, "table" if tables else part), []).append(file)
    if len(files) == (1 if tables else 2) and (tables or not any(all(key) for key in roles)):
        labels_last = sorted(files, key=lambda f: (role(f.name)[1] == "labels", -f.size))
        return [labels_last], []
    present = {split for split, part in roles if part}
    splits = ["training" if "training" in present or "" not in present else ""]
    splits += [split for split in ("test", "validation") if split in present][:1]
    pairs = [[(split, part) for part in (["table"] if tables else PARTS)] for split in splits]
    wanted = [key for pair in pairs for key in pair]
    for key in wanted:
        if len(same := roles.get(key, [])) > 1 and len(set(map(_digest, same))) > 1:
            both = f"{' '.join(key).strip()}: {_names(same)}"
            raise InputError(f"{where}: two files could be the {both}. Name one data set.")
    if missing := [" ".join(key).strip() for key in wanted if key not in roles]:
        raise InputError(f"{where}: found {_names(files)}, but no {' or '.join(missing)}.")
    unread = [file for key in roles if key not in wanted for file in roles[key] if file.size]
    notes = ["The validation images are the test set."] * ("validation" in splits)
    notes += [f"Not read: {_names(unread)}."] if unread else []
    return [[roles[key][0] for key in pair] for pair in pairs], notes


def _names(files: list[File]) -> str:
    return listing(["/".join(file.parts) for file in files[:8]] + ["more"] * (len(files) > 8))


def _digest(file: File) -> object:
    if not file.size:  # an array in memory
        return file
    digest = hashlib.sha256()
    with file.open() as stream:
        for _ in range(MAX_BYTES // 2**20):
            digest.update(stream.read(2**20))
    return digest.digest()
