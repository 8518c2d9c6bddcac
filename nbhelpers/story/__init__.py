"""What the notebooks call to show things. Importing it adds the %%say magic."""

from .display import check_parameters, heading, show, versions

__all__ = ["check_parameters", "heading", "show", "versions"]
