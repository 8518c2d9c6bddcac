"""The only code that touches the network: fetch the course files, and check them."""

import logging
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import pooch

from ..errors import InputError

GITHUB = "https://raw.githubusercontent.com"
RA1NTY = f"{GITHUB}/ra1nty/CS440-AI/af0a085975e3dd6636e9d999b5ab7cedc13f2b16/mp3/Part%201"
NBERMUDEZS = f"{GITHUB}/nbermudezs/UIUC_CS440/ac8cdeaff88ffeb7fa449d1165b0d2383bf2647d/assignment3"
CHOWARD = (
    f"{GITHUB}/choward1491/cs440_fall2017/618fe5c2f4180cd8a0229724e2fd38e3d1860592/MP3/scripts"
)
MIRRORS = [
    {"digitdata": f"{RA1NTY}/digitdata", "facedata": f"{RA1NTY}/facedata"},
    {"digitdata": f"{NBERMUDEZS}/part1/digitdata", "facedata": f"{NBERMUDEZS}/part1/extradata"},
    {"digitdata": f"{CHOWARD}/data/prob1/part1", "facedata": f"{CHOWARD}/data/prob1/face"},
]
SHA256 = {
    "digitdata/testimages": "2342dc462b97349c368e6be49b2907839b76c09aab4a58a126e4252de074d074",
    "digitdata/testlabels": "32e0f1170acf1c03e2dbbe3ea68c5d31b8ad96e7bf76b377b395afaeb58ca5ee",
    "digitdata/trainingimages": "02106a9f77cbd2ed0a0a848298238becf25bf168d8c4bbdd3369fca5b4ce2ec7",
    "digitdata/traininglabels": "34d7f7884a6b4a0ba9253cc903da1bfce0e562b5d842920b04638d5c9b3aa7c9",
    "facedata/facedatatest": "bcc3308d981dd38f9618865c3ebcc68bf1815b42c8368876c60b9bfde94faf15",
    "facedata/facedatatestlabels": "163a0bb79bf83c2f06af5aff17af2a0158435cb667f891f2417419eb6b6a9407",
    "facedata/facedatatrain": "6fc667f494c88f7886a82318d032133098873058999d9be361e1605e0fc50bbb",
    "facedata/facedatatrainlabels": "10a76425b6a5ac1eeecc0b5b9c8b2d21c5317775e3c4d70557b24d578cf97496",
}


def download(
    folder: Path,
    mirrors: Sequence[Mapping[str, str]] = MIRRORS,
    checksums: Mapping[str, str] = SHA256,
) -> None:
    """Fill `folder`. Files that are there already are checked, and never replaced."""
    pooch.get_logger().setLevel(logging.WARNING)
    missing = [name for name in checksums if not (folder / name).exists()]
    for name, checksum in checksums.items():
        if name not in missing and pooch.file_hash(str(folder / name)) != checksum:
            raise InputError(f"{folder / name} is not the course's file. Move it, and try again.")
    folder.mkdir(parents=True, exist_ok=True)
    # Files move in together, so that a failed download never looks like a data set.
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        untried = list(mirrors)
        failures: list[str] = []
        for name in missing:
            subfolder, file = name.split("/")
            while not Path(scratch, name).exists():
                if not untried:
                    raise InputError(
                        f"No mirror gave {name} ({'; '.join(failures)}). Unpack the course's "
                        f"archives by hand into {folder / 'digitdata'} and {folder / 'facedata'}."
                    )
                address = f"{untried[0][subfolder]}/{file}"
                try:
                    pooch.retrieve(address, checksums[name], file, Path(scratch, subfolder))
                except (OSError, ValueError) as error:
                    wrong = str(error).startswith("SHA256")
                    failures.append("wrong checksum" if wrong else type(error).__name__)
                    untried.pop(0)
        for name in missing:
            (folder / name).parent.mkdir(exist_ok=True)
            Path(scratch, name).replace(folder / name)
