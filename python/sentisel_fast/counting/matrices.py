"""Document-term matrices: making them from documents, and counting from them."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from .. import _core
from ..common import resources
from ..common.csr import Csr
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
    """A CSR matrix with sorted columns, of an ``Input`` or a ``TokenizedCorpus``."""
    dtype = np.dtype(dtype)
    arrays = transformer.transform(documents, limits, bool(binary), dtype.char, weighting)
    return Csr(*arrays, n_terms).to_scipy(dtype)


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
    matrix = Csr(data, indices, indptr, X.shape[1])
    return Patterns.from_matrix(matrix, classes, n_classes, resources.default_limits())
