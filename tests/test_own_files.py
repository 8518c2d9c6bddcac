"""A user's file of feature sets, as people really write it."""

import pytest
from sklearn.model_selection import GridSearchCV

from nbhelpers import make_classifier
from nbhelpers.cli import main

MINE = """import argparse, sys
import near
from nbhelpers import Pixels

class Mine(Pixels):
    def codes(self, images):
        return near.inked(images)
"""


def write(folder, source):
    (folder / "near.py").write_text("def inked(images): return images > 0")
    (folder / "mine.py").write_text(source)
    return f"{folder / 'mine.py'}:Mine"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("sys.exit(0)", 'belongs under `if __name__ == "__main__":`'),
        ("argparse.ArgumentParser().parse_args()", 'belongs under `if __name__ == "__main__":`'),
        ("Mine.codes = lambda *_: sys.exit()", "called sys.exit"),
    ],
)
def test_an_exit_is_refused(tmp_path, toy_folder, monkeypatch, capsys, code, message):
    words = ["train", "--dataset", str(toy_folder), "--out", str(tmp_path / "model.npz")]
    words += ["--features", write(tmp_path, MINE + code)]
    monkeypatch.setattr("sys.argv", ["nbhelpers", *words])
    assert main(words) == 2
    assert message in capsys.readouterr().err


def test_its_classes_reach_scikit_learn_s_workers(tmp_path, toy):
    scores = []
    for features, n_jobs in (write(tmp_path, MINE), 2), ("pixels", 1):
        search = GridSearchCV(make_classifier(features), {"k": [0.1, 10]}, cv=2, n_jobs=n_jobs)
        search.fit(toy.train.images, toy.train.labels)
        scores.append(search.cv_results_["mean_test_score"].tolist())
    assert scores[0] == scores[1]
