"""Judge the output of a student's own classifier, and name the slip that explains it."""

from .judge import check

__all__ = ["check"]
