"""A layer imports only those before it, and no modules import each other in a circle."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import nbhelpers

PACKAGE = Path(nbhelpers.__file__).parent
LAYERS = [
    "errors checksum text writing images validation counts",
    "parse features model selection metrics",
    "data",
    "recipes",
    "analysis",
    "plots story",
    "report explorer check predict",
    "cli __main__ __init__",
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer.split()}
MODULES = {".".join(p.relative_to(PACKAGE).with_suffix("").parts): p for p in PACKAGE.rglob("*.py")}


def imports_of(module):
    package = f"nbhelpers.{module}".rpartition(".")[0]
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                inside = f"{source}.{alias.name}".removeprefix("nbhelpers.")
                found = [inside, f"{inside}.__init__", inside.rpartition(".")[0]]
                yield from [name for name in found if name in MODULES][:1]


def test_layers_import_only_those_before_them():
    for module in MODULES:
        for imported in imports_of(module):
            ranks = [RANK[name.split(".")[0]] for name in (imported, module)]
            assert ranks == sorted(ranks), f"{module} imports {imported}"


def test_there_is_no_import_circle():
    graph = {module: set(imports_of(module)) for module in MODULES}
    assert "counts.table" in graph["model"]
    assert set(TopologicalSorter(graph).static_order()) == set(MODULES)
