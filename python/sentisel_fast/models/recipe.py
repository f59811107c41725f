"""Choosing and weighting a model's terms, on all the training rows or as if some were unread."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common import checks
from ..common.arrays import Floats, Indices, Mask
from ..counts import Counts, ranker_of
from ..linear.selection import select_terms
from ..linear.weighting import Prior, naive_bayes
from ..scoring.methods import MethodLike


class Choice(NamedTuple):
    """The chosen columns, and for just those the training rows and what their counts say."""

    columns: Indices
    rows: _core.Examples
    prior: Prior
    naive_bayes: Floats


@dataclass(frozen=True)
class Recipe:
    """All the rows, with a column for each counted term, and how to choose among the terms."""

    rows: _core.Examples
    counts: Counts
    k: int | None
    method: MethodLike
    params: Mapping[str, Any] | None
    df_range: tuple[float, float]
    limits: _core.Limits

    def choose(self) -> Choice:
        everything = np.ones(len(self.rows), dtype=bool)
        return self._choose(self.counts, np.arange(self.counts.n_terms), everything)

    def choose_without(self, held: Mask, classes: NDArray[np.uint32]) -> Choice:
        """As if the rows in ``held`` had never been read."""
        table = self.counts.table
        n_docs = np.bincount(classes[held], minlength=len(table.classes))
        table = table.without(n_docs, *self.rows.class_counts(held, len(n_docs), self.limits))
        columns, table = table.within(checks.df_range(*self.df_range, table.total_docs))
        return self._choose(replace(self.counts, table=table), columns, ~held)

    def _choose(self, counts: Counts, columns: Indices, kept: Mask) -> Choice:
        """``counts`` are those of ``columns`` in the rows that are ``kept``."""

        def documents(terms: Indices) -> _core.Examples:
            return self.rows.take(columns[terms], kept, self.limits)

        if self.k is None or self.k >= counts.n_terms:
            best = np.arange(counts.n_terms)
        else:
            ranker = ranker_of(counts, self.limits)
            best, _ = select_terms(ranker, self.method, self.k, self.params, documents, self.limits)
        # Common terms side by side keep the solver's weights in the cache.
        best = best[np.lexsort((best, -counts.df.take(best, axis=1).sum(axis=0)))]
        prior, weights = Prior.of(counts.table, best), naive_bayes(counts.table, best)
        return Choice(columns[best], documents(best), prior, weights)
