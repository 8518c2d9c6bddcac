from .charts import (
    accuracy_chart,
    class_rates,
    confusion_heatmap,
    lines,
    smoothing_curve,
    timing_chart,
)
from .images import (
    chosen_images,
    evidence_maps,
    examples,
    explanation,
    image_grid,
    learned_maps,
    odds_maps,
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
    "learned_maps",
    "lines",
    "odds_maps",
    "prototypes",
    "smoothing_curve",
    "timing_chart",
]
