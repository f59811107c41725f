"""Every library that the package imports is declared, with the lowest version that works."""

import ast
import re
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
REQUIREMENTS = sum(PROJECT["optional-dependencies"].values(), PROJECT["dependencies"])
DISTRIBUTIONS = {"sklearn": "scikit-learn"}


def imported(node):
    """The modules that one node of a syntax tree imports, by a statement or by a string."""
    match node:
        case ast.Import(names):
            return [alias.name for alias in names]
        case ast.ImportFrom(module, level=0):
            return [module]
        case ast.Call(ast.Name("import_module" | "find_spec"), [ast.Constant(module)]):
            return [module]
    return []


def test_every_imported_library_is_declared():
    trees = [ast.parse(path.read_bytes()) for path in (ROOT / "python").rglob("*.py")]
    modules = {x.split(".")[0] for tree in trees for node in ast.walk(tree) for x in imported(node)}
    libraries = modules - sys.stdlib_module_names - {"sentisel_fast"}
    needed = {DISTRIBUTIONS.get(x, x).lower().replace("_", "-") for x in libraries}
    assert {"numpy", "joblib", "python-calamine"} <= needed
    assert needed <= {re.match(r"[\w-]+", requirement)[0] for requirement in REQUIREMENTS}


def test_check_oldest_pins_every_requirement():
    command = [sys.executable, ROOT / "scripts" / "oldest-requirements"]
    pins = subprocess.check_output(command, text=True).splitlines()
    assert len(pins) == len(REQUIREMENTS)
    assert [pin for pin in pins if not re.search(r"==\d", pin)] == []
