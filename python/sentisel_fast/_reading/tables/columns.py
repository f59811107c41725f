"""Which columns of a table without a header hold the text and the label."""

from dataclasses import replace

from .. import fields
from ..fields import Choice, FieldError
from .sample import Table, is_class

_HEADER_IN_DOUBT = "cannot tell whether the first row is a header"


def choose(table: Table, width: int, *, labelled: bool) -> Choice:
    options, first = table.options, table.rows[0].values if table.rows else []
    given = [
        f for f in (*(options.text or ()), options.label if labelled else None) if f is not None
    ]
    for field in given:
        if not str(field).isdecimal() or int(field) >= table.width:
            raise FieldError(
                f"there is no column {field!r}. The first row is: {fields.listing(first)}. "
                "Pass names from the header, or column numbers from 0."
            )
    text = [int(field) for field in options.text or ()]
    label = (
        [int(options.label)] if str(options.label).isdecimal() and options.label is not None else []
    )
    if not text and not label and width == 2 and len(table.class_columns) == 1:
        label = table.class_columns
        _refuse_possible_header(table, label[0])
    if not text and not labelled and width == 1 and len(table.rows) > 1 and _is_name(first[0]):
        raise _unsettled(table, _HEADER_IN_DOUBT)
    others = [column for column in range(width) if column not in text + label]
    if not text and len(others) == 1:
        text, others = others, []
    if not label and len(others) == 1:
        label = others
    if not text or (labelled and not label):
        raise _unsettled(table, "cannot tell which columns hold the text and the label")
    numbered = replace(options, text=tuple(text), label=label[0] if label else None)
    return fields.choose([""] * table.width, numbered, labelled=labelled)


def _refuse_possible_header(table: Table, label: int) -> None:
    first, *below = (row.values for row in table.rows)
    recurs = any(row[label].strip().lower() == first[label].strip().lower() for row in below)
    if not (
        recurs
        or is_class(first[label])
        or not first[label].strip()
        or not _is_name(first[1 - label])
    ):
        raise _unsettled(table, _HEADER_IN_DOUBT)


def _unsettled(table: Table, problem: str) -> FieldError:
    first = fields.listing(table.rows[0].values if table.rows else [])
    return FieldError(
        f"{problem}. The first row is: {first}. Pass text= and label= (--text, --label): names "
        "if that row is a header, and column numbers from 0 if it is not."
    )


def _is_name(value: str) -> bool:
    """Whether it is short enough to head a column."""
    return len(value.split()) <= 3
