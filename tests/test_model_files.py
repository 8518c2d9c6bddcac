from pathlib import Path

import numpy as np
import pytest
from helpers import in_grey, make_arrays
from sklearn.dummy import DummyClassifier

from nbhelpers import (
    InputError,
    evaluate,
    load_dataset,
    load_images,
    load_model,
    save_model,
    train_model,
)
from nbhelpers.predict import archive

OWN = """
from nbhelpers import FeatureSet

class Rows(FeatureSet):
    n_values = 9

    def codes(self, images):
        return (images > 0).sum(axis=2)

class Learning(FeatureSet):
    def fit(self, X, y=None):
        self.n_values = X.max()
        self.usual_ = X.mean(axis=0)
        return super().fit(X, y)

    def codes(self, images):
        return images > self.usual_
"""


@pytest.fixture(scope="module")
def model(toy):
    return train_model(toy, "pixels")


@pytest.fixture
def path(tmp_path, model):
    save_model(model, tmp_path / "model.npz")
    return tmp_path / "model.npz"


@pytest.mark.parametrize(
    "features",
    [
        *("pixels", "ternary", "disjoint-2x2", "overlap-4x4", "overlap-4x4+boost", "ferns-64x10"),
        *("shrink+normalise+grey-ferns-32x4+mirrors", "best", "best-digits", "best-faces"),
    ],
)
def test_a_loaded_model_scores_exactly_as_the_run_did(tmp_path, features):
    arrays = in_grey(make_arrays(n_train=30))
    run = evaluate(load_dataset(arrays, class_names=["c", "猫", "007"]), features, 1)
    save_model(run, tmp_path / "model.npz")
    model = load_model(tmp_path / "model.npz")
    images = load_images(arrays["x_test"], like=model)
    assert (model.predict_proba(images) == run.model.predict_proba(run.test_images)).all()
    assert (model.predict(images) == run.model.predict(run.test_images)).all()
    assert model.answers(images).predicted.tolist() == run.predictions().predicted.tolist()


def test_its_confidence_comes_back_too(path, model, toy):
    assert load_model(path).answers(toy.test.images).equals(model.answers(toy.test.images))


@pytest.mark.parametrize("name", ["Rows", "Learning"])
def test_an_own_feature_set_is_named_and_checked(tmp_path, toy, name):
    (source := tmp_path / "mine.py").write_text(OWN)
    run = evaluate(toy, f"deskew+{source}:{name}", 1)
    save_model(run, path := tmp_path / "model.npz")
    stored = repr({key: array.tolist() for key, array in np.load(path).items()})
    assert tmp_path.name not in stored
    assert "def codes" not in stored

    with pytest.raises(InputError, match=f"Name it: FILE.py:{name}"):
        load_model(path)
    source.write_text(f"{OWN}\n# A comment changes nothing.")
    for named in f"{source}:{name}", f"deskew+{source}:{name}":
        proba = load_model(path, named).predict_proba(toy.test.images)
        assert (proba == run.model.predict_proba(toy.test.images)).all()
    source.write_text(OWN.replace("images >", "images - 1.0 >"))
    with pytest.raises(InputError, match="other codes"):
        load_model(path, f"{source}:{name}")


def test_a_built_in_feature_set_is_not_named(path):
    with pytest.raises(InputError, match="holds its feature set"):
        load_model(path, "ternary")


def test_what_cannot_be_saved_says_why(tmp_path, toy):
    with pytest.raises(InputError, match="holds no code"):
        save_model(evaluate(toy, DummyClassifier()), tmp_path / "model.npz")
    with pytest.raises(InputError, match="what evaluate"):
        save_model(evaluate(toy, "pixels", 1).model, tmp_path / "model.npz")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("other", ["data", "text", "empty", "pickle"])
def test_another_file_is_neither_read_nor_replaced(tmp_path, model, other):
    path = tmp_path / "model.npz"
    if other in ("data", "pickle"):
        np.savez(path, X=np.array([{}] if other == "pickle" else [1]))
    else:
        path.write_text("notes" if other == "text" else "")
    before = path.read_bytes()
    with pytest.raises(InputError, match="not a model"):
        load_model(path)
    with pytest.raises(InputError, match="not a model"):
        save_model(model, path)
    assert path.read_bytes() == before


def test_a_failed_save_leaves_the_old_model(path, toy, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        save_model(train_model(toy, "ternary"), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_model_that_was_cut_short_is_damaged_and_may_be_replaced(path, model):
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        load_model(path)
    save_model(model, path)
    assert load_model(path).title == model.title


def test_no_changed_byte_changes_an_answer(path, model, toy):
    whole, expected = path.read_bytes(), model.answers(toy.test.images)
    for place in [*range(0, 1500, 23), *range(-1000, 0, 13)]:
        changed = bytearray(whole)
        changed[place] ^= 0x55
        path.write_bytes(changed)
        try:
            loaded = load_model(path)
        except InputError as error:
            assert path.name in str(error)
        else:
            assert loaded.answers(toy.test.images).equals(expected)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"classes": np.array([{}, {}, {}])}, "damaged"),
        ({archive.MARK: np.array(archive.FORMAT + 1)}, "newer release"),
    ],
)
def test_a_pickled_or_newer_model_is_refused(path, change, cause):
    arrays = dict(np.load(path))
    np.savez(path, **arrays | change)
    with pytest.raises(InputError, match=cause):
        load_model(path)


def test_an_oversized_model_is_refused(path, monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="at most"):
        load_model(path)


RELEASED = Path(__file__).with_name("models")
ROWS = OWN.replace("n_values = 9", "n_values = 29")


@pytest.mark.parametrize("name", ["plain", "boosted", "own"])
def test_models_of_format_3_answer_the_same(tmp_path, name):
    """Version 0.3.0 trained these on generated digits in a shadow. Never make them anew."""
    (tmp_path / "mine.py").write_text(ROWS)
    features = f"{tmp_path}/mine.py:Rows" if name == "own" else None
    save_model(load_model(RELEASED / f"{name}.npz", features), tmp_path / "again.npz")
    expected = np.load(RELEASED / "expected.npz")
    for path in RELEASED / f"{name}.npz", tmp_path / "again.npz":
        model = load_model(path, features)
        scores = model.classifier.predict_joint_log_proba(expected[f"{name}.images"])
        # On another processor, rounding may turn a feature or two.
        assert np.median(abs(scores - expected[f"{name}.scores"])) < 1e-6

        answers = model.answers(load_images(expected["pictures"], like=model))
        best = model.classes_[expected[f"{name}.scores"].argmax(axis=1)]
        assert answers.predicted.tolist() == best.astype(str).tolist()
        inverted = model.answers(load_images(255 - expected["pictures"], like=model))
        assert inverted.equals(answers)
        np.testing.assert_allclose(answers.confidence, expected[f"{name}.confidence"], atol=0.05)


def test_a_data_set_that_version_0_3_cached_opens_as_it_is(monkeypatch):
    monkeypatch.setenv("NBHELPERS_CACHE", str(RELEASED))
    data, stored = load_dataset("cache:cached"), np.load(RELEASED / "cached.npz")
    np.testing.assert_array_equal(data.test.grey, stored["test_grey"])
    np.testing.assert_array_equal(data.test.images, stored["arr_3"])
    again = load_images(np.load(RELEASED / "expected.npz")["pictures"], like=data)
    assert (again == data.test.images).mean() > 0.99
