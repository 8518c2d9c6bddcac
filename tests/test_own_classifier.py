"""A user's whole classifier is reported by its own numbers."""

import json

import numpy as np
import pytest
from helpers import make_arrays
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from nbhelpers import (
    Evaluation,
    InputError,
    NaiveBayes,
    Pixels,
    evaluate,
    evidence_map,
    load_dataset,
)
from nbhelpers.analysis.evidence import ink_pair


class Nearest:
    """Written for whole images, and careless with them."""

    def fit(self, images, labels):
        self.means = {c: images[labels == c].mean(axis=0)[:, :] for c in set(labels)}
        images[:] = 0

    def predict(self, images):
        return [min(self.means, key=lambda c: ((self.means[c] - x) ** 2).sum()) for x in images]


def test_a_classifier_that_agrees_with_ours_gives_our_numbers(toy):
    theirs, ours = evaluate(toy, BernoulliNB(alpha=2)), evaluate(toy, "pixels", 2)
    assert (theirs.title, theirs.k, theirs.recipe.family) == ("BernoulliNB", None, "classifier")
    np.testing.assert_allclose(theirs.scores, ours.scores)
    assert theirs.prototypes("joint").equals(ours.prototypes("joint"))
    np.testing.assert_allclose(*(ink_pair(run, (2, 0)).log_likelihoods for run in (theirs, ours)))


def test_a_running_total_of_its_images_does_not_wrap():
    class Summing:
        def fit(self, images, labels):
            self.total = sum(images)

        def predict(self, images):
            return [0] * len(images)

    data = load_dataset(make_arrays(n_train=600))
    total = evaluate(data, Summing()).model.fitted_.total
    assert total.max() > 255
    assert total.tolist() == data.train.images.sum(axis=0).ravel().tolist()


def test_the_maps_come_from_its_table_and_not_from_ours(toy):
    run = evaluate(toy, BernoulliNB(binarize=1.5))  # which reads grey as blank
    table = run.model.fitted_.feature_log_prob_
    np.testing.assert_array_equal(ink_pair(run, (0, 1)).log_likelihoods.reshape(2, -1), table[:2])
    assert not np.allclose(run.scores, evaluate(toy, "pixels", 1).scores)


def test_a_table_by_value_gives_the_chance_of_any_ink(toy):
    run = evaluate(toy, CategoricalNB(alpha=1e-9, min_categories=3))
    inked = (toy.train.images[toy.train.labels == 1] > 0).mean(axis=0)
    np.testing.assert_allclose(np.exp(run.log_ink[1]), inked, atol=1e-8)


@pytest.mark.parametrize("classifier", [SVC(), Nearest()])
def test_what_it_does_not_offer_is_missing(classifier):
    data = load_dataset(make_arrays(noise=0.2))
    before, run = data.digest(), evaluate(data, classifier)
    assert run.accuracy > 0.9
    assert data.digest() == before
    assert run.scores is run.log_ink is run.n_values is None
    assert run.predictions().log_odds.isna().all()
    for ask in run.prototypes, lambda: ink_pair(run, (0, 1)), lambda: run.with_k(1):
        with pytest.raises(InputError, match=run.title):
            ask()
    with pytest.raises(InputError, match="Evidence maps"):
        evidence_map(run.model, data.test.images[0])


def test_a_table_that_is_no_likelihood_of_each_pixel_is_not_drawn(toy):
    assert evaluate(toy, MultinomialNB()).log_ink is None


def test_a_pipeline_for_images_is_given_images(toy):
    run = evaluate(toy, make_pipeline(Pixels(), NaiveBayes(1, 2)))
    np.testing.assert_allclose(run.log_odds(), evaluate(toy, "pixels", 1).log_odds())
    assert not run.has_joint_scores


def test_its_columns_follow_its_own_order_of_classes(toy):
    class Backwards:
        def fit(self, X, y):
            self.inner, self.classes_ = BernoulliNB().fit(X, y), [2, 1, 0]

        def predict(self, X):
            return self.inner.predict(X)

        def predict_proba(self, X):
            return self.inner.predict_proba(X)[:, ::-1].round(3)

    run = evaluate(toy, Backwards())
    np.testing.assert_array_equal(run.scores.argmax(axis=1), run.predicted)
    assert np.isfinite(run.log_odds()).all()


def test_a_stored_run_keeps_its_scores_and_table(toy):
    run = evaluate(toy, BernoulliNB())
    again = Evaluation.restored(json.loads(run.to_json()), toy)
    np.testing.assert_array_equal(again.scores, run.scores)
    np.testing.assert_array_equal(again.log_ink, run.log_ink)
    assert "model" not in vars(again)


MINE = """from sklearn.svm import SVC

svm = SVC(C=10)


class MyBayes:
    def fit(self, X, y):
        self.first = y[0]

    def predict(self, X):
        return [self.first] * len(X)
"""


def test_a_file_may_name_a_class_or_an_object(tmp_path, toy):
    (tmp_path / "mine.py").write_text(MINE)
    assert evaluate(toy, f"{tmp_path}/mine.py:MyBayes").accuracy == 1 / 3
    assert evaluate(toy, f"{tmp_path}/mine.py:svm").accuracy == evaluate(toy, SVC(C=10)).accuracy
    with pytest.raises(InputError, match="whole classifier"):
        evaluate(toy, f"deskew+{tmp_path}/mine.py:MyBayes")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("y[0]", "z[0]", r"^mine\.py, line 8: NameError"),
        ("y[0]", "X[0, 0, 0, 0]", r"(?s)flat rows.*line 8.*rows, columns.*line 8"),
        ("[self.first]", "[self.last]", r"mine\.py, line 11: AttributeError"),
        ("return [", "[", r"MyBayes\.predict must return a label an image"),
        ("[self.first]", "[7]", "7 is no class"),
    ],
)
def test_its_errors_are_placed(tmp_path, toy, old, new, message):
    (tmp_path / "mine.py").write_text(MINE.replace(old, new))
    with pytest.raises(InputError, match=message):
        evaluate(toy, f"{tmp_path}/mine.py:MyBayes")


def test_a_class_in_place_of_an_object_is_named(toy):
    with pytest.raises(InputError, match=r"SVC\(\)"):
        evaluate(toy, SVC)
