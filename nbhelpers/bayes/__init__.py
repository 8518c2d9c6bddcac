"""Counts, formulas, and the classifier around them."""
