"""How the recipe `best` finds its steps: a short search, on held-out training images."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np
from tqdm import tqdm

from .. import selection
from ..data.grey import LEVEL_INK, Thresholds, to_levels
from ..model import Priors
from .names import make_classifier
from .steps import COPIES, SMALL_SIDE, Copies, prepare

# Steps are tried in small: on a sample, with few ferns and few copies.
TRIAL_IMAGES = 3000
TRIAL_PIXELS = 2**26
LEAST_OF_A_CLASS = 4
TRIAL_FOLDS = 2
TRIAL_FERNS = 512
TRIAL_COPIES = 4
PLAIN_KS = (1e-4, 0.01, 1.0)
BOOSTED_K = 1.0
BITS = 6

# The winner then gets as many ferns as time and memory allow.
MOST_FERNS = 8192
FERNS_WITH_COPIES = 2048
MOST_CODES = 2**29
MOST_TERMS = 2**27
MOST_TO_COPY = 6000  # more images gain little by copies
MOST_SCORES_TO_COPY = 100_000  # images times classes; more are slow to boost


class AblationStep(TypedDict):
    features: str
    k: float
    kept: bool
    validation: NotRequired[float]  # its accuracy on held-out training images
    test: NotRequired[float]  # this and the rest are added by score_rungs
    mended: NotRequired[int]
    broken: NotRequired[int]
    p: NotRequired[float]


def kept_steps(ladder: list[AblationStep]) -> list[AblationStep]:
    return [rung for rung in ladder if rung["kept"]]


class Candidate(NamedTuple):
    """The parts of a boosted name. Each stage of the search fills in one."""

    shrink: str = ""
    straighten: str = ""
    features: str = ""
    copies: str = ""

    def name(self, n_ferns: int) -> str:
        ferns = f"{self.features}-{n_ferns}x{BITS}"
        return _joined(self.shrink, self.straighten, ferns, self.copies, "boost")


def _joined(*words: str) -> str:
    return "+".join(word for word in words if word)


class Trial:
    """Judges names on a sample of the training images, some of which are held out."""

    def __init__(
        self,
        images: np.ndarray,
        labels: np.ndarray,
        thresholds: Thresholds | None,
        k: float | None,
        priors: Priors,
        seed: int,
    ) -> None:
        """The images are grey if there are `thresholds`, and else levels."""
        rows = sample(labels, min(TRIAL_IMAGES, TRIAL_PIXELS // images[0].size), seed)
        self.levels = to_levels(images[rows], thresholds) if thresholds else images[rows]
        self.ink = images[rows] if thresholds else LEVEL_INK[self.levels]
        self.labels = labels[rows]
        self.k = k
        self.priors = priors
        self.seed = seed
        self.folds = selection.quick_folds(self.levels, self.labels, seed, TRIAL_FOLDS)
        self.prepared: dict[tuple, np.ndarray] = {}

    def as_seen(self, name: str) -> np.ndarray:
        model = make_classifier(name)
        kind = model.reads_grey, model.prepare
        if kind not in self.prepared:
            images = self.ink if model.reads_grey else self.levels
            self.prepared[kind] = prepare(model.prepare, images)
        return self.prepared[kind]

    def judge(self, name: str) -> AblationStep:
        model = make_classifier(name, priors=self.priors, seed=self.seed)
        if model.copies:
            model.copies = partial(_first_copies, model.copies)
        usual_ks = [BOOSTED_K] if model.boost else PLAIN_KS
        ks = [self.k] if self.k else usual_ks
        scored = model.trainer().held_out(self.as_seen(name), self.labels, self.folds, ks)
        accuracy = selection.accuracy_by_k(scored, ks)
        k = selection.best_k(accuracy)
        return AblationStep(features=name, k=k, validation=accuracy[k], kept=False)


def _first_copies(
    copies: Copies, images: np.ndarray, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    return islice(copies(images, rng), TRIAL_COPIES)


class Stage(NamedTuple):
    part: str  # of a Candidate
    choices: Sequence[str]
    must_mend: float = 0  # this share of the mistakes so far


def search(trial: Trial, n_images: int) -> list[AblationStep]:
    """Plain counts set the mark. Then each stage keeps its best choice, if that does no harm."""
    n_classes = len(np.unique(trial.labels))
    stages = [
        Stage("features", ["ferns", "grey-ferns"]),
        Stage("straighten", ["deskew", "normalise"], must_mend=0.1),  # it throws information away
    ]
    if n_images <= MOST_TO_COPY and n_images * n_classes <= MOST_SCORES_TO_COPY:
        stages.append(Stage("copies", list(COPIES)))

    top = Candidate(shrink="shrink" if max(trial.ink.shape[1:]) > SMALL_SIDE else "")
    patches_fit = min(trial.as_seen(_joined(top.shrink, "pixels")).shape[1:]) >= 3
    plain_sets = ["pixels", "ternary", "overlap-3x3"] if patches_fit else ["pixels", "ternary"]
    plain_rungs = [trial.judge(_joined(top.shrink, name)) for name in plain_sets]
    plain = max(plain_rungs, key=lambda rung: rung["validation"])
    plain["kept"] = True

    ladder, record = [plain], 0.0
    for stage in tqdm(stages, "Searching", unit=" stages", leave=False, delay=1):
        candidates = [top._replace(**{stage.part: choice}) for choice in stage.choices]
        rungs = {candidate: trial.judge(candidate.name(TRIAL_FERNS)) for candidate in candidates}
        best = max(rungs, key=lambda candidate: rungs[candidate]["validation"])
        ladder.append(rungs[best])
        if rungs[best]["validation"] >= record + stage.must_mend * (1 - record):
            rungs[best]["kept"] = True
            top, record = best, rungs[best]["validation"]
        if record == 1:
            break

    if plain["validation"] > record:
        for rung in ladder[1:]:
            rung["kept"] = False
        return ladder
    n_ferns = _affordable_ferns(n_images, n_classes, bool(top.copies))
    if n_ferns != TRIAL_FERNS:
        ladder.append(AblationStep(features=top.name(n_ferns), k=trial.k or BOOSTED_K, kept=True))
    return ladder


def _affordable_ferns(n_images: int, n_classes: int, copies: bool) -> int:
    n_ferns = FERNS_WITH_COPIES if copies else MOST_FERNS
    while n_ferns * n_images > MOST_CODES or n_ferns * 2**BITS * n_classes > MOST_TERMS:
        n_ferns //= 2
    return n_ferns


def sample(labels: np.ndarray, most: int, seed: int) -> np.ndarray:
    """About `most` rows, with each class's share, and a few of even the smallest class."""
    rng = np.random.default_rng(seed)
    share = most / len(labels)
    chosen = []
    for label in np.unique(labels):
        rows = rng.permutation(np.flatnonzero(labels == label))
        chosen.append(rows[: max(LEAST_OF_A_CLASS, round(share * len(rows)))])
    return np.sort(np.hstack(chosen))
