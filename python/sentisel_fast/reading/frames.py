"""Tables in memory, as Arrow batches of only the columns that are needed."""

import itertools
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

import numpy as np

from ..common import extras
from ..common.inputs import TableKind, is_transformed

BATCH_ROWS = 16_384
_LISTS = (list, set, frozenset, np.ndarray)


class Frame:
    def __init__(self, table: Any, kind: TableKind) -> None:
        with extras.needed("parquet", "Reading a table in memory"):
            import_module("pyarrow")
        if kind == "duckdb" and sys.modules["duckdb"].__version__.startswith(("0.", "1.")):
            raise ValueError(
                "Before version 2, DuckDB ends a query in silence if its connection is used "
                "meanwhile. Upgrade it, or pass pyarrow.table(relation)."
            )
        if kind == "pandas":
            index = [name for name in table.index.names if name is not None and name not in table]
            table = table.reset_index(index) if index else table
        self._table, self._kind = table, kind
        self.name = f"<{type(table).__name__}>"
        self.can_reopen = not (kind == "stream" and hasattr(table, "read_next_batch"))

    @property
    def n_rows(self) -> int | None:
        """None if only reading would tell."""
        is_sized = self._kind != "duckdb" and hasattr(self._table, "__len__")
        return len(self._table) if is_sized and self._kind != "stream" else None

    def schema(self) -> Any:
        """Starts a pass. A column has the type null if only its batches can tell its type."""
        import pyarrow as pa

        table = self._table
        match self._kind:
            case "pandas":
                is_text = [dtype.name in ("str", "string") for dtype in table.dtypes]
                types = [pa.string() if x else pa.null() for x in is_text]
                return pa.schema(zip(map(str, table.columns), types, strict=True))
            case "polars":
                return pa.schema(map(_polars_field, table.lazy().clear().collect()))
            case "duckdb":
                return _stream(table.limit(0)).schema
            case "hugging face" if is_transformed(table):
                return pa.schema((name, pa.null()) for name in table[:1])
            case "hugging face" if table.features:
                return table.features.arrow_schema
            case "hugging face":
                return next(table.with_format("arrow").iter(1)).schema
            case "stream":
                self._rest = _stream(table)
                self._first = list(itertools.islice(filter(len, self._rest), 1))
                return self._rest.schema
        return table.schema

    def batches(self, columns: Sequence[str], sample_rows: int | None = None) -> Iterator[Any]:
        """With `sample_rows`, only the first batch is wanted, and it need have no more rows."""
        if self._kind == "stream":
            yield from itertools.chain(self._first, () if sample_rows else self._rest)
        else:
            for piece in self._pieces(list(columns), sample_rows):
                yield from filter(len, _stream(piece))

    def _pieces(self, columns: list[str], sample_rows: int | None) -> Iterator[Any]:
        """Consecutive rows, as objects that have Arrow's stream interface."""
        import pyarrow as pa

        table, rows = self._table, sample_rows or BATCH_ROWS
        match self._kind:
            case "pandas":
                chosen = list(map(self._pandas_column, columns))
                for at in range(0, len(table), rows):
                    yield pa.table([_from_pandas(x.iloc[at : at + rows]) for x in chosen], columns)
            case "polars":
                query = (table.head(rows) if sample_rows else table).select(columns)
                is_lazy = hasattr(query, "collect_batches") and not sample_rows
                for frame in query.collect_batches() if is_lazy else [query.lazy().collect()]:
                    yield frame.with_columns(map(_without_int128, frame))
            case "duckdb":
                query = table.select(", ".join('"' + x.replace('"', '""') + '"' for x in columns))
                yield pa.table(query.limit(rows)) if sample_rows else query.to_arrow_reader(rows)
            case "hugging face" if is_transformed(table):
                # The transform may need any column.
                yield from (pa.table({x: made[x] for x in columns}) for made in table.iter(rows))
            case "hugging face":
                pieces = table.select_columns(columns).with_format("arrow").iter(rows)
                yield from (piece.combine_chunks() for piece in pieces)
            case "dataset":
                yield from table.to_batches(columns=columns)
            case _:
                yield table.select(columns)

    def objects(self, column: str) -> dict[str, Any]:
        """By its spelling, each value of a pandas column that Arrow has no one type for."""
        if self._kind != "pandas":
            return {}
        values = self._pandas_column(column)
        return {
            spelling(x): x for x in (values.explode() if _has_lists(values) else values).unique()
        }

    def _pandas_column(self, name: str) -> Any:
        return self._table.iloc[:, list(map(str, self._table.columns)).index(name)]


def spelling(value: Any) -> str:
    """A table's value as Arrow writes it, which is how the Rust reader gets it."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def _stream(table: Any) -> Any:
    import pyarrow as pa

    return pa.RecordBatchReader.from_stream(table)


def _from_pandas(column: Any) -> Any:
    import pyarrow as pa

    # Arrow refuses numbers among words, say, or half of a surrogate pair.
    with suppress(pa.ArrowException, OverflowError, UnicodeEncodeError):
        array = pa.array(column, from_pandas=True)
        kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        # It would give a period or an interval as the numbers that store it.
        if not isinstance(kind, pa.BaseExtensionType):
            return array
    if _has_lists(column):
        lists = column.map(_spelt_items, na_action="ignore")
        return pa.array(lists, pa.list_(pa.large_binary()), from_pandas=True)
    texts = column.astype(object).map(spelling, na_action="ignore").astype(object)
    return pa.array(texts.str.encode("utf-8", "replace"), pa.large_binary(), from_pandas=True)


def _has_lists(column: Any) -> bool:
    return any(issubclass(kind, _LISTS) for kind in set(map(type, column)))


def _spelt_items(cell: Any) -> list[bytes]:
    items = cell if isinstance(cell, _LISTS) else [cell]
    return [spelling(item).encode(errors="replace") for item in items if item is not None]


def _polars_field(column: Any) -> Any:
    import pyarrow as pa

    with suppress(pa.ArrowException):
        return _stream(column.to_frame()).schema[0]
    return pa.field(column.name, pa.null())


def _without_int128(column: Any) -> Any:
    """Arrow has no such type."""
    if str(column.dtype) not in ("Int128", "UInt128"):
        return column
    narrow = column.cast(int, strict=False)
    return narrow if narrow.null_count() == column.null_count() else column.cast(str)
