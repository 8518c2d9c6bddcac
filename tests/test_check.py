"""Verdicts on the output of separately written classifiers, right and faulty."""

import re

import numpy as np
import pytest
import students
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax, softmax

from nbhelpers import Dataset, InputError, Split
from nbhelpers.check import check
from nbhelpers.check.slips import SLIPS

IN_PRINTING = {"test-off-by-one", "class-off-by-one", *(s for s in SLIPS if s.startswith("matrix"))}
NEEDS = {"patch-swapped": "disjoint-2x4", "wrong-stride": "disjoint-2x4"}
NEEDS["underflow"] = "overlap-2x2"


@pytest.fixture(scope="module")
def data(sample):
    """Classes of unequal sizes, so that the prior matters."""
    rng = np.random.default_rng(0)
    train = sample.train[rng.random(len(sample.train)) < 0.1 + sample.train.labels / 40]
    test = sample.test[rng.permutation(len(sample.test))[:200]]
    return Dataset("some", train[rng.permutation(len(train))], test)


def printed(numbers, style):
    return np.char.mod(style, numbers).astype(float)


def brief(finding):
    return finding.verdict, set(finding.slips)


def shares(counts, axis=1):
    return counts / counts.sum(axis=axis, keepdims=True)


def forms(data, joint):
    counts = students.confusion(data, joint)
    with np.errstate(divide="ignore"):
        return {
            "labels": (joint.argmax(axis=1), "%d"),
            "joint": (joint, "%.17g"),
            "whole numbers": (joint, "%.0f"),
            "base 2": (joint / np.log(2), "%.3f"),
            "negative, base 10": (-joint / np.log(10), "%g"),
            "less the best": (joint - joint.max(axis=1, keepdims=True), "%.4f"),
            "posteriors": (softmax(joint, axis=1), "%.17g"),
            "percent": (100 * softmax(joint, axis=1), "%.4f"),
            "log posteriors": (log_softmax(joint, axis=1), "%.6f"),
            "logs of posteriors": (np.log2(softmax(joint, axis=1)), "%.17g"),
            "counts": (counts, "%d"),
            "percentages": (100 * shares(counts), "%.1f"),
            "integer division": (100 * counts // counts.sum(axis=1, keepdims=True), "%d"),
            "fractions": (shares(counts), "%.2f"),
            "shares of all": (counts / counts.sum(), "%.4f"),
        }


@pytest.mark.parametrize(
    ("features", "k", "dtype"),
    [("pixels", 0.7, float), ("ternary", 0.01, np.float32), ("disjoint-4x4", 6, float)],
)
def test_right_output_is_right_in_every_form(data, features, k, dtype):
    joint = students.scores(data, k, features=features, dtype=dtype)
    for name, (numbers, style) in forms(data, joint).items():
        finding = check(printed(numbers, style), data, features)
        assert finding.verdict == "right", (name, finding)
    finding = check(joint, data, features)
    assert finding.k == k
    assert dtype is np.float32 or not finding.note


def test_joint_probabilities_are_right_unless_all_are_rounded_away(data):
    products = np.exp(students.scores(data, 2.5))
    finding = check(printed(products, "%g"), data)
    assert (finding.verdict, finding.k) == ("right", 2.5)
    assert check(printed(products, "%f"), data).verdict == "unreadable"


@pytest.mark.parametrize("slip", [slip for slip in SLIPS if slip not in IN_PRINTING])
def test_scores_prove_each_slip_and_labels_accuse_of_no_other(data, slip):
    features = NEEDS.get(slip, "pixels")
    joint = students.scores(data, 2, slip, features=features)
    assert brief(check(printed(joint, "%.5f"), data, features)) == ("slip", {slip})
    assert set(check(joint.argmax(axis=1), data, features).slips) <= {slip}


@given(
    k=st.floats(-2, 1).map(lambda power: 10**power),
    features=st.sampled_from(["pixels", "pixels", "ternary", "disjoint-2x2"]),
    likelihood=st.sampled_from(["", "", "k-not-kv", "no-kv", "wrong-v", "wrong-denominator"]),
    complement=st.booleans(),
    prior=st.sampled_from(
        ["", "", "no-prior", "prior-as-count", "prior-not-logged", "wrong-prior"]
    ),
    log=st.sampled_from([np.log, np.log2, np.log10]),
    sign=st.sampled_from([1, -1]),
    style=st.sampled_from(["%.4f", "%.6f", "%.17g", "%.7e"]),
)
@settings(max_examples=30, phases=[Phase.generate])
def test_any_formula_is_read(data, k, features, likelihood, complement, prior, log, sign, style):
    slips = {likelihood, prior} - {""}
    complement = complement and features == "pixels" and likelihood != "no-kv"
    joint = students.scores(data, k, *slips, features=features, log=log, complement=complement)
    finding = check(printed(sign * joint, style), data, features)
    assert finding.verdict == ("slip" if slips else "right")
    # A factor in the prior gives the same scores as a factor in a denominator of N.
    is_ambiguous = prior and likelihood in ("no-kv", "wrong-denominator")
    assert set(finding.slips) <= slips if is_ambiguous else set(finding.slips) == slips
    assert finding.k == pytest.approx(k, rel=0.001)


@pytest.mark.parametrize(
    ("own", "slips", "formula"),
    [
        ({"likelihood": lambda n, N, k, V: (n + 1) / (N + 7)}, "wrong-denominator", "(N + 7)"),
        ({"likelihood": lambda n, N, k, V: (n + 1) / 600}, "wrong-denominator", "/ 600"),
        ({"likelihood": lambda n, N, k, V: n + k / (N + 2)}, "wrong-numerator", "count + 1 / (N"),
        ({"likelihood": lambda n, N, k, V: np.where(n, n / N, 1e-6)}, "zeros-only", "or 1e-06"),
        ({"prior": lambda N, k, log: 784 * log(N / N.sum())}, "wrong-prior", "784 * log P(c)"),
        ({"prior": lambda N, k, log: np.log2(N / N.sum())}, "wrong-prior", "1.4427 * log P(c)"),
    ],
)
def test_a_formula_that_is_in_no_list_is_written_out(data, own, slips, formula):
    finding = check(students.scores(data, 1, **own), data)
    assert finding.slips == [slips]
    assert formula in finding.formula


def test_the_formula_stands_beside_the_assignments(data):
    finding = check(students.scores(data, 1, "wrong-v", complement=True), data)
    yours = "(count + 1) / (N + 10), P(blank) = 1 - P(ink)"
    assert finding.note == f"Yours: {yours}. The assignment: (count + 1) / (N + 2)."


def test_slips_in_the_features_and_the_formula_are_all_named(data):
    slips = "grey-as-third-value", "last-image-lost", "zeros-only", "no-prior"
    assert brief(check(students.scores(data, 0.5, *slips), data)) == ("slip", set(slips))


def test_mistakes_that_take_more_than_a_likelihood(data):
    shares = np.arange(1, 20, 2) / 100
    finding = check(students.scores(data, 1, "no-prior") + np.log(shares), data)
    assert finding.slips == ["wrong-prior"]
    assert "Your P(c) is 0.01, 0.03, 0.05" in finding.note

    floor = {"likelihood": lambda n, N, k, V: np.where(n, n / N, 1e-4), "complement": True}
    finding = check(students.scores(data, 1, **floor), data)
    assert finding.formula == "count / N or 0.0001, P(blank) = 1 - P(ink)"

    # The last image is not counted, but its label is, and blanks are N less the ink.
    images = data.train.images.copy()
    images[-1] = 0
    lost = Dataset("lost", Split(images, data.train.labels), data.test)
    assert check(students.scores(lost, 10)[:-1], data).slips == ["last-image-lost"]


def test_an_unknown_constant_accuses_neither_the_prior_nor_the_denominator(data):
    finding = check(students.scores(data, 1) + np.arange(10) % 3, data)
    assert brief(finding) == ("slip", set())
    assert "the prior and the denominator" in finding.note


@pytest.mark.parametrize("slip", ["", "k-not-kv", "no-prior", "wrong-denominator", "no-smoothing"])
def test_the_faces_two_classes_are_enough(course, slip):
    joint = students.scores(course["faces"], 0.5, slip)
    assert "+".join(check(printed(joint, "%.4f"), course["faces"]).slips) == slip


def test_blank_as_the_rest_is_right_only_for_two_values(data):
    joint = students.scores(data, 1, features="ternary", complement=True)
    assert check(joint, data, "ternary").verdict != "right"


def test_long_numbers_show_a_slip_that_single_precision_would_hide(data):
    assert check(students.scores(data, 1e-5, "k-not-kv"), data).slips == ["k-not-kv"]


def test_slips_in_printing(data):
    joint = students.scores(data, 0.8)
    labels, counts = joint.argmax(axis=1), students.confusion(data, joint)
    for slip, numbers in [
        ("test-off-by-one", labels[1:]),
        ("test-off-by-one", np.r_[0, labels[:-1]]),
        ("test-off-by-one", np.roll(joint, -1, axis=0)),
        ("last-image-lost", joint[:-1]),
        ("last-image-lost", labels[:-1]),
        ("class-off-by-one", labels + 1),
        ("matrix-transposed", counts.T),
        ("matrix-transposed", (100 * shares(counts)).T.round(1)),
        ("matrix-by-columns", (100 * shares(counts, axis=0)).round(2)),
        ("matrix-by-columns", (counts / counts.sum(axis=1)).round(3)),
        ("matrix-empty-diagonal", shares(counts) * (1 - np.eye(10))),
    ]:
        assert brief(check(numbers, data)) == ("slip", {slip})


@pytest.mark.parametrize("slip", ["grey-as-blank", "ink-only", "training-off-by-one"])
def test_labels_and_matrices_show_a_large_slip(data, slip):
    joint = students.scores(data, 0.5, slip)
    for numbers in joint.argmax(axis=1), students.confusion(data, joint):
        assert brief(check(numbers, data)) == ("slip", {slip})


def test_a_matrix_that_no_classifier_gives_differs(data):
    counts = students.confusion(data, students.scores(data, 1, "all-images"))
    for numbers, lead in [
        (np.zeros((10, 10)), "Its diagonal is empty"),
        (np.eye(10), "At most"),
        (shares(counts).T, "it is transposed"),
        (counts * 3, "Its rows add up neither"),
    ]:
        finding = check(numbers, data)
        assert (finding.verdict, finding.k) == ("differs", None)
        assert lead in finding.note


def test_differs_tells_nearly_right_from_unrelated(data):
    rounded = students.scores(data, 1, likelihood=lambda n, N, k, V: ((n + 1) / (N + 2)).round(3))
    finding = check(rounded, data)
    assert finding.verdict == "differs"
    assert "nearly right" in finding.note
    assert finding.accuracy == np.mean(rounded.argmax(axis=1) == data.test.labels)

    noise = np.random.default_rng(0).normal(-300, 50, rounded.shape)
    finding = check(noise, data)
    assert (finding.verdict, finding.k) == ("differs", None)
    assert "unrelated" in finding.note
    assert finding.agreement == np.mean(noise.argmax(1) == students.scores(data, 1).argmax(1))


def test_one_wrong_score_is_found_by_its_image(data):
    joint = students.scores(data, 0.45)
    joint[177, 3] -= 2
    assert "test image 177 (counting from 0) by 2." in check(joint, data).note


def test_the_last_digit_counts_and_what_it_may_hide_is_said(course):
    faces = course["faces"]
    smoothed = printed(students.scores(faces, 20, "prior-smoothed"), "%.2f")
    assert check(smoothed, faces).slips == ["prior-smoothed"]
    for hiding in (
        printed(students.scores(faces, 1, "prior-smoothed"), "%.2f"),
        students.scores(faces, 1, "prior-smoothed", dtype=np.float32),
    ):
        assert re.search("cannot rule out .*prior-smoothed", check(hiding, faces).note)


def test_a_given_k_binds(data):
    joint = students.scores(data, 3)
    assert check(joint, data, k="3").verdict == "right"
    other = check(joint, data, k=1)
    assert (other.verdict, other.note) == ("differs", "These scores are right for k = 3, not 1.")


@pytest.mark.parametrize("name", ["ferns", "best", "deskew+pixels", "mine.py:Edges"])
def test_other_feature_sets_are_refused(data, name):
    with pytest.raises(InputError, match="the assignment's feature sets"):
        check([], data, name)
