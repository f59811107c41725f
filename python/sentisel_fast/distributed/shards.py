"""Counts of some of the terms, in the form that is quickest to send between workers."""

from dataclasses import dataclass, replace
from typing import Any

from .. import _core
from ..counts import Counts, add


@dataclass(frozen=True)
class Shard:
    """A pickle of ``Counts`` spells out every term. This one keeps n-grams as a trie."""

    counts: Counts

    def __reduce__(self) -> tuple[Any, ...]:
        table = self.counts.table
        if (trie := table.terms.trie()) is None:
            return Shard, (self.counts,)
        without_terms = replace(table, terms=_core.Terms.from_list([]))
        return _with_terms, (replace(self.counts, table=without_terms), trie)

    def __sizeof__(self) -> int:
        """Dask moves the smaller of a task's inputs, and spills by size."""
        return self.counts.table.nbytes


def split(counts: Counts, n_shards: int) -> list[Shard]:
    """By each term's first word, in the same way on every machine."""
    return [Shard(replace(counts, table=table)) for table in counts.table.split(n_shards)]


def total(shards: list[Shard]) -> Shard:
    return Shard(add([shard.counts for shard in shards]))


def pruned_total(shards: list[Shard], min_df: float, max_df: float) -> Counts:
    return add([shard.counts for shard in shards], min_df, max_df)


def _with_terms(counts: Counts, trie: Any) -> Shard:
    return Shard(replace(counts, table=replace(counts.table, terms=_core.Terms.from_trie(*trie))))
