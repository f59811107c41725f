"""Where a table's rows start, how wide they are, and what to take from them."""

from collections.abc import Sequence
from dataclasses import replace

from .. import fields
from ..fields import Choice
from ..streams import Head
from ..syntax import Syntax
from . import columns, header
from .sample import Table
from .separator import EXCEL_HINT


def settle(table: Table, head: Head, *, labelled: bool) -> tuple[Syntax, Choice]:
    row = header.find(table)
    if row is None:
        width = max((_filled(row.values) for row in table.rows), default=1)
        hint = EXCEL_HINT.match(head.data)
        syntax = replace(
            table.syntax, width=(width, table.width), preamble=hint.end() if hint else 0
        )
        return syntax, columns.choose(table, width, labelled=labelled)
    names = row.values
    start = head.data.rfind(b"\n", 0, row.at) + 1
    height = 1 + sum(name.count("\n") for name in names)
    written = b"\n".join(head.data[start:].split(b"\n", height)[:height])
    syntax = replace(
        table.syntax,
        width=(_filled(names), len(names)),
        header=written.removesuffix(b"\r"),
        preamble=start + len(written) + 1,
    )
    return syntax, fields.choose(names, table.options, labelled=labelled)


def _filled(values: Sequence[str]) -> int:
    """The number of values up to the last that is not blank."""
    return next((i + 1 for i in reversed(range(len(values))) if values[i].strip()), 0)
