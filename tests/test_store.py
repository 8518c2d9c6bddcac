"""A stored run is keyed by what was really run, and holds none of the user's code."""

import os
import sys

import numpy as np
import pytest
from helpers import make_arrays, write_course

from nbhelpers import ImageClassifier, InputError, evaluate, load_dataset
from nbhelpers.analysis.store import RESULT, run_name, store_run, stored_run
from nbhelpers.analysis.study import gather
from nbhelpers.recipes.names import parse_recipe

MINE = """from nbhelpers import Pixels
from tools.limits import LEVEL

class Mine(Pixels):
    def codes(self, images):
        return images > LEVEL
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_course(tmp_path / "toy", make_arrays())
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/__init__.py").write_text("TOKEN = 'hunter2'\n")
    set_level(tmp_path, 0)
    (tmp_path / "mine.py").write_text(MINE)
    return tmp_path


def set_level(home, level):
    """The file keeps its size and time, which is all that a .pyc looks at."""
    file = home / "tools/limits.py"
    file.write_text(f"LEVEL = {level}\n")
    os.utime(file, (0, 0))


def store(home, run):
    """The time marks the stored run."""
    folder = home / "runs" / run_name(run.data, run.recipe)
    folder.mkdir(parents=True)
    run.train_seconds = -1
    store_run(run, folder / RESULT)
    return folder


def gathered(name="mine.py:Mine", k=1):
    return gather("toy", name, k, "runs")[0].runs[0]


def test_a_run_is_taken_until_its_code_or_k_changes(home):
    store(home, evaluate("toy", "mine.py:Mine", 1))
    assert gathered().train_seconds == -1
    assert gathered(k=2).train_seconds > 0
    set_level(home, 2)
    assert gathered().accuracy == 1 / 3


def test_nor_is_it_taken_for_other_data(home):
    store(home, evaluate("toy", "pixels", 1))
    assert stored_run("runs", load_dataset("toy"), "pixels", 1)
    assert not stored_run("runs", load_dataset("toy", class_names=list("abc")), "pixels", 1)
    for name, old, new in ("testimages", "#", " "), ("testlabels", "0", "1"):
        file = home / "toy" / name
        before = file.read_text()
        file.write_text(before.replace(old, new, 1))
        assert not stored_run("runs", load_dataset("toy"), "pixels", 1)
        file.write_text(before)


READS_A_FILE = """import numpy as np
from nbhelpers import Pixels
V, INK = np.load(__file__.replace("mine.py", "settings.npy")).tolist()

class Mine(Pixels):
    n_values = V

    def codes(self, images):
        return (images > 0) ^ (images.sum(axis=(1, 2), keepdims=True) == INK)
"""


def test_a_data_file_that_changes_one_image_s_codes_or_only_v_is_noticed(home, toy):
    (home / "mine.py").write_text(READS_A_FILE)
    np.save(home / "settings.npy", [2, -1])
    store(home, evaluate("toy", "mine.py:Mine", 1))
    assert gathered().train_seconds == -1
    for settings in [3, -1], [2, toy.train.images[1].sum()]:
        np.save(home / "settings.npy", np.array(settings, int))
        assert gathered().train_seconds > 0


def test_an_edit_that_was_undone_during_the_run_is_not_taken_for_the_original(home, monkeypatch):
    set_level(home, 2)
    edited = evaluate("toy", "mine.py:Mine", 1)
    set_level(home, 0)
    store(home, edited)
    assert gathered().accuracy == evaluate("toy", "pixels", 1).accuracy > edited.accuracy
    monkeypatch.setenv("NBHELPERS_BATCH", str(home))
    with pytest.raises(InputError, match="edited while the report ran"):
        gathered()


def test_a_run_with_another_seed_is_not_taken(home):
    store(home, evaluate("toy", "ferns-8x3", 1, seed=1))
    assert gathered("ferns-8x3").train_seconds > 0


def test_a_whole_classifier_is_taken_only_within_its_batch(home, monkeypatch):
    (home / "peer.py").write_text("from sklearn.naive_bayes import BernoulliNB\n")
    store(home, evaluate("toy", "peer.py:BernoulliNB", 1))
    assert gathered("peer.py:BernoulliNB").train_seconds > 0
    monkeypatch.setenv("NBHELPERS_BATCH", str(home))
    assert gathered("peer.py:BernoulliNB").train_seconds == -1


def test_a_boosted_run_is_not_boosted_again(home, monkeypatch):
    run = evaluate("toy", "pixels+mirrors+boost", 1)
    store(home, run)
    again = gathered(run.features)
    with monkeypatch.context() as patched:
        patched.delattr(ImageClassifier, "_fit")
        np.testing.assert_array_equal(again.scores, run.scores)
    np.testing.assert_array_equal(again.with_k(3).scores, run.with_k(3).scores)


def test_the_sources_cover_a_package_and_stay_out_of_the_store(home):
    run = evaluate("toy", "mine.py:Mine", 1)
    assert sorted(run.recipe.sources) == ["mine.py", "tools/__init__.py", "tools/limits.py"]
    stored = (store(home, run) / RESULT).read_text()
    assert "hunter2" not in stored and "LEVEL" not in stored


def test_a_module_that_was_imported_before_is_read_anew_and_put_back(home, monkeypatch):
    monkeypatch.syspath_prepend(home)
    earlier = __import__("tools.limits")
    set_level(home, 2)
    try:
        assert parse_recipe("mine.py:Mine").sources["tools/limits.py"] == "LEVEL = 2\n"
        assert sys.modules["tools"] is earlier
    finally:
        del sys.modules["tools"], sys.modules["tools.limits"]


def test_the_detail_is_chosen_without_the_test_labels(home):
    [study] = gather("toy", ["disjoint-4x4", "pixels", "ternary"], "cv")
    assert study.detail() is max(study.runs, key=lambda run: run.cv_accuracy)
    assert study.detail("pixels").features == "pixels"
    with pytest.raises(InputError, match="none of the runs: disjoint-4x4, pixels, ternary"):
        study.detail("best")
    [study] = gather("toy", ["disjoint-4x4", "pixels", "ternary"], 1)
    assert study.detail() is study.runs[0] is not max(study.runs, key=lambda run: run.accuracy)
