import pickle
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.naive_bayes import CategoricalNB
from sklearn.utils.estimator_checks import parametrize_with_checks

from nbhelpers import BoostedBayes, InputError, NaiveBayes
from nbhelpers.counts import table

KS = st.sampled_from([1e-6, 0.1, 1, 10])
TABLES = st.sampled_from([0, table.DENSE_CELLS])  # 0 forces the sparse table


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    V = draw(st.sampled_from([2, 3, 5, 16, 300]))
    n_features, n = draw(st.sampled_from([1, 7, 128, 131])), draw(st.sampled_from([2, 30, 600]))
    codes = rng.integers(V, size=(n + 20, n_features)) * (rng.random((n + 20, n_features)) < 0.6)
    return codes[:n], rng.integers(draw(st.integers(1, 6)), size=n) * 3, codes[n:], V


@given(problems(), KS, TABLES)
def test_agrees_with_scikit_learn(problem, k, dense_cells):
    X, y, unseen, V = problem
    with mock.patch.object(table, "DENSE_CELLS", dense_cells):
        ours = NaiveBayes(k, V).fit(X, y)
    peer = CategoricalNB(alpha=k, min_categories=V).fit(X, y)
    scores = peer.predict_joint_log_proba(unseen)
    np.testing.assert_allclose(ours.predict_joint_log_proba(unseen), scores, rtol=1e-10, atol=1e-9)
    untied = np.isclose(scores, scores.max(axis=1, keepdims=True), rtol=0).sum(axis=1) == 1
    np.testing.assert_array_equal(ours.predict(unseen)[untied], peer.predict(unseen)[untied])


@given(problems(), KS, TABLES)
def test_likelihoods_sum_to_one(problem, k, dense_cells):
    X, y, _, V = problem
    with mock.patch.object(table, "DENSE_CELLS", dense_cells):
        model = NaiveBayes(k, V).fit(X, y)
    every_value = np.tile(np.arange(V)[:, None], X.shape[1])
    np.testing.assert_allclose(np.exp(model.log_likelihood(every_value)).sum(axis=0), 1)


@given(problems(), st.integers(1, 5), TABLES)
def test_chunks_give_exactly_the_fitted_model(problem, n_chunks, dense_cells):
    X, y, unseen, _ = problem
    with mock.patch.object(table, "DENSE_CELLS", dense_cells):
        whole, chunked = NaiveBayes(0.1).fit(X, y), NaiveBayes(0.1)
        for rows in np.array_split(np.argsort(-y), min(n_chunks, len(y))):  # new classes come late
            chunked.partial_fit(X[rows], y[rows])
    np.testing.assert_array_equal(
        chunked.predict_joint_log_proba(unseen), whole.predict_joint_log_proba(unseen)
    )


@given(problems(), TABLES)
def test_the_table_holds_the_plain_counts(problem, dense_cells):
    X, y, _, V = problem
    classes, truth = np.unique(y, return_inverse=True)
    expected = np.zeros((X.shape[1], V, len(classes)), int)
    for row, c in zip(X, truth, strict=True):
        expected[np.arange(len(row)), row, c] += 1
    with mock.patch.object(table, "DENSE_CELLS", dense_cells):
        model = NaiveBayes(1, V).fit(X, y)
    every_value = np.tile(np.arange(V)[:, None], X.shape[1])
    np.testing.assert_array_equal(model.counts(every_value).swapaxes(0, 1), expected)


@given(problems(), KS)
def test_the_likelihood_table_is_scikit_learn_s(problem, k):
    X, y, _, V = problem
    peer = CategoricalNB(alpha=k, min_categories=V).fit(X, y)
    table = NaiveBayes(k, V).fit(X, y).feature_log_prob_
    np.testing.assert_allclose(table, peer.feature_log_prob_, atol=1e-12)


def test_a_table_too_large_to_write_out_is_absent():
    model = NaiveBayes(1, 2**32).fit([[0], [1]], [0, 1])
    assert not hasattr(model, "feature_log_prob_")
    with pytest.raises(InputError, match="log_likelihood"):
        _ = model.feature_log_prob_


@parametrize_with_checks([NaiveBayes(), BoostedBayes()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("V", [None, 4, 2**32])
@pytest.mark.parametrize("value", [3, 255, 10**12])
def test_an_unseen_value_gets_its_smoothed_probability(V, value):
    model = NaiveBayes(2, V).fit([[0], [1], [1]], ["a", "a", "b"])
    expected = np.array([2 / 3, 1 / 3]) * 2 / (np.array([2, 1]) + 2 * (V or 2))
    np.testing.assert_allclose(model.predict_joint_log_proba([[value]]), [np.log(expected)])


def test_hundreds_of_classes_and_a_pickle():
    rng = np.random.default_rng(0)
    X, y = rng.integers(600, size=(900, 5)), np.arange(900) % 300
    model = pickle.loads(pickle.dumps(NaiveBayes(0.1, 600).fit(X, y)))
    peer = CategoricalNB(alpha=0.1, min_categories=600).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X), peer.predict_proba(X))


def test_counts_do_not_overflow():
    X, y = np.full((70_000, 2), 9, np.uint8), np.zeros(70_000, int)
    for V in 10, 2**20:
        assert NaiveBayes(1, V).fit(X, y).counts(X[:1]).tolist() == [[[70_000]] * 2]


@pytest.mark.parametrize(
    ("priors", "expected"),
    [
        ("empirical", [0.75, 0.25]),
        ("smoothed", [4 / 6, 2 / 6]),
        ("uniform", [0.5, 0.5]),
        ([0.1, 0.9], [0.1, 0.9]),
        ({"b": 0.8, "a": 0.2}, [0.2, 0.8]),
    ],
)
def test_priors(priors, expected):
    model = NaiveBayes(priors=priors).fit([[0]] * 4, list("aaab"))
    np.testing.assert_allclose(model.predict_proba([[0]]), [expected])


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        *[({"k": k}, [[0], [1]], "k must be") for k in (0, -1, np.nan, np.inf, "cv")],
        *[({"priors": p}, [[0], [1]], "priors must") for p in ("flat", [1], [0.5, 0.6], {0: 1})],
        ({"n_values": 2}, [[0], [2]], "n_values is 2"),
        ({}, [[0], [-1]], "Negative"),
        ({}, [[0], [0.5]], "whole numbers"),
    ],
)
def test_bad_input_is_named(settings, X, message):
    with pytest.raises(InputError, match=message):
        NaiveBayes(**settings).fit(X, [0, 1])


def test_nan_is_refused():
    with pytest.raises(InputError, match="NaN"):
        NaiveBayes().fit([[0], [np.nan]], [0, 1])
