"""Every plot takes an optional Axes (`ax`) or Figure (`fig`), draws on it and returns it."""

from .charts import (
    accuracy_chart,
    class_rates,
    confusion_heatmap,
    size_bias_chart,
    smoothing_curve,
    timing_chart,
)
from .images import (
    chosen_images,
    evidence_maps,
    examples,
    explanation,
    image_grid,
    image_rows,
    learned_maps,
    odds_maps,
    pages,
    pairs_to_show,
    prototypes,
)

__all__ = [
    "accuracy_chart",
    "chosen_images",
    "class_rates",
    "confusion_heatmap",
    "evidence_maps",
    "examples",
    "explanation",
    "image_grid",
    "image_rows",
    "learned_maps",
    "odds_maps",
    "pages",
    "pairs_to_show",
    "prototypes",
    "size_bias_chart",
    "smoothing_curve",
    "timing_chart",
]
