"""Rows as aligned text or as JSON, for the library and the command line alike."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any


def aligned(rows: Sequence[Sequence[str]], to_right: Sequence[bool]) -> list[str]:
    """Lines whose columns are never cut or wrapped."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, width: int, right: bool) -> str:
        gap = " " * (width - cell_len(cell))
        return gap + cell if right else cell + gap

    return ["  ".join(map(padded, row, widths, to_right)).rstrip() for row in rows]


def as_json(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """An array with an object for each row. JSON has no infinity, so that is null."""

    def plain(value: Any) -> Any:
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return json.dumps([dict(zip(names, map(plain, row), strict=True)) for row in rows], default=str)
