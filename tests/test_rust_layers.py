"""No module of the crate uses one above it, or beside it, in the order that rust/lib.rs states."""

import re
from pathlib import Path

CRATE = Path(__file__).parents[1] / "rust"


def test_modules_use_only_lower_layers():
    order = re.search(r"^//! (\w+ [<|] .+)$", (CRATE / "lib.rs").read_text("utf-8"), re.M)[1]
    layers = enumerate(order.split(" < "))
    height = {name: at for at, layer in layers for name in layer.split(" | ")}
    for path in set(CRATE.rglob("*.rs")) - {CRATE / "lib.rs"}:
        own = path.relative_to(CRATE).parts[0].removesuffix(".rs")
        for used in set(re.findall(r"\bcrate::(\w*)", path.read_text("utf-8"))) - {own}:
            assert height[used] < height[own], f"{path} uses {used}"
