"""Document-term matrices: making them from documents, and counting from them."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse
from sklearn import get_config

from .. import _core
from ..common import resources
from ..scoring.patterns import Patterns


def build(
    transformer: _core.Transformer,
    documents: _core.Input | _core.Tokens,
    n_terms: int,
    limits: _core.Limits,
    binary: bool = False,
    dtype: DTypeLike = np.int64,
) -> Any:
    """A CSR matrix with sorted columns. Tokens are consumed, and freed as it grows."""
    dtype = np.dtype(dtype)
    data, indices, indptr = transformer.transform(documents, limits, bool(binary), dtype.char)
    as_array = get_config().get("sparse_interface") == "sparray"
    make: Any = sparse.csr_array if as_array else sparse.csr_matrix
    arrays = data.astype(dtype, copy=False), indices, indptr
    matrix = make(arrays, shape=(len(indptr) - 1, n_terms))
    matrix.has_canonical_format = True
    return matrix


def class_counts(X: Any, classes: NDArray[Any], n_classes: int) -> Patterns:
    """DF and TF of a matrix whose rows have the class numbers ``classes``."""
    X = sparse.csr_array(X)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    dtype = np.promote_types(X.dtype, np.float32 if X.dtype.kind == "f" else np.int32)
    data = np.ascontiguousarray(X.data, dtype if dtype.itemsize <= 8 else np.float64)
    indices, indptr = (np.ascontiguousarray(x, X.indices.dtype) for x in (X.indices, X.indptr))
    classes = np.ascontiguousarray(classes, np.intp)
    matrix = data, indices, indptr, X.shape[1]
    return Patterns.from_matrix(matrix, classes, n_classes, resources.default_limits())
