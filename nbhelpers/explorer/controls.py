"""The controls that name a model: its data set, feature set, steps and k."""

from collections.abc import Sequence

import ipywidgets as w

from ..recipes.names import FEATURE_SETS, RECIPES, STEPS, parse_recipe
from ..recipes.steps import PREPARATIONS
from .widgets import row, set_visible

PATCHES = "disjoint", "overlap"
USUAL_PATCH = 3, 3
LONGEST_SIDE = 32


class Controls:
    def __init__(self, dataset_names: Sequence[str], features: str) -> None:
        words = features.split("+")
        base = "+".join(word for word in words if word not in STEPS)
        patch = parse_recipe(base).patch
        rows, columns = patch or USUAL_PATCH

        numbered = [(name, index) for index, name in enumerate(dataset_names)]
        self.dataset = w.Dropdown(options=numbered, description="data set")
        first = base.partition("-")[0] if patch else base
        self.family = w.Dropdown(options=_families(first), value=first, description="features")
        self.rows = _side("rows", rows)
        self.columns = _side("columns", columns)
        self.steps = [_tick(step, step in words) for step in STEPS]
        self.k = w.FloatLogSlider(1, min=-6, max=1, description="k", readout_format=".2g")
        self.k.continuous_update = False
        self.k.layout.width = "460px"
        self.search = w.Button(description="Cross-validate k")
        self.reload = w.Button(description="Reload", tooltip="Take in new and edited feature sets")

        model = [self.dataset, self.family, self.rows, self.columns]
        self.of_model = model + self.steps
        self.steps_row = row(w.Label("steps"), *self.steps)
        self.box = w.VBox([row(*model), self.steps_row, row(self.k, self.search, self.reload)])
        self.family.observe(self._follow_family, "value")
        self._follow_family()

    @property
    def features(self) -> str:
        name = self.family.value
        if name in RECIPES:
            return name
        if name in PATCHES:
            name += f"-{self.rows.value}x{self.columns.value}"
        ticked = [step.description for step in self.steps if step.value]
        before = [step for step in ticked if step in PREPARATIONS]
        after = [step for step in ticked if step not in PREPARATIONS]
        return "+".join([*before, name, *after])

    def offer_new_families(self) -> None:
        chosen = self.family.value
        self.family.options = _families(*self.family.options)
        self.family.value = chosen

    def _follow_family(self, _: object = None) -> None:
        self.rows.disabled = self.columns.disabled = self.family.value not in PATCHES
        set_visible(self.steps_row, self.family.value not in RECIPES)  # a recipe brings its own


def _families(*others: str) -> list[str]:
    return list(dict.fromkeys([*FEATURE_SETS, *PATCHES, *RECIPES, *others]))


def _side(name: str, value: int) -> w.Widget:
    layout = {"width": "150px"}
    return w.BoundedIntText(value, min=1, max=LONGEST_SIDE, description=name, layout=layout)


def _tick(name: str, value: bool) -> w.Widget:
    return w.Checkbox(value, description=name, indent=False, layout={"width": "auto"})
