"""Imports run one way, and a rule's Python reads beside its C."""

import ast
import re
from pathlib import Path

import pytest

import evomatrix
from evomatrix.codegen.source import RUNTIME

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


def twins_in(path):
    return re.findall(r"^@(?:lean_)?twin\ndef (\w+)", path.read_text("utf-8"), re.MULTILINE)


#: Their C is written out by a template.
TEMPLATED = ("model/steps", "network/routed", "network/sparse", "network/firing")
TWINNED = [
    name
    for path in sorted(PACKAGE.rglob("*.py"))
    if twins_in(path)
    and (name := path.relative_to(PACKAGE).with_suffix("").as_posix()) not in TEMPLATED
]


@pytest.mark.parametrize("name", TWINNED)
def test_twins_share_their_files_names_and_order(name):
    ours = twins_in(PACKAGE / f"{name}.py")
    c = (RUNTIME / f"{name}.c").read_text("utf-8").lower()
    theirs = re.findall(r"^(?:static|#define) .*?\bevm_(\w+)\(", c, re.MULTILINE)
    assert [function for function in dict.fromkeys(theirs) if function in ours] == ours
