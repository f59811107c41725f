"""Merges tables of counts: ``add`` for different documents, ``join`` for different terms."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import _core
from ..common import checks, labels, resources
from ..common.checks import DfRange
from .patterns import Addend, total
from .table import CountTable


def add(parts: Sequence[CountTable], min_df: float = 1, max_df: float = 1.0) -> CountTable:
    """The sum of any number of tables. Terms that the sum prunes never take room in it."""
    wanted = checks.df_range(min_df, max_df, sum(part.total_docs for part in parts))
    if len(parts) == 1:
        return parts[0].within(wanted)[1]
    if any(part.kept for part in parts):
        raise ValueError(
            "Counts pruned by min_df or max_df cannot be added: a term that one dropped would "
            "be too low in the sum. Count without them, add, and then prune."
        )
    if len({part.labelled for part in parts if len(part.classes)}) > 1:
        raise ValueError("Counts with labels and counts without cannot be added.")
    names = list(dict.fromkeys(label for part in parts for label in part.classes.tolist()))
    classes, rows = labels.sort(names)
    row_of = dict(zip(names, rows, strict=True))
    n_docs = np.zeros(len(classes), dtype=np.int64)
    part_rows = [[row_of[label] for label in part.classes.tolist()] for part in parts]
    for part, rows in zip(parts, part_rows, strict=True):
        n_docs[rows] += part.n_docs
    return _merged(replace(parts[0], classes=classes, n_docs=n_docs), parts, part_rows, wanted)


def join(shards: Sequence[CountTable]) -> CountTable:
    """One table from those of different terms in the same documents."""
    rows = [list(range(len(shard.classes))) for shard in shards]
    return _merged(shards[0], shards, rows, DfRange(1, shards[0].total_docs))


def _merged(
    result: CountTable, parts: Sequence[CountTable], part_rows: list[list[int]], wanted: DfRange
) -> CountTable:
    """``result`` with the terms of ``parts`` whose DF over all of them is ``wanted``."""
    terms, places = _core.Terms.union([part.terms for part in parts], resources.default_limits())
    if wanted.prunes(result.total_docs):
        totals = np.zeros(len(terms), dtype=np.int64)
        for part, columns in zip(parts, places, strict=True):
            np.add.at(totals, columns, part.total_df())
        kept = np.flatnonzero(wanted.holds(totals))
        renumbered = np.full(len(terms), -1)
        renumbered[kept] = np.arange(len(kept))
        terms, places = terms.take(kept), [renumbered[columns] for columns in places]
        result = replace(result, kept=wanted)
    addends = [
        Addend(part.patterns, columns, np.array(rows, dtype=np.intp))
        for part, columns, rows in zip(parts, places, part_rows, strict=True)
    ]
    return replace(result, terms=terms, patterns=total(addends, len(result.classes), len(terms)))
