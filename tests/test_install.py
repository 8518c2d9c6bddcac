"""What the package imports is declared, and what is declared is pinned."""

import ast
import json
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
DECLARED = {need.name: need for need in map(Requirement, PROJECT["dependencies"])}


def sources():
    yield from (file.read_text("utf-8") for file in ROOT.glob("nbhelpers/**/*.py"))
    for file in ROOT.glob("notebooks/*.ipynb"):
        for cell in json.loads(file.read_text("utf-8"))["cells"]:
            if cell["cell_type"] == "code" and not "".join(cell["source"]).startswith("%"):
                yield "".join(cell["source"])


def imported():
    for node in (node for source in sources() for node in ast.walk(ast.parse(source))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


def pins(name):
    lines = (ROOT / name).read_text("utf-8").splitlines()
    return {line.split(" ;")[0] for line in lines if not line.startswith("#")}


def test_every_imported_package_is_declared():
    providers = packages_distributions()
    for module in set(imported()) - sys.stdlib_module_names - {"nbhelpers"}:
        assert DECLARED.keys() & map(canonicalize_name, providers[module]), module


def test_the_pins_meet_the_floors_and_leave_out_the_heavy_tools():
    pinned = [pin.split("==") for pin in pins("requirements.txt")]
    names = {name for name, _ in pinned}
    assert names >= {*DECLARED, *PROJECT["optional-dependencies"]["test"]}
    assert all(version in DECLARED[name].specifier for name, version in pinned if name in DECLARED)
    assert not names & {"mypy", "playwright", "ruff"}
    assert pins("requirements.txt") < pins("requirements-dev.txt")
