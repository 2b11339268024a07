"""Import-linter passes over imports that are only for annotations. Here they count."""

import ast
import graphlib
from pathlib import Path

import pykitchen

ROOT = Path(pykitchen.__file__).parent


def engine_modules_in(path):
    found = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module == "pykitchen.engine":
            found |= {each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("pykitchen.engine."):
            found.add(node.module.rpartition(".")[2])
    return found


def test_the_engine_has_no_circle_of_imports():
    graph = {path.stem: engine_modules_in(path) for path in (ROOT / "engine").glob("*.py")}
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("step") < order.index("transformation")


def test_steps_and_entries_name_no_module_of_the_engine():
    files = [path for package in ("steps", "entries", "toolkit") for path in (ROOT / package).rglob("*.py")]
    assert len(files) > 200
    assert [path.name for path in files if engine_modules_in(path)] == []
