"""Naive Bayes image classification, from ASCII digits to a PDF report."""

import lazy_loader

# The names in __init__.pyi are imported at their first use, so that commands start at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
