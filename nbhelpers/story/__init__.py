"""What a notebook shows: headings, captioned figures and tables, and computed paragraphs.

    %%say if study.patches
    Patches reach **{{ best.accuracy|pct }}**, as [the chart](#figure:patches) shows.

%%say is Markdown as a Jinja template. Values are escaped, and a macro stays for later cells.
"""

from IPython import get_ipython

from .magic import say
from .showing import MODEL_FILES, check_parameters, heading, leave_out, show, versions

__all__ = ["MODEL_FILES", "check_parameters", "heading", "leave_out", "say", "show", "versions"]

if shell := get_ipython():
    shell.register_magic_function(say, "cell")
