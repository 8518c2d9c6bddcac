"""The commands `nbhelpers predict` and `nbhelpers train`. Each returns its exit code."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from ..data.builtin import default_datasets
from ..data.dataset import Dataset
from ..data.files import list_files
from ..data.formats.unlabelled import Seen, check_label_column_is_used
from ..data.layout import PICTURE_NAME, matching
from ..data.load import UnusedOption, load_dataset
from ..data.new import read_each
from ..data.preprocessing import InputFormat
from ..errors import InputError
from ..predict import sheet
from ..predict.archive import check_replaceable
from ..predict.files import load_model, save_model
from ..predict.predictor import Predictor
from ..text import to_csv
from ..writing import check_writable
from .exit_codes import DONE, REFUSED


def train(args: Namespace) -> int:
    out = args.out.expanduser()
    check_replaceable(out)
    check_writable(out)
    save_model(_trained(_training_data(args), args), out)
    print(args.out)
    return DONE


def predict(args: Namespace) -> int:
    if args.show:
        sheet.check_path(args.show)
    source = _saved(args) if args.model else _training_data(args)
    seen = _read(args, source.input_format)
    for each in seen:
        if each.error:
            print(f"nbhelpers: {each.error}", file=sys.stderr)

    readable = [each for each in seen if each.ink is not None]
    if readable:
        model = _trained(source, args) if isinstance(source, Dataset) else source
        images = model.input_format.for_model(np.array([each.ink for each in readable]))
        table = model.answers(images).round({"confidence": 4})
        table.insert(0, "image", [each.name for each in readable])
        sys.stdout.buffer.write(to_csv(table))
        images = model.classifier.flattened(images[: sheet.MOST])
    else:
        images, table = np.zeros(0), pd.DataFrame()
    if args.show:
        sheet.write(args.show, seen, images, table.head(sheet.MOST))
        if len(seen) > sheet.MOST:
            print(f"{args.show} shows the first {sheet.MOST} images.", file=sys.stderr)
    return DONE if len(readable) == len(seen) else REFUSED


def _training_data(args: Namespace) -> Dataset:
    source = args.dataset or default_datasets()[0]
    try:
        return load_dataset(source, **args.reading)
    except UnusedOption:
        if args.command != "predict" or args.label_column is None:
            raise
    check_label_column_is_used(args.paths, args.label_column)  # it may be meant for the new images
    return load_dataset(source, **args.reading | {"label_column": None})


def _trained(data: Dataset, args: Namespace) -> Predictor:
    from ..predict.training import data_recipe, train_model  # a saved model need not wait for these

    features = args.features or data_recipe(data)
    notes = [*data.notes, "Synthetic digits are added."] if data.kind == "digits" else data.notes
    print(f"Training {features} on {data}", *notes, sep="\n  ", file=sys.stderr, flush=True)
    return train_model(data, features, args.k or "cv")


def _saved(args: Namespace) -> Predictor:
    given = [name for name in ("dataset", "k") if getattr(args, name)] + list(args.reading)
    if settled := [name for name in given if name != "label_column"]:
        option = "--" + settled[0].replace("_", "-")
        raise InputError(f"{option} was settled when the model was trained. Leave it out.")
    check_label_column_is_used(args.paths, args.label_column)
    return load_model(args.model, args.features)


def _read(args: Namespace, wanted: InputFormat) -> list[Seen]:
    """Every image or its error. Of the pictures as stored, only small copies for --show stay."""
    seen: list[Seen] = []
    total = sum(map(_count_pictures, args.paths)) or None
    images = _each_image(args, wanted)
    for each in tqdm(images, "Reading", total, unit=" images", leave=False, delay=1):
        if args.show and Path(each.name).absolute() == args.show.absolute():
            continue  # the last call's sheet, in a folder that is read
        stored = each.stored if args.show and len(seen) < sheet.MOST else None
        seen.append(each._replace(stored=None if stored is None else sheet.thumbnail(stored)))
    return seen


def _each_image(args: Namespace, wanted: InputFormat) -> Iterator[Seen]:
    for path in args.paths:
        try:
            yield from read_each(path, wanted, args.label_column)
        except InputError as error:
            yield Seen(path, error=error)


def _count_pictures(path: str) -> int:
    with suppress(InputError), list_files(path) as files:
        return len(matching(files, PICTURE_NAME))
    return 0
