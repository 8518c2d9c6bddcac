"""The controls that name a model: its data set, feature set, steps and k."""

from collections.abc import Sequence

import ipywidgets as w

from ..analysis.run import Evaluation
from ..recipes.names import FEATURE_SETS, RECIPES, STEPS, parse_recipe
from ..recipes.steps import PREPARATIONS
from .widgets import row

PATCHES = "disjoint", "overlap"
USUAL_PATCH = 3, 3
LONGEST_SIDE = 32


class Controls:
    def __init__(self, dataset_names: Sequence[str], features: str) -> None:
        self.first, patch, steps = _parts(features)
        numbered = [(name, index) for index, name in enumerate(dataset_names)]
        self.dataset = w.Dropdown(options=numbered, description="data set")
        self.family = w.Dropdown(options=self._families(), value=self.first, description="features")
        self.rows = _side("rows", patch[0])
        self.columns = _side("columns", patch[1])
        self.steps = [_tick(step, step in steps) for step in STEPS]
        slider = {"continuous_update": False, "readout_format": ".2g", "layout": {"width": "460px"}}
        self.k = w.FloatLogSlider(1, min=-6, max=1, step=0.1, description="k", **slider)
        self.search = w.Button(description="Cross-validate k", layout={"width": "150px"})

        self._details = [self.rows, self.columns, *self.steps]
        self._own_details: list[int] = []  # the user's, while a recipe's are shown
        self.of_model = [self.dataset, self.family, *self._details]
        self.follow_family()

    @property
    def is_recipe(self) -> bool:
        return self.family.value in RECIPES

    @property
    def features(self) -> str:
        name = self.family.value
        if self.is_recipe:
            return name
        if name in PATCHES:
            name += f"-{self.rows.value}x{self.columns.value}"
        ticked = [step.description for step in self.steps if step.value]
        before = [step for step in ticked if step in PREPARATIONS]
        after = [step for step in ticked if step not in PREPARATIONS]
        return "+".join([*before, name, *after])

    @property
    def chosen_k(self) -> float:
        """As the slider's readout shows it."""
        return float(f"{self.k.value:.2g}")

    def box(self) -> w.Widget:
        model = row(self.dataset, self.family, self.rows, self.columns)
        steps = row(w.Label("steps"), *self.steps)
        return w.VBox([model, steps, row(self.k, self.search)])

    def follow_family(self) -> None:
        """Grey out what the feature set does not take, and undo what a recipe has shown."""
        self.rows.disabled = self.columns.disabled = self.family.value not in PATCHES
        for step in self.steps:
            step.disabled = self.is_recipe
        if self._own_details:
            self._set_details(self._own_details)
            self._own_details = []

    def show(self, run: Evaluation) -> None:
        self.k.value = run.k
        if self.is_recipe:
            self._own_details = self._own_details or [each.value for each in self._details]
            _, patch, steps = _parts(run.winner)
            self._set_details([*patch, *(step in steps for step in STEPS)])

    def offer_new_families(self) -> None:
        if self._families() != self.family.options:
            chosen = self.family.value
            self.family.options = self._families()
            self.family.value = chosen if chosen in self.family.options else "pixels"

    def _families(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*FEATURE_SETS, *PATCHES, *RECIPES, self.first]))

    def _set_details(self, values: list[int]) -> None:
        for control, value in zip(self._details, values, strict=True):
            control.value = value


def _parts(features: str) -> tuple[str, Sequence[int], Sequence[str]]:
    """A name's entry in the list of feature sets, its patch size and its steps."""
    words = features.split("+")
    name = "+".join(word for word in words if word not in STEPS)
    patch = parse_recipe(name).patch
    family = name.partition("-")[0] if patch else name
    return family, patch or USUAL_PATCH, [word for word in words if word in STEPS]


def _side(name: str, value: int) -> w.Widget:
    layout = {"width": "150px"}
    return w.BoundedIntText(value, min=1, max=LONGEST_SIDE, description=name, layout=layout)


def _tick(name: str, value: bool) -> w.Widget:
    return w.Checkbox(value, description=name, indent=False, layout={"width": "auto"})
