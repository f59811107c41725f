"""Training rows for the core, from tokenized documents or from a matrix, and counts of them."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..analyzer import compiled
from ..common.arrays import Floats, Indices, Mask
from ..common.csr import Csr
from ..counting.tokenized import Tokenized
from ..scoring.patterns import Addend, Patterns, total
from ..scoring.table import CountTable

# Added to a row's length, when that is its sum. Sums of a few terms' counts are noisy.
_PIVOT_OF_SUMS = 30.0
_ENTRIES_PER_COUNT = 1 << 21


class Words(NamedTuple):
    """Asks for rows whose length and digest come from their words."""

    pivot: float
    # For each term, whether it is in only one document.
    is_unique: Mask
    # For each row of the corpus.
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
    pivot, n_entries = words.pivot if words else _PIVOT_OF_SUMS, int(counts.class_df.sum())
    return _core.TrainingRows.from_corpus(
        tokenized.corpus, transformer, tokenized.positions, pivot, n_entries, words, limits
    )


def count(
    rows: _core.TrainingRows,
    chosen: Indices,
    classes: NDArray[Any],
    like: CountTable,
    limits: _core.Limits,
) -> CountTable:
    """The counts of the ``chosen`` rows, in a table with the classes of ``like`` and no terms."""
    n_classes, addends = len(like.classes), []
    n_docs, same = np.bincount(classes[chosen], minlength=n_classes), np.arange(n_classes)
    while len(chosen):
        matrix = Csr(*rows.to_csr(chosen, _ENTRIES_PER_COUNT, limits))
        part, chosen = np.split(chosen, [matrix.n_rows])
        counts = Patterns.from_matrix(matrix, classes[part].astype(np.intp), n_classes, limits)
        addends.append(Addend(counts, None, same))
        if len(addends) > 1:
            addends = [Addend(total(addends, n_classes, matrix.n_columns), None, same)]
    return replace(
        like, terms=_core.Terms.from_list([]), n_docs=n_docs, patterns=addends[0].patterns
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
