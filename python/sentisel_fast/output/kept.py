"""Fields of the input that are copied to an output, so that its rows join back."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from ..common.escaping import csv_field, spreadsheet
from ..reading.side import Written

# Many ids start with a dash or an at sign. Without brackets, spaces or a bar, no formula can act.
_FORMULA = re.compile(r"\s*(=|[-+@](?![\w.:/+-]*=*\Z))")
_TOO_LONG_FOR_A_FLOAT = r"^-?\d{16,}$"


def names(fields: Sequence[str], taken: Collection[str]) -> list[str]:
    """What the output calls each field. One that it has itself, such as `label`, gets a prefix."""
    found = [f"input_{name}" if name in taken else name for name in fields]
    if len(set(found)) < len(found):
        raise ValueError("--keep names a field twice.")
    return found


def json_members(name: str, column: Written) -> list[str]:
    """For each row, a comma and the member of an object."""
    key = f", {json_text(name)}: "
    values = [
        key + (value if is_literal and value and value.isprintable() else _json(value, is_literal))
        for value, is_literal in zip(column.values, column.is_literal.tolist(), strict=True)
    ]
    return _of_rows(values, column)


def csv_cells(column: Written, to_terminal: bool) -> tuple[list[str], int]:
    """For each row, a comma and the cell. Also how many cells had to get an apostrophe."""
    texts = [value or "" for value in column.values]
    is_formula = np.array([bool(_FORMULA.match(text)) for text in texts], bool)
    if to_terminal:
        return _of_rows([f",{spreadsheet(text)}" for text in texts], column), 0
    cells = [
        "," + csv_field("'" * x + text) for text, x in zip(texts, is_formula.tolist(), strict=True)
    ]
    return _of_rows(cells, column), int(is_formula[column.codes].sum())


def json_text(value: Any) -> str:
    """Readable in any script, but with nothing that could steer a terminal."""
    return json.dumps(value, ensure_ascii=not str(value).isprintable())


def _json(value: str | None, is_literal: bool) -> str:
    """A list that spans lines is written again on one."""
    return json.dumps(json.loads(value, strict=False)) if value and is_literal else json_text(value)


def _of_rows(values: list[str], column: Written) -> list[str]:
    return list(map(values.__getitem__, column.codes.tolist()))


class ArrowColumn:
    """Gives a field as strings, and learns which type would hold all of them exactly."""

    def __init__(self) -> None:
        import pyarrow as pa

        self._types = [pa.int64(), pa.uint64(), pa.float64(), pa.bool_()]
        self._has_values = False

    @property
    def type(self) -> Any:
        import pyarrow as pa

        return self._types[0] if self._types and self._has_values else pa.large_string()

    def strings(self, column: Written) -> Any:
        import pyarrow as pa

        values = pa.array(column.values, pa.large_string())
        present = len(values) - values.null_count
        self._has_values |= present > 0
        are_literals = np.count_nonzero(column.is_literal) == present
        self._types = [kind for kind in self._types if are_literals and _holds(kind, values)]
        return values.take(column.codes)


def _holds(kind: Any, values: Any) -> bool:
    import pyarrow as pa
    import pyarrow.compute as pc

    # Arrow would take 0 and 1 for truth values, and round a long number.
    barred = {pa.bool_(): r"\d", pa.float64(): _TOO_LONG_FOR_A_FLOAT}.get(kind)
    try:
        values.cast(kind)
    except pa.ArrowInvalid:
        return False
    return not (barred and pc.any(pc.match_substring_regex(values, barred)).as_py())
