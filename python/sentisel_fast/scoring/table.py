"""The table of counts that scoring, merging and plots work on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common import resources
from ..common.arrays import Indices, read_only
from ..common.checks import DfRange
from ..common.csr import Csr
from ..common.labels import FEW_CLASSES, TooFewClassesError
from .patterns import Addend, Patterns, total, widened

Integers = NDArray[np.int64]


class Cells(NamedTuple):
    """The counts that are not zero, in order of term and then of class. Both are positions."""

    terms: Integers
    classes: Integers
    df: Integers
    tf: Integers


@dataclass(frozen=True, eq=False)
class CountTable:
    """DF and TF of each term in each class. Nothing in it can change."""

    terms: _core.Terms
    classes: NDArray[Any]
    n_docs: Integers
    patterns: Patterns
    # The range of DF in which no term is missing, if pruning may have removed any.
    kept: DfRange | None = None
    # Documents without labels are one class, whose name a real class may have too.
    labelled: bool = True
    # The most bytes that `df` or `tf` may take, within a call that has a limit.
    memory_limit: int | None = None

    def __post_init__(self) -> None:
        for array in self.classes, self.n_docs:
            read_only(array)

    @property
    def n_terms(self) -> int:
        return len(self.patterns.term_patterns)

    @property
    def total_docs(self) -> int:
        return int(self.n_docs.sum())

    @property
    def has_many_classes(self) -> bool:
        return len(self.classes) > FEW_CLASSES

    @property
    def nbytes(self) -> int:
        return self.patterns.nbytes + self.terms.nbytes

    @cached_property
    def df(self) -> Integers:
        """Classes × terms, which can be thousands of times the table's own size."""
        return self._dense("df")

    @cached_property
    def tf(self) -> Integers:
        return self._dense("tf")

    @cached_property
    def class_df(self) -> Integers:
        """The sum of all terms' DF, in each class."""
        return read_only(self.patterns.class_sums("df", len(self.classes)))

    @cached_property
    def n_tokens(self) -> Integers:
        """The occurrences of all terms, in each class."""
        return read_only(self.patterns.class_sums("tf", len(self.classes)))

    def total_df(self) -> Integers:
        """Each term's documents in all classes."""
        return self.patterns.term_sums("df")[self.patterns.term_patterns]

    def total_tf(self) -> Integers:
        return self.patterns.term_sums("tf")[self.patterns.term_patterns]

    def of_class(self, position: int) -> tuple[Integers, Integers]:
        """Each term's DF and TF in one class."""
        df, tf = (self.patterns.of_class(name, position) for name in ("df", "tf"))
        return df[self.patterns.term_patterns], tf[self.patterns.term_patterns]

    def cells(self) -> Cells:
        patterns = self.patterns
        lengths, places = patterns.term_cells()
        values = (widened(x[places]) for x in (patterns.classes, patterns.df, patterns.tf))
        return Cells(np.repeat(np.arange(self.n_terms), lengths), *values)

    def has_same_counts(self, other: "CountTable") -> bool:
        ours: list[Any] = [self.n_docs, *self.compacted().patterns]
        theirs: list[Any] = [other.n_docs, *other.compacted().patterns]
        return all(map(np.array_equal, ours, theirs))

    def compacted(self) -> Self:
        """The same table in its smallest form, to save or to send."""
        return replace(self, patterns=self.patterns.compacted(len(self.classes)))

    def take(self, columns: Indices) -> Self:
        patterns = self.patterns._replace(term_patterns=self.patterns.term_patterns[columns])
        # Selector's columns have no terms.
        terms = self.terms.take(columns) if len(self.terms) else self.terms
        table = replace(self, terms=terms, patterns=patterns)
        # A few terms should not keep the counts of all the others alive.
        return table.compacted() if len(columns) < patterns.n_patterns // 4 else table

    def split(self, n_shards: int) -> list[Self]:
        """Tables of different terms, dealt out by their first word. Only for fresh counts."""
        patterns, shards = self.patterns, []
        for terms, columns in self.terms.split(n_shards):
            own = patterns._replace(term_patterns=patterns.term_patterns[columns])
            shards.append(replace(self, terms=terms, patterns=own).compacted())
        return shards

    def within(self, wanted: DfRange) -> tuple[Indices, Self]:
        """The columns whose DF is in the ``wanted`` range, and the table of just those."""
        is_wanted = wanted.holds(self.patterns.term_sums("df"))
        columns = np.flatnonzero(is_wanted[self.patterns.term_patterns])
        table = self if len(columns) == self.n_terms else self.take(columns)
        if wanted.prunes(self.total_docs):
            low, high = self.kept or wanted
            table = replace(table, kept=DfRange(max(wanted.low, low), min(wanted.high, high)))
        return columns, table

    def without(self, n_docs: Integers, counts: Patterns) -> Self:
        """As if some documents, with these counts of the same terms, had never been counted."""
        same = np.arange(len(self.classes))
        addends = Addend(self.patterns, None, same), Addend(counts, None, same, negative=True)
        patterns = total(addends, len(same), self.n_terms)
        return replace(self, n_docs=self.n_docs - n_docs, patterns=patterns)

    def grouped(self, classes: NDArray[Any], positions: Indices) -> Self:
        """A table of ``classes``. Each old class goes to its entry of ``positions``, unless -1."""
        n_docs = np.zeros(len(classes), dtype=np.int64)
        np.add.at(n_docs, positions[positions >= 0], self.n_docs[positions >= 0])
        patterns = total([Addend(self.patterns, None, positions)], len(classes), self.n_terms)
        return replace(self, classes=classes, n_docs=n_docs, patterns=patterns, labelled=True)

    def naive_bayes(
        self, csr: Csr, terms: Indices, sizes: list[int], binary: bool, limits: _core.Limits
    ) -> NDArray[np.uint16]:
        """Sizes × rows: the class of a matrix's rows by the first so many of ``terms``."""
        counts = self.patterns._replace(tf=self.patterns.df) if binary else self.patterns
        classes = _core.naive_bayes(csr, terms, sizes, counts, self.n_docs.tolist(), limits)
        return classes.reshape(-1, len(sizes)).T

    def require_two_classes(self) -> None:
        require_two_classes(self.classes, self.labelled)

    def _dense(self, name: str) -> Integers:
        n_classes = len(self.classes)
        resources.default_limits(self.memory_limit).reserve(
            8 * n_classes * self.n_terms,
            f"{name}, as a dense array of {n_classes:,} classes × {self.n_terms:,} terms,",
            "Use to_sparse(), or keep fewer terms with min_df.",
        )
        return read_only(self.patterns.dense(name, n_classes))


def require_two_classes(classes: NDArray[Any], labelled: bool) -> None:
    if len(classes) == 1:
        cause = f"are all {classes.tolist()[0]!r}" if labelled else "have no labels"
        remedy = " If you made one group, put the other rows in rest= (--rest)." if labelled else ""
        raise TooFewClassesError(
            f"There is only one class: the documents {cause}. "
            f"Telling classes apart needs labels y with at least two.{remedy}"
        )
