"""What the methods select: how much they share, how steadily, and of what kind."""

import string
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..analyzer import Analyzer
from ..common import resources
from ..common.arrays import Indices
from ..counts import Counts, ranker_of
from ..scoring.columns import term_columns
from .outcome import Outcome
from .settings import BASELINE, Grid

Rows = Iterator[tuple[Any, ...]]


def top_terms(outcome: Outcome, grid: Grid, k: int) -> Iterator[dict[str, Any]]:
    """For each method, the columns of ``Counts.top`` in the order that it gave."""
    ranker = ranker_of(outcome.counts)
    for name, scores in outcome.whole.scores.items():
        best = outcome.whole.terms[name][:k]
        columns = term_columns(ranker, grid.methods[name], best, scores[:k])
        yield {"method": name, "rank": np.arange(1, len(best) + 1), **columns}


def overlap(outcome: Outcome, grid: Grid) -> Rows:
    terms = outcome.whole.terms
    for k in grid.sizes:
        for a, b in combinations(grid.methods, 2):
            ours, theirs = terms[a][:k], terms[b][:k]
            shared = np.intersect1d(ours, theirs, assume_unique=True)
            yield k, a, b, len(shared) / max(len(ours), len(theirs))


def stability(outcome: Outcome, grid: Grid) -> Rows:
    """The mean share of terms that two folds have in common, and Kuncheva's index."""
    n_folds, n_terms = len(outcome.selected), len(outcome.whole.terms[BASELINE])
    for method in grid.methods if n_folds > 1 else ():
        for k in grid.sizes:
            picks = np.concatenate([terms[method][:k] for terms in outcome.selected])
            times = np.unique(picks, return_counts=True)[1]
            shared = (times * (times - 1)).sum() / (len(picks) * (n_folds - 1))
            chance = len(picks) / n_folds / max(n_terms, len(times))
            yield method, k, shared, (shared - chance) / (1 - chance) if chance < 1 else 1.0


def composition(outcome: Outcome, grid: Grid, stop_words: Iterable[str] | None) -> Rows:
    counts, vocabulary = outcome.counts, outcome.whole.terms[BASELINE]
    if stop_words is None:
        stop_words = _built_in_stop_words(counts.analyzer or Analyzer())
    kinds = _among(counts, stop_words), _punctuation(counts)
    totals = [kind[vocabulary].sum() for kind in kinds]
    for method in grid.contenders:
        for k in grid.sizes_of(method):
            terms = outcome.whole.terms[method][: k if isinstance(k, int) else None]
            found = zip((kind[terms].sum() for kind in kinds), totals, strict=True)
            shares = (own / total if total else np.nan for own, total in found)
            yield method, k, *shares, sparsity(counts, terms)


def sparsity(counts: Counts, terms: Indices) -> float:
    """The share of zeros in the matrix of ``terms``."""
    return float(1 - counts.table.total_df()[terms].sum() / (counts.n_docs.sum() * len(terms)))


def _built_in_stop_words(analyzer: Analyzer) -> list[str]:
    words = _core.stop_words(analyzer.language) or []
    is_folded = analyzer.language == "ar" and analyzer.fold
    return Analyzer(language="ar")(" ".join(words)) if is_folded else words


def _among(counts: Counts, words: Iterable[str]) -> NDArray[np.bool_]:
    if isinstance(words, str):
        raise TypeError("stop_words must be a list of words, not one str.")
    lists = [counts.table.terms, _core.Terms.from_list(sorted(set(words)))]
    _, (ours, theirs) = _core.Terms.union(lists, resources.default_limits())
    return np.isin(ours, theirs)


def _punctuation(counts: Counts) -> NDArray[np.bool_]:
    """The single tokens that have no letter or digit and start with a mark, as "!!" and ":(" do."""
    utf8, offsets = counts.table.terms.parts()
    # The analyzers keep no mark outside ASCII, so only a few terms need a closer look.
    marks = np.frombuffer(string.punctuation.encode(), dtype=np.uint8)
    near = np.flatnonzero(np.isin(utf8.take(offsets[:-1].astype(np.intp), mode="clip"), marks))
    found = np.zeros(counts.n_terms, dtype=bool)
    found[near] = [
        all(unicodedata.category(c)[0] in "PS" for c in term)
        for term in counts.table.terms.take(near).strings()
    ]
    return found
