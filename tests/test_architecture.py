"""Imports run one way."""

import ast
from pathlib import Path

import evomatrix

PACKAGE = Path(evomatrix.__file__).parent
LAYERS = [
    "errors version",
    "arguments files workers",
    "arithmetic",
    "matrix",
    "network symbols",
    "signals",
    "model",
    "data",
    "fitting codegen",
    "targets",
    "api",
    "evolution",
    "link consult conversion estimators reporting",
    "virtual",
    "cli",
    "__init__ __main__",
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer.split()}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("evomatrix."))


def test_imports_run_one_way():
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        upward = {name for name in imported_by(path) if name != own and HEIGHT[name] >= HEIGHT[own]}
        assert not upward, path
