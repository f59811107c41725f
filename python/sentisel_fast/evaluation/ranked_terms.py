"""Each method's terms, learnt from some rows of a dataset and from no others."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import _core
from ..common import checks
from ..common.arrays import Indices, Mask, Scores
from ..counts import Counts, ranker_of, require_terms
from ..linear.selection import select_terms
from .dataset import Dataset
from .settings import BASELINE, Grid

# A split's terms, by protocol and then by method.
TermsByProtocol = dict[str, dict[str, Indices]]


class RankedTerms(NamedTuple):
    """Terms are columns of the dataset's matrix, best first. The baseline's are the vocabulary."""

    terms: dict[str, Indices]
    scores: dict[str, Scores]


def select(
    dataset: Dataset, rows: Mask, counts: Counts, grid: Grid, limits: _core.Limits
) -> RankedTerms:
    """``counts`` are those of ``rows``."""
    vocabulary, table = counts.table.within(
        checks.df_range(*grid.df_range, counts.table.total_docs)
    )
    counts = require_terms(replace(counts, table=table), *grid.df_range)
    selection = RankedTerms({BASELINE: vocabulary}, {})
    if not grid.sizes:
        return selection

    def documents(terms: Indices) -> _core.TrainingRows:
        chosen = np.flatnonzero(rows)
        classes = dataset.classes[chosen]
        return dataset.matrix.training_rows(chosen, vocabulary[terms], classes, limits)

    # One ranker finds the patterns of counts for all the scores.
    ranker, k = ranker_of(counts, limits), grid.sizes[-1]
    for name, method in grid.methods.items():
        params = grid.method_params.get(name)
        best, scores = select_terms(ranker, method, k, params, documents, limits)
        selection.terms[name], selection.scores[name] = vocabulary[best], scores
    return selection
