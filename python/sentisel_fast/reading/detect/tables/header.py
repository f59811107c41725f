"""A table's header, and so where its rows start and how wide they are.

A header that is read as a row becomes a class, and a row that is read as a header is lost. So
where the rows below do not tell, the user has to.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from ...._core import is_missing
from ... import fields
from ...fields import FieldError, Layout
from ...streams import Head, Record, Syntax
from ..classes import CLASS_WORDS, is_class
from .sample import LONGEST_NAME, TableSample, filled

_SHORT_NAME = 30
_SENTENCE_MARK = re.compile(r"[!,。！，]|\.$")
_ROWS_SEARCHED = 2000
_MOST_COLUMNS = 1 << 14


def layout(table: TableSample) -> Layout:
    if table.width > _MOST_COLUMNS:
        raise ValueError(f"a table may have at most {_MOST_COLUMNS:,} columns. Save those in use.")
    if table.doubtful_header and not table.options.header:
        raise ValueError(
            f"the row {fields.listing(table.doubtful_header.values)} looks like a header, but rows "
            "stand above it. If it is the header, move it to the top. Otherwise pass header=True "
            "(--header) if the first row is the header, or header=False (--no-header)."
        )
    header = _find_header(table)
    rows = [*table.rows[bool(header) :], *(table.rows_above if table.named_header else ())]
    names = header.values if header else [""] * table.width
    return Layout(names, lambda column: [row.values[column] for row in rows])


def settle(table: TableSample, head: Head, chosen: Layout) -> tuple[Syntax, int]:
    """How to parse the table, and how many rows of title that passes over."""
    header, syntax = _find_header(table), table.syntax
    if table.options.sep and table.width == 2 and len(chosen.text) == 1:
        syntax = syntax._replace(loose_column=chosen.text[0])
    columns = zip(*(row.values for row in ([header] if header else table.rows)), strict=True)
    width = max((at + 1 for at, column in enumerate(columns) if filled(column)), default=1)
    syntax = syntax._replace(width=(width, table.width))
    if not header:
        _refuse_possible_header(table, head, chosen)
        return syntax, 0
    start = head.data.rfind(b"\n", 0, header.at) + 1
    height = 1 + sum(name.count("\n") for name in header.values)
    lines = head.data[start:].split(b"\n", height)
    written = b"\n".join(lines[:height]).removesuffix(b"\r")
    syntax = syntax._replace(header_rows=syntax.header_rows or (written,))
    if table.named_header and table.rows_above:
        # A sorted file has its header among the rows. The parser passes over that line.
        preamble = head.data.rfind(b"\n", 0, table.rows_above[0].at) + 1
    else:
        preamble = table.body_start or start + sum(len(line) + 1 for line in lines[:height])
    titles = bisect_left(table.records, min(preamble, start), key=lambda record: record.at)
    return syntax._replace(preamble=preamble), titles + table.described_rows


def _find_header(table: TableSample) -> Record | None:
    """The header, if there certainly is one."""
    if table.named_header is not None or table.options.header:
        return table.rows[0] if table.rows else None
    if table.options.header is False or len(table.rows) < 2:
        return None
    first, *below = ([value.strip() for value in row.values] for row in table.rows)
    is_header = _numbers_columns(first) or (
        _could_be_header(first)
        and (_is_above_index(first, below) or _is_above_classes(first, below, table.class_columns))
    )
    return table.rows[0] if is_header else None


def _refuse_possible_header(table: TableSample, head: Head, chosen: Layout) -> None:
    """Raises unless the first row, in which `_find_header` saw no header, looks like the others."""
    if table.options.header is False or len(table.rows) < 2:
        return
    first = table.rows[0].values
    if not (_could_be_header(first) or first == ["0"]):
        return
    labels = [c for c in table.class_columns if c not in chosen.text]
    if chosen.label is not None and chosen.label not in chosen.constants:
        labels = [chosen.label]
    # A rare class may not come again within the table's own few rows.
    if _first_row_differs(table.rows, labels) and _first_row_differs(
        _more_rows(table, head), labels
    ):
        raise FieldError(
            f"cannot tell whether the first row is a header: {fields.listing(first)}. Pass "
            "header=True (--header) if it is, and header=False (--no-header) if it is not."
        )


def _more_rows(table: TableSample, head: Head) -> list[Record]:
    records = head.sample(table.syntax, _ROWS_SEARCHED)
    return [r for r in records if r.at >= table.rows[0].at and len(r.values) == table.width]


def _first_row_differs(rows: Sequence[Record], labels: Sequence[int]) -> bool:
    first, *below = ([value.strip().lower() for value in row.values] for row in rows)
    below = [row for row in below if row != first]
    if not below:
        return False
    others_recur = False
    for column in labels:
        seen = Counter(row[column] for row in below)
        is_index = column == 0 and len(seen) == len(below) > 2 and all(map(str.isdecimal, seen))
        if first[column] in seen or (is_missing(first[column]) and not is_index):
            return False
        others_recur |= len(seen) > 1 and min(seen.values()) > 1
    # Beside a small set of classes, even a long first row is doubtful, unless it is a sentence.
    is_plain = not any(map(_SENTENCE_MARK.search, first))
    return (others_recur and is_plain) or all(map(_is_short_name, first))


def _could_be_header(values: Sequence[str]) -> bool:
    return not any(is_class(value) or len(value) > LONGEST_NAME for value in values)


def _is_short_name(value: str) -> bool:
    """Or a question, since those are the names in a form's export."""
    is_short = len(value.split()) <= 3 and len(value) <= _SHORT_NAME
    return value.endswith("?") or (is_short and not _SENTENCE_MARK.search(value))


def _counts_from_zero(values: Sequence[str]) -> bool:
    return list(values) == list(map(str, range(len(values))))


def _numbers_columns(first: Sequence[str]) -> bool:
    """Whether the row is 0, 1, 2, as pandas writes for a frame that has no names."""
    return len(first) > 1 and _counts_from_zero(first if first[0] else first[1:])


def _is_above_index(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a blank stands above 0, 1, 2, as above the index that pandas writes."""
    return not first[0] and len(below) > 2 and _counts_from_zero([row[0] for row in below])


def _is_above_classes(
    first: Sequence[str], below: Sequence[Sequence[str]], columns: Sequence[int]
) -> bool:
    """Whether a word stands above a column of numbers, or a short name above usual classes."""
    for column in columns:
        if is_missing(first[column]) or not any(map(str.isalpha, first[column])):
            continue
        values = {row[column].lower() for row in below}
        if all(is_class(value) or is_missing(value) for value in values) and (
            values.isdisjoint(CLASS_WORDS) or all(map(_is_short_name, first))
        ):
            return True
    return False
