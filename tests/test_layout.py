"""A layer imports only those before it."""

import ast
from pathlib import Path

import nbhelpers

PACKAGE = Path(nbhelpers.__file__).parent
LAYERS = [
    "errors checksum text writing images validation counts parse metrics",
    "data features model selection recipes",
    "analysis",
    "plots story",
    "report explorer check predict cli __main__ __init__",
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer.split()}


def test_layers_import_only_those_before_them():
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                named = node.names[0].name if node.names[0].name in RANK else "__init__"
                imported = (node.module or named).split(".")[0]
                assert RANK[imported] <= RANK[parts[0]], f"{'/'.join(parts)} imports {imported}"
