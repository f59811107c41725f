"""Passes over the documents that look for given terms, as many at once as memory allows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common.arrays import Indices
from ..scoring.table import CountTable
from .reviews import Reviews

# The lists of one pass may take this share of the memory limit, with their room to grow.
_SHARE_OF_LIMIT, _BYTES_PER_HOLDER = 0.2, 16


@dataclass(frozen=True)
class Search:
    reviews: Reviews
    table: CountTable
    # Under `near`, the first sees only the windows around the phrase.
    analyzer: _core.Analyzer
    whole_text_analyzer: _core.Analyzer
    ngram_range: tuple[int, int]
    limits: _core.Limits
    # The lists of the latest pass, by column. The chosen terms are usually among them.
    _latest: dict[int, NDArray[np.uint32]] = field(default_factory=dict)

    def holders(self, column_of: Mapping[int, int]) -> Iterator[tuple[int, Indices]]:
        """Each key, with the documents that hold the term in its column, in ascending order."""
        keys = defaultdict(list)
        for key, column in column_of.items():
            keys[column].append(key)
        columns = np.array(sorted(keys), dtype=np.intp)
        costs = _BYTES_PER_HOLDER * self.table.take(columns).total_df()
        passes = np.cumsum(costs) // (_SHARE_OF_LIMIT * self.limits.memory_limit)
        for some in np.split(columns, np.flatnonzero(np.diff(passes)) + 1):
            if not self._latest.keys() >= set(some.tolist()):
                self._latest.clear()
                documents = self.reviews.input(np.arange(len(self.reviews)))
                transformer = self.transformer(some)
                found = _core.holders(documents, transformer, self.limits)
                self._latest.update(zip(some.tolist(), found, strict=True))
            for column in some.tolist():
                holders = np.sort(self._latest[column]).astype(np.intp)
                for key in keys[column]:
                    yield key, holders

    def transformer(self, columns: Indices, whole_texts: bool = False) -> _core.Transformer:
        terms = self.table.terms.take(columns)
        analyzer = self.whole_text_analyzer if whole_texts else self.analyzer
        return _core.Transformer(analyzer, terms, self.ngram_range, self.limits)
