"""One ``Counts`` from several: of other documents, or of other terms."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from .. import _core
from ..common import checks, labels, resources
from ..counting.documents import UNLABELLED

if TYPE_CHECKING:
    from ..counts import Counts


def add(parts: Sequence["Counts"], min_df: float = 1, max_df: float = 1.0) -> "Counts":
    """The sum of any number of counts. Terms that the sum prunes never take room in it."""
    first = parts[0]
    if len(parts) == 1:
        return first._within(*checks.df_range(min_df, max_df, int(first.n_docs.sum())))
    _check_addable(parts)
    names = list(dict.fromkeys(label for part in parts for label in part.classes.tolist()))
    classes, rows = labels.sort(names)
    row_of = dict(zip(names, rows, strict=True))
    n_docs = np.zeros(len(classes), dtype=np.int64)
    part_rows = [[row_of[label] for label in part.classes.tolist()] for part in parts]
    for part, rows in zip(parts, part_rows, strict=True):
        n_docs[rows] += part.n_docs
    report = sum((part.report for part in parts[1:]), first.report)
    total = replace(first, classes=classes, n_docs=n_docs, report=report)
    return _merged(total, parts, part_rows, *checks.df_range(min_df, max_df, int(n_docs.sum())))


def join(shards: Sequence["Counts"]) -> "Counts":
    """One table from counts of different terms in the same documents."""
    rows = [list(range(len(shard.classes))) for shard in shards]
    return _merged(shards[0], shards, rows, 1, int(shards[0].n_docs.sum()))


def _check_addable(parts: Sequence["Counts"]) -> None:
    for part in parts:
        if part.pruned:
            raise ValueError(
                "Counts pruned by min_df or max_df cannot be added: a term that one dropped would "
                "be too low in the sum. Count without them, add, and then prune."
            )
        for setting in ("analyzer", "ngram_range"):
            if (ours := getattr(parts[0], setting)) != (theirs := getattr(part, setting)):
                raise ValueError(
                    f"Counts with another {setting} cannot be added: {ours}, {theirs}."
                )
    if len({part.classes.tolist() == [UNLABELLED] for part in parts if len(part.classes)}) > 1:
        raise ValueError("Counts with labels and counts without cannot be added.")


def _merged(
    result: "Counts", parts: Sequence["Counts"], part_rows: list[list[int]], low: int, high: int
) -> "Counts":
    """``result`` with the terms of ``parts`` that are in ``low`` to ``high`` documents in all."""
    terms, places = _core.Terms.union([part._terms for part in parts], resources.default_limits())
    tables = [(part.df, part.tf) for part in parts]
    if pruning := checks.pruning(low, high, int(result.n_docs.sum())):
        totals = np.zeros(len(terms), dtype=np.int64)
        for part, columns in zip(parts, places, strict=True):
            np.add.at(totals, columns, part.df.sum(axis=0, dtype=np.int64))
        is_kept = (low <= totals) & (totals <= high)
        terms, renumbered = terms.take(np.flatnonzero(is_kept)), np.cumsum(is_kept) - 1
        for at, (df, tf) in enumerate(tables):
            kept = np.flatnonzero(is_kept[places[at]])
            places[at] = renumbered[places[at][kept]]
            tables[at] = df.take(kept, axis=1), tf.take(kept, axis=1)
        result = replace(result, _kept=pruning)
    df, tf = (np.zeros((len(result.classes), len(terms)), dtype=np.int64) for _ in range(2))
    for table, rows, columns in zip(tables, part_rows, places, strict=True):
        for row, own_df, own_tf in zip(rows, *table, strict=True):
            np.add.at(df[row], columns, own_df.astype(np.int64, copy=False))
            np.add.at(tf[row], columns, own_tf.astype(np.int64, copy=False))
    return replace(result, _terms=terms, df=df, tf=tf)
