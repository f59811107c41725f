"""Which terms are too rare for a model to choose from."""

import math
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..common import checks
from ..common.arrays import Indices, Mask
from ..counting.tokenized import Tokenized
from ..linear.copies import count_texts
from ..scoring.table import CountTable

# The kind of a column is its number of words, up to 3.
SUBWORD, WORD, LONG_PHRASE = 0, 1, 3
# Up to this many tokens a corpus is small, and even a word that it shows once is worth keeping.
SMALL_CORPUS = 1_000_000
# min_df grows with the corpus, which keeps the terms to rank near a million.
_TOKENS_PER_MIN_DF = 2_500_000
# A few very long documents have many tokens, but no term of theirs has a high DF.
_DOCUMENTS_PER_MIN_DF = 1000
_FEWEST_FOR_PRUNING = 100
# However high min_df has grown, a term stays if it is in one in this many rows of a class.
_CLASS_ROWS_PER_MIN_DF = 100


class Pruning(NamedTuple):
    min_df: float
    max_df: float
    # For the position of each small class, the DF in it that keeps a term below ``min_df``.
    class_min_df: Mapping[int, int]
    # The least DF of a phrase or a subword, whatever the others allow.
    compound_min_df: int = 1

    @classmethod
    def of(cls, tokenized: Tokenized, min_df: float | None, max_df: float) -> Self:
        """By default ``min_df`` grows with the corpus, but spares small classes."""
        if min_df is not None:
            return cls(min_df, max_df, {})
        n_docs, n_tokens = int(tokenized.n_docs.sum()), tokenized.corpus.n_tokens
        least = 1 if n_docs < _FEWEST_FOR_PRUNING else 2
        if n_tokens <= SMALL_CORPUS:
            return cls(1, max_df, {}, least)
        if n_tokens > least * _TOKENS_PER_MIN_DF:
            # Copies of a text bring no new terms.
            n_texts = min(count_texts(np.sort(tokenized.digests())), n_docs)
            n_docs, n_tokens = n_texts, n_tokens * n_texts // n_docs
        by_tokens = math.ceil(n_tokens / _TOKENS_PER_MIN_DF)
        min_df = max(least, min(by_tokens, n_docs // _DOCUMENTS_PER_MIN_DF))
        by_class = np.maximum(tokenized.n_docs // _CLASS_ROWS_PER_MIN_DF, least).tolist()
        return cls(min_df, max_df, {at: df for at, df in enumerate(by_class) if df < min_df})

    def columns(self, table: CountTable, kinds: NDArray[np.uint8]) -> Indices:
        """The columns of ``table`` that are kept."""
        low, high = checks.df_range(self.min_df, self.max_df, table.total_docs)
        df = table.total_df()
        is_frequent = df >= low
        if self.class_min_df:
            is_frequent |= self._is_frequent_in_a_class(table)
        is_frequent &= df <= high
        preferred = is_frequent & ((kinds == WORD) | (df >= self.compound_min_df))
        # With an ngram_range from 2, phrases that occur once may be all that there is.
        return np.flatnonzero(preferred if preferred.any() else is_frequent)

    def _is_frequent_in_a_class(self, table: CountTable) -> Mask:
        least = np.full(len(table.classes), np.inf)
        least[list(self.class_min_df)] = list(self.class_min_df.values())
        found = [block.sum(block.df >= least[block.classes]) for block in table.patterns.blocks()]
        return (np.concatenate(found) > 0)[table.patterns.term_patterns]
