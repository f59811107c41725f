"""The kinds of column that a table holds, each with its cells in every format.

Formatting each row in Python would take longer than predicting or tagging it. So a column whose
cells are short gives them as one NumPy array of bytes, and `lines` joins such arrays all at once.
"""

import json
import math
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, groupby
from typing import TYPE_CHECKING, Any, TypeAlias

from ..common import escaping

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ..reading.side import Written

Cells: TypeAlias = "str | list[str] | NDArray[np.bytes_]"
"""A stretch of each line: the same text in all, a string for each, or escaped UTF-8 for each."""

# Many ids start with a dash or an at sign. Without brackets, spaces or a bar, no formula can act.
_FORMULA = re.compile(r"\s*(=|[-+@](?![\w.:/+-]*=*\Z))")
_TOO_LONG_FOR_A_FLOAT = r"^-?\d{16,}$"
# Escaped text has no control characters, so this one can separate its rows.
_ROW_BREAK = "\1"
_readable_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


class Column:
    """Python values, with None for a missing one. Subclasses hold theirs in quicker forms."""

    def __init__(self, items: Any) -> None:
        self.items = items

    def __len__(self) -> int:
        return len(self.items)

    def values(self) -> list[Any]:
        """For JSON and Parquet, which have lists."""
        return self.items.tolist() if hasattr(self.items, "tolist") else list(self.items)

    def scalars(self) -> list[Any]:
        """For the formats that have only numbers and text."""
        return ["; ".join(map(str, x)) if isinstance(x, list) else x for x in self.values()]

    def flattened(self, name: str) -> "list[tuple[str, Column]]":
        """The named columns that stand for this one outside JSON."""
        return [(name, self)]

    def csv(self) -> list[Cells]:
        return [list(map(escaping.spreadsheet, self.scalars()))]

    def json(self) -> list[Cells]:
        return [[json_text(finite(value)) for value in self.values()]]

    def arrow_types(self) -> list[Any] | None:
        """The types that hold every value exactly, best first. None if all values are missing."""
        import pyarrow as pa

        try:
            kind = pa.array(self.items).type
        except (pa.ArrowException, OverflowError):
            return []
        return None if kind in (pa.null(), pa.list_(pa.null())) else [kind]

    def arrow(self, kind: Any) -> Any:
        """As one of `arrow_types`, or as `large_string`, which serves for any column."""
        import pyarrow as pa

        if kind == pa.large_string():
            return pa.array([None if x is None else str(x) for x in self.scalars()], kind)
        return pa.array(self.items, kind)


class Coded(Column):
    """Each row's place among a few `distinct` values, such as labels. Each is formatted once."""

    def __init__(self, codes: "NDArray[np.integer[Any]]", distinct: Sequence[Any]) -> None:
        super().__init__(codes)
        self.distinct = Column(distinct)

    def values(self) -> list[Any]:
        return self._expanded(self.distinct.values())

    def csv(self) -> list[Cells]:
        return [self._as_bytes(map(escaping.spreadsheet, self.distinct.scalars()))]

    def json(self) -> list[Cells]:
        return [self._as_bytes(map(json_text, self.distinct.values()))]

    def arrow_types(self) -> list[Any] | None:
        return self.distinct.arrow_types()

    def arrow(self, kind: Any) -> Any:
        return self.distinct.arrow(kind).take(self.items)

    def _expanded(self, distinct: list[Any]) -> list[Any]:
        return list(map(distinct.__getitem__, self.items.tolist()))

    def _as_bytes(self, cells: Iterable[str]) -> Cells:
        import numpy as np

        encoded = np.array([cell.encode() for cell in cells], np.bytes_)
        cells_of_rows: NDArray[np.bytes_] = encoded.take(self.items)
        return cells_of_rows


class Kept(Coded):
    """A field of the input exactly as it was written, so that the output's rows join back."""

    def __init__(self, field: "Written", to_terminal: bool) -> None:
        super().__init__(field.codes, field.values)
        self._field, self._to_terminal = field, to_terminal

    def count_formulas(self) -> int:
        """How many rows get an apostrophe in CSV, so that a spreadsheet does not run them."""
        return sum(self._expanded(self._are_formulas)) if any(self._are_formulas) else 0

    def values(self) -> list[Any]:
        pairs = self._texts()
        return self._expanded(
            [json.loads(x, strict=False) if is_json and x else x for x, is_json in pairs]
        )

    def scalars(self) -> list[Any]:
        pairs = zip(self.values(), super().values(), strict=True)
        return [text if isinstance(value, list | dict) else value for value, text in pairs]

    def csv(self) -> list[Cells]:
        if self._to_terminal:
            return [self._expanded(list(map(escaping.spreadsheet, self._field.values)))]
        pairs = zip(self._are_formulas, self._field.values, strict=True)
        return [self._expanded([escaping.csv_field("'" * x + (text or "")) for x, text in pairs])]

    def json(self) -> list[Cells]:
        def written_again(text: Any, is_json: bool) -> str:
            """A list that spans lines then takes one."""
            return json_text(json.loads(text, strict=False) if is_json and text else text)

        cells = [
            text if is_json and text and text.isprintable() else written_again(text, is_json)
            for text, is_json in self._texts()
        ]
        return [self._expanded(cells)]

    def arrow_types(self) -> list[Any] | None:
        import pyarrow as pa
        import pyarrow.compute as pc

        texts = self._arrow_texts

        def holds(kind: Any, barred: str | None) -> bool:
            if barred and pc.any(pc.match_substring_regex(texts, barred)).as_py():
                return False
            try:
                # A cast is slow to fail, so the first few values are tried first.
                for some in texts[:8], texts:
                    some.cast(kind)
            except pa.ArrowInvalid:
                return False
            return True

        if not (present := len(texts) - texts.null_count):
            return None
        if self._field.is_literal.sum() < present:
            return []
        # Arrow would round a long number, and take 0 and 1 for truth values.
        barred = {pa.int64(): None, pa.uint64(): None, pa.float64(): _TOO_LONG_FOR_A_FLOAT}
        return [kind for kind, x in (barred | {pa.bool_(): r"\d"}).items() if holds(kind, x)]

    def arrow(self, kind: Any) -> Any:
        return self._arrow_texts.cast(kind).take(self.items)

    @cached_property
    def _arrow_texts(self) -> Any:
        import pyarrow as pa

        return pa.array(self._field.values, pa.large_string())

    def _texts(self) -> Iterable[tuple[Any, bool]]:
        """Each distinct value, and whether it is JSON other than a string, such as a number."""
        return zip(self._field.values, self._field.is_literal.tolist(), strict=True)

    @cached_property
    def _are_formulas(self) -> list[bool]:
        return [bool(text and _FORMULA.match(text)) for text in self._field.values]


def as_column(items: Any) -> Column:
    """From a `Column`, a list or a NumPy array."""
    if getattr(items, "dtype", None) == "bool":
        return Coded(items.view("u1"), [False, True])
    return items if isinstance(items, Column) else Column(items)


def finite(value: Any) -> Any:
    """JSON has no infinity and no NaN, so they are null."""
    return None if isinstance(value, float) and not math.isfinite(value) else value


def json_text(value: Any) -> str:
    """Readable in any script, but with nothing that could steer a terminal."""
    text = _readable_json(value)
    return text if text.isprintable() else json.dumps(value, default=str)


def json_object(members: Iterable[tuple[str, Column]]) -> list[Cells]:
    """An object for each row, with a member for each column."""
    cells: list[Cells] = ["{"]
    for at, (name, column) in enumerate(members):
        cells += [f"{', ' * bool(at)}{json_text(name)}: ", *column.json()]
    return [*cells, "}"]


def lines(stretches: Sequence[Cells], n_rows: int) -> bytes | bytearray:
    """Each row's stretches, one after another, and then the next row's."""
    runs = [list(run) for _, run in groupby(stretches, lambda cells: isinstance(cells, list))]
    if len(runs) == 1 and not isinstance(runs[0][0], list):
        return _joined(runs[0], n_rows)
    columns: list[Any] = []
    for run in runs:
        if isinstance(run[0], list):
            columns += run
        elif all(isinstance(cells, str) for cells in run):
            columns.append(["".join(map(str, run))] * n_rows)
        else:
            columns.append(_joined([*run, _ROW_BREAK], n_rows).decode().split(_ROW_BREAK)[:-1])
    interleaved = [""] * (n_rows * len(columns))
    for at, column in enumerate(columns):
        interleaved[at :: len(columns)] = column
    return "".join(interleaved).encode()


def _joined(stretches: Sequence[Any], n_rows: int) -> bytearray:
    """`lines` of stretches that are constants or arrays."""
    import numpy as np

    # The constants make a template of a line, with a gap for each array.
    pieces = [x.encode() if isinstance(x, str) else bytes(x.itemsize) for x in stretches]
    template = bytearray().join(pieces)
    text = template * n_rows
    rows = np.frombuffer(text, np.uint8).reshape(n_rows, len(template))
    for cells, end in zip(stretches, accumulate(map(len, pieces)), strict=True):
        if not isinstance(cells, str):
            rows[:, end - cells.itemsize : end].view(cells.dtype)[:, 0] = cells
    # NumPy pads an array's items to one length with NULs.
    return text.replace(b"\0", b"")
