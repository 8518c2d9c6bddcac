import numpy as np
import pytest
from scipy.special import softmax

from nbhelpers import BoostedBayes, InputError, NaiveBayes, evaluate, imagine, make_classifier
from nbhelpers.recipes import boosting


def plainly_boosted(X, y, V, k, n_rounds):
    """The formulas, one feature and value at a time."""
    own = np.eye(y.max() + 1)[y]
    table = np.zeros((X.shape[1], V, own.shape[1]))
    groups = np.array_split(range(X.shape[1]), range(16, X.shape[1], 16))
    for number in range(n_rounds):
        p = softmax(np.log(own.mean(axis=0)) + table[range(X.shape[1]), X].sum(axis=1), axis=1)
        group = groups[number % len(groups)]
        for feature in group:
            for value in range(V):
                shown = X[:, feature] == value
                missed = (own * (1 - p))[shown].sum(axis=0)
                claimed = ((1 - own) * p)[shown].sum(axis=0)
                table[feature, value] += 0.5 / len(group) * np.log((missed + k) / (claimed + k))
    return table


@pytest.mark.parametrize(("V", "k"), [(2, 1), (5, 0.1), (300, 3)])
def test_the_scores_follow_the_formulas(monkeypatch, V, k):
    monkeypatch.setattr(boosting, "LEAST_ROUNDS", 6)
    monkeypatch.setattr(boosting, "SCORES_AT_ONCE", 64)  # so that the rows come in several blocks
    rng = np.random.default_rng(V)
    X, y = rng.integers(V, size=(350, 20)), rng.choice(3, 330, p=[0.6, 0.3, 0.1])
    table = plainly_boosted(X[:330], y, V, k, n_rounds=6)
    expected = np.log(np.bincount(y) / 330) + table[range(20), X].sum(axis=1)
    scores = BoostedBayes(k, V).fit(X[:330], y).predict_joint_log_proba(X)
    np.testing.assert_allclose(scores, expected, atol=1e-4)


def test_a_repeated_feature_is_believed_once():
    """A feature that is right 70% of the time, 32 times over, beside one that is right 90%."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=4000)
    weak, strong = (y ^ (rng.random(4000) < wrong) for wrong in (0.3, 0.1))
    X = np.column_stack([weak] * 32 + [strong])
    assert NaiveBayes().fit(X, y).score(X, y) == pytest.approx(0.7, abs=0.02)
    model = BoostedBayes().fit(X, y)
    assert model.score(X, y) == pytest.approx(0.9, abs=0.02)
    both = 0.7 * 0.9 / (0.7 * 0.9 + 0.3 * 0.1)
    assert model.predict_proba([[1] * 33])[0, 1] == pytest.approx(both, abs=0.02)


def test_leaving_out_settled_images_changes_few_predictions(monkeypatch, sample):
    train, predictions = sample.train[::2], []
    for settled in boosting.SETTLED, 0:
        monkeypatch.setattr(boosting, "SETTLED", settled)
        model = make_classifier("ferns-512x6+boost", 1).fit(train.images, train.labels)
        predictions.append(model.predict_joint_log_proba(sample.test.images))
    assert not np.allclose(*predictions)
    assert np.mean(predictions[0].argmax(1) == predictions[1].argmax(1)) > 0.99


def test_a_huge_class_is_not_overrun_by_a_rare_one():
    rng = np.random.default_rng(0)
    X, y = rng.integers(2, size=(6000, 64)), np.arange(3000) < 3
    assert not BoostedBayes().fit(X[:3000], y).predict(X[3000:]).any()


@pytest.mark.parametrize("V", [4, 2**32])
def test_an_unseen_value_says_nothing(V):
    model = BoostedBayes(1, V).fit([[0], [1], [1]], ["a", "b", "b"])
    for value in 3, 10**12:
        np.testing.assert_allclose(model.predict_proba([[value]]), [[1 / 3, 2 / 3]])


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(InputError, match="1 GiB"):
        BoostedBayes(1, 256).fit(np.zeros((2000, 1100), np.uint8), np.arange(2000) // 2)


def test_boosting_improves_pixels_and_can_be_calibrated(sample):
    plain, boosted = evaluate(sample, "pixels", 1), evaluate(sample, "pixels+boost", calibrate=True)
    assert boosted.accuracy > plain.accuracy + 0.04
    assert sorted(boosted.cv_curve) == [0.1, 1, 10]
    confidence = boosted.model.predict_proba(sample.test.images).max(axis=1)
    assert confidence.mean() == pytest.approx(boosted.accuracy, abs=0.03)


def test_another_k_fits_again(toy):
    moved = evaluate(toy, "pixels+boost", 1).with_k(5)
    np.testing.assert_array_equal(moved.scores, evaluate(toy, "pixels+boost", 5).scores)


def test_boosted_counts_cannot_come_in_chunks_or_be_imagined(toy):
    with pytest.raises(InputError, match="boosting"):
        make_classifier("pixels+boost", 1).partial_fit(toy.train.images, toy.train.labels)
    with pytest.raises(InputError, match="no likelihoods"):
        imagine(evaluate(toy, "pixels+boost", 1).model, 0)


@pytest.mark.parametrize("k", [1e-300, 1e-50, 1e50])
def test_any_k_gives_finite_scores(toy, k):
    assert np.isfinite(evaluate(toy, "overlap-2x2+boost", k).scores).all()


def test_weights_are_not_taken_for_classes():
    with pytest.raises(TypeError):
        BoostedBayes().fit([[0], [1]], [0, 1], [2, 3])
