"""Parquet files, which pyarrow decodes a few thousand rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from .. import _core, extras
from ..escaping import visible
from . import fields
from .fields import Choice
from .files import File
from .options import Options

_BATCH_BYTES = 1 << 20
_MOST_BATCH_ROWS = 8192
# Row groups decode in parallel, but each part opens the file again.
_PART_BYTES = 16 << 20


def parts(
    file: File, contents: bytes | None, options: Options, *, labelled: bool
) -> list[tuple[_core.Part, int]]:
    """The parts of `file` and the size of each. `contents` stands in if it cannot seek."""
    with extras.needed("parquet", "Reading Parquet files"):
        import_module("pyarrow.parquet")
    with _opened(file, contents, None) as opened:
        metadata, schema = opened.metadata, opened.schema_arrow
    choice = fields.choose(schema.names, options, labelled=labelled)
    columns = [schema.names[int(column)] for column in choice.fields]
    in_order = Choice(tuple(range(len(choice.text))), len(choice.text) if labelled else None)

    found = []
    groups: list[int] = []
    first_row = rows = size = 0
    for index in range(metadata.num_row_groups):
        group = metadata.row_group(index)
        groups.append(index)
        rows, size = rows + group.num_rows, size + group.total_byte_size
        if size >= _PART_BYTES or index == metadata.num_row_groups - 1:
            batches = _batches(file, contents, metadata, groups, columns, size / max(rows, 1))
            found.append((_core.Part.columns(file.name, batches, first_row, in_order), size))
            groups, first_row, rows, size = [], first_row + rows, 0, 0
    return found


@contextmanager
def _opened(file: File, contents: bytes | None, metadata: object) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pa.OSFile(file.path) if contents is None else pa.BufferReader(contents) as source:
            yield pq.ParquetFile(source, metadata=metadata, buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise ValueError(
            f"cannot read this as Parquet text and labels: {visible(str(error).strip())}"
        ) from error


def _batches(
    file: File,
    contents: bytes | None,
    metadata: object,
    groups: list[int],
    columns: list[str],
    row_bytes: float,
) -> Iterator[tuple[list[object], int]]:
    import pyarrow as pa

    rows = max(1, min(int(_BATCH_BYTES / max(row_bytes, 1)), _MOST_BATCH_ROWS))
    with file.blamed(), _opened(file, contents, metadata) as opened:
        for batch in opened.iter_batches(rows, groups, columns, use_threads=False):
            strings = [batch.column(name).cast(pa.large_string()) for name in columns]
            yield strings, int(row_bytes * batch.num_rows)
