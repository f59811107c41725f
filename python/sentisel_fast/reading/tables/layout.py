"""Where a table's rows start, how wide they are, and what to take from them."""

from collections.abc import Sequence
from dataclasses import replace

from .. import fields
from ..fields import Choice, FieldError
from ..streams import Head
from ..syntax import Record, Syntax
from . import columns, header
from .sample import Table
from .separator import EXCEL_HINT


def settle(table: Table, head: Head, *, labelled: bool) -> tuple[Syntax, Choice, list[str]]:
    """How to parse the table, what to take from it, and the names in its header."""
    if row := header.find(table):
        choice = _choose_named(row.values, table, labelled=labelled)
        return _below(row, table, head), choice, row.values
    filled = _filled(*(row.values for row in table.rows)) or [0]
    width = filled[-1] + 1
    # A sheet may start at any column, but of two columns an empty one is the text or the label.
    choice = columns.choose(table, filled if width > 2 else range(width), labelled=labelled)
    header.refuse_doubt(table, head, choice)
    hint = EXCEL_HINT.match(head.data)
    preamble = hint.end() if hint else 0
    return replace(table.syntax, width=(width, table.width), preamble=preamble), choice, []


def _below(row: Record, table: Table, head: Head) -> Syntax:
    """The syntax of the rows below the header `row`."""
    start = head.data.rfind(b"\n", 0, row.at) + 1
    height = 1 + sum(name.count("\n") for name in row.values)
    written = b"\n".join(head.data[start:].split(b"\n", height)[:height])
    return replace(
        table.syntax,
        width=(max(_filled(row.values), default=0) + 1, table.width),
        header=written.removesuffix(b"\r"),
        preamble=start + len(written) + 1,
    )


def _choose_named(names: Sequence[str], table: Table, *, labelled: bool) -> Choice:
    try:
        return fields.choose(names, table.options, labelled=labelled)
    except FieldError:
        if table.named_header is not None or not table.options.header:
            raise
    # The user has said that this row is a header, though no name in it means anything here.
    return columns.choose(table, _filled(names), labelled=labelled)


def _filled(*rows: Sequence[str]) -> list[int]:
    """The columns in which any of `rows` has a value."""
    return [i for i, values in enumerate(zip(*rows, strict=True)) if any(map(str.strip, values))]
