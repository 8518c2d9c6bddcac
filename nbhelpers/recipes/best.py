"""How the recipe `best` finds its steps: a greedy forward search, on held-out training images."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np
from tqdm import tqdm

from ..data.flatten import flatten
from ..data.grey import Thresholds
from ..model import Priors
from ..selection import accuracy_by_k, best_k, sample
from .augmentation import AUGMENTATIONS, Augmentation
from .classifier import ImageClassifier
from .names import assemble, parse_recipe
from .steps import SMALL_SIDE, prepare, shrink
from .training import quick_folds

# Each step is tried on a sample, with few ferns and little augmentation.
TRIAL_IMAGES = 3000
TRIAL_PIXELS = 2**26
TRIAL_FERNS = 512
TRIAL_COPIES = 4
LEAST_FOLDS, MOST_FOLDS = 2, 5  # a small sample is noisy and cheap, so it gets more
PLAIN_KS = (1e-4, 0.01, 1.0)
BOOSTED_K = 1.0
BITS = 6
FERNS = ["ferns", "grey-ferns"]
WORTH_STRAIGHTENING = 0.1  # the share of the mistakes that it must correct

# The winner then gets as many ferns as time and memory allow.
MOST_FERNS = 8192
AUGMENTED_FERNS = 2048
MOST_CODES = 2**29
MOST_TERMS = 2**27
MOST_TO_AUGMENT = 6000  # more images gain little by it
MOST_AUGMENTED_SCORES = 100_000  # images times classes; more are slow to boost


class AblationStep(TypedDict):
    """One row of `run.ladder`: a classifier with one more idea than the last that was kept."""

    features: str
    k: float
    kept: bool
    validation: NotRequired[float]  # its accuracy on held-out training images
    test: NotRequired[float]  # this and the rest are added when the run is scored
    mended: NotRequired[int]
    broken: NotRequired[int]
    p: NotRequired[float]


def kept_steps(ablation: list[AblationStep]) -> list[AblationStep]:
    return [step for step in ablation if step["kept"]]


class Trial:
    """Validates classifiers on a sample of the training images, which are ink from 0 to 255."""

    def __init__(
        self,
        ink: np.ndarray,
        labels: np.ndarray,
        thresholds: Thresholds,
        k: float | None,
        priors: Priors,
        seed: int,
    ) -> None:
        rows = sample(labels, min(TRIAL_IMAGES, TRIAL_PIXELS // ink[0].size), seed)
        self.ink = ink[rows]
        self.flat_ink = prepare([flatten], self.ink)
        self.labels = labels[rows]
        self.thresholds = thresholds
        self.k = k
        self.priors = priors
        self.seed = seed
        n_folds = np.clip(round(LEAST_FOLDS * TRIAL_IMAGES / len(rows)), LEAST_FOLDS, MOST_FOLDS)
        self.folds = quick_folds(self.ink, self.labels, seed, int(n_folds))
        self.prepared: dict[tuple, np.ndarray] = {}

    def validate(self, name: str) -> AblationStep:
        model = assemble(parse_recipe(name), priors=self.priors, seed=self.seed)
        if model.augment:
            model.augment = partial(_first_copies, model.augment)
        usual_ks = [BOOSTED_K] if model.boost else PLAIN_KS
        ks = [self.k] if self.k else usual_ks
        scored = model.trainer().held_out(self._as_seen(model), self.labels, self.folds, ks)
        accuracy = accuracy_by_k(scored, ks)
        k = best_k(accuracy)
        return AblationStep(features=name, k=k, validation=accuracy[k], kept=False)

    def _as_seen(self, model: ImageClassifier) -> np.ndarray:
        key = model.features.reads_grey, model.prepare
        if key not in self.prepared:
            ink = self.flat_ink if flatten in model.prepare else self.ink
            self.prepared[key] = model.from_ink(ink, self.thresholds)
        return self.prepared[key]


def _first_copies(
    augment: Augmentation, images: np.ndarray, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    return islice(augment(images, rng), TRIAL_COPIES)


class Candidate(NamedTuple):
    """The words of a boosted name. Each stage of the search fills some in."""

    flatten: str = ""
    shrink: str = ""
    straighten: str = ""
    ferns: str = ""
    augment: str = ""

    def name(self, n_ferns: int = TRIAL_FERNS) -> str:
        sized = self._replace(ferns=f"{self.ferns}-{n_ferns}x{BITS}")
        return "+".join([*filter(None, sized), "boost"])


def search(trial: Trial, n_images: int) -> list[AblationStep]:
    """Plain counts set the baseline. Then each stage keeps its best choice, if it is enough."""
    n_classes = len(np.unique(trial.labels))
    stages = [
        [{"ferns": kind} for kind in FERNS],
        [{"ferns": kind, "flatten": "flatten"} for kind in FERNS],
        [{"straighten": step} for step in ("deskew", "normalise")],
    ]
    if n_images <= MOST_TO_AUGMENT and n_images * n_classes <= MOST_AUGMENTED_SCORES:
        stages.append([{"augment": step} for step in AUGMENTATIONS])

    is_large = max(trial.ink.shape[1:]) > SMALL_SIDE
    baseline = _baseline(trial, is_large)
    ablation = [baseline]
    winner, record = Candidate(shrink="shrink" if is_large else ""), 0.0
    for stage in tqdm(stages, "Searching", unit=" stages", leave=False, delay=1):
        candidates = [winner._replace(**choice) for choice in stage]
        steps = {candidate: trial.validate(candidate.name()) for candidate in candidates}
        best = max(steps, key=lambda candidate: steps[candidate]["validation"])
        ablation.append(steps[best])
        if _is_enough(stage[0], steps[best]["validation"], record):
            steps[best]["kept"] = True
            winner, record = best, steps[best]["validation"]
        if record == 1:
            break

    if baseline["validation"] > record:
        for step in ablation[1:]:
            step["kept"] = False
        return ablation
    n_ferns = _affordable_ferns(n_images, n_classes, bool(winner.augment))
    if n_ferns != TRIAL_FERNS:
        k = trial.k or BOOSTED_K
        ablation.append(AblationStep(features=winner.name(n_ferns), k=k, kept=True))
    return ablation


def _baseline(trial: Trial, is_large: bool) -> AblationStep:
    """The best of the assignment's plain feature sets."""
    names = ["pixels", "ternary"]
    first_image = shrink(trial.ink[:1])
    if min(first_image.shape[1:]) >= 3:
        names.append("overlap-3x3")
    steps = [trial.validate(f"shrink+{name}" if is_large else name) for name in names]
    best = max(steps, key=lambda step: step["validation"])
    best["kept"] = True
    return best


def _is_enough(choice: dict[str, str], accuracy: float, record: float) -> bool:
    """A step that may destroy information must gain something. Any other must do no harm."""
    if "flatten" in choice:
        return accuracy > record
    if "straighten" in choice:
        return accuracy >= record + WORTH_STRAIGHTENING * (1 - record)
    return accuracy >= record


def _affordable_ferns(n_images: int, n_classes: int, augmented: bool) -> int:
    n_ferns = AUGMENTED_FERNS if augmented else MOST_FERNS
    while n_ferns * n_images > MOST_CODES or n_ferns * 2**BITS * n_classes > MOST_TERMS:
        n_ferns //= 2
    return n_ferns
