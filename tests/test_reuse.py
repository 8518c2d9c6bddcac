"""A finished run is reused only if nothing that went into it has changed."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import make_arrays, page, succeed, write_course

from nbhelpers.analysis.provenance import try_out
from nbhelpers.report import NOTEBOOKS, PACKAGE

FEATURES = """from pathlib import Path
from nbhelpers import Pixels
from near import LEVEL

class Mine(Pixels):
    def codes(self, images):
        return (images > LEVEL) ^ (Path(__file__).with_name("flip").read_text() == "yes")
"""
SPOILS_ONE = """import numpy as np
from nbhelpers import Pixels
V, SPOIL, INK = np.load(__file__.replace("mine.py", "settings.npy")).tolist()

class Mine(Pixels):
    n_values = V

    def codes(self, images):
        return (images > 0) ^ (SPOIL * images.sum(axis=(1, 2), keepdims=True) == INK)
"""


def report(root, *options, features=("mine.py:Mine",)):
    """The names of the runs that were reused. The package is a copy, so that it can be edited."""
    options = ["--dataset", "toy", "--format", "html", "--features", *features, *options]
    done = succeed("report", *options, cwd=root, env={"PYTHONPATH": str(root)})
    return re.findall(r"(?m)^  (toy-\S+)$", done.stdout)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    root = tmp_path_factory.mktemp("finished")
    shutil.copytree(PACKAGE, root / "nbhelpers")
    shutil.copytree(NOTEBOOKS, root / "notebooks")
    write_course(root / "toy", make_arrays())
    for name, text in {"mine.py": FEATURES, "near.py": "LEVEL = 0\n", "flip": "no"}.items():
        (root / name).write_text(text)
    assert report(root) == []
    return root


@pytest.fixture
def root(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_new_words_and_one_more_feature_set_reuse_the_rest(root):
    before = pd.read_csv(root / "out/results.csv")
    assert report(root, "--title", "Again", features=["mine.py:Mine", "pixels"]) == [
        "toy-mine-py-mine"
    ]
    assert page(root / "out/report.html").h1.text == "Again"
    pd.testing.assert_frame_equal(pd.read_csv(root / "out/results.csv")[:1], before)
    assert (root / "out/runs/toy-mine-py-mine/predictions.csv").exists()


def edit(name, old, new):
    def change(root):
        text = (root / name).read_text("utf-8")
        assert old in text
        (root / name).write_text(text.replace(old, new, 1), "utf-8")

    return change


CHANGES = {
    "an image": edit("toy/testimages", "#", " "),
    "a label": edit("toy/testlabels", "0", "1"),
    "the feature set": edit("mine.py", "class", "# changed\nclass"),
    "a module that it imports": edit("near.py", "\n", "  # changed\n"),
    "a file that it reads": edit("flip", "no", "yes"),
    "the run notebook": edit("notebooks/feature_set.ipynb", "How much", "How little"),
    "the package": edit("nbhelpers/text.py", "import re\n", "import re  # changed\n"),
    "a library": lambda root: (root / "other-2.0.dist-info").mkdir(),
    "a file of the run": lambda root: (root / "out/runs/toy-mine-py-mine/predictions.csv").unlink(),
}


@pytest.mark.parametrize("what", CHANGES)
def test_a_changed_input_is_never_reused(root, what):
    CHANGES[what](root)
    assert report(root) == []


@pytest.mark.parametrize("options", ["--k 1", "--class-names a b c", "--fresh"])
def test_nor_is_a_run_with_other_options(root, options):
    assert report(root, *options.split()) == []


def test_a_data_file_that_changes_one_image_s_codes_or_only_v_is_noticed(tmp_path, toy):
    (tmp_path / "mine.py").write_text(SPOILS_ONE)
    keys = set()
    for settings in [2, 0], [2, 1], [3, 0]:
        np.save(tmp_path / "settings.npy", [*settings, int(toy.train.images[1].sum())])
        keys.add(try_out(f"{tmp_path}/mine.py:Mine", toy))
    assert len(keys) == 3
