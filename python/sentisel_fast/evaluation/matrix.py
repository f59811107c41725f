"""A dataset's document-term matrix, which waits on disk if it is large, and parts of it."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from .. import _core
from ..analyzer import compiled
from ..common.arrays import Indices
from ..common.csr import Csr
from ..counting.tokenized import Tokenized
from ..linear import training_rows

# A piece takes at most this many bytes, which is enough to hide the cost of a call.
_PIECE_BYTES = 64 << 20
# What a piece takes, with the arrays that its predictions and their tallies need.
_BYTES_PER_ENTRY, _BYTES_PER_ROW = 8, 64


class Matrix:
    """The counts of ``terms`` in the documents of ``parts``, which are consumed."""

    def __init__(self, parts: Sequence[Tokenized], terms: _core.Terms, limits: _core.Limits):
        analyzer, ngram_range = compiled(parts[0].analyzer), parts[0].ngram_range
        transformer = _core.Transformer(analyzer, terms, ngram_range, limits)
        self._rows = _core.StoredRows(transformer, [x.corpus.last_use() for x in parts], limits)
        self.n_columns = len(terms)
        self.entries_per_row = self._rows.entries / max(len(self._rows), 1)

    def take(
        self, rows: Indices, columns: Indices | None, limits: _core.Limits, binary: bool = False
    ) -> Csr:
        """Both must be ascending. None is every column."""
        width = self.n_columns if columns is None else len(columns)
        return Csr(*self._rows.take(rows, columns, binary, limits), width)

    def pieces(self, n_rows: int, limits: _core.Limits) -> list[slice]:
        """Runs of so many rows, each small enough to ``take``."""
        row_bytes = _BYTES_PER_ROW + _BYTES_PER_ENTRY * self.entries_per_row
        size = max(int(min(_PIECE_BYTES, limits.free / 16) / row_bytes), 1)
        return [slice(start, start + size) for start in range(0, n_rows, size)]

    def training_rows(
        self, rows: Indices, columns: Indices, classes: NDArray[Any], limits: _core.Limits
    ) -> _core.TrainingRows:
        """As ``take``, for the solver. Each of ``rows`` has its entry of ``classes``."""
        return training_rows.from_stored(self._rows, rows, columns, classes, limits)
