"""Workbooks, whose sheet becomes CSV so that one set of rules finds its header and columns."""

import csv
import io
from dataclasses import replace

from .. import _core
from . import fields
from .extras import require
from .files import File, printable
from .options import Options
from .syntax import Head
from .tables import Table, split


def review_sheet(file: File, contents: bytes | None, options: Options) -> tuple[Head, Table]:
    """The one sheet that holds reviews."""
    calamine = require("python_calamine", extra="excel")
    sheets = {}
    try:
        with calamine.load_workbook(
            file.path if contents is None else io.BytesIO(contents)
        ) as book:
            for sheet in book.sheets_metadata:
                if sheet.typ == calamine.SheetTypeEnum.WorkSheet:
                    cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                    rows = cells.to_python(skip_empty_area=False)
                    head = Head(_core.Stream(file.name, _as_csv(rows), None))
                    head.grow_to_lines()
                    sheets[sheet.name] = head, split(head, replace(options, quoting=True), ",")
    except calamine.CalamineError as error:
        raise ValueError(f"cannot read this as a workbook: {printable(str(error))}") from error

    def promise(name: str) -> tuple[int, bool, bool]:
        table = sheets[name][1]
        return table.header_hits, table.is_convincing, bool(table.records)

    best = [name for name in sheets if promise(name) == max(map(promise, sheets))]
    if not best or (len(best) > 1 and any(promise(best[0]))):
        raise ValueError(
            f"expected one sheet of reviews, and found: {fields.listing(best)}. Save each as a "
            "file of its own, or pass text= and label= (--text, --label) that only one of them has."
        )
    return sheets[best[0]]


def _as_csv(rows: list[list[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()
