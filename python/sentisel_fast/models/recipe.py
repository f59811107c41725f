"""Choosing and weighting a model's terms, on all training rows or with some held out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common.arrays import Floats, Indices, Mask
from ..counts import Counts, ranker_of
from ..linear import copies
from ..linear.selection import select_terms
from ..linear.weighting import Prior, naive_bayes
from ..scoring.methods import MethodLike
from ..scoring.patterns import Patterns
from ..scoring.table import CountTable
from .pruning import Pruning


class ChosenTerms(NamedTuple):
    """The chosen columns, and for just those the training rows and what their counts say."""

    columns: Indices
    rows: _core.TrainingRows
    prior: Prior
    naive_bayes: Floats


@dataclass(frozen=True)
class Recipe:
    """All the rows, with a column for each counted term, and how to choose among the terms."""

    rows: _core.TrainingRows
    # Of each row.
    classes: NDArray[np.uint32]
    digests: NDArray[np.uint64]
    counts: Counts
    k: int | None
    method: MethodLike
    params: Mapping[str, Any] | None
    pruning: Pruning
    limits: _core.Limits

    @cached_property
    def learnt(self) -> Mask:
        """The rows that a model learns from."""
        return copies.rows_to_learn(self.classes, self.digests)

    def choose(self) -> ChosenTerms:
        table = self._counts_of(self.learnt)
        return self._choose(table, np.arange(table.n_terms), self.learnt)

    def choose_without(self, held: Mask) -> ChosenTerms:
        """As if the rows in ``held`` had never been read."""
        kept = self.learnt & ~held
        table = self._counts_of(kept)
        columns = self.pruning.columns(table)
        table = table.take(columns)
        return self._choose(table, columns, kept)

    def _counts_of(self, kept: Mask) -> CountTable:
        """Nearly all rows are ``kept``, so it is quicker to take the others away."""
        table = self.counts.table
        if kept.all():
            return table
        n_docs = np.bincount(self.classes[~kept], minlength=len(table.classes))
        df, tf = self.rows.class_counts(~kept, len(n_docs), self.limits)
        return table.without(n_docs, Patterns.from_dense(df, tf))

    def _choose(self, table: CountTable, columns: Indices, kept: Mask) -> ChosenTerms:
        """``table`` has the counts of ``columns`` in the rows that are ``kept``."""
        counts = replace(self.counts, table=table)

        def documents(terms: Indices) -> _core.TrainingRows:
            return self.rows.take(columns[terms], kept, self.limits)

        if self.k is None or self.k >= counts.n_terms:
            best = np.arange(counts.n_terms)
        else:
            ranker = ranker_of(counts, self.limits)
            best, _ = select_terms(ranker, self.method, self.k, self.params, documents, self.limits)
        # Common terms side by side keep the solver's weights in the cache.
        best = best[np.lexsort((best, -counts.df.take(best, axis=1).sum(axis=0)))]
        prior, weights = Prior.of(counts.table, best), naive_bayes(counts.table, best)
        return ChosenTerms(columns[best], documents(best), prior, weights)
