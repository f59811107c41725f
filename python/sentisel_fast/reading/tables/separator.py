"""The separator and the quoting of a table."""

import re
from dataclasses import replace

from ..options import Options
from ..streams import Head
from ..syntax import Syntax
from .sample import Table

EXCEL_HINT = re.compile(rb"sep=.\r?\n")
# Rarest in prose first: `good;4,0` splits evenly at the comma too.
_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\x1f"


def has_separator(head: Head) -> bool:
    return any(separator.encode() in head.data for separator in _SEPARATORS)


def best_split(head: Head, options: Options, usual_separator: str) -> Table:
    """The file as split by the separator that makes the most sense of it."""
    usual = split(head, options, usual_separator)
    is_plain = usual.named_header == 0 and usual.width > 1 and usual.evenness == 1
    if is_plain or options.format == "tsv":
        return usual
    present = [s for s in _SEPARATORS if s == usual_separator or s.encode() in head.data]
    tables = [usual if s == usual_separator else split(head, options, s) for s in present]
    # A usual name between two commas of a review is no header, if its line is a row like the rest.
    if any(table.is_all_data for table in tables):
        tables = [table for table in tables if table.named_header is None]

    def sense(table: Table) -> tuple[bool | float, ...]:
        is_usual = table.syntax.separator == usual_separator
        has_header = table.named_header is not None
        if table.width == 1 or not (has_header or is_usual or table.is_convincing):
            return has_header, False, is_usual
        return (
            has_header,
            True,
            table.header_hits,
            table.evenness >= 0.6,
            bool(table.class_columns),
            table.evenness,
        )

    best = max(tables, key=sense)
    if _is_one_column(best, tables):
        return replace(best, syntax=replace(best.syntax, separator=_NO_SEPARATOR))
    return best


def _is_one_column(best: Table, tables: list[Table]) -> bool:
    """Whether a lone name heads texts, whose commas then need no quotes, and not a table."""
    if best.named_header is None or best.width > 1:
        return False
    start, options = best.named_header + 1, replace(best.options, header=False)
    below = (Table(table.syntax, table.records[start:], options) for table in tables)
    return not any(map(_is_table, below))


def _is_table(rows: Table) -> bool:
    if rows.is_spaced:
        return rows.is_convincing and (bool(rows.usual_class_columns) or rows.has_varying_classes)
    return rows.is_convincing or (rows.width > 1 and rows.evenness == 1)


def split(head: Head, options: Options, separator: str) -> Table:
    def table(quoting: bool | None) -> Table:
        syntax = Syntax("table", separator, quoting)
        records = head.sample(syntax, 50)
        while len(records) < (1 if head.is_paused else 2) and head.grow():
            records = head.sample(syntax, 50)
        return Table(syntax, records[1:] if EXCEL_HINT.match(head.data) else records, options)

    if options.quoting is not None or separator != "\t":
        return table(options.quoting is not False)
    # A writer that quotes would have doubled a quote inside a text.
    either = table(None)
    has_strays = any('"' in value for row in either.rows for value in row.values)
    if has_strays and b'""' not in head.data and (bare := table(False)).evenness == 1:
        return bare
    return either
