import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from helpers import make_arrays
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils import get_tags

from nbhelpers import InputError, Pixels, Split, evaluate, load_dataset, make_classifier
from nbhelpers.bayes.search import best_k, make_folds


@pytest.mark.parametrize(
    "features", ["pixels", "overlap-2x3", "overlap-5x5", "ternary+styles", "deskew+pixels"]
)
def test_the_search_equals_refitting_in_each_fold(toy, features):
    X, y = toy.train.images, toy.train.labels
    model = make_classifier(features).fit(X, y)
    for k in 1e-4, 0.5, 10:
        refitted = cross_val_score(make_classifier(features, k), X, y, cv=make_folds(y, 0))
        assert model.cv_accuracy_[k] == pytest.approx(refitted.mean())
    assert model.cv_accuracy_[model.k_] == max(model.cv_accuracy_.values())


def test_a_tie_goes_to_the_larger_k():
    curve = {0.01: 0.9, 0.05: 0.9, 0.1: 0.8, 1: 0.8, 10: 0.7}
    assert (best_k(curve), best_k(curve, (0.1, 10))) == (0.05, 1)


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sampled_from(["pixels", "overlap-2x2", "disjoint-2x2+styles"]))
def test_test_labels_change_neither_k_nor_a_prediction(seed, features):
    data = load_dataset(make_arrays(seed=seed))
    shuffled = replace(data, test=Split(data.test.images, (data.test.labels + 1) % 3))
    first, second = (evaluate(each, features) for each in (data, shuffled))
    assert first.k == second.k
    np.testing.assert_array_equal(first.scores, second.scores)
    assert first.test_curve != second.test_curve


def test_features_that_learn_never_see_their_held_out_fold(toy):
    class Memory(Pixels):
        n_values = 4

        def fit(self, X, y):
            self.known_ = {image.tobytes(): label + 1 for image, label in zip(X, y, strict=True)}
            return super().fit(X)

        def codes(self, images):
            return np.array([self.known_.get(image.tobytes(), 0) for image in images])

    model = make_classifier(Memory()).fit(toy.train.images, toy.train.labels)
    assert model.score(toy.train.images, toy.train.labels) == 1
    assert max(model.cv_accuracy_.values()) < 0.4


@pytest.mark.parametrize("features", ["overlap-2x2", "pixels+styles"])
@pytest.mark.parametrize("names", [["x", "y", "z"], [-4, 10, 700]])
def test_any_labels_clone_and_pickle(toy, features, names):
    names, X, y = np.array(names), toy.train.images, toy.train.labels
    model = pickle.loads(pickle.dumps(clone(make_classifier(features)).fit(X, names[y])))
    expected = names[make_classifier(features).fit(X, y).predict(toy.test.images)]
    np.testing.assert_array_equal(model.predict(toy.test.images), expected)


def test_grid_search_reaches_the_features(toy):
    search = GridSearchCV(make_classifier("overlap-2x2", 1), {"features__rows": [1, 3]}, cv=3)
    best = search.fit(toy.train.images, toy.train.labels).best_estimator_
    assert best.features_.rows == search.best_params_["features__rows"] != 2


def test_partial_fit_with_a_late_class(toy):
    X, y = toy.train.images, toy.train.labels
    chunked = make_classifier("overlap-3x3", 0.1).partial_fit(X[y > 0], y[y > 0])
    chunked.partial_fit(X[y == 0], y[y == 0])
    whole = make_classifier("overlap-3x3", 0.1).fit(X, y)
    np.testing.assert_array_equal(chunked.predict_proba(X), whole.predict_proba(X))
    with pytest.raises(InputError, match="numeric k"):
        make_classifier("pixels").partial_fit(X, y)


@pytest.mark.parametrize("features", ["pixels", "pixels+styles"])
@pytest.mark.parametrize("priors", ["empirical", [0.2, 0.3, 0.5]])
def test_a_class_of_one_image_is_never_predicted_in_its_own_fold(features, priors):
    X = np.repeat(2 * np.eye(3, dtype=np.uint8)[:, None], [4, 4, 1], axis=0)
    y = np.repeat([0, 1, 2], [4, 4, 1])
    model = make_classifier(features, priors=priors, calibrate=True).fit(X, y)
    assert max(model.cv_accuracy_.values()) == 8 / 9
    assert np.isfinite(model.predict_proba(X)).all()


def test_priors_shift_each_score_by_their_logarithm(toy):
    scores = [
        evaluate(toy, "pixels+styles", 1, priors=p).scores for p in ("uniform", [0.7, 0.2, 0.1])
    ]
    np.testing.assert_allclose(np.exp(scores[1] - scores[0]), np.tile([2.1, 0.6, 0.3], (24, 1)))


def test_calibration_keeps_predictions_and_mends_confidence(sample):
    plain, calibrated = (evaluate(sample, "pixels", calibrate=on) for on in (False, True))
    proba = calibrated.model.predict_proba(sample.test.images)
    np.testing.assert_array_equal(proba.argmax(axis=1), plain.predicted)
    assert proba.max(axis=1).mean() == pytest.approx(plain.accuracy, abs=0.04)
    assert plain.model.predict_proba(sample.test.images).max(axis=1).mean() > plain.accuracy + 0.1


@pytest.mark.parametrize(
    "name", ["pixel", "overlap-0x2", "overlap-3", "deskew", "pixels+ternary", "", 7]
)
def test_unknown_names_list_the_known_ones(name):
    with pytest.raises(InputError, match=r"No feature set.*overlap-NxM"):
        make_classifier(name)


def test_estimators_say_that_they_take_images():
    for estimator in Pixels(), make_classifier("pixels"):
        tags = get_tags(estimator).input_tags
        assert (tags.two_d_array, tags.three_d_array) == (False, True)


def test_importing_is_light():
    code = "import sys; from nbhelpers import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"papermill", "nbconvert", "ipywidgets", "anywidget"} & set(loaded)


@pytest.mark.parametrize(
    "name", ["classifier ImageClassifier", "model NaiveBayes", "features Patches"]
)
def test_a_pickle_of_the_first_release_fails_to_load(name):
    with pytest.raises((ImportError, AttributeError)):
        pickle.loads("cnbhelpers.{}\n{}\n)R.".format(*name.split()).encode())


@pytest.mark.parametrize(
    "line",
    [
        "from nbhelpers import plots, trends",
        "from nbhelpers import evaluate, lessons",
        "from nbhelpers.evaluation import climb",
    ],
)
def test_the_first_release_s_notebooks_stop_at_their_imports(line):
    with pytest.raises(ImportError):
        exec(line)
