"""The arrays of a CSR matrix, as the core takes and gives them."""

from copy import copy
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Csr(NamedTuple):
    """No row has a column twice. Importing SciPy takes longer than a small naive Bayes grid."""

    data: NDArray[Any]
    indices: NDArray[Any]
    indptr: NDArray[Any]
    n_columns: int

    @property
    def n_rows(self) -> int:
        return len(self.indptr) - 1

    def to_scipy(self, dtype: DTypeLike) -> Any:
        """A matrix, or an array if scikit-learn is set to give those."""
        import scipy.sparse
        import sklearn

        as_array = sklearn.get_config().get("sparse_interface") == "sparray"
        make: Any = scipy.sparse.csr_array if as_array else scipy.sparse.csr_matrix
        data, shape = self.data.astype(dtype, copy=False), (self.n_rows, self.n_columns)
        if self.n_rows > 1:
            return _sorted(make((data, self.indices, self.indptr), shape=shape))
        # SciPy's checks of its arguments would add half to the time of transforming one review.
        matrix = copy(_empty(make, shape, data.dtype))
        matrix.data, matrix.indices, matrix.indptr = data, self.indices, self.indptr
        return matrix


def _sorted(matrix: Any) -> Any:
    matrix.has_canonical_format = True
    return matrix


@lru_cache(maxsize=64)
def _empty(make: Any, shape: tuple[int, int], dtype: np.dtype[Any]) -> Any:
    return _sorted(make(shape, dtype=dtype))
