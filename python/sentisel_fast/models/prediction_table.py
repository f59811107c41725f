"""A model's predictions as Parquet.

A kept field's type is known only at the end, so the batches wait in a temporary file until then.
"""

import tempfile
from collections.abc import Iterator, Sequence
from typing import IO, Any

import numpy as np

from .. import _core
from ..common import extras
from ..linear import regression
from ..output import kept
from ..output.overwriting import PARQUET_MARK
from ..reading.passes import Chunk
from .model import Model

with extras.needed("parquet", "Writing Parquet files"):
    import pyarrow as pa
    import pyarrow.parquet as pq

_TERM = pa.struct([("term", pa.string()), ("contribution", pa.float64())])


class PredictionTable:
    """It has the columns of the CSV output, but ``terms`` is a list of structs."""

    def __init__(self, model: Model, explain: bool, top: int | None, keep: Sequence[str]) -> None:
        self._model, self._explain, self._top = model, explain, top
        classes = model.classes.tolist()
        is_mixed = len({isinstance(label, str) for label in classes}) > 1
        self._labels = pa.array(list(map(str, classes)) if is_mixed else classes)
        self._own = [("label", self._labels.type), *((f"p_{x}", pa.float64()) for x in classes)]
        self._own += [("intercept", pa.float64()), ("terms", pa.large_list(_TERM))] * explain
        self._names = kept.names(keep, dict(self._own))
        self._kept = {name: kept.ArrowColumn() for name in keep}

    def write(self, chunks: Iterator[Chunk], file: IO[bytes], limits: _core.Limits) -> None:
        with tempfile.TemporaryFile() as waiting:
            schema = self._schema([pa.large_string()] * len(self._kept))
            with pa.ipc.new_stream(waiting, schema) as stream:
                for chunk in chunks:
                    stream.write_batch(pa.record_batch(self._columns(chunk, limits), schema=schema))
            waiting.seek(0)
            schema = self._schema([column.type for column in self._kept.values()])
            with pq.ParquetWriter(file, schema) as writer:
                for batch in pa.ipc.open_stream(waiting):
                    writer.write_batch(batch.cast(schema))

    def _schema(self, kept_types: list[Any]) -> Any:
        fields = [*self._own, *zip(self._names, kept_types, strict=True)]
        return pa.schema(fields, metadata={PARQUET_MARK: b""})

    def _columns(self, chunk: Chunk, limits: _core.Limits) -> list[Any]:
        model = self._model
        matches = model.explain(chunk.input, limits) if self._explain else None
        decisions = matches.decisions if matches else model.decide(chunk.input, limits)
        winners = model.winners(decisions)
        columns = [self._labels.take(winners), *regression.probabilities(decisions).T]
        if matches:
            order, sizes = matches.strongest(self._top), matches.top_sizes(self._top)
            terms = pa.array(model.spell(matches, order), pa.string())
            added = matches.values[order]
            items = pa.StructArray.from_arrays([terms, pa.array(added, pa.float64())], fields=_TERM)
            offsets = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
            columns += [model.intercepts(winners), pa.LargeListArray.from_arrays(offsets, items)]
        return columns + [x.strings(chunk.side.written(name)) for name, x in self._kept.items()]
