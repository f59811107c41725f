"""The table writer's sinks for Excel and Parquet.

Both must see every row before they write the first: Excel to refuse a table that is too long, and
Parquet to learn each column's type. Until then the parts wait in a temporary file.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any

from ..common import escaping, extras

if TYPE_CHECKING:
    from .tables import Table

MARK = b"sentisel_fast."
"""Near the end of a file, it shows that a command wrote it. Excel drops it when it saves."""

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
# Excel keeps 15 digits of a number.
_LARGEST_EXACT = 10**15 - 1
_WIDEST_COLUMN = 60
_OTHER_FORMAT = "Write a .csv or .parquet file instead."


@contextmanager
def _spooled(parts: Iterable["Table"]) -> Iterator[Iterator["Table"]]:
    """Drains `parts`, and gives them again."""
    import pickle
    import tempfile

    with tempfile.TemporaryFile() as spool:
        count = 0
        for part in parts:
            pickle.dump(part, spool)
            count += 1
        spool.seek(0)
        yield (pickle.load(spool) for _ in range(count))


def _parquet(parts: Iterator["Table"], file: IO[bytes], marked: bool) -> None:
    with extras.needed("parquet", "Writing Parquet files"):
        import pyarrow as pa
        import pyarrow.parquet as pq

    # For each column, the types that hold all of its values so far.
    types: dict[str, list[Any] | None] = {}

    def narrow_types(part: "Table") -> "Table":
        for name, column in part.flat:
            earlier, own = types.get(name), column.arrow_types()
            if earlier is None or own is None:
                types[name] = own if earlier is None else earlier
            else:
                types[name] = [kind for kind in earlier if kind in own]
        return part

    with _spooled(map(narrow_types, parts)) as again:
        fields = [(name, kinds[0] if kinds else pa.large_string()) for name, kinds in types.items()]
        schema = pa.schema(fields, metadata={MARK + b"table": b""} if marked else None)
        with pq.ParquetWriter(file, schema) as writer:
            for part in again:
                arrays = [column.arrow(schema.field(name).type) for name, column in part.flat]
                writer.write_batch(pa.record_batch(arrays, schema=schema))


def _excel(parts: Iterator["Table"], file: IO[bytes], marked: bool) -> None:
    import shutil
    import tempfile
    import zipfile

    import xlsxwriter

    with (
        _spooled(_within_a_sheet(parts)) as again,
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile() as zipped,
    ):
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with xlsxwriter.Workbook(zipped, options) as book:
            _fill(book.add_worksheet(), again, book.add_format({"bold": True}))
        with zipfile.ZipFile(zipped, "a") as archive:
            archive.comment = MARK + b"table" if marked else b""
        zipped.seek(0)
        shutil.copyfileobj(zipped, file)


def _within_a_sheet(parts: Iterable["Table"]) -> Iterator["Table"]:
    rows = 1
    for part in parts:
        rows += len(part)
        if rows > _SHEET_ROWS or len(part.flat) > _SHEET_COLUMNS:
            raise ValueError(
                f"The table is too large for an Excel sheet, which holds {_SHEET_ROWS - 1:,} rows "
                f"of {_SHEET_COLUMNS:,} columns. {_OTHER_FORMAT}"
            )
        yield part


def _fill(sheet: Any, parts: Iterable["Table"], bold: Any) -> None:
    row = 0
    for part in parts:
        names, rows = part.names, part.rows
        if not row:
            sheet.set_row(0, None, bold)
            sheet.freeze_panes(1, 0)
            for column, cells in enumerate(zip(names, *rows[:100], strict=True)):
                # Excel shows a fraction rounded to fit. The margin is for the filter's button.
                widest = max(8 if isinstance(x, float) else len(str(x)) for x in cells) + 3
                sheet.set_column(column, column, min(widest, _WIDEST_COLUMN))
            rows.insert(0, tuple(names))
        for values in rows:
            for column, value in enumerate(values):
                if value is not None and not _write_cell(sheet, row, column, value):
                    raise ValueError(
                        f"Row {row:,} of '{escaping.visible(names[column])}' is too long for an "
                        f"Excel cell, which holds {_CELL_CHARACTERS:,} characters. {_OTHER_FORMAT}"
                    )
            row += 1
    sheet.autofilter(0, 0, row - 1, len(names) - 1)


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> bool:
    """Whether `value` fits. XlsxWriter's own `write` would make formulas and links of text."""
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, float) and math.isnan(value):
        pass
    elif (isinstance(value, float) and math.isfinite(value)) or (
        isinstance(value, int) and abs(value) <= _LARGEST_EXACT
    ):
        sheet.write_number(row, column, value)
    else:
        text = str(value).encode(errors="backslashreplace").decode()
        if len(text.encode("utf-16-le")) > 2 * _CELL_CHARACTERS:
            return False
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take such a string for its own markup, and not escape it.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, column, text)
    return True


SINKS = {".xlsx": _excel, ".parquet": _parquet}
