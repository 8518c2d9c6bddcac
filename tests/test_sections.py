"""A student edits the notebooks: each section needs only the opening cells, and owns its run."""

import re
from dataclasses import replace

import numpy as np
import pytest
from helpers import make_arrays
from reading import opened, read, sections
from sklearn.naive_bayes import BernoulliNB

from nbhelpers import evaluate, load_dataset, metrics
from nbhelpers.analysis import timing
from nbhelpers.analysis.study import Study

FEATURES = ["pixels", "ternary", "disjoint-2x2", "disjoint-2x4", "disjoint-4x2", "overlap-2x2"]


@pytest.fixture(scope="module")
def given(toy):
    """For each notebook, data on which every section has something to say."""
    ladder = [{"features": name, "k": 1, "kept": True} for name in ("pixels", "pixels+boost")]
    recipe = replace(evaluate(toy, "pixels+boost", 1), ladder=ladder)
    runs = [evaluate(toy, name) for name in FEATURES]
    pair = replace(load_dataset(make_arrays(n_classes=2)), name="pair")
    studies = [Study(toy, [], [], [*runs, recipe]), Study(pair, [], [], [evaluate(pair)])]
    report = {"load_studies": lambda *_: studies, "detail": "overlap-2x2"}
    unequal = replace(toy, train=toy.train[1:])
    lessons = {"dataset": "toy", "load_dataset": lambda _: unequal}
    return {"report": report, "dataset": report, "lessons": lessons}


@pytest.mark.parametrize("notebook", ["report", "dataset", "lessons"])
def test_a_section_needs_only_the_opening_cells_and_fetches_its_run(given, notebook):
    reading = opened(notebook, **given[notebook])
    opening = reading.names | {"run": None}
    for heading in list(sections(notebook))[1:]:
        reading.names.clear()
        reading.names.update(opening)
        text = reading.forget().run(sections(notebook)[heading]).text()
        assert text.startswith("##"), heading
        if notebook != "report":
            assert not re.search(r"assignment|\bcourse|Part 1|Extra credit|0\.1–10", text)


@pytest.mark.parametrize("notebook", ["report", "dataset"])
def test_no_section_changes_what_the_others_say(given, notebook, toy, monkeypatch):
    times = timing.scaling(toy)  # measured once, since they differ from run to run
    monkeypatch.setattr(timing, "scaling", lambda _: times)
    whole = opened(notebook, **given[notebook])
    for heading, cells in list(sections(notebook).items())[1:]:
        alone = opened(notebook, **given[notebook]).run(cells)
        assert whole.forget().run(cells).text() == alone.text(), heading


def test_our_numbers_never_stand_in_for_an_own_classifier_s(toy):
    """Its sections read the same, whether or not our own model was run beside it."""
    theirs, headings = evaluate(toy, BernoulliNB(alpha=30)), list(sections("report"))
    part_one = headings[1 : headings.index("Part 1.2: Pixel groups as features")]

    def told(*runs):
        studies = [Study(toy, [], [], list(runs))]
        reading = opened("report", load_studies=lambda *_: studies, detail="BernoulliNB")
        return " ".join(reading.forget().run(sections("report")[each]).text() for each in part_one)

    assert told(evaluate(toy), theirs) == told(theirs)
    assert f"gets {theirs.accuracy:.1%}" in told(theirs)


def printed_fraction(left_side, **values):
    """The value of the report's formula `left_side = \\frac{…}{…}`, as a reader would take it."""
    prose = " ".join(cell.source for cells in sections("report").values() for cell in cells)
    [formula] = re.findall(re.escape(f"$${left_side} = ") + r"(.*?)[.,]\$\$", prose)
    symbols = {
        r"\text{count}(F_i = v, c)": "count",
        r"P(F_{ij} = 1 \mid c_1)": "first",
        r"P(F_{ij} = 1 \mid c_2)": "second",
        "kV": "k * V",
    }
    for tex, name in symbols.items():
        formula = formula.replace(tex, name)
    above, below = re.fullmatch(r"\\frac\{(.*)\}\{(.*)\}", formula).groups()
    return eval(above, values) / eval(below, values)


@pytest.mark.parametrize(("features", "V"), [("pixels", 2), ("ternary", 3)])
def test_the_printed_formulas_are_the_computed_ones(toy, features, V):
    data, k = replace(toy, train=toy.train[5:]), 0.7
    model = evaluate(data, features, k).model
    codes = data.train.images.reshape(len(data.train), -1).clip(max=V - 1)
    members = [codes[data.train.labels == c] for c in data.classes]
    N_c = np.array([len(rows) for rows in members])
    count = np.array([[(rows == v).sum(axis=0) for rows in members] for v in range(V)]).T

    prior = printed_fraction("P(c)", N_c=N_c, N=len(codes))
    likelihood = printed_fraction(r"P(F_i = v \mid c)", count=count, N_c=N_c[:, None], k=k, V=V)
    np.testing.assert_allclose(np.log(prior), model.log_prior())
    np.testing.assert_allclose(np.log(likelihood), model.feature_log_prob_)

    ink = likelihood[:, :, 1].T
    odds = printed_fraction(r"\text{odds}(F_{ij} = 1, c_1, c_2)", first=ink[2], second=ink[0])
    np.testing.assert_allclose(np.log(odds), metrics.log_odds_ratio(np.log(ink), 2, 0))


def test_the_notebook_s_own_numpy_is_the_package_s_model(toy):
    data = replace(toy, train=toy.train[5:])
    run = evaluate(data, "pixels", 1)
    reading = read("report", "The model", load_studies=lambda *_: [Study(data, [], [], [run])])
    reading.says(f"with k = 1, it gets {run.accuracy:.1%}", "gives the same 72 scores")
    by_hand = reading.names["score"](data.test.images, k=0.3)
    np.testing.assert_allclose(by_hand, run.with_k(0.3).scores)
