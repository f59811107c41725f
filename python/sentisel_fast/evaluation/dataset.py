"""One corpus, tokenized once, with its splits."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..analyzer import Analyzer, compiled
from ..common import checks
from ..common.arrays import Indices, Mask
from ..common.resources import MemoryLimitError
from ..common.splits import stratified_folds, surplus_copies
from ..counting.documents import open_documents
from ..counting.tokenized import Tokenized
from ..counts import Counts
from ..report import Report
from ..scoring.patterns import Patterns
from .grid import Grid
from .matrix import Matrix, stack
from .metrics import TrueClasses


class Source(NamedTuple):
    """A dataset that is not yet read. ``documents`` and ``test`` are pairs of ``X`` and ``y``."""

    documents: tuple[Any, Any]
    test: tuple[Any, Any] | None
    analyzer: Analyzer


class Split(NamedTuple):
    """The rows to train on and to score, for one fold of one repeat."""

    train: Mask
    test: Indices
    truth: TrueClasses
    repeat: int


class Dataset:
    """The counts of every row, over every term that a split could keep. Test rows come last.

    A test set is cut into folds too, though one model is scored on all of them: the summary picks
    each fold's cell on the other folds, and would otherwise have to pick it on the test labels.
    """

    def __init__(self, source: Source, grid: Grid, limits: _core.Limits) -> None:
        parts = [
            Tokenized(
                open_documents(*labelled), source.analyzer, grid.ngram_range, limits, keep=True
            )
            for labelled in (source.documents, source.test)
            if labelled is not None
        ]
        own = parts[0]
        self._labels, self.has_test = own.classes.tolist(), len(parts) > 1
        if len(self._labels) < 2:
            raise ValueError(f"evaluate needs two classes, but has {self._labels}: {own.report}.")
        self.classes, self._digests = own.rows()
        self._trainable = self.classes >= 0
        self.report, self.n_removed = sum((part.report for part in parts[1:]), own.report), 0
        if self.has_test:
            self._add_test(parts[1], grid)
        else:
            self._add_folds(grid)
        self.n_splits = 1 if self.has_test else grid.n_repeats * grid.cv
        self._cv = grid.cv
        fewest = min(self._check_classes(self.split(number)) for number in range(self.n_splits))
        # `_counted` are the rows in `counts`; `whole` are those that rank the whole corpus.
        self._counted = self.whole = self.classes >= 0
        if self.has_test and "corpus" in grid.protocols:
            self.counts = own.share().count() + parts[1].share().count()
        else:
            # A term too rare in the whole corpus is too rare in every part of it.
            self.counts = own.share().count(checks.df_range(*grid.df_range, fewest)[0])
            self.whole = self._trainable
            if self.has_test:
                self._counted = self._counted & (self._folds[0] < 0)
        # Terms are scored on real counts, whatever the classifiers are given.
        self.matrix = self.features = _matrix(parts, self.counts, limits)
        if grid.binary:
            self.features = self.matrix._replace(data=np.ones_like(self.matrix.data))

    def _add_folds(self, grid: Grid) -> None:
        surplus = surplus_copies(self.classes, self._digests)
        self.n_removed = int(surplus.sum())
        self.report += Report(0, -self.n_removed, {"duplicate": self.n_removed})
        self._trainable &= ~surplus
        classes = np.where(surplus, -1, self.classes)
        self._folds = [self._draw_folds(classes, grid, repeat) for repeat in range(grid.n_repeats)]

    def _add_test(self, test: Tokenized, grid: Grid) -> None:
        if unknown := [label for label in test.classes.tolist() if label not in self._labels]:
            raise ValueError(
                f"The test set has the label {unknown[0]!r}, but X has {self._labels!r:.200}."
            )
        classes, digests = test.rows()
        classes = np.array([*map(self._labels.index, test.classes.tolist()), -1])[classes]
        copies = self._trainable & np.isin(self._digests, digests, kind="sort")
        self.n_removed = int(copies.sum())
        self._trainable = np.concatenate([self._trainable & ~copies, np.zeros(len(classes), bool)])
        tested = np.concatenate([np.full(len(self.classes), -1), classes])
        self.classes = np.concatenate([self.classes, classes])
        self._digests = np.concatenate([self._digests, digests])
        self._folds = [self._draw_folds(tested, grid, 0)]

    def _draw_folds(self, classes: Indices, grid: Grid, repeat: int) -> NDArray[np.int32]:
        # Neighbouring seeds must not share their repeats.
        seed = grid.seed + (repeat << 64)
        try:
            return stratified_folds(classes, self._digests, grid.cv, seed).astype(np.int32)
        except ValueError as error:
            where = " in the test set" if self.has_test else ""
            raise ValueError(f"cv={grid.cv} is too many{where}: {error}") from None

    def _check_classes(self, split: Split) -> int:
        """Refuses a split that trains without some class. Returns its number of training rows."""
        sizes = self.class_sizes(split.train)
        if not sizes.all():
            label = self._labels[int(sizes.argmin())]
            cause = "is also in the test set" if self.has_test else "falls in one fold"
            raise ValueError(
                f"The class {label!r} has too few different texts: every one {cause}, which leaves "
                "none to train on. Add documents, or merge or drop the class with relabel."
            )
        return int(sizes.sum())

    def split(self, number: int) -> Split:
        repeat, fold = divmod(number, self._cv)
        folds = self._folds[repeat]
        tested = folds >= 0 if self.has_test else folds == fold
        test = np.flatnonzero(tested)
        truth = TrueClasses(
            self.classes[test], folds[test].astype(np.intp), len(self._labels), self._cv
        )
        return Split(self._trainable & ~tested, test, truth, repeat)

    def class_sizes(self, rows: Mask) -> NDArray[np.int64]:
        return np.bincount(self.classes[rows], minlength=len(self._labels)).astype(np.int64)

    def counts_of(self, rows: Mask, limits: _core.Limits) -> Counts:
        """The counts of most of the rows, by subtracting the rest. Some terms may have none."""
        if not (rest := self._counted & ~rows).any():
            return self.counts
        classes = np.where(rest, self.classes, -1)
        counts = Patterns.from_matrix(self.matrix, classes, len(self._labels), limits)
        table = self.counts.table.without(self.class_sizes(rest), counts)
        return replace(self.counts, table=table, report=Report(table.total_docs, table.total_docs))

    def in_order(self, rows: Mask) -> Indices:
        """``rows`` sorted by content, since many solvers' answers depend on their order."""
        return self._order[rows[self._order]]

    @cached_property
    def _order(self) -> Indices:
        return np.lexsort((self.classes, self._digests))


def _matrix(parts: list[Tokenized], counts: Counts, limits: _core.Limits) -> Matrix:
    if (size := 8 * int(counts.table.class_df.sum())) > limits.memory_limit:
        raise MemoryLimitError(
            f"The matrix of counts needs {size / 1e6:,.0f} MB, above memory_limit. "
            "Raise min_df or memory_limit, or evaluate on a sample."
        )
    analyzer, ngram_range = compiled(parts[0].analyzer), parts[0].ngram_range
    transformer = _core.Transformer(analyzer, counts.table.terms, ngram_range, limits)
    arrays = (transformer.transform(part.tokens, limits, False, "i") for part in parts)
    return stack([Matrix(*csr, counts.n_terms) for csr in arrays])
