"""Each method's terms, learnt from some rows of a dataset and from no others."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import _core
from ..common import checks
from ..common.arrays import Indices, Mask, Scores
from ..counts import Counts
from ..linear import examples
from ..linear.selection import select_terms
from ..scoring.ranking import Ranker
from .dataset import Dataset
from .grid import BASELINE, Grid

# A split's terms, by protocol and then by method.
TermsByProtocol = dict[str, dict[str, Indices]]


class Selection(NamedTuple):
    """Terms are columns of the dataset's matrix, best first. The baseline's are the vocabulary."""

    terms: dict[str, Indices]
    scores: dict[str, Scores]


def select(
    dataset: Dataset, rows: Mask, counts: Counts, grid: Grid, limits: _core.Limits
) -> Selection:
    """``counts`` are those of ``rows``."""
    n_docs, df = int(counts.n_docs.sum()), counts.df.sum(axis=0)
    low, high = checks.df_range(*grid.df_range, n_docs)
    vocabulary = np.flatnonzero((low <= df) & (df <= high))
    # Only a user's own function can look at the terms.
    named = vocabulary if any(map(callable, grid.methods.values())) else vocabulary[:0]
    df, tf = (x.take(vocabulary, axis=1) for x in (counts.df, counts.tf))
    kept = checks.pruning(low, high, n_docs)
    counts = replace(counts, _terms=counts._terms.take(named), df=df, tf=tf, _kept=kept)
    counts._require_terms(*grid.df_range)
    selection = Selection({BASELINE: vocabulary}, {})
    if not grid.sizes:
        return selection

    def documents(terms: Indices) -> _core.Examples:
        ordered = dataset.in_order(rows)
        matrix = dataset.matrix.take(ordered, vocabulary[terms])
        return examples.from_matrix(matrix.to_scipy(np.int64), dataset.classes[ordered], limits)

    # One ranker finds the patterns of counts for all the scores.
    ranker, k = Ranker(counts, limits), grid.sizes[-1]
    for name, method in grid.methods.items():
        params = grid.method_params.get(name)
        best, scores = select_terms(ranker, method, k, params, documents, limits)
        selection.terms[name], selection.scores[name] = vocabulary[best], scores
    return selection
