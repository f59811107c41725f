"""Counts every term, with the documents that chance would give it in each class.

That is the sum, over the term's documents, of the class's share of their strata. So the terms are
counted with a class for each *cell*, which is one real class in one stratum.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ... import _core
from ...common.arrays import Indices, Scores
from ...counting.documents import Reading
from ...scoring.table import CountTable
from ..reviews import Reviews
from .significance import Tallies
from .strata import Cells

_VALUES_AT_ONCE, _MOST_DENSE = 1 << 21, 1 << 22
_MOST_CLASSES = 50_000


class Counted(NamedTuple):
    """The table by class, and parallel arrays for each pair of a term and a class that has it."""

    table: CountTable
    columns: Indices
    classes: Indices
    tallies: Tallies


def count_by_cell(
    reviews: Reviews, cells: Cells, count: Callable[[Reading], CountTable]
) -> Counted:
    """A count has room for only so many classes, so a great many cells take several counts."""
    n_classes = len(reviews.classes)
    if n_classes > _MOST_CLASSES:
        raise ValueError(f"contrast takes at most {_MOST_CLASSES:,} classes, not {n_classes:,}.")
    step, expected = _core.MOST_CLASSES - n_classes, np.zeros(1)
    for first in range(0, len(cells.classes), step):
        # The documents of other cells keep their class, so that every count has the same terms.
        own, places = slice(first, first + step), cells.of_document - first
        is_own = (places >= 0) & (places < step)
        by_cell = count(reviews.reading(np.where(is_own, n_classes + places, reviews.of_document)))
        if first == 0:
            positions = np.append(np.arange(n_classes), cells.classes[own])
            table = by_cell.grouped(reviews.classes, positions)
            columns, classes, observed, _ = table.cells()
        expected = expected + _expected(by_cell, cells.strata[own], cells.shares, columns, classes)
    total = table.total_df()[columns].astype(float)
    return Counted(table, columns, classes, Tallies(observed.astype(float), expected, total))


def _expected(
    by_cell: CountTable, strata: Indices, shares: Any, columns: Indices, classes: Indices
) -> Scores:
    """The part that the cells of ``strata`` give. ``shares`` is strata × classes."""
    n_strata, n_classes = shares.shape
    places = n_classes + np.arange(len(strata)), strata
    shape = len(by_cell.classes), n_strata
    weights: Any = sparse.csr_array((np.ones(len(strata)), places), shape)
    # Each term gets a sum for each class or, if that is fewer, its documents in each stratum.
    by_class = n_classes <= n_strata
    weights, by_stratum = (weights @ shares, None) if by_class else (weights, shares.T.toarray())
    if weights.shape[0] * weights.shape[1] <= _MOST_DENSE:
        weights = weights.toarray()
    expected, step = np.empty(len(columns)), max(_VALUES_AT_ONCE // max(weights.shape[1], 16), 1)
    for start in range(0, len(columns), step):
        some = slice(start, start + step)
        first, own = columns[start], classes[some]
        sums: Any = by_cell.df_rows(slice(first, columns[some][-1] + 1)) @ weights
        sums = sums if isinstance(sums, np.ndarray) else sums.toarray()
        terms = columns[some] - first
        if by_stratum is None:
            expected[some] = sums[terms, own]
        else:
            expected[some] = np.einsum("ps,ps->p", sums[terms], by_stratum[own])
    return expected
