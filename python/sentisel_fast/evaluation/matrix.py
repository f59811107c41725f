"""A document-term matrix that the core can count and slice without SciPy."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import _core
from ..common.arrays import Indices


class Matrix(NamedTuple):
    """Counts in CSR form. Importing SciPy takes longer than a small naive Bayes grid."""

    data: NDArray[np.int32]
    indices: NDArray[Any]
    indptr: NDArray[Any]
    n_columns: int

    @property
    def n_rows(self) -> int:
        return len(self.indptr) - 1

    def take(self, rows: Indices, columns: Indices) -> "Matrix":
        """``columns`` must be ascending."""
        return Matrix(*_core.take(self, rows, columns), len(columns))

    def to_scipy(self, dtype: DTypeLike) -> Any:
        from scipy import sparse

        arrays = self.data.astype(dtype), self.indices, self.indptr
        matrix = sparse.csr_matrix(arrays, shape=(self.n_rows, self.n_columns))
        matrix.has_canonical_format = True
        return matrix


def stack(parts: Sequence[Matrix]) -> Matrix:
    if len(parts) == 1:
        return parts[0]
    data = np.concatenate([part.data for part in parts])
    dtype = np.int32 if len(data) < 2**31 else np.int64
    indices = np.concatenate([part.indices for part in parts], dtype=dtype)
    lengths = np.concatenate([[0], *(np.diff(part.indptr) for part in parts)])
    return Matrix(data, indices, np.cumsum(lengths, dtype=dtype), parts[0].n_columns)
