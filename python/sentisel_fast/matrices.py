"""Document-term matrices: making them from documents, and counting from them."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse
from sklearn import get_config

from . import _core


def build(
    transformer: _core.Transformer,
    documents: _core.Input | _core.Tokens,
    n_terms: int,
    call: _core.Call,
    binary: bool = False,
    dtype: DTypeLike = np.int64,
    last: bool = True,
) -> Any:
    """A CSR matrix with sorted columns. With ``last``, tokens are freed as it grows."""
    dtype = np.dtype(dtype)
    data, indices, indptr = transformer.transform(documents, call, bool(binary), dtype.char, last)
    as_array = get_config().get("sparse_interface") == "sparray"
    matrix = (sparse.csr_array if as_array else sparse.csr_matrix)(
        (data.astype(dtype, copy=False), indices, indptr), shape=(len(indptr) - 1, n_terms)
    )
    matrix.has_canonical_format = True
    return matrix


def class_counts(
    X: Any, classes: NDArray[Any], n_classes: int
) -> tuple[NDArray[Any], NDArray[Any]]:
    """DF and TF, classes × terms, of a matrix whose rows have the class numbers ``classes``."""
    X = sparse.csr_array(X)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    rows = np.arange(len(classes), dtype=X.indices.dtype)
    ones = np.ones(len(classes), dtype=np.int64)
    members = sparse.csr_array((ones, (classes.astype(rows.dtype), rows)), (n_classes, len(rows)))
    present = sparse.csr_array((X.data != 0, X.indices, X.indptr), X.shape)
    return (members @ present).toarray(), (members @ X).toarray()
