"""Tables in memory, as Arrow batches of only the columns that are needed."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

from ..common import extras

BATCH_ROWS = 16_384


def as_frame(table: Any) -> "Frame | None":
    """None unless `table` is a table of a kind that we know."""
    library = type(table).__module__.partition(".")[0].lstrip("_")
    if library == "datasets" and isinstance(table, dict):
        raise TypeError(f"Pass one split of this data set: {', '.join(map(repr, table))}.")
    kind: type[Frame]
    if hasattr(table, "dask"):
        raise TypeError("To count a Dask frame, pass it to sentisel_fast.distributed.count.")
    elif hasattr(table, "iloc") and hasattr(table, "columns"):
        kind = _Pandas
    elif hasattr(table, "collect_schema") and library == "polars":
        kind = _Polars
    elif hasattr(table, "with_format") and hasattr(table, "select_columns"):
        kind = _HuggingFace
    elif library == "duckdb" and hasattr(table, "limit"):
        kind = _DuckDB
    elif library == "pyarrow" and hasattr(table, "scanner"):
        kind = _ArrowDataset
    elif library == "pyarrow" and hasattr(table, "column_names"):
        kind = _ArrowTable
    elif (
        hasattr(table, "__arrow_c_stream__")
        and library not in ("pandas", "polars")
        and not hasattr(table, "chunks")
    ):
        kind = _ArrowStream
    else:
        return None
    with extras.needed("parquet", "Reading a table in memory"):
        import_module("pyarrow")
    return kind(table)


class Frame:
    can_reopen = True

    def __init__(self, table: Any) -> None:
        self._table = table
        self.name = f"<{type(table).__name__}>"

    @property
    def n_rows(self) -> int | None:
        """None if only reading would tell."""
        return len(self._table)

    def schema(self) -> Any:
        return self._table.schema

    def batches(self, columns: Sequence[str]) -> Iterator[Any]:
        raise NotImplementedError

    def first_rows(self, column: str, rows: int) -> Iterator[Any]:
        """Batches, of which the first has at least a few of the first `rows`."""
        return self.batches([column])


def _stream(table: Any) -> Any:
    import pyarrow as pa

    return pa.RecordBatchReader.from_stream(table)


class _ArrowTable(Frame):
    def batches(self, columns: Sequence[str]) -> Iterator[Any]:
        return filter(len, _stream(self._table.select(columns)))


class _ArrowDataset(Frame):
    n_rows = None

    def batches(self, columns: Sequence[str]) -> Iterator[Any]:
        return filter(len, self._table.to_batches(columns=list(columns)))


class _ArrowStream(Frame):
    """Any other object with the Arrow stream interface, which may give its rows only once."""

    n_rows = None

    def __init__(self, table: Any) -> None:
        super().__init__(table)
        self.can_reopen = not hasattr(table, "read_next_batch")

    def schema(self) -> Any:
        self._rest = _stream(self._table)
        self._first = list(itertools.islice(filter(len, self._rest), 1))
        return self._rest.schema

    def batches(self, columns: Sequence[str]) -> Iterator[Any]:
        return itertools.chain(self._first, self._rest)

    def first_rows(self, column: str, rows: int) -> Iterator[Any]:
        return iter(self._first)


class _Pandas(Frame):
    def __init__(self, table: Any) -> None:
        named = [name for name in table.index.names if name is not None and name not in table]
        super().__init__(table.reset_index(named) if named else table)
        self._names = list(map(str, self._table.columns))

    def schema(self) -> Any:
        import pyarrow as pa

        # The type of any other column is known only as its batches are made.
        kinds = [
            pa.string() if dtype.name in ("str", "string") else pa.null()
            for dtype in self._table.dtypes
        ]
        return pa.schema(zip(self._names, kinds, strict=True))

    def batches(self, columns: Sequence[str], rows: int = BATCH_ROWS) -> Iterator[Any]:
        import pyarrow as pa

        chosen = [self._table.iloc[:, self._names.index(name)] for name in columns]
        for start in range(0, len(self._table), rows):
            arrays = [_from_pandas(column.iloc[start : start + rows]) for column in chosen]
            yield from pa.table(arrays, list(columns)).to_batches()

    def first_rows(self, column: str, rows: int) -> Iterator[Any]:
        return self.batches([column], rows)


def _from_pandas(column: Any) -> Any:
    import pyarrow as pa

    # Arrow refuses numbers among words, say, or half of a surrogate pair.
    with suppress(pa.ArrowException, OverflowError, UnicodeEncodeError):
        array = pa.array(column, from_pandas=True)
        kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        # It would give a period or an interval as the numbers that store it.
        if not isinstance(kind, pa.BaseExtensionType):
            return array
    texts = column.astype(object).map(str, na_action="ignore").astype(object)
    return pa.array(texts.str.encode("utf-8", "replace"), pa.large_binary(), from_pandas=True)


class _Polars(Frame):
    @property
    def n_rows(self) -> int | None:
        return getattr(self._table, "height", None)

    def schema(self) -> Any:
        return _stream(self._table.lazy().clear().collect()).schema

    def batches(self, columns: Sequence[str]) -> Iterator[Any]:
        chosen = self._table.select(columns)
        is_lazy = hasattr(chosen, "collect_batches")
        for frame in chosen.collect_batches() if is_lazy else [chosen.lazy().collect()]:
            yield from _stream(frame)

    def first_rows(self, column: str, rows: int) -> Iterator[Any]:
        yield from _stream(self._table.lazy().select(column).head(rows).collect())


class _DuckDB(Frame):
    n_rows = None

    def schema(self) -> Any:
        return _stream(self._table.limit(0)).schema

    def batches(self, columns: Sequence[str]) -> Iterator[Any]:
        chosen = self._select(columns)
        # Older versions have only the second name.
        reader = (
            chosen.to_arrow_reader
            if "to_arrow_reader" in dir(chosen)
            else chosen.fetch_arrow_reader
        )
        yield from reader(BATCH_ROWS)

    def first_rows(self, column: str, rows: int) -> Iterator[Any]:
        yield from _stream(self._select([column]).limit(rows)).read_all().to_batches()

    def _select(self, columns: Sequence[str]) -> Any:
        return self._table.select(
            ", ".join('"' + name.replace('"', '""') + '"' for name in columns)
        )


class _HuggingFace(Frame):
    @property
    def n_rows(self) -> int | None:
        return getattr(self._table, "num_rows", None)

    def schema(self) -> Any:
        features = self._table.features
        return features.arrow_schema if features else next(self._tables(self._table, 1)).schema

    def batches(self, columns: Sequence[str], rows: int = BATCH_ROWS) -> Iterator[Any]:
        for table in self._tables(self._table.select_columns(list(columns)), rows):
            yield from table.combine_chunks().to_batches()

    def first_rows(self, column: str, rows: int) -> Iterator[Any]:
        return self.batches([column], rows)

    @staticmethod
    def _tables(dataset: Any, rows: int) -> Iterator[Any]:
        yield from dataset.with_format("arrow").iter(batch_size=rows)
