"""Which columns hold the text and the label, where no names tell."""

from collections.abc import Sequence
from dataclasses import replace

from ...common.labels import FEW_CLASSES
from .. import fields
from ..fields import Choice, FieldError
from ..options import Field
from .sample import Table


def choose(table: Table, columns: Sequence[int], *, labelled: bool) -> Choice:
    """Those that the user numbered, and for the rest what is left of `columns`."""
    options = table.options
    has_preferred = all(field in columns for field in options.preferred_text)
    wanted = options.text or (options.preferred_text if has_preferred else ())
    text = [_numbered(table, field) for field in wanted]
    label = []
    # A file to predict need not have the label's column.
    if options.label is not None and (labelled or _is_column(table, options.label)):
        label = [_numbered(table, options.label)]
    elif not text and len(columns) == 2 and len(table.class_columns) == 1:
        label = table.class_columns
    others = [column for column in columns if column not in text + label]
    if not text and len(others) == 1:
        text, others = others, []
    if not label and len(others) == 1:
        label = others
    has_label = label and (options.label is not None or not _holds_ids(table, label[0]))
    if not text or (labelled and not has_label):
        raise FieldError(
            "cannot tell which columns hold the text and the label. The first row is: "
            f"{_first_row(table)}. Pass text= and label= (--text, --label) as names from the "
            "header, or as column numbers from 0."
        )
    numbered = replace(options, text=tuple(text), label=label[0] if label else None)
    return fields.choose([""] * table.width, numbered, labelled=labelled)


def _is_column(table: Table, field: Field) -> bool:
    return str(field).isdecimal() and int(field) < table.width


def _numbered(table: Table, field: Field) -> int:
    if not _is_column(table, field):
        raise FieldError(
            f"there is no column {field!r}. The first row is: {_first_row(table)}. "
            "Pass names from the header, or column numbers from 0."
        )
    return int(field)


def _holds_ids(table: Table, column: int) -> bool:
    return len({row.values[column] for row in table.rows}) == len(table.rows) > FEW_CLASSES


def _first_row(table: Table) -> str:
    return fields.listing(table.rows[0].values if table.rows else [])
