"""Parquet files and tables in memory, which pyarrow hands over a few thousand rows at a time."""

import functools
import json
import mmap
import os
import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from ... import _core
from ...common import extras
from ...common.escaping import visible
from .. import frames
from ..detect.tables import dialects
from ..fields import Layout
from ..files import File
from ..options import Options
from ..projection import Projection, Request
from ..streams import seekable
from .base import Piece, RestoreLabels, Source

_BATCH_BYTES = 1 << 20
_MOST_BATCH_ROWS = 8192
# Row groups decode in parallel, but each part opens the file again.
_PART_BYTES = 16 << 20
_SAMPLE_ROWS = 50
_SOLE_ITEM = re.compile(r'^\["((?:[^"\\]|\\.)*)"\]$')
_BOOLEANS = {"true": True, "false": False}


class _Columnar(Source):
    """A field is a column, or a dotted path into a column of structs."""

    def __init__(self, file: File, options: Options, schema: Any) -> None:
        super().__init__(file, options)
        self._paths, self._column_names = list(_leaves(schema)), schema.names
        kinds: dict[tuple[str, ...], str] = {(field.name,): str(field.type) for field in schema}
        self._strings = {
            at
            for at, path in enumerate(self._paths)
            if kinds.get(path, "").endswith(("string", "string_view"))
        }
        self._class_names = _class_names(schema)
        self._types: dict[int, set[Any]] = defaultdict(set)
        """The Arrow types of each field's values or items, in the batches so far."""

    def layout(self) -> Layout:
        return Layout(
            [".".join(path) for path in self._paths],
            functools.cache(self._sample),
            strings=self._strings,
        )

    def settle(self, request: Request) -> Layout:
        dialects.refuse_survey_rows(layout := super().settle(request))
        return layout

    def has_class_names(self, layout: Layout) -> bool:
        return layout.label is not None and bool(self._class_names.get(layout.names[layout.label]))

    def _sample(self, index: int) -> list[str]:
        with suppress(ValueError):
            for batch in self._first_rows(self._column(index)):
                column, is_json = self._as_bytes(batch.slice(0, _SAMPLE_ROWS), index)
                values = [value.decode(errors="replace") for value in column.to_pylist() if value]
                return [_SOLE_ITEM.sub(r"\1", x) for x in values] if is_json else values
        return []

    @abstractmethod
    def _first_rows(self, column: str) -> Iterable[Any]:
        """Batches of `column`, of which only the first is read."""

    def _columns(self, projection: Projection) -> list[str]:
        used = (field for field in projection.fields if isinstance(field, int))
        return list(dict.fromkeys(map(self._column, used)))

    def _column(self, index: int) -> str:
        """The name of the column that holds a field."""
        if self._column_names.count(name := self._paths[index][0]) > 1:
            raise ValueError(f"two columns are named {name!r}. Rename one of them.")
        return name

    def _part(
        self, batches: Iterable[Any], projection: Projection, first_row: int, row_size: float
    ) -> _core.Part:
        used = [field for field in projection.fields if isinstance(field, int)]
        fields = [
            used.index(field) if isinstance(field, int) else field for field in projection.fields
        ]

        def blocks() -> Iterator[tuple[list[tuple[object, bool]], int]]:
            with self.file.blamed():
                for batch in batches:
                    columns = [self._as_bytes(batch, index) for index in used]
                    yield columns, int(row_size * batch.num_rows)

        in_order = projection._replace(fields=fields)
        return _core.Part.columns(self.file.name, blocks(), first_row, in_order)

    def _as_bytes(self, batch: Any, index: int) -> tuple[Any, bool]:
        """A field's values as they would be written, and whether they are JSON, as lists are."""
        import pyarrow as pa

        top, *inner = self._paths[index]
        column, name = batch.column(top), ".".join(self._paths[index])
        if column.type == pa.string_view():
            return column.view(pa.binary_view()), False
        from . import arrow_text

        try:
            for step in inner:
                column = column.flatten()[column.type.get_field_index(step)]
            spelt = arrow_text.spell(column, self._class_names.get(name))
            self._types[index].add(spelt.item_type)
            return spelt.values, spelt.is_json
        except (pa.ArrowException, ValueError) as error:
            raise ValueError(f"cannot read the field {name!r}: {visible(str(error))}") from error


class Parquet(_Columnar):
    def __init__(self, file: File, options: Options, stream: _core.Stream) -> None:
        with extras.needed("parquet", "Reading Parquet files"):
            import_module("pyarrow.parquet")
        self.file = file
        # A memory map outlives the temporary copy, and lets each part seek by itself.
        with seekable(file, stream) as copy:
            self._copy = mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ) if copy else None
        self._metadata: Any = None
        self._version = self._current_version()
        with _parquet_errors():
            # Open until `pieces`, since each opening takes time for every column of the file.
            self._sampled = self._open()
            self._metadata = self._sampled.metadata
            super().__init__(file, options, self._sampled.schema_arrow)

    def pieces(self, projection: Projection) -> list[Piece]:
        del self._sampled
        found = []
        groups: list[int] = []
        first_row = rows = size = 0
        for index in range(self._metadata.num_row_groups):
            group = self._metadata.row_group(index)
            groups.append(index)
            rows, size = rows + group.num_rows, size + group.total_byte_size
            if size >= _PART_BYTES or index == self._metadata.num_row_groups - 1:
                row_size = size / max(rows, 1)
                batches = self._batches(_batch_rows(row_size), groups, self._columns(projection))
                part = self._part(batches, projection, first_row, row_size)
                found.append(Piece(part, size, first_row))
                groups, first_row, rows, size = [], first_row + rows, 0, 0
        return found

    def label_restorer(self, layout: Layout) -> RestoreLabels | None:
        """Booleans stay booleans, since `bool("false")` is true."""
        if layout.label is None or self.options.exact_labels:
            return None
        types = self._types[layout.label]

        def restore(labels: list[Any]) -> list[Any]:
            return [_BOOLEANS.get(x, x) for x in labels] if "bool" in map(str, types) else labels

        return restore

    def _first_rows(self, column: str) -> Iterator[Any]:
        with _parquet_errors():
            yield from self._sampled.iter_batches(_SAMPLE_ROWS, None, [column], use_threads=False)

    def _batches(self, rows: int, groups: list[int], columns: list[str]) -> Iterator[Any]:
        try:
            with _parquet_errors():
                for batch in self._open().iter_batches(rows, groups, columns, use_threads=False):
                    self._refuse_change()
                    yield batch
        except ValueError:
            # A change is the likelier cause of what looks like damage.
            self._refuse_change()
            raise

    def _refuse_change(self) -> None:
        if self._current_version() != self._version:
            raise ValueError("the file changed while the corpus was being read. Read it again.")

    def _current_version(self) -> tuple[int, int] | None:
        status = None if self._copy else os.stat(self.file.path)
        return status and (status.st_size, status.st_mtime_ns)

    def _open(self) -> Any:
        import pyarrow as pa
        import pyarrow.parquet as pq

        self._refuse_change()
        # The file closes with the last reference to the result.
        source = pa.BufferReader(self._copy) if self._copy else pa.OSFile(self.file.path)
        return pq.ParquetFile(
            source, metadata=self._metadata, buffer_size=1 << 20, pre_buffer=False
        )


@contextmanager
def _parquet_errors() -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise ValueError(
            f"cannot read this as Parquet text and labels: {visible(str(error).strip())}"
        ) from error


class InMemory(_Columnar):
    def __init__(self, file: File, options: Options) -> None:
        self._frame: frames.Frame = file.frame
        super().__init__(file, options, self._frame.schema())

    def pieces(self, projection: Projection) -> list[Piece]:
        batches = _sliced(self._frame.batches(self._columns(projection)))
        return [Piece(self._part(batches, projection, 0, 1), self._frame.n_rows)]

    def _first_rows(self, column: str) -> Iterator[Any]:
        return self._frame.batches([column], _SAMPLE_ROWS)

    def label_restorer(self, layout: Layout) -> RestoreLabels | None:
        """The reader keeps every spelling apart, so each can be turned back into its value."""
        if (index := layout.label) is None or self.options.exact_labels:
            return None
        if layout.label_period:
            return lambda labels: list(map(_core.parse_label, labels))
        objects = functools.cache(lambda: self._frame.objects(self._column(index)))

        def restore(labels: list[Any]) -> list[Any]:
            import pyarrow as pa

            types = list(self._types[index] - {pa.null()})
            if len(types) == 1 and "binary" not in str(types[0]):
                with suppress(pa.ArrowException):
                    return list(pa.array(labels, pa.string()).cast(types[0]).to_pylist())
            return [objects().get(label, label) for label in labels]

        return restore


def _batch_rows(row_size: float) -> int:
    return max(1, min(int(_BATCH_BYTES / max(row_size, 1)), _MOST_BATCH_ROWS))


def _sliced(batches: Iterable[Any]) -> Iterator[Any]:
    """A table may come as one batch, whose labels would all be written out at once."""
    for batch in batches:
        starts = range(0, len(batch), frames.BATCH_ROWS)
        yield from (batch.slice(start, frames.BATCH_ROWS) for start in starts)


def _leaves(fields: Any, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for field in fields:
        if str(field.type).startswith("struct"):
            yield from _leaves(field.type, (*above, field.name))
        else:
            yield *above, field.name


def _class_names(schema: Any) -> dict[str, list[str]]:
    """The names of each column that Hugging Face wrote as a `ClassLabel`, where -1 is no label."""
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        items = {name: x.get("feature", x) for name, x in features.items() if isinstance(x, dict)}
        labels = {name: x for name, x in items.items() if x.get("_type") == "ClassLabel"}
        return {name: list(map(str, x.get("names") or [])) for name, x in labels.items()}
    return {}
