"""Training rows for the core, from tokenized documents or from a matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..analyzer import compiled
from ..counting.tokenized import Tokenized
from ..scoring.table import CountTable


def from_tokens(tokenized: Tokenized, counts: CountTable, *, by_words: bool) -> _core.TrainingRows:
    """The counted documents, with a column for each term of ``counts``.

    A row's length is its number of words if ``by_words``, and otherwise its sum, as in
    ``from_matrix``. ``tokenized`` is consumed.
    """
    limits, analyzer = tokenized.limits, compiled(tokenized.analyzer)
    transformer = _core.Transformer(analyzer, counts.terms, tokenized.ngram_range, limits)
    # The counts, a copy without the held-out rows, and what ranking makes of them.
    reserved = 3 * (counts.df.nbytes + counts.tf.nbytes) + 64 * counts.n_terms
    return _core.TrainingRows.from_tokens(
        tokenized.tokens,
        transformer,
        tokenized.positions,
        limits,
        by_words=by_words,
        entries=int(counts.df.sum()),
        reserved=reserved,
    )


def from_matrix(matrix: Any, classes: NDArray[Any], limits: _core.Limits) -> _core.TrainingRows:
    """The rows of a matrix of counts, whose class positions are ``classes``."""
    from scipy import sparse

    matrix = sparse.csr_array(matrix)
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    # Rounding up keeps a term present in a matrix of weights below 1.
    counts = np.ceil(matrix.data) if matrix.dtype.kind == "f" else matrix.data
    if counts.max(initial=0) >= 2**32:
        counts = np.minimum(counts, 2**31)
    arrays = (np.ascontiguousarray(x, np.uint32) for x in (matrix.indices, counts, classes))
    indices, counts, classes = arrays
    indptr = matrix.indptr.astype(np.int64)
    return _core.TrainingRows.from_csr(indptr, indices, counts, classes, matrix.shape[1], limits)
