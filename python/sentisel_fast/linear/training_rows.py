"""Training rows for the core, from tokenized documents or from a matrix, and counts of them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..analyzer import compiled
from ..common.arrays import Floats, Indices, Mask
from ..common.csr import Csr
from ..counting.tokenized import Tokenized
from ..scoring.patterns import Patterns
from ..scoring.table import CountTable

# Added to a row's length, when that is its sum. Sums of a few terms' counts are noisy.
_PIVOT_OF_SUMS = 30.0
_ENTRIES_PER_COUNT = 1 << 21


class Words(NamedTuple):
    """Asks for rows whose length and digest come from their words."""

    pivot: float
    # For each term, whether it is in only one document.
    is_unique: Mask
    # For each document.
    weights: Floats | None
    # Whether to add a column for each subword.
    subwords: bool


def from_tokens(
    tokenized: Tokenized, counts: CountTable, words: Words | None = None
) -> tuple[_core.TrainingRows, _core.Terms]:
    """The counted documents, with a column for each term of ``counts``, and their subwords.

    Without ``words``, the rows are those of ``from_matrix``.
    """
    limits, analyzer = tokenized.limits, compiled(tokenized.analyzer)
    transformer = _core.Transformer(analyzer, counts.terms, tokenized.ngram_range, limits)
    # The counts, a copy without the held-out rows, and what ranking makes of them.
    reserved = 3 * counts.nbytes + 64 * counts.n_terms
    pivot, sizes = words.pivot if words else _PIVOT_OF_SUMS, (int(counts.class_df.sum()), reserved)
    return _core.TrainingRows.from_tokens(
        tokenized.corpus, transformer, tokenized.positions, pivot, sizes, words, limits
    )


def count(
    rows: _core.TrainingRows, chosen: Indices, classes: NDArray[Any], limits: _core.Limits
) -> Iterator[tuple[NDArray[np.int64], Patterns]]:
    """The class sizes and the counts of the ``chosen`` rows, in parts that take little memory."""
    n_classes = int(classes.max()) + 1
    while len(chosen):
        matrix = Csr(*rows.to_csr(chosen, _ENTRIES_PER_COUNT, limits))
        part, chosen = np.split(chosen, [matrix.n_rows])
        of_part = classes[part].astype(np.intp)
        sizes = np.bincount(of_part, minlength=n_classes)
        yield sizes, Patterns.from_matrix(matrix, of_part, n_classes, limits)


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
    return _core.TrainingRows.from_csr(
        indptr, indices, counts, classes, matrix.shape[1], _PIVOT_OF_SUMS, limits
    )


def from_stored(
    matrix: _core.StoredRows,
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    classes: NDArray[Any],
    limits: _core.Limits,
) -> _core.TrainingRows:
    """As ``from_matrix``, for some ascending rows and columns. Each row has its class."""
    numbers = classes.astype(np.uint32)
    return _core.TrainingRows.from_stored(matrix, rows, columns, numbers, _PIVOT_OF_SUMS, limits)
