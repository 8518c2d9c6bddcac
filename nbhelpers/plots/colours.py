"""Okabe and Ito's colours, which colour-blind readers can tell apart."""

BLUE = "#0072b2"
ORANGE = "#e69f00"
GREEN = "#009e73"
RED = "#d55e00"
PURPLE = "#cc79a7"
GREY = "#777777"
