"""What the notebooks call: ways to show things, and sentences computed from the results."""

from ..text import escape
from .display import check_parameters, heading, needs, say, show

__all__ = ["check_parameters", "escape", "heading", "needs", "say", "show"]
