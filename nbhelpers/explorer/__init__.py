"""Interactive panels for JupyterLab."""

from .panels import Explorer as Explorer
