"""The whole assignment, by the five files at the top of the package."""

import numpy as np
import pytest

from nbhelpers import evaluate, metrics, parse, selection
from nbhelpers.features import Patches, Pixels, Ternary
from nbhelpers.model import NaiveBayes

FEATURES = {"pixels": Pixels(), "ternary": Ternary(), "overlap-2x3": Patches(2, 3)}


def assignment(folder, shape, features):
    train_images = parse.read_images(folder / "trainingimages", shape)
    train_labels = parse.read_labels(folder / "traininglabels")
    test_images = parse.read_images(folder / "testimages", shape)
    test_labels = parse.read_labels(folder / "testlabels")

    train_codes = features.fit_transform(train_images)
    model = NaiveBayes(n_values=features.n_values).fit(train_codes, train_labels)

    folds = selection.make_folds(train_images, train_labels, seed=0)
    held_out = selection.held_out_scores(model, features, train_images, train_labels, folds)
    model.k = selection.best_k(selection.accuracy_by_k(held_out))

    scores = model.predict_joint_log_proba(features.transform(test_images))
    counts = metrics.confusion_counts(test_labels, scores.argmax(axis=1), len(model.classes_))
    rates = metrics.classification_rates(counts)
    pairs = metrics.most_confused_pairs(metrics.confusion_matrix(counts))
    prototypes = metrics.prototypes(metrics.log_posterior_odds(scores, test_labels), test_labels)
    log_ink = model.feature_log_prob_[:, :, 1].T  # for single pixels, log P(F = 1 | c)
    odds = [metrics.log_odds_ratio(log_ink, c1, c2) for c1, c2 in pairs]
    return model.k, scores, rates, pairs, prototypes, odds


@pytest.mark.parametrize("name", FEATURES)
def test_five_files_give_the_report_s_results(toy, toy_folder, name):
    k, scores, rates, pairs, prototypes, odds = assignment(toy_folder, toy.shape, FEATURES[name])
    run = evaluate(toy, name)
    assert (k, pairs) == (run.k, run.confused_pairs())
    np.testing.assert_array_equal(scores, run.scores)
    np.testing.assert_allclose(rates, [run.correct[run.truth == c].mean() for c in range(3)])
    np.testing.assert_array_equal(prototypes, run.prototypes())
    if name == "pixels":
        first, second = (toy.train.images[toy.train.labels == c] > 0 for c in pairs[0])
        ratio = (first.sum(axis=0) + k) / (second.sum(axis=0) + k)  # the classes have one size
        np.testing.assert_allclose(odds[0], np.log(ratio).ravel())
