"""The measurements behind the report's sentences, against plain versions of them."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from helpers import make_arrays
from scipy.stats import chi2_contingency
from sklearn.metrics import precision_recall_fscore_support
from sklearn.svm import SVC

from nbhelpers import NaiveBayes, Patches, evaluate, load_dataset
from nbhelpers.analysis import baseline, timing
from nbhelpers.analysis.classes import class_results, classes_to_show, in_tens
from nbhelpers.analysis.code import model_files
from nbhelpers.analysis.evidence import ink_pair
from nbhelpers.analysis.pairs import place
from nbhelpers.analysis.patches import grid_accuracies, unseen_share
from nbhelpers.analysis.ranking import count_folds, promise_p
from nbhelpers.analysis.repeats import repeated_row, small_part
from nbhelpers.analysis.study import find_detail, load_studies
from nbhelpers.selection import make_folds
from nbhelpers.story import MODEL_FILES


def test_precision_and_recall_are_scikit_learn_s(toy):
    run = evaluate(toy)
    precision, recall, _, images = precision_recall_fscore_support(run.truth, run.predicted)
    np.testing.assert_allclose(class_results(run).T, [images, recall, precision])


def test_of_many_classes_the_most_confused_are_shown():
    run = evaluate(make_arrays(n_classes=50, n_train=150, n_test=100, noise=0), k=1)
    run = replace(run, predicted=np.where(run.truth == 47, 31, run.truth))
    shown = classes_to_show(run)
    assert len(shown) == 20 and {"47", "31"} <= set(shown)
    assert in_tens(run) == [shown[:10], shown[10:]]


def test_the_unseen_share_counts_values_new_to_the_true_class(toy):
    patches = Patches(3, 3).fit(toy.train.images)
    known, new = patches.transform(toy.train.images), patches.transform(toy.test.images)
    is_new = [
        codes[feature] not in known[toy.train.labels == label, feature]
        for codes, label in zip(new, toy.test.labels, strict=True)
        for feature in range(len(codes))
    ]
    assert unseen_share(evaluate(toy, "overlap-3x3", 1)) == pytest.approx(np.mean(is_new))


def test_each_grid_is_a_disjoint_model_of_shifted_images(toy):
    def shifted(down, across):
        train, test = (
            replace(s, images=s.images[:, down:, across:]) for s in (toy.train, toy.test)
        )
        return evaluate(replace(toy, train=train, test=test), "disjoint-2x3", 1).accuracy

    expected = [shifted(down, across) for down, across in product(range(2), range(3))]
    assert grid_accuracies(evaluate(toy, "overlap-2x3", 1)) == expected


@pytest.mark.parametrize(
    ("box", "words"),
    [
        (np.s_[0:4, 16:20], "upper right"),
        (np.s_[8:12, 0:4], "middle left"),
        (np.s_[8:12, 8:12], "centre"),
        (np.s_[15:20, 8:12], "lower middle"),
    ],
)
def test_places_in_words(box, words):
    assert place(box, (20, 20)) == words


def test_the_baseline_is_scikit_learn_s_svm(sample):
    data = replace(sample, train=sample.train[::20], test=sample.test[::5])
    known, new = (split.grey.reshape(len(split), -1) for split in (data.train, data.test))
    expected = SVC(C=10).fit(known, data.train.labels).score(new, data.test.labels)
    run = evaluate(data, k=1)
    n_train, n_test, change = baseline.svm_baseline(run)
    assert (n_train, n_test) == (len(known), len(new))
    assert (change.accuracy, change.other_accuracy) == (run.accuracy, expected)


def test_the_baseline_is_bounded_and_knows_every_class(monkeypatch):
    monkeypatch.setattr(baseline, "MOST_TRAINING", 48)
    monkeypatch.setattr(baseline, "MOST_TEST", 20)
    arrays = make_arrays((130, 70), n_classes=12, n_train=60, n_test=36, noise=0)
    n_train, n_test, change = baseline.svm_baseline(evaluate(arrays, k=1))
    assert (n_train, n_test, change.other_accuracy) == (48, 20, 1)


def test_scaling_times_the_sizes_that_it_names(toy, monkeypatch):
    """With a clock that counts the codes which the model is given."""
    work = [0]

    def counting(_, codes, *labels):
        work[0] += codes.size

    monkeypatch.setattr(timing, "clock", lambda: work[0])
    monkeypatch.setattr(NaiveBayes, "fit", counting)
    monkeypatch.setattr(NaiveBayes, "predict", counting)
    by_features, by_images = timing.scaling(toy)
    assert list(by_features.training) == list(by_features.index * timing.IMAGES)
    assert list(by_images.training) == list(by_images.index * timing.FEATURES)
    assert list(by_images.testing) == list(by_images.training // 4)


def test_a_row_counted_once_is_the_plain_model(toy):
    accuracy = repeated_row(*small_part(toy), [1, 50])
    assert accuracy.plain[1] == evaluate(toy, k=1).accuracy != accuracy.plain[50]


def test_the_experiment_on_repeats_stays_small():
    arrays = make_arrays((90, 50), n_classes=12, n_train=1500, n_test=24)
    train, test = small_part(load_dataset(arrays))
    assert train.images.shape == (1000, 30, 17)
    assert set(test.labels) == set(train.labels) == set(range(10))


def test_held_out_training_images_decide_on_flatten(sample):
    """Faint digits on paper of any shade need it. Where it changes nothing, it is not taken."""
    rng, train = np.random.default_rng(0), sample.train[::10]
    paper = rng.uniform(120, 250, (len(train), 1, 1))
    photographs = (paper * (1 - train.grey / 700)).astype(np.uint8)
    arrays = {"x_train": photographs, "y_train": train.labels, "x_test": photographs[::9]}
    arrays["y_test"] = train.labels[::9]
    assert load_studies([arrays], [])[0].features[0] == "pixels"  # unless the notebook asks
    [study] = load_studies([arrays], [], try_flatten=True)
    assert study.flatten_trial.flattened > study.flatten_trial.as_stored + 0.1
    assert [name for name in study.features if not name.startswith("flatten+")] == ["best"]
    assert find_detail("pixels", study.features) == 0
    corners = {
        name: ink_pair(evaluate(study.data, name, 1), (0, 1)).ink[:, 0, 0].max()
        for name in ("pixels", "flatten+pixels")
    }
    assert corners["flatten+pixels"] == 0 < corners["pixels"]  # the maps show what the model saw
    [mislabelled] = load_studies([arrays | {"y_test": train.labels[::9][::-1]}], [], True)
    assert mislabelled.flatten_trial == study.flatten_trial

    [tie] = load_studies([make_arrays(noise=0)], [], True)
    assert tie.flatten_trial[1:] == (1, 1) and tie.features[0] == "pixels"
    assert load_studies([sample], [], True)[0].flatten_trial is None


def test_the_appendix_lists_only_code_that_made_results(toy):
    plain, boosted = evaluate(toy, k=1), evaluate(toy, "pixels+boost", 1)
    theirs = evaluate(toy, SVC())
    assert model_files([theirs]) == []
    assert model_files([theirs, plain]) == list(MODEL_FILES)
    assert model_files([plain, boosted]) == [*MODEL_FILES, "recipes/boosting.py"]


@pytest.mark.parametrize("right", [0, 20, 31, 45, 60])
def test_the_promise_is_tested_as_scipy_would(toy, right):
    run = evaluate(toy, k=1)
    table = [[right, 60 - right], [run.correct.sum(), len(run.mistakes)]]
    assert promise_p(right / 60, run) == pytest.approx(chi2_contingency(table).pvalue)


@pytest.mark.parametrize(("n_different", "copies"), [(60, 1), (12, 1), (12, 5), (3, 6)])
def test_the_number_of_folds_is_the_one_that_was_used(n_different, copies):
    data = load_dataset(make_arrays(n_train=n_different))
    train = data.train[np.tile(np.arange(n_different), copies)]
    run = evaluate(replace(data, train=train))
    assert count_folds(run) == len(make_folds(train.images, train.labels, seed=0))
