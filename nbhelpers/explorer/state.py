"""The model that the controls describe, kept up to date with them."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

import ipywidgets as w

from ..analysis.evaluation import evaluate
from ..analysis.provenance import try_out
from ..analysis.run import Evaluation
from ..data.builtin import default_datasets
from ..data.load import Source, load_dataset
from ..errors import InputError
from ..recipes.best import BOOSTED_K
from ..recipes.names import FEATURE_SETS, RECIPES, parse_recipe
from ..text import escape
from .controls import Controls
from .widgets import BUSY, error_html

KEPT_RUNS = 4


class State:
    """`run` is the current Evaluation. Each of the `followers` is called when it changes."""

    def __init__(self, sources: Sequence[Source], features: str) -> None:
        if parse_recipe(features).family == "classifier":
            raise InputError(f"The explorer takes a feature set; {features} is a whole classifier.")
        sources = sources or list(dict.fromkeys([*default_datasets(), "sample"]))
        self._load = cache(lambda index: load_dataset(sources[index]))
        names = [s if isinstance(s, str) else self._load(i).name for i, s in enumerate(sources)]
        self.controls = controls = Controls(names, features)
        self.status = w.HTML()
        self.followers: list[Callable[[], None]] = []
        self._evaluate = lru_cache(KEPT_RUNS)(self._train)
        self._offered = dict(FEATURE_SETS)
        # The tiny k that suits plain counts would spoil boosted ones, so each kind keeps its own.
        self._ks = {"plain": 1.0, "boosted": BOOSTED_K}
        self._is_busy = False

        self._show(None if features in RECIPES else "cv")
        for control in controls.of_model:
            control.observe(partial(self._act, "Training", self._change_model), "value")
        controls.k.observe(partial(self._act, "Changing k", self._change_k), "value")
        controls.search.on_click(partial(self._act, "Cross-validating", partial(self._show, "cv")))
        controls.reload.on_click(partial(self._act, "Reloading", self._reload))

    @property
    def _kind(self) -> str:
        if self.controls.features in RECIPES:
            return "recipe"
        return "boosted" if "boost" in self.controls.features.split("+") else "plain"

    def _act(self, doing: str, action: Callable[[], None], _: object) -> None:
        """Do what a control asks. Jupyter would hide an error, and leave the progress bar."""
        if self._is_busy:  # so it was we who set the control
            return
        self._is_busy = True
        self.status.value = f"{BUSY} {doing} …"
        try:
            action()
        except (Exception, KeyboardInterrupt) as error:
            self.status.value = f"{error_html(error)}<br>Still showing {escape(self.run)}."
        self._is_busy = False

    def _change_model(self) -> None:
        self._show(self._ks.get(self._kind))

    def _change_k(self) -> None:
        self._show(float(f"{self.controls.k.value:.2g}"))  # as the slider's readout shows it

    def _reload(self) -> None:
        self.controls.offer_new_families()
        self._evaluate.cache_clear()
        self._change_model()
        for name, kind in FEATURE_SETS.items():
            if kind != self._offered.get(name):
                try_out(name, self.run.data)

    def _train(self, dataset: int, features: str) -> Evaluation:
        return evaluate(self._load(dataset), features, self._ks.get(self._kind, "cv"))

    def _show(self, k: float | str | None) -> None:
        """Show the model with this k, or with the one that it was trained with."""
        run = self._evaluate(self.controls.dataset.value, self.controls.features)
        self.run = run.with_k(k) if k and k != run.k else run
        self.controls.k.value = self.run.k
        if self._kind in self._ks:
            self._ks[self._kind] = self.run.bayes.k_
        self.status.value = f"<b>{escape(self.run)}</b>"
        for redraw in self.followers:
            redraw()
