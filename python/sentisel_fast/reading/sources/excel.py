"""Workbooks, whose sheet becomes CSV so that one set of rules finds its header and columns."""

import itertools
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from operator import itemgetter
from typing import IO, Any

from ... import _core
from ...common import extras
from ...common.escaping import csv_field, visible
from .. import fields
from ..detect.tables import TableSample, split
from ..files import File
from ..options import Options
from ..streams import Head, blocks, open_stream, seekable

_Source = str | IO[bytes]

_LIMIT = 1 << 30
_MOST_CELLS = 100_000_000
_SHARED_CELL = re.compile(rb't="s"[^<>]{0,99}><(?:\w+:)?v>(\d{1,10})<')
_SHORTEST_CELL = len('<c t="s"><v>0</v></c>')
_SHARED_END = re.compile(rb"</(?:\w+:)?si>")
_BLOCK = 4 << 20
# zipfile raises RuntimeError for a password and for a compression that it lacks.
_ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


def review_sheet(file: File, stream: _core.Stream, options: Options) -> tuple[Head, TableSample]:
    """The one sheet that holds reviews."""
    if file.can_reopen and stream.is_compressed():
        # Counting the bytes is many times quicker than writing them.
        _check_size(itertools.accumulate(map(len, blocks(open_stream(file, None)))))
    with seekable(file, stream, _LIMIT) as copy:
        sheets = _sheets(file.name, copy or file.path, options)

    def review_evidence(name: str) -> tuple[int, bool, bool]:
        table = sheets[name][1]
        return table.header_hits, table.is_convincing, bool(table.records)

    best = [name for name in sheets if review_evidence(name) == max(map(review_evidence, sheets))]
    if not best or (len(best) > 1 and any(review_evidence(best[0]))):
        raise ValueError(
            f"expected one sheet of reviews, and found: {fields.listing(best)}. Save each as a "
            "file of its own, or pass text= and label= (--text, --label) that only one of them has."
        )
    return sheets[best[0]]


def _sheets(name: str, source: _Source, options: Options) -> dict[str, tuple[Head, TableSample]]:
    with extras.needed("excel", "Reading Excel files"):
        calamine = import_module("python_calamine")
    sheets, hidden = {}, set()
    as_written = replace(options, quoting=True, sep=None, quotechar=None, escapechar=None)
    try:
        _check_size(_growing_sizes(source))
        if not isinstance(source, str):
            source.seek(0)
        with calamine.load_workbook(source) as book:
            for sheet in book.sheets_metadata:
                if sheet.typ == calamine.SheetTypeEnum.WorkSheet:
                    cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                    head = Head(_core.Stream(name, _as_csv(cells), None))
                    head.grow_to_lines()
                    sheets[sheet.name] = head, split(head, as_written, ",")
                    if sheet.visible != calamine.SheetVisibleEnum.Visible:
                        hidden.add(sheet.name)
    except (calamine.CalamineError, *_ZIP_DAMAGE) as error:
        raise ValueError(f"cannot read this as a workbook: {visible(str(error))}") from error
    shown = {name: sheet for name, sheet in sheets.items() if name not in hidden}
    return (
        shown
        if any(table.is_convincing or table.header_hits for _, table in shown.values())
        else sheets
    )


def _check_size(sizes: Iterator[int]) -> None:
    for size in sizes:
        if size >= _LIMIT:
            raise ValueError(
                f"a workbook must unpack to less than {_LIMIT >> 30} GiB. Save the sheet as "
                "CSV, which has no limit."
            )


def _growing_sizes(source: _Source) -> Iterator[int]:
    """Ever closer lower bounds on the unpacked size, the cheapest first."""
    yield os.path.getsize(source) if isinstance(source, str) else source.tell()
    if not zipfile.is_zipfile(source):
        return
    with zipfile.ZipFile(source) as book:
        members = book.infolist()
        yield (stored := sum(member.file_size for member in members))
        # An .xlsx stores a text once, but the reader copies it into every cell that has it.
        shared = [m for m in members if m.filename.lower().endswith("sharedstrings.xml")]
        lengths = list(map(len, _SHARED_END.split(book.read(shared[0])))) if shared else []
        cells = (stored - sum(member.file_size for member in shared)) / _SHORTEST_CELL
        may_pass, size = cells * max(lengths, default=0) + stored >= _LIMIT, 0
        # Every member is unpacked all the same, which shows whether its stated size is true.
        for member in (member for member in members if member not in shared):
            with book.open(member) as part:
                while block := part.read(_BLOCK):
                    used = map(int, _SHARED_CELL.findall(block) if may_pass else ())
                    size += len(block) + sum(lengths[at] for at in used if at < len(lengths))
                    yield size


def _as_csv(sheet: Any) -> bytes:
    last_row, last_column = sheet.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > _MOST_CELLS:
        raise ValueError(
            f"the sheet {sheet.name!r} reaches row {last_row + 1:,} and column "
            f"{last_column + 1:,}, past the limit of {_MOST_CELLS:,} cells. Delete its stray cells."
        )
    rows = sheet.to_python(skip_empty_area=False)
    cells = (map(itemgetter(at), rows) for at in range(len(rows[0]) if rows else 0))
    columns = [map(_as_field, column) for column in cells]
    return b"\r\n".join([*map(str.encode, map(",".join, zip(*columns, strict=True))), b""])


def _as_field(cell: object) -> str:
    """A workbook stores every number as a float, but the id 7 must not become 7.0."""
    return str(cell).removesuffix(".0") if type(cell) is float else csv_field(str(cell))
