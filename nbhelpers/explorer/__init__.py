"""Interactive panels for JupyterLab."""

from .panels import Explorer

__all__ = ["Explorer"]
