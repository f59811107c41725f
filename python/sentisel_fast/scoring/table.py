"""The table of counts that scoring, merging and plots work on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common.arrays import Indices, read_only
from ..common.checks import DfRange

Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class CountTable:
    """DF and TF, with a row for each class and a column for each term. Nothing in it can change."""

    terms: _core.Terms
    classes: NDArray[Any]
    n_docs: Integers
    df: Integers
    tf: Integers
    # The range of DF in which no term is missing, if pruning may have removed any.
    kept: DfRange | None = None
    # Documents without labels are one class, whose name a real class may have too.
    labelled: bool = True

    def __post_init__(self) -> None:
        for array in self.classes, self.n_docs, self.df, self.tf:
            read_only(array)

    @property
    def n_terms(self) -> int:
        return int(self.df.shape[1])

    @property
    def total_docs(self) -> int:
        return int(self.n_docs.sum())

    @cached_property
    def n_tokens(self) -> Integers:
        """The occurrences of all terms, in each class."""
        return np.asarray(self.tf.sum(axis=1))

    def total_df(self) -> Integers:
        """Each term's documents in all classes."""
        return np.asarray(self.df.sum(axis=0, dtype=np.int64))

    def take(self, columns: Indices) -> Self:
        df, tf = self.df.take(columns, axis=1), self.tf.take(columns, axis=1)
        return replace(self, terms=self.terms.take(columns), df=df, tf=tf)

    def within(self, wanted: DfRange) -> tuple[Indices, Self]:
        """The columns whose DF is in the ``wanted`` range, and the table of just those."""
        columns = np.flatnonzero(wanted.holds(self.total_df()))
        table = self if len(columns) == self.n_terms else self.take(columns)
        if wanted.prunes(self.total_docs):
            low, high = self.kept or wanted
            table = replace(table, kept=DfRange(max(wanted.low, low), min(wanted.high, high)))
        return columns, table

    def without(self, n_docs: Integers, df: Integers, tf: Integers) -> Self:
        """As if some documents had never been counted. Their ``df`` and ``tf`` are overwritten."""
        np.subtract(self.df, df, out=df)
        np.subtract(self.tf, tf, out=tf)
        return replace(self, n_docs=self.n_docs - n_docs, df=df, tf=tf)

    def grouped(self, classes: NDArray[Any], members: Sequence[Sequence[int]]) -> Self:
        """A table of ``classes``, each of which is the sum of its ``members`` among the rows."""

        def summed(counts: Integers) -> Integers:
            sums = np.zeros((len(members), *counts.shape[1:]), dtype=counts.dtype)
            for group, rows in enumerate(members):
                for row in rows:
                    sums[group] += counts[row]
            return sums

        n_docs, df, tf = map(summed, (self.n_docs, self.df, self.tf))
        return replace(self, classes=classes, n_docs=n_docs, df=df, tf=tf, labelled=True)

    def require_two_classes(self) -> None:
        require_two_classes(self.classes, self.labelled)


def require_two_classes(classes: NDArray[Any], labelled: bool) -> None:
    if len(classes) == 1:
        cause = f"are all {classes.tolist()[0]!r}" if labelled else "have no labels"
        raise ValueError(
            f"There is only one class: the documents {cause}. "
            "Telling classes apart needs labels y with at least two."
        )
