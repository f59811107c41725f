"""Choosing a model's terms, and the regressions to fit to them, from all rows or from most.

A model is a blend of naive Bayes and up to four logistic regressions, which differ in their prior:

- *By purity*, which favours rare words that keep to one class. It suits topics, intents, many
  classes and few rows.
- The same with subwords, which help with short texts.
- *By contrast*, which favours words and phrases whose rates differ much between the classes. It
  suits sentiment, where there are few classes, many rows, and phrases matter.
- The same with more regularization, for ratings, whose labels are noisy.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common.arrays import Floats, Indices, Mask
from ..linear import copies, training_rows, weighting
from ..linear.regression import Problem
from ..linear.weighting import Prior, TermStatistics
from ..scoring.table import CountTable
from . import row_weights
from .pruning import SUBWORD, Pruning

# For subwords, words, pairs and longer phrases: their variance by purity, and their naive Bayes.
_PURITY_OF_KINDS = np.array([0.3, 1, 0.3, 0.12], np.float32)
_BAYES_OF_KINDS = np.array([0, 1, 0.7, 0.55], np.float32)
# The regressions by purity are regularized this many times less than C says.
_PURITY_COST = 3.0
_PURITY_INDEPENDENCE = 0.6
_NOISY_COST = 1 / 8
# With fewer different texts, tuning would follow the noise.
_FEWEST_FOR_TUNING = 50
# With fewer different texts in the average class, the regressions by contrast only add noise.
_TEXTS_TO_TRY_CONTRAST = 25
# With this many in every class, they can stand alone.
_ROWS_FOR_CONTRAST = 1000

# Picks the best terms of a table, given a function that makes training rows for some of them.
Select = Callable[[CountTable, Callable[[Indices], _core.TrainingRows]], Indices]


class Chosen(NamedTuple):
    """The columns that were chosen from some rows: terms, then subwords."""

    columns: Indices
    n_terms: int
    # For C=1, with those by purity first. Each has the terms' columns, or all.
    regressions: list[Problem]
    # Makes the terms' weights on request, since with many classes they are large.
    naive_bayes: Callable[[], Floats]


@dataclass(frozen=True)
class Recipe:
    """All the rows, with a column for each counted term and subword, and how to choose."""

    rows: _core.TrainingRows
    # Of each row.
    classes: NDArray[np.uint32]
    scales: Floats
    weights: Floats
    digests: NDArray[np.uint64]
    class_weights: NDArray[np.float64]
    # Of each column.
    table: CountTable
    kinds: NDArray[np.uint8]
    pruning: Pruning
    most_columns: int
    # Without it, the columns that the priors expect the most of are kept.
    select: Select | None
    limits: _core.Limits

    @cached_property
    def learnt(self) -> Mask:
        """The rows that a model learns from."""
        learnt = self.weights > 0
        learnt[learnt] = copies.rows_to_learn(self.classes[learnt], self.digests[learnt])
        return learnt

    @cached_property
    def n_texts(self) -> int:
        return copies.count_texts(self.digests[self.learnt])

    @property
    def can_be_tuned(self) -> bool:
        return self.n_texts >= _FEWEST_FOR_TUNING

    @cached_property
    def tries_subwords(self) -> bool:
        """Without tuning, nothing could show that they help."""
        return self.can_be_tuned and SUBWORD in self.kinds

    @property
    def tries_contrast(self) -> bool:
        has_texts = self.n_texts >= _TEXTS_TO_TRY_CONTRAST * len(self.table.classes)
        return has_texts and not self.table.has_many_classes

    def suits_contrast(self) -> bool:
        """Whether the regression by contrast has enough rows to stand alone, with no subwords."""
        has_rows = self.table.n_docs.min() >= _ROWS_FOR_CONTRAST
        return bool(has_rows and self.tries_contrast and not self.tries_subwords)

    def choose(self, kept: Mask) -> Chosen:
        """As if only the rows that are ``kept`` had been read.

        Which regressions there are does not depend on ``kept``, since every fold shares one blend.
        """
        table = self.table
        # Nearly all rows are kept, so it is quicker to take the others away.
        for part in training_rows.count(
            self.rows, np.flatnonzero(~kept), self.classes, self.limits
        ):
            table = table.without(*part)
        columns = self.pruning.columns(table, self.kinds)
        if not self.tries_subwords:
            columns = columns[self.kinds[columns] != SUBWORD]
        table = table.take(columns)

        def rows_of(terms: Indices) -> _core.TrainingRows:
            return self.rows.take(columns[terms], kept, self.limits)

        kinds, statistics = self.kinds[columns], TermStatistics.of(table)
        df, idf = statistics.df, statistics.idf(table.total_docs)
        by_purity = statistics.by_purity(kinds, table) * idf**2 * _PURITY_OF_KINDS[kinds]
        by_contrast = statistics.by_contrast() * np.sqrt(idf) * (kinds != SUBWORD)
        if len(columns) <= self.most_columns:
            best = np.arange(len(columns))
        elif self.select:
            best = np.sort(self.select(table, rows_of))
        else:
            variances = [by_purity, by_contrast] if self.tries_contrast else [by_purity]
            best = _most_used(df, variances, self.most_columns)
        # Common terms side by side keep the solver's weights in the cache.
        rarity = ~np.minimum(df[best], 2**16 - 1).astype(np.uint16)
        best = best[np.lexsort((rarity, kinds[best] == SUBWORD))]
        terms = best[kinds[best] != SUBWORD]

        term_rows, covariance = rows_of(terms), weighting.class_covariance(table, terms)
        loose = weighting.loosened(covariance, _PURITY_INDEPENDENCE)
        length, balanced = float((self.scales[kept] ** -2).sum(dtype=float)), self._balanced(kept)

        def prior(variances: Floats, used: Indices, coupling: Floats) -> Prior:
            """Scaled so that a usual row's decision has a variance near 1."""
            total = float((variances[used] * df[used]).sum(dtype=float))
            return Prior(variances[used] * (length / max(total, 1e-9)), coupling)

        regressions = [Problem(term_rows, prior(by_purity, terms, loose), _PURITY_COST, balanced)]
        if self.tries_subwords:
            with_subwords = prior(by_purity, best, loose)
            regressions.append(Problem(rows_of(best), with_subwords, _PURITY_COST, balanced))
        if self.tries_contrast:
            contrast = prior(by_contrast, terms, weighting.loosened(covariance))
            costs = [1.0] if len(table.classes) == 2 else [1.0, _NOISY_COST]
            regressions += [Problem(term_rows, contrast, x, self.class_weights) for x in costs]
        bayes = replace(table, terms=_core.Terms.from_list([])), terms, kinds[terms]
        return Chosen(columns[best], len(terms), regressions, lambda: _naive_bayes(*bayes))

    def _balanced(self, kept: Mask) -> NDArray[np.float64]:
        """Class weights that make the classes equal, so that a rare one is not drowned.

        They keep the total weight, and calibration undoes their effect on the probabilities.
        """
        if not self.can_be_tuned:
            return self.class_weights
        totals = np.bincount(self.classes[kept], self.weights[kept], len(self.class_weights))
        return row_weights.balanced(totals) * (self.class_weights > 0)


def _naive_bayes(table: CountTable, terms: Indices, kinds: NDArray[np.uint8]) -> Floats:
    weights = weighting.naive_bayes(table, terms)
    weights *= _BAYES_OF_KINDS[kinds, np.newaxis]
    return weights


def _most_used(df: Floats, variances: list[Floats], n: int) -> Indices:
    """The ``n`` columns that should add the most variance to the decisions on new rows."""
    # A rare term is less common in new rows than in those that happened to show it.
    shares = sum(x / (x * df).sum() for x in variances) * (df - 0.75)
    cut = np.partition(shares, -n)[-n]
    is_kept = shares > cut
    is_kept[np.flatnonzero(shares == cut)[: n - np.count_nonzero(is_kept)]] = True
    return np.flatnonzero(is_kept)
