"""Parquet files, which pyarrow decodes a few thousand rows at a time."""

import json
import mmap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from .. import _core
from ..common import extras
from ..common.escaping import visible
from .fields import Choice
from .files import File
from .streams import seekable

_BATCH_BYTES = 1 << 20
_MOST_BATCH_ROWS = 8192
# Row groups decode in parallel, but each part opens the file again.
_PART_BYTES = 16 << 20


class Parquet:
    def __init__(self, file: File, stream: _core.Stream) -> None:
        with extras.needed("parquet", "Reading Parquet files"):
            import_module("pyarrow.parquet")
        self._file = file
        # A map outlives the copy, and lets each part read from a position of its own.
        with seekable(file, stream) as copy:
            self._copy = mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ) if copy else None
        self._metadata: Any = None
        with self._opened() as opened:
            self._metadata, self._schema = opened.metadata, opened.schema_arrow
        self.names: list[str] = self._schema.names
        self._class_labels = _class_labels(self._schema)

    def parts(self, choice: Choice) -> list[tuple[_core.Part, int]]:
        """Runs of row groups that give the chosen columns, with the size of each run."""
        columns = [self.names[int(column)] for column in choice.fields]
        n_text = len(choice.text)
        in_order = Choice(tuple(range(n_text)), None if choice.label is None else n_text)

        found = []
        groups: list[int] = []
        first_row = rows = size = 0
        for index in range(self._metadata.num_row_groups):
            group = self._metadata.row_group(index)
            groups.append(index)
            rows, size = rows + group.num_rows, size + group.total_byte_size
            if size >= _PART_BYTES or index == self._metadata.num_row_groups - 1:
                batches = self._batches(groups, columns, size / max(rows, 1))
                part = _core.Part.columns(self._file.name, batches, first_row, in_order)
                found.append((part, size))
                groups, first_row, rows, size = [], first_row + rows, 0, 0
        return found

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        try:
            with (
                pa.BufferReader(self._copy) if self._copy else pa.OSFile(self._file.path) as source
            ):
                yield pq.ParquetFile(
                    source, metadata=self._metadata, buffer_size=1 << 20, pre_buffer=False
                )
        except (pa.ArrowException, OSError) as error:
            if getattr(error, "errno", None):
                raise
            raise ValueError(
                f"cannot read this as Parquet text and labels: {visible(str(error).strip())}"
            ) from error

    def _batches(
        self, groups: list[int], columns: list[str], row_bytes: float
    ) -> Iterator[tuple[list[object], int]]:
        import pyarrow as pa

        rows = max(1, min(int(_BATCH_BYTES / max(row_bytes, 1)), _MOST_BATCH_ROWS))
        with self._file.blamed(), self._opened() as opened:
            for batch in opened.iter_batches(rows, groups, columns, use_threads=False):
                strings = [self._column(batch, name).cast(pa.large_string()) for name in columns]
                yield strings, int(row_bytes * batch.num_rows)

    def _column(self, batch: Any, name: str) -> Any:
        column = batch.column(name)
        if name not in self._class_labels:
            return column
        import pyarrow.compute as pc

        return pc.if_else(pc.equal(column, -1), None, column)


def _class_labels(schema: Any) -> set[str]:
    """The columns that Hugging Face wrote as a `ClassLabel`, in which -1 is no label."""
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        found = {name for name, feature in features.items() if "ClassLabel" in str(feature)}
        return {name for name in found if str(schema.field(name).type).startswith("int")}
    return set()
