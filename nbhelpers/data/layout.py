"""What names say: a file's format, its split, and whether it holds images or labels."""

import io
import re
from collections.abc import Container, Iterable
from typing import NamedTuple

from ..errors import InputError
from .files import File, names
from .limits import check_limit

COURSE_NAME = r"((train|training|test)[-_]?(images|labels)|\w*data(train|test)(labels)?)(\.txt)*"
ARRAY_NAME = r".*([-.]idx\d-\w+(\.gz)?|\.npy|\.mat)"
STANDARD_ARRAY_NAME = r".*[-.]idx\d-\w+(\.gz)?|[xy]_(train|test)\.npy"
TABLE_NAME = r"(?!readme|licen[cs]e).*\.(csv|tsv|txt|data?|tra|tes|train|test)(\.gz)?"
PICTURE_NAME = r"(?s).*\.(png|jpe?g|jpe|jfif|bmp|gif|tiff?|webp|p[bgpn]m)"
DOCUMENTS = ".txt .md .csv .tsv .json .xml .html .py .ipynb .yaml .npy .log".split()  # noqa: SIM905

SPLITS = {
    **dict.fromkeys(["train", "training", "tra", "trn"], "training"),
    **dict.fromkeys(["test", "testing", "t10k", "tes", "tst"], "test"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "validation"),
}
PARTS = {
    **dict.fromkeys(
        ["x", "image", "images", "img", "imgs", "data", "features", "pixels"], "images"
    ),
    **dict.fromkeys(["y", "label", "labels", "target", "targets"], "labels"),
}
ANY_PART = "|".join(PARTS)
# Words that are written as one: trainingimages, xtest, testset, facedatatrainlabels.
COMPOUND = rf"\b(?:\w*(?=data))?({ANY_PART})?(train|test|val)(?:ing)?(?:set)?({ANY_PART})?\b"
NO_WORD = r"[-.]idx\d.*|\.(np[yz]|mat|txt|[ct]sv|data?|gz)\b|arr_0|\d+x\d+"
NAMING = "Names tell the splits apart by a word of their own, as in x_train and x_test."

TO_CSV = "to_csv('data.csv', index=False)"
OTHER_FORMATS = {
    ".parquet": f"a Parquet table. Convert it: pandas.read_parquet(FILE).{TO_CSV}",
    ".feather .arrow": f"an Arrow table. Convert it: pandas.read_feather(FILE).{TO_CSV}",
    ".arff": "an ARFF table. Pass its data to load_dataset as (X, y), from scipy.io.arff.loadarff",
    ".h5 .hdf5 .hdf": "an HDF5 file. Read its arrays with h5py, and save them with numpy.savez",
    ".xlsx .xls .ods .numbers": "a spreadsheet. Save it as CSV UTF-8",
    ".heic .heif": "a HEIC photo. Export it as JPEG or PNG",
    ".avif": "an AVIF picture. Export it as JPEG or PNG",
    ".pdf .svg": "a document or drawing. Export it as PNG",
    ".pkl .pickle .pt": "a pickle, which may run code. If you trust it, convert it by numpy.savez",
    ".tar .tgz .7z .rar .bz2 .xz .zip": "an archive. Unpack it first",
}


class Pair(NamedTuple):
    """The files of one split. One table may hold both its images and its labels."""

    images: File
    labels: File


class Role(NamedTuple):
    split: str  # "training", "test", "validation" or ""
    part: str  # "images", "labels" or ""


Choice = tuple[list[Pair], list[str]]  # training first; and notes on what was passed over


def matching(files: Iterable[File], pattern: str) -> list[File]:
    fits = re.compile(pattern).fullmatch
    return [file for file in files if fits(file.name)]


def other_format(file: File) -> str:
    """What a file of a format that is not read is, and how to convert it; or nothing."""
    for endings, advice in OTHER_FORMATS.items():
        if file.ending in endings.split():
            return f"{file}: this is {advice}."
    return ""


def role(*path: str) -> Role:
    """What the whole words of a name and of its folder tell. The last words decide."""
    name = re.sub("(?<=[a-z])(?=[A-Z])", " ", " ".join(path[-2:]))  # trainX is two words
    words = " ".join(re.findall("t10k|[a-z]+", re.sub(NO_WORD, " ", name.lower())))
    split = part = ""
    for word in re.sub(COMPOUND, r"\1 \2 \3", words).split():
        if word in SPLITS:
            split = SPLITS[word]
        else:
            part = PARTS.get(word, "")  # label_names holds no labels
    return Role(split, part)


def in_use(present: Container[str]) -> tuple[list[str], list[str]]:
    """Training, and the test set if there is one, or else the validation set; and any note."""
    if "test" in present:
        return ["training", "test"], []
    if "validation" in present:
        return ["training", "validation"], ["The validation images are the test set."]
    return ["training"], []


def pair_up(where: object, files: list[File], are_tables: bool = False) -> Choice:
    """The files of images and of labels, for training and for any test.

    A table holds images unless it is named as labels, and may hold both.
    """
    roles = {file: role(*file.parts) for file in files}
    if are_tables and len(files) == 1:
        return [Pair(files[0], files[0])], []
    if are_tables:
        roles = {file: Role(split, part or "images") for file, (split, part) in roles.items()}
    elif len(files) == 2 and not any(map(all, roles.values())):
        files = sorted(files, key=lambda file: (roles[file].part == "labels", -file.size))
        return [Pair(*files)], []
    present = {split for split, part in roles.values() if part}
    splits, notes = in_use(present)
    if "training" not in present and "" in present:
        splits[0] = ""
    pairs = []
    for split in splits:
        images = _only(where, roles, Role(split, "images"))
        labels = _only(where, roles, Role(split, "labels"))
        if are_tables:
            images, labels = images or labels, labels or images
        if not (images and labels):
            missing = f"{split} {'labels' if images else 'images'}".strip()
            raise InputError(f"{where}: found {names(files)}, but no {missing}. {NAMING}")
        pairs.append(Pair(images, labels))
    chosen = {file for pair in pairs for file in pair}
    check_limit(where, sum(file.size for file in chosen))
    wanted = {roles[file] for file in chosen}
    if unread := [file for file in files if roles[file] not in wanted and file.size]:
        notes.append(f"Not read: {names(unread)}.")
    return pairs, notes


def _only(where: object, roles: dict[File, Role], wanted: Role) -> File | None:
    """Copies count once, such as a file beside its gzipped form."""
    files = [file for file in roles if roles[file] == wanted]
    if len(files) > 1 and len(set(map(_content, files))) > 1:
        what = " ".join(wanted).strip()
        raise InputError(f"{where}: two files could be the {what}: {names(files)}. {NAMING}")
    return files[0] if files else None


def _content(file: File) -> object:
    is_in_memory = file.opener is io.BytesIO
    return file if is_in_memory else file.content_hash()
