"""The experiments behind notebooks/lessons.ipynb. Test labels only score them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from ..bayes.search import make_folds
from ..data.builtin import course_source
from ..data.dataset import Dataset
from ..data.load import load_dataset
from ..features.sets import Pixels
from ..recipes import make_classifier
from .evaluation import Evaluation


def lesson_data() -> tuple[Dataset, Dataset]:
    """Digits, and a task of two classes: the faces or, without them, 4 against 9."""
    digits = load_dataset("digits" if course_source("digits") else "sample")
    if course_source("faces"):
        return digits, load_dataset("faces")
    train, test = (split[np.isin(split.labels, [4, 9])] for split in (digits.train, digits.test))
    return digits, replace(digits, name="4 and 9", train=train, test=test)


def underflows(run: Evaluation) -> int:
    """The test images for which the plain product of probabilities is 0.0 in every class."""
    codes = run.model.features_.transform(run.data.test.images)
    products = np.exp(run.model.bayes_.log_likelihood(codes)).prod(axis=1)
    return int((products * np.exp(run.model.log_prior()) == 0).all(axis=1).sum())


def vetoes(data: Dataset, features: list[str]) -> pd.DataFrame:
    """The share of test images in which, at k = 0, a zero count rules out a class."""
    rows, truth = {}, data.classes.searchsorted(data.test.labels)
    for name in features:
        model = make_classifier(name, k=1).fit(data.train.images, data.train.labels)
        counts = model.bayes_.table_.lookup(model.features_.transform(data.test.images))
        vetoed = (counts == 0).any(axis=1)
        rows[name] = {
            "the true class": vetoed[np.arange(len(truth)), truth].mean(),
            "every class": vetoed.all(axis=1).mean(),
        }
    return pd.DataFrame(rows).T


def learning_curves(data: Dataset, n_sizes: int = 5) -> pd.DataFrame:
    """Training and test accuracy of each model, on growing random subsets of the training set."""
    models = {
        "Naive Bayes, pixels": make_classifier("pixels"),
        "Naive Bayes, overlapping 3×3": make_classifier("overlap-3x3"),
        "logistic regression": make_pipeline(Pixels(), LogisticRegression(max_iter=1000)),
        "3 nearest neighbours": make_pipeline(Pixels(), KNeighborsClassifier(3)),
        "RBF SVM": make_pipeline(Pixels(), SVC(C=10)),
    }
    order, rows = np.random.default_rng(0).permutation(len(data.train)), []
    for size in np.geomspace(100, len(order), n_sizes).round().astype(int):
        train = data.train[np.sort(order[:size])]
        for name, model in models.items():
            model.fit(train.images, train.labels)
            splits = {"training": train, "test": data.test}
            scores = {key: model.score(s.images, s.labels) for key, s in splits.items()}
            rows.append({"model": name, "size": size} | scores)
    return pd.DataFrame(rows)


def promise(run: Evaluation) -> tuple[pd.DataFrame, pd.Series]:
    """Each class's rate in cross-validation and in the test, and the accuracy of each fold."""
    train, folds = run.data.train, make_folds(run.data.train.labels, run.model.seed)
    fixed = clone(run.model).set_params(k=run.k)
    right = pd.Series(
        cross_val_predict(fixed, train.images, train.labels, cv=folds) == train.labels
    )
    rates = {"cross-validation": right.groupby(train.labels).mean().to_numpy(), "test": run.rates()}
    return pd.DataFrame(rates), pd.Series([right[held].mean() for _, held in folds])


def separability(data: Dataset) -> float:
    """How well Naive Bayes tells test images from training images, as an AUC. 0.5 is not at all."""
    n = min(len(data.train), len(data.test))
    chosen = np.random.default_rng(0).permutation(len(data.train))[:n]
    images, is_test = (
        np.vstack([data.train.images[chosen], data.test.images[:n]]),
        np.repeat([0, 1], n),
    )
    model, folds = make_classifier("overlap-2x2", k=1), make_folds(is_test, seed=0)
    log_proba = cross_val_predict(model, images, is_test, cv=folds, method="predict_log_proba")
    return roc_auc_score(is_test, log_proba[:, 1] - log_proba[:, 0])


def drift(run: Evaluation, rising: int) -> pd.DataFrame:
    """Accuracy, from the test set's class rates, in worlds where one class has a growing share."""
    n, rows = len(run.class_names), {}
    log_likelihood = run.scores - run.model.log_prior()
    for share in np.linspace(0.1, 0.9, 9):
        world = np.where(np.arange(n) == rising, share, (1 - share) / (n - 1))
        rules = {
            "training priors": run.scores,
            "new priors": log_likelihood + np.log(world),
            "new priors, tempered\nlikelihoods": log_likelihood / run.model.temperature_
            + np.log(world),
        }
        rows[share] = {
            name: world @ replace(run, predicted=scores.argmax(axis=1)).rates().to_numpy()
            for name, scores in rules.items()
        }
    return pd.DataFrame(rows).T


def costs(run: Evaluation, ratios: tuple[float, ...] = (0.05, 1, 20)) -> pd.DataFrame:
    """Errors when a false negative costs `ratio` false positives, at the cheapest threshold."""
    log_odds, rows = (run.scores[:, 1] - run.scores[:, 0]) / run.model.temperature_, []
    usual = run.outcomes()
    for ratio in ratios:
        found: dict[str, Any] = replace(
            run, predicted=(log_odds > -np.log(ratio)).astype(int)
        ).outcomes()
        cost, usual_cost = (n["fp"] + ratio * n["fn"] for n in (found, usual))
        rows.append({"cost of fn": ratio} | found | {"cost": cost, "cost of plain MAP": usual_cost})
    return pd.DataFrame(rows)


def reliability(run: Evaluation, temperature: float) -> pd.DataFrame:
    """Ten bins of claimed confidence: the mean claim, accuracy and share of images in each."""
    claimed = softmax(run.scores / temperature, axis=1).max(axis=1)
    bins = pd.DataFrame({"claimed": claimed, "right": run.correct}).groupby(
        (10 * claimed).astype(int).clip(max=9)
    )
    return bins.mean().assign(share=bins.size() / len(claimed))


def calibration_error(bins: pd.DataFrame) -> float:
    return float(bins.share @ (bins.claimed - bins.right).abs())
