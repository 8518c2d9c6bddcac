"""The model that the controls describe, kept up to date with them and with the user's code."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache

import ipywidgets as w
from IPython import get_ipython

from ..analysis.evaluation import evaluate
from ..analysis.provenance import try_out
from ..analysis.run import Evaluation
from ..data.builtin import default_datasets
from ..data.dataset import Dataset
from ..data.load import Source, load_dataset
from ..errors import InputError
from ..recipes.best import BOOSTED_K
from ..recipes.names import FEATURE_SETS, parse_recipe
from ..recipes.threads import one_thread
from ..text import escape
from .controls import Controls

KEPT_RUNS = 4


class State:
    """`run` is the current Evaluation. Each function given to `follow` is called as it changes."""

    def __init__(self, sources: Sequence[Source], features: str) -> None:
        if parse_recipe(features).family == "classifier":
            raise InputError(f"The explorer takes a feature set; {features} is a whole classifier.")
        sources = sources or list(dict.fromkeys([*default_datasets(), "sample"]))
        self._load = cache(lambda index: load_dataset(sources[index]))
        names = [s if isinstance(s, str) else self._load(i).name for i, s in enumerate(sources)]
        self.controls = Controls(names, features)
        self.status = w.HTML()
        self._followers: list[Callable[[], None]] = []
        self._runs: dict[object, Evaluation] = {}
        self._registered = dict(FEATURE_SETS)
        self._version = self._find_version()
        self._is_busy = False

        self._show(self._trained("cv"))
        for control in self.controls.of_model:
            control.observe(self._change_model, "value")
        self.controls.k.observe(self._change_k, "value")
        self.controls.search.on_click(self._search_k)
        if shell := get_ipython():
            shell.events.register("post_run_cell", self.notice_edits)

    @property
    def data(self) -> Dataset:
        return self._load(self.controls.dataset.value)

    def follow(self, redraw: Callable[[], None]) -> None:
        self._followers.append(redraw)
        redraw()

    def notice_edits(self, cell: object = None) -> None:
        """After a cell has run: try out its feature sets, and retrain if the chosen one changed."""
        with self._busy():
            self.controls.offer_new_families()
        edited = [name for name, made in FEATURE_SETS.items() if made != self._registered.get(name)]
        self._registered = dict(FEATURE_SETS)
        if self._find_version() != self._version:
            edited.append(self.controls.features)
            self._change_model()
        for outcome in map(self._try_out, edited):
            if isinstance(outcome, str):
                _tell_once(outcome, cell or object())

    def _find_version(self) -> tuple[object, bytes | str]:
        """It changes when the chosen feature set's code does."""
        name = self.controls.features
        return FEATURE_SETS.get(self.controls.family.value), self._try_out(name)

    def _try_out(self, name: str) -> bytes | str:
        """A feature set's codes, or else its error."""
        try:
            return try_out(name, self.data)
        except Exception as error:
            return message(error)

    def _change_model(self, _: object = None) -> None:
        if self._is_busy:
            return
        with self._busy():
            self.controls.follow_family()
        name = self.controls.features
        k: float | str = self.controls.chosen_k
        if self.controls.is_recipe:
            k = "cv"  # it brings its own
        elif "boost" in name.split("+") and not self.run.boosted:
            k = BOOSTED_K  # the tiny k that suits plain counts would spoil it
        with self._task(f"Training {name}"):
            self._version = self._find_version()
            self._show(self._trained(k))

    def _change_k(self, _: object) -> None:
        if not self._is_busy:
            with self._task("Boosting again" if self.run.boosted else "Testing"):
                self._show(self._trained(self.controls.chosen_k))

    def _search_k(self, _: object) -> None:
        with self._task("Cross-validating"):
            self._show(self._trained("cv").with_k("cv"))

    def _trained(self, k: float | str) -> Evaluation:
        """With "cv", at the k that it was first trained with. The last few models are kept."""
        name = self.controls.features
        key = self.controls.dataset.value, name, self._version
        if key not in self._runs:
            self._runs[key] = evaluate(self.data, name, "cv" if self.controls.is_recipe else k)
        if len(self._runs) > KEPT_RUNS:
            del self._runs[next(iter(self._runs))]  # the oldest
        run = self._runs[key]
        return run if k in ("cv", run.k) else run.with_k(k)

    @one_thread
    def _show(self, run: Evaluation) -> None:
        self.run = run
        self.controls.show(run)
        self.status.value = f"<b>{escape(run)}</b>"
        for redraw in self._followers:
            redraw()

    @contextmanager
    def _task(self, doing: str) -> Iterator[None]:
        """A widget's callback would hide an error or an interrupt, and leave the spinner."""
        self.status.value = f"<progress></progress> {escape(doing)} …"
        try:
            with self._busy():
                yield
        except (Exception, KeyboardInterrupt) as error:
            still = f"Still showing {escape(self.run)}."
            self.status.value = f"<b>{escape(message(error))}</b><br>{still}"

    @contextmanager
    def _busy(self) -> Iterator[None]:
        """Meanwhile, a control that changes was set by us, and starts nothing."""
        self._is_busy = True
        try:
            yield
        finally:
            self._is_busy = False


def message(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


@lru_cache(8)
def _tell_once(error: str, cell: object) -> None:
    """An error goes below the cell that was run, once, however many explorers are open."""
    print(error, file=sys.stderr)
