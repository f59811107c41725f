"""Document-term matrices: making them from documents, and counting from them."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse
from sklearn import get_config

from .. import _core
from ..common import resources
from ..scoring.patterns import Patterns


def build(
    transformer: _core.Transformer | _core.Hasher,
    documents: Any,
    n_terms: int,
    limits: _core.Limits,
    binary: bool = False,
    dtype: DTypeLike = np.int64,
    weighting: "_core.Weighting | None" = None,
) -> Any:
    """A CSR matrix with sorted columns, of an ``Input`` or of ``Tokens``, which are consumed."""
    dtype = np.dtype(dtype)
    data, indices, indptr = transformer.transform(
        documents, limits, bool(binary), dtype.char, weighting
    )
    as_array = get_config().get("sparse_interface") == "sparray"
    make: Any = sparse.csr_array if as_array else sparse.csr_matrix
    data, shape = data.astype(dtype, copy=False), (len(indptr) - 1, n_terms)
    if shape[0] > 1:
        matrix = make((data, indices, indptr), shape=shape)
    else:
        # SciPy takes longer to check its arguments than the core takes to transform a review.
        matrix = object.__new__(make)
        vars(matrix).update(vars(_empty(make, shape, dtype)))
        matrix.data, matrix.indices, matrix.indptr = data, indices, indptr
    matrix.has_canonical_format = True
    return matrix


@lru_cache(maxsize=64)
def _empty(make: Any, shape: tuple[int, int], dtype: np.dtype[Any]) -> Any:
    return make(shape, dtype=dtype)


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
