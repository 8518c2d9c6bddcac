"""Measurements: runs, evidence and studies, as arrays and data frames."""
