"""Whether a table's first row is a header."""

from ... import _core
from ..syntax import Record
from .sample import LONGEST_NAME, Table, is_class


def find(table: Table) -> Record | None:
    if table.named_header is not None or len(table.rows) < 2:
        return table.rows[0] if table.named_header is not None else None
    first = [value.strip() for value in table.rows[0].values]
    # pandas numbers the columns of a frame that has no names.
    if len(first) > 1 and [value for value in first if value] == list(
        map(str, range(len(first) - (not first[0])))
    ):
        return table.rows[0]
    below = [row.values for row in table.rows[1:]]
    tops_classes = any(
        _core.parse_label(first[column]) is not None
        and all(is_class(row[column]) or not row[column].strip() for row in below)
        for column in table.class_columns
    )
    are_names = not any(is_class(value) or len(value) > LONGEST_NAME for value in first)
    return table.rows[0] if tops_classes and are_names else None
