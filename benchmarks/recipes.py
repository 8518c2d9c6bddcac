"""The recipes' cost, ladders and spread over seeds, on the course data.

python benchmarks/recipes.py cost | ladders | seeds [FOLDER]

FOLDER may hold the course's validationimages and validationlabels, to score as tuning digits.
"""

import sys
from pathlib import Path

import pandas as pd
from common import best_time, peak_megabytes, print_table
from sklearn.svm import SVC

from nbhelpers import Dataset, Split, load_dataset, make_classifier
from nbhelpers.data.course import Sheet
from nbhelpers.data.files import list_files
from nbhelpers.recipes import LADDERS


def cost(datasets: list[Dataset], _: Split | None) -> None:
    train, test = datasets[0].train, datasets[0].test
    X, unseen = ((split.images > 0).reshape(len(split), -1) for split in (train, test))
    peer = best_time(lambda: SVC(C=10).fit(X, train.labels).predict(unseen), 3)
    rows: list[dict[str, object]] = [{"model": "SVC(C=10) on digits", "seconds": peer}]
    for data in datasets:
        name = f"best-{data.kind}"
        work = (
            f"make_classifier({name!r}).fit(d.train.images, d.train.labels).predict(d.test.images)"
        )
        seconds = best_time(lambda w=work, d=data: eval(w, globals(), {"d": d}), 2)
        megabytes = peak_megabytes(
            f"from nbhelpers import *; d = load_dataset({data.name!r})", work
        )
        rows.append({"model": name, "seconds": seconds, "× SVC": seconds / peer, "MB": megabytes})
    print_table(rows)


def ladders(datasets: list[Dataset], tuning: Split | None) -> None:
    """Search for each rung's k, as recipes.LADDERS records it. No test image is read."""
    for data in datasets:
        for rung in LADDERS[f"best-{data.kind}"]:
            model = make_classifier(rung.features).fit(data.train.images, data.train.labels)
            line = f"{data.name} {rung.features}: k = {model.k_:g} (recorded: {rung.k:g})"
            line += f", cross-validation {model.cv_accuracy_[model.k_]:.2%}"
            if tuning and data.kind == "digits":
                line += f", tuning {model.score(tuning.images, tuning.labels):.1%}"
            print(line, flush=True)


def seeds(datasets: list[Dataset], tuning: Split | None) -> None:
    """Seed 0 is the default. The others only show the spread."""
    for data in datasets:
        splits = {"test": data.test} | (
            {"tuning": tuning} if tuning and data.kind == "digits" else {}
        )
        rows = []
        for seed in range(5):
            model = make_classifier(f"best-{data.kind}", seed=seed).fit(
                data.train.images, data.train.labels
            )
            rows.append({name: model.score(s.images, s.labels) for name, s in splits.items()})
        table = pd.DataFrame(rows)
        print(
            data.name, (100 * pd.concat([table, table.agg(["mean", "std"])])).round(2).T, sep="\n"
        )


def read_tuning(folder: Path) -> Split:
    with list_files(folder) as found:
        files = {file.name: file for file in found}
        return Sheet.read(files["validationimages"], files["validationlabels"]).cut((28, 28))


if __name__ == "__main__":
    job = {"cost": cost, "ladders": ladders, "seeds": seeds}[sys.argv[1]]
    job(
        [load_dataset("digits"), load_dataset("faces")],
        read_tuning(Path(sys.argv[2])) if sys.argv[2:] else None,
    )
