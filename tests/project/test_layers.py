"""What import-linter cannot check: the crate's layers, and Python's private names."""

import ast
import re
from pathlib import Path

import pytest

CRATE = Path(__file__).parents[2] / "rust"
PACKAGE = Path(__file__).parents[2] / "python" / "sentisel_fast"
# The extension module, and the methods of a named tuple.
NOT_PRIVATE = {"_core", "_asdict", "_fields", "_make", "_replace"}


def test_rust_modules_use_only_lower_layers():
    order = re.search(r"^//! (\w+ [<|] .+)$", (CRATE / "lib.rs").read_text("utf-8"), re.M)[1]
    layers = enumerate(order.split(" < "))
    height = {name: at for at, layer in layers for name in layer.split(" | ")}
    for path in set(CRATE.rglob("*.rs")) - {CRATE / "lib.rs"}:
        own = path.relative_to(CRATE).parts[0].removesuffix(".rs")
        for used in set(re.findall(r"\bcrate::(\w*)", path.read_text("utf-8"))) - {own}:
            assert height[used] < height[own], f"{path} uses {used}"


@pytest.mark.parametrize(
    "path", sorted(PACKAGE.rglob("*.py")), ids=lambda path: path.relative_to(PACKAGE).as_posix()
)
def test_no_module_uses_anothers_private_names(path):
    used, own = set(), set()
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        match node:
            case ast.Attribute(value=ast.Name(id="self" | "cls"), attr=name):
                own.add(name)
            case ast.FunctionDef(name=name) | ast.AnnAssign(target=ast.Name(id=name)):
                own.add(name)
            case ast.Attribute(attr=name) | ast.alias(name=name):
                used.add(name)
    assert not {name for name in used - own - NOT_PRIVATE if re.fullmatch("_[^_].*", name)}
