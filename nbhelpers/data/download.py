"""The only code that touches the network: fetch the files in download.toml, and check them."""

import tempfile
import tomllib
from pathlib import Path

import pooch

from ..errors import InputError

COURSE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def download(folder: Path, mirrors: list = COURSE["mirrors"], sha: dict = COURSE["sha256"]) -> None:
    """Fill `folder`. Files that are there already are checked, and never replaced."""
    pooch.get_logger().setLevel("WARNING")
    missing, failures = [name for name in sha if not (folder / name).exists()], []
    for name, checksum in sha.items():
        if name not in missing and pooch.file_hash(str(folder / name)) != checksum:
            raise InputError(f"{folder / name} is not the course's file. Move it, and try again.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        for mirror in mirrors:
            try:
                for name in missing:  # pooch skips what an earlier mirror gave
                    home, file = name.split("/")
                    pooch.retrieve(f"{mirror[home]}/{file}", sha[name], file, Path(scratch, home))
                break
            except (OSError, ValueError) as error:
                wrong = str(error).startswith("SHA256")
                failures.append("wrong checksum" if wrong else type(error).__name__)
        else:
            advice = f"Unpack the course's data by hand into {folder / 'digitdata'} and facedata."
            raise InputError(f"No mirror gave {name} ({'; '.join(failures)}). {advice}")
        for name in missing:  # together, so that a failed download never looks like a data set
            (folder / name).parent.mkdir(exist_ok=True)
            Path(scratch, name).replace(folder / name)
