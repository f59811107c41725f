"""The separator and the quoting of a table."""

from dataclasses import replace
from itertools import pairwise

from ...fields import matches
from ...options import Options
from ...streams import Head, Syntax
from . import dialects
from .sample import TableSample

# Rarest in prose first: `good;4,0` splits evenly at the comma too.
_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\x1f"


def has_separator(head: Head) -> bool:
    return any(separator.encode() in head.data for separator in _SEPARATORS)


def best_split(head: Head, options: Options, usual_separator: str) -> TableSample:
    """The file as split by the separator that makes the most sense of it."""
    if options.sep in (None, " ") and dialects.R_HEADER.match(head.data):
        return split(head, _as_r_writes(options), " ")
    if options.sep:
        return _given_split(head, options, options.sep)
    if hint := dialects.EXCEL_HINT.match(head.data):
        return split(head, options, hint[1].decode())
    usual = split(head, options, usual_separator)
    is_plain = usual.named_header == 0 and usual.width > 1 and usual.evenness == 1
    if is_plain or options.format == "tsv":
        return usual
    present = [s for s in _SEPARATORS if s == usual_separator or s.encode() in head.data]
    tables = [usual if s == usual_separator else split(head, options, s) for s in present]
    # A usual name between two commas of a review is no header, if its line is a row like the rest.
    if any(table.is_all_data for table in tables):
        tables = [table for table in tables if table.named_header is None]

    def plausibility(table: TableSample) -> tuple[bool | float, ...]:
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

    best = max(tables, key=plausibility)
    if _is_one_column(best, tables):
        return replace(best, syntax=best.syntax._replace(separator=_NO_SEPARATOR))
    return best


def _given_split(head: Head, options: Options, separator: str) -> TableSample:
    """If the rows are uneven, they may be a label and a text that holds the separator."""
    table = split(head, options, separator)
    narrowest = min((len(row.values) for row in table.records if not row.fault), default=0)
    is_even = table.evenness == 1 and (table.width <= 2 or len(table.rows) > 1)
    if is_even or (narrowest > 2 and separator != " "):
        return table

    def plausibility(table: TableSample) -> tuple[bool, ...]:
        text = table.syntax.loose_column or 0
        is_given = str(options.label) == str(1 - text) or options.text in ((text,), (str(text),))
        # Most sentences end in the same full stop.
        has_words = all(any(map(str.isalnum, row.values[1 - text])) for row in table.rows)
        has_classes = has_words and 1 - text in table.class_columns
        return is_given, has_classes and bool(table.usual_class_columns), has_classes

    either = [split(head, options, separator, loose_column) for loose_column in (0, 1)]
    if plausibility(either[0]) != plausibility(either[1]):
        best = max(either, key=plausibility)
        return replace(
            best, options=replace(options, text=options.text or (best.syntax.loose_column or 0,))
        )
    if table.named_header == 0 and table.width == 2:
        return table
    raise ValueError(
        f"the rows split unevenly at {separator!r}. If each is a label and a text, pass label=0 "
        "(--label 0) if the label is first, or label=1 if it is last."
    )


def _is_one_column(best: TableSample, tables: list[TableSample]) -> bool:
    """Whether a lone name heads texts, whose commas then need no quotes, and not a table."""
    if best.named_header is None or best.width > 1:
        return False
    start, options = best.named_header + 1, replace(best.options, header=False)
    below = (TableSample(table.syntax, table.records[start:], options) for table in tables)
    return not any(map(_is_table, below))


def _is_table(rows: TableSample) -> bool:
    if rows.is_spaced:
        return rows.is_convincing and (bool(rows.usual_class_columns) or rows.has_varying_classes)
    return rows.is_convincing or (rows.width > 1 and rows.evenness == 1)


def split(
    head: Head, options: Options, separator: str, loose_column: int | None = None
) -> TableSample:
    hint = dialects.EXCEL_HINT.match(head.data)

    def table(quoting: bool | None) -> TableSample:
        syntax = Syntax(
            "table",
            separator,
            quoting,
            options.quotechar or '"',
            options.escapechar,
            preamble=hint.end() if hint else 0,
        )
        if loose_column is not None:
            syntax = syntax._replace(loose_column=loose_column, width=(2, 2))
        while (
            len(records := head.sample(syntax, 50)) < (1 if head.is_paused else 4) and head.grow()
        ):
            pass
        if options.header is not False and dialects.has_row_names(head.data, records):
            if (as_r := replace(_as_r_writes(options), header=True)) != options:
                return split(head, as_r, separator)
            records[0].values.insert(0, "")
        if separator == "\t" and (as_orange := dialects.orange_options(records, options)):
            return _without_description_rows(TableSample(syntax, records, as_orange), head, 0, 2)
        if options.header is not False and (survey := dialects.survey_header(records)):
            as_survey = replace(options, header=True)
            return _without_description_rows(TableSample(syntax, records, as_survey), head, *survey)
        return TableSample(syntax, records, options)

    if options.quoting is not None or options.quotechar or separator in ",;|":
        return table(options.quoting is not False)
    # A writer that quotes would have doubled or escaped a quote inside a text.
    either = table(None)
    has_strays = any('"' in value for row in either.rows for value in row.values)
    is_bare = has_strays and b'""' not in head.data and not options.escapechar
    return bare if is_bare and (bare := table(False)).evenness == 1 else either


def _without_description_rows(
    table: TableSample, head: Head, header: int, rows: int
) -> TableSample:
    """From the `header` on, without the `rows` below it that describe the columns."""
    top, body = table.records[header : header + 1 + rows], table.records[header + 1 + rows :]
    first, second = top[:2]
    given = [x for x in (*(table.options.text or ()), table.options.label) if isinstance(x, str)]
    # A survey's columns may be named by the wording of their questions.
    by_wording = any(matches(x, second.values) and not matches(x, first.values) for x in given)
    starts = [head.data.rfind(b"\n", 0, record.at) + 1 for record in (*top, *body[:1])]
    starts += [] if body else [len(head.data)]
    written = tuple(head.data[start:end].rstrip(b"\r\n") for start, end in pairwise(starts))
    # Files joined with `cat` repeat these rows, perhaps after a byte-order mark.
    repeated = [record.values[1:] for record in top]
    body = [record for record in body if record.values[1:] not in repeated]
    return replace(
        table,
        syntax=table.syntax._replace(header_rows=written),
        records=[second if by_wording else first, *body],
        described_rows=header + rows,
        body_start=starts[-1],
    )


def _as_r_writes(options: Options) -> Options:
    return replace(
        options, escapechar=options.escapechar or "\\", quoting=options.quoting is not False
    )
