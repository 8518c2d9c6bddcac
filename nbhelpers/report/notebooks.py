"""Where the notebooks are, and a copy of them for the user to edit."""

import shutil
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
INSTALLED = (PACKAGE / "notebooks").is_dir()
NOTEBOOKS = (PACKAGE if INSTALLED else PACKAGE.parent) / "notebooks"


def editable_notebooks(folder: Path | None) -> Path:
    """A checkout's own notebooks, or copies in `folder`. Files that are there already stay."""
    if not (folder or INSTALLED):
        return NOTEBOOKS
    folder = folder or Path("nbhelpers-notebooks")
    folder.mkdir(parents=True, exist_ok=True)
    for notebook in NOTEBOOKS.glob("*.ipynb"):
        if not (folder / notebook.name).exists():
            shutil.copyfile(notebook, folder / notebook.name)
    return folder
