"""The explorer's controls, and the model that they describe."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import ipywidgets as w

from ..analysis.evaluation import Evaluation, evaluate
from ..data.builtin import default_datasets
from ..data.load import Source, load_dataset
from ..errors import InputError
from ..recipes import FEATURE_SETS, LADDERS, make_classifier, parse_patches
from ..text import escape

FAMILIES = ["disjoint", "overlap"]


class State:
    """`run` is the current Evaluation. Each function in `followers` is called when it changes."""

    def __init__(self, sources: Sequence[Source], features: str) -> None:
        sources = sources or dict.fromkeys([*default_datasets(), "sample"])  # type: ignore[assignment]
        patches = parse_patches(features)
        family = features.partition("-")[0] if patches else features
        self.sources = list(sources)
        self.followers: list[Callable[[Evaluation], None]] = []
        self.status = w.HTML()
        self._load = lru_cache(lambda index: load_dataset(self.sources[index]))
        self._evaluate = lru_cache(4)(lambda index, name: evaluate(self._load(index), name, 1))

        names = [s if isinstance(s, str) else self._load(i).name for i, s in enumerate(sources)]
        self.dataset = w.Dropdown(
            options=[*zip(names, range(len(names)), strict=True)], description="data set"
        )
        options = list(dict.fromkeys([*FEATURE_SETS, *FAMILIES, *LADDERS, family]))
        self.family = w.Dropdown(options=options, value=family, description="features")
        self.rows, self.columns = (
            w.BoundedIntText(
                getattr(patches, side, 3),
                min=1,
                max=32,
                description=side,
                layout={"width": "150px"},
            )
            for side in ("rows", "columns")
        )
        self.k = w.FloatLogSlider(
            self._searched_k(),
            min=-6,
            max=1,
            step=0.1,
            description="k",
            continuous_update=False,
            readout_format=".2g",
            layout={"width": "460px"},
        )
        self.search = w.Button(description="Cross-validate k", layout={"width": "150px"})
        self.search.on_click(self._cross_validate)
        self._refresh()
        for control in self.dataset, self.family, self.rows, self.columns, self.k:
            control.observe(self._changed, "value")

    @property
    def features(self) -> str:
        size = f"-{self.rows.value}x{self.columns.value}" * (self.family.value in FAMILIES)
        return self.family.value + size

    def controls(self) -> w.Widget:
        lines = [self.dataset, self.family, self.rows, self.columns], [self.k, self.search]
        return w.VBox([w.HBox(line, layout={"flex_flow": "row wrap"}) for line in lines])

    def follow(self, redraw: Callable[[Evaluation], None]) -> None:
        self.followers.append(redraw)
        redraw(self.run)

    def _refresh(self) -> None:
        self.rows.disabled = self.columns.disabled = self.family.value not in FAMILIES
        self.run = self._evaluate(self.dataset.value, self.features).with_k(
            float(f"{self.k.value:.2g}")
        )
        self.status.value = f"<b>{escape(self.run)}</b>"
        for redraw in self.followers:
            redraw(self.run)

    def _changed(self, _: object) -> None:
        with self._working(f"Training and testing {self.features}"):
            self._refresh()

    def _cross_validate(self, _: object) -> None:
        with self._working("Cross-validating"):
            if (k := self._searched_k()) == self.k.value:
                self._refresh()
            self.k.value = k

    def _searched_k(self) -> float:
        train = self._load(self.dataset.value).train
        model = make_classifier(self.features)
        return model.fit(train.images, train.labels).k_ if model.k == "cv" else float(model.k)

    @contextmanager
    def _working(self, task: str) -> Iterator[None]:
        self.status.value = f"<progress></progress> {escape(task)} …"
        try:
            yield
        except InputError as error:
            self.status.value = f"<b>{escape(error)}</b> Still showing {escape(self.run)}."
