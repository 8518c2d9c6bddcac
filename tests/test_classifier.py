import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from helpers import in_grey, make_arrays
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils import get_tags

from nbhelpers import (
    FeatureSet,
    InputError,
    NaiveBayes,
    Pixels,
    Split,
    Ternary,
    evaluate,
    load_dataset,
    make_classifier,
)
from nbhelpers.selection import best_k, make_folds


@pytest.mark.parametrize(
    "features", ["pixels", "overlap-2x3", "overlap-5x5", "grey-ferns-16x3", "deskew+pixels"]
)
def test_the_search_equals_refitting_in_each_fold(toy, features):
    X, y = toy.train.images, toy.train.labels
    model = make_classifier(features).fit(X, y)
    for k in 1e-4, 0.5, 10:
        refitted = cross_val_score(make_classifier(features, k), X, y, cv=make_folds(X, y, 0))
        assert model.cv_accuracy_[k] == pytest.approx(refitted.mean())
    assert model.cv_accuracy_[model.k_] == max(model.cv_accuracy_.values())


@pytest.mark.parametrize("features", ["overlap-3x3", "overlap-2x2+boost", "best"])
def test_identical_images_cannot_give_each_other_s_label_away(features):
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.integers(3, size=(60, 8, 8)), (2, 1, 1)), np.arange(120) % 2
    data = load_dataset({"x_train": X, "y_train": y, "x_test": X[:9], "y_test": y[:9]})
    run = evaluate(data, features)
    assert run.accuracy == 1
    assert run.validation < 0.75


def test_every_image_is_held_out_once_and_with_its_copies(toy):
    rows = np.random.default_rng(0).integers(60, size=200)
    folds = make_folds(toy.train.images[rows], toy.train.labels[rows], seed=0)
    assert sorted(np.hstack([held for _, held in folds])) == list(range(200))
    assert not any(set(rows[kept]) & set(rows[held]) for kept, held in folds)


@pytest.mark.parametrize("features", ["pixels", "ternary", "overlap-4x4", "pixels+warps"])
def test_plain_results_come_from_naive_bayes(toy, features):
    run = evaluate(toy, features)
    assert type(run.model.model_) is NaiveBayes
    codes = run.model.features_.transform(toy.test.images)
    np.testing.assert_array_equal(run.model.model_.predict_joint_log_proba(codes), run.scores)


def test_a_feature_set_that_assigns_into_its_input_changes_nothing():
    class Eraser(Ternary):
        def fit(self, X, y):
            X[:], y[:] = 0, 0
            return super().fit(X)

        def codes(self, images):
            images[images == 1] = 0
            return images

    class Polite(Ternary):
        def codes(self, images):
            return images * (images != 1)

    data = load_dataset(make_arrays())
    before = data.digest()
    np.testing.assert_allclose(evaluate(data, Eraser()).scores, evaluate(data, Polite()).scores)
    assert data.digest() == before


def test_a_model_takes_only_the_kind_of_image_that_it_was_fitted_on():
    data = load_dataset(in_grey(make_arrays()))
    train, test = data.train, data.test
    of_grey = make_classifier("grey-ferns-32x4", 1).fit(train.grey, train.labels)
    of_levels = make_classifier("grey-ferns-32x4", 1).fit(train.images, train.labels)
    np.testing.assert_array_equal(
        evaluate(data, "grey-ferns-32x4", 1).scores, of_grey.predict_joint_log_proba(test.grey)
    )
    with pytest.raises(InputError, match=r"fitted on grey.*`grey`"):
        of_grey.predict(test.images)
    with pytest.raises(InputError, match=r"found 0 to 255.*`images`"):
        of_levels.predict(test.grey)
    with pytest.raises(InputError, match="`images`"):
        make_classifier("pixels", 1).fit(train.grey, train.labels)


def test_a_user_s_feature_set_gets_grey_only_if_it_asks():
    class Darkest(FeatureSet):
        n_values = 256

        def codes(self, images):
            seen.append(images.max())
            return images.max(axis=1)

    data = load_dataset(in_grey(make_arrays()))
    for Darkest.reads_grey, expected in (False, 2), (True, 255):
        seen = []
        evaluate(data, Darkest(), 1)
        assert max(seen) == expected


def test_a_tie_goes_to_the_larger_k():
    curve = {0.01: 0.9, 0.05: 0.9, 0.1: 0.8, 1: 0.8, 10: 0.7}
    assert (best_k(curve), best_k(curve, (0.1, 10))) == (0.05, 1)


@settings(max_examples=6)
@given(st.integers(0, 1000), st.sampled_from(["pixels", "overlap-2x2", "disjoint-2x2+boost"]))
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


@pytest.mark.parametrize("features", ["overlap-2x2", "pixels+boost"])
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


@pytest.mark.parametrize("features", ["pixels", "pixels+boost"])
@pytest.mark.parametrize("priors", ["empirical", [0.2, 0.3, 0.5]])
def test_a_class_of_one_image_is_never_predicted_in_its_own_fold(features, priors):
    y = np.repeat([0, 1, 2], [4, 4, 1])
    X = 2 * np.hstack([np.eye(3)[y].repeat(5, axis=1), np.eye(9)]).astype(np.uint8)[:, None]
    model = make_classifier(features, priors=priors, calibrate=True).fit(X, y)
    assert max(model.cv_accuracy_.values()) == 8 / 9
    assert np.isfinite(model.predict_proba(X)).all()


def test_priors_shift_each_score_by_their_logarithm(toy):
    scores = [
        evaluate(toy, "pixels+boost", 1, priors=p).scores for p in ("uniform", [0.7, 0.2, 0.1])
    ]
    np.testing.assert_allclose(np.exp(scores[1] - scores[0]), np.tile([2.1, 0.6, 0.3], (24, 1)))


def test_calibration_keeps_predictions_and_corrects_confidence(sample):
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


@pytest.mark.parametrize("name", ["ferns-16x4", "grey-ferns-16x4+boost", "best-faces"])
def test_a_seed_that_is_set_later_reaches_the_ferns(toy, name):
    def scores(model):
        return model.fit(toy.train.images, toy.train.labels).predict_proba(toy.test.images)

    later = scores(make_classifier(name, 1).set_params(seed=1))
    np.testing.assert_array_equal(later, scores(make_classifier(name, 1, seed=1)))
    assert not np.allclose(later, scores(make_classifier(name, 1)))


def test_an_object_in_a_file_keeps_its_own_seed(toy, tmp_path):
    source = "from nbhelpers.recipes.ferns import Ferns\nmine = Ferns(8, 4, seed=123)"
    (tmp_path / "mine.py").write_text(source)
    assert evaluate(toy, f"{tmp_path}/mine.py:mine", 1).model.features_.seed == 123
