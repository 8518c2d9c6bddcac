import pickle
from dataclasses import replace

import numpy as np
import pytest
from helpers import in_grey, make_arrays
from sklearn.base import clone
from threadpoolctl import threadpool_info, threadpool_limits

from nbhelpers import InputError, Pixels, evaluate, load_dataset, make_classifier
from nbhelpers.analysis.evaluation import score_rungs
from nbhelpers.recipes import best
from nbhelpers.recipes.training import Trainer


def kept(model):
    return [step["features"] for step in model.ladder_ if step["kept"]]


@pytest.mark.parametrize("recipe", ["best-digits", "best-faces", "best"])
def test_a_recipe_is_its_winner_and_repeats_with_its_seed(recipe):
    data = load_dataset(in_grey(make_arrays(noise=0.05)), thresholds=(110, 200))
    first, again, other = (evaluate(data, recipe, seed=seed) for seed in (0, 0, 1))
    np.testing.assert_array_equal(first.scores, again.scores)
    assert not np.allclose(first.scores, other.scores)
    np.testing.assert_array_equal(first.scores, evaluate(data, first.winner, first.k).scores)
    assert {step["k"] for step in evaluate(data, recipe, 3).ladder} == {3}


def test_a_fitted_best_tells_what_won(toy):
    model = clone(make_classifier("best")).fit(toy.train.images, toy.train.labels)
    model = pickle.loads(pickle.dumps(model))
    winner = make_classifier(model.winner_)
    assert model.winner_ == kept(model)[-1]
    assert model.winner_ in repr(model)
    assert model.features.get_params() == model.features_.get_params()
    assert model.features.get_params() == winner.features.get_params()
    assert (model.prepare, model.augment, model.boost) == (
        winner.prepare,
        winner.augment,
        winner.boost,
    )
    assert "features" not in model.get_params()


def searched(accuracy, n_images=100, shape=(28, 28), n_classes=2):
    """The kept names, where `accuracy` gives each name's score in its trial."""

    class Scripted(best.Trial):
        def validate(self, name):
            return {"features": name, "k": 1, "validation": accuracy(name), "kept": False}

    images = np.random.default_rng(0).integers(3, size=(4 * n_classes, *shape), dtype=np.uint8)
    trial = Scripted(images, np.arange(len(images)) % n_classes, (20, 192), None, "empirical", 0)
    return [step["features"] for step in best.search(trial, n_images) if step["kept"]]


def scores(**worth):
    return lambda name: 0.5 + sum(points for word, points in worth.items() if word in name)


def test_best_keeps_the_steps_that_help_and_no_others():
    helpful = scores(boost=0.1, grey=0.1, normalise=0.1, mirrors=0.1)
    assert searched(helpful)[-1] == "normalise+grey-ferns-2048x6+mirrors+boost"
    harmful = scores(boost=0.1, grey=-0.1, deskew=0.01, warps=-0.01, mirrors=-0.01)
    assert searched(harmful) == ["pixels", "ferns-512x6+boost", "ferns-8192x6+boost"]
    assert searched(scores(overlap=0.1, boost=-0.1, warps=0.1)) == ["overlap-3x3"]


def test_best_flattens_only_for_a_gain_and_with_either_kind_of_fern():
    assert searched(scores(boost=0.1, flatten=0))[-1] == "ferns-2048x6+warps+boost"
    assert searched(scores(boost=0.1, flatten=0.001))[-1] == "flatten+ferns-2048x6+warps+boost"
    only_together = scores(boost=0.1, grey=-0.1, **{"flatten+grey": 0.2})
    assert searched(only_together)[-1] == "flatten+grey-ferns-2048x6+warps+boost"


def test_a_recipe_that_would_not_fit_in_memory_is_refused_before_the_work(monkeypatch):
    monkeypatch.setattr(Trainer, "train", None)
    X, y = np.zeros((60_000, 4, 4), np.uint8), np.arange(60_000) % 2
    with pytest.raises(InputError, match=r"60,000 images .* 2\.4 GiB.* Use `best`"):
        make_classifier("best-digits").fit(X, y)


def test_best_sizes_itself_to_the_data():
    everything = scores(boost=0.1, warps=0.1)
    assert searched(everything, 60_000)[-1] == "ferns-8192x6+boost"
    assert searched(everything, 600_000)[-1] == "ferns-512x6+boost"
    assert searched(everything, 9000, (4, 4), n_classes=1000)[-1] == "ferns-2048x6+boost"
    assert searched(everything, shape=(200, 90))[-1] == "shrink+ferns-2048x6+warps+boost"


@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (2, 200), (6, 6)])
@pytest.mark.parametrize(("sizes", "levels"), [((2, 2, 2), 1), ((60, 2), 3), ((5, 1), 3)])
def test_best_gives_a_result_on_odd_data(shape, sizes, levels):
    y = np.repeat(range(len(sizes)), sizes)
    X = np.random.default_rng(0).integers(levels, size=(len(y), *shape))
    proba = make_classifier("best").fit(X, y).predict_proba(X)
    np.testing.assert_allclose(proba.sum(axis=1), 1)


def test_best_needs_two_images_in_some_class():
    with pytest.raises(InputError, match="two training images"):
        make_classifier("best").fit(np.eye(2, dtype=int)[:, None], [0, 1])


def test_best_never_reads_the_test_labels(toy):
    run = evaluate(toy, "best")
    other = evaluate(replace(toy, test=replace(toy.test, labels=(toy.test.labels + 1) % 3)), "best")
    assert (other.ladder, other.scores.tolist()) == (run.ladder, run.scores.tolist())


def test_steps_are_scored_as_their_names_would_be(toy):
    for step in score_rungs(evaluate(toy, "best-digits")).ladder:
        assert step["test"] == evaluate(toy, step["features"], step["k"]).accuracy


def test_a_winner_found_on_a_sample_is_validated_at_full_size(monkeypatch, sample):
    monkeypatch.setattr(best, "TRIAL_IMAGES", 40)
    monkeypatch.setattr("nbhelpers.analysis.evaluation.TRIAL_IMAGES", 40)
    run = evaluate(replace(sample, train=sample.train[::8]), "best")
    in_the_trial = run.validation
    assert score_rungs(run).validation > in_the_trial + 0.1


def test_fitting_uses_one_thread_and_restores_the_rest(toy):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    class Watcher(Pixels):
        def codes(self, images):
            seen.update(threads())
            return super().codes(images)

    seen = set()
    with threadpool_limits(2, "blas"):
        make_classifier(Watcher(), 1).fit(toy.train.images, toy.train.labels)
        assert (seen, threads()) == ({1}, {2})


@pytest.mark.parametrize("name", ["pixels+boost+boost", "pixels+warps+mirrors"])
def test_steps_that_clash_are_refused(name):
    with pytest.raises(InputError, match="each step once"):
        make_classifier(name)


def test_a_recipe_takes_no_steps():
    with pytest.raises(InputError, match="best-digits takes no steps"):
        make_classifier("flatten+best-digits")


def test_best_digits_leaves_patches_far_behind(sample):
    small = replace(sample, train=sample.train[::4])
    recipe, patches = evaluate(small, "best-digits"), evaluate(small, "overlap-3x3")
    assert len(recipe.mistakes) < len(patches.mistakes) / 3
