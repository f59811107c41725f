"""One corpus, tokenized once, with its splits."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..analyzer import Analyzer
from ..common import checks
from ..common.arrays import Indices, Mask
from ..common.splits import is_among, repeated_texts, share_of_repeats, surplus_copies
from ..counting.documents import Reading, open_documents
from ..counting.tokenized import Tokenized
from ..counts import Counts
from ..reading.side import Column
from ..report import Report
from ..scoring.patterns import Patterns
from . import folds
from .folds import Folds
from .matrix import Matrix
from .metrics import TrueClasses
from .settings import Grid

# What each row takes throughout (its class, digest and fold), and more while folds are drawn.
_BYTES_PER_ROW, _BYTES_TO_DRAW_ROW = 12, 36


class Source(NamedTuple):
    """A dataset that is not yet read. ``documents`` and ``test`` are pairs of ``X`` and ``y``."""

    documents: tuple[Any, Any]
    test: tuple[Any, Any] | None
    analyzer: Analyzer
    # A field's name or a column.
    groups: Any


class Split(NamedTuple):
    """The rows to train on and to score, for one fold of one repeat."""

    train: Mask
    test: Indices
    truth: TrueClasses
    # The repeat and the folds that its tallies belong to.
    slot: tuple[int, slice]


class Dataset:
    """The counts of every row, over every term that a split could keep. Test rows come last."""

    def __init__(self, source: Source, grid: Grid, limits: _core.Limits) -> None:
        def tokenized(reading: Reading) -> Tokenized:
            return Tokenized(reading, source.analyzer, grid.ngram_range, limits, keep=True)

        fields = [source.groups] if isinstance(source.groups, str) else []
        reading = open_documents(*source.documents, fields=fields)
        if fields and reading.side is None:
            raise TypeError(
                f"groups={source.groups!r} names a field, which only a Corpus has. Pass a column."
            )
        own, self._grid = tokenized(reading), grid
        parts = [own] if source.test is None else [own, tokenized(open_documents(*source.test))]
        self._labels = own.classes.tolist()
        if len(self._labels) < 2:
            raise ValueError(f"evaluate needs two classes, but has {self._labels}: {own.report}.")
        self.classes, self._digests = own.class_ids(), own.digests()
        # Drawing folds copies these several times, for perhaps millions of rows.
        self.classes = self.classes.astype(np.min_scalar_type(-len(self._labels)))
        self._n_own, self._groups = len(self.classes), None
        if fields and own.side is not None:
            self._groups = folds.number_groups(own.side.columns[fields[0]], self._digests)
        elif source.groups is not None:
            self._groups = folds.number_groups(Column.of(source.groups, "groups"), self._digests)
        del reading
        if source.test is not None:
            self._add_test(parts[1])
        # The rows in `counts`.
        self._counted = self.classes >= 0
        if source.test is not None and "corpus" in grid.protocols:
            self.counts = own.count() + parts[1].count()
        else:
            self._counted[self._n_own :] = False
            self.counts = own.count(self._lowest_min_df())
        self.matrix = Matrix(parts, self.counts.table.terms, limits)
        self.report = sum((part.report for part in parts[1:]), own.report)
        held = self.counts.table.nbytes + _BYTES_PER_ROW * len(self.classes)
        what, remedy = f"evaluating {len(self.classes):,} texts", "Raise min_df or memory_limit."
        self._reservation = limits.reserve(held, what, remedy)
        # Drawing folds takes much memory for each row, so it waits until the tokens are freed.
        with limits.reserve(_BYTES_TO_DRAW_ROW * len(self.classes), what, remedy):
            self._check_splits()
        # `whole` are the rows that rank the whole corpus.
        if source.test is not None:
            train = self._masks(0)[0]
            self.n_removed = int(own.n_docs.sum()) - int(train.sum())
            self.whole = self._counted if "corpus" in grid.protocols else train
        else:
            self.whole = self._used
            self.n_removed = int(self._counted.sum() - self._used.sum())
            self.report += Report(0, -self.n_removed, {"duplicate": self.n_removed})
            self.report = replace(self.report, repeats=share_of_repeats(self._digests[self._used]))

    @cached_property
    def folds(self) -> Folds:
        classes, digests, grid = self.classes, self._digests, self._grid
        if self._n_own < len(classes):
            is_test = np.arange(len(classes)) >= self._n_own
            train, tested = (classes >= 0) & ~is_test, (classes >= 0) & is_test
            return folds.held_out(classes, digests, train, tested, grid)
        if grid.splitter is not None:
            return folds.from_splitter(classes, self._used, digests, self._groups, grid)
        return folds.drawn(np.where(self._used, classes, -1), digests, self._groups, grid)

    def split(self, number: int) -> Split:
        train, tested = self._masks(number)
        test, n_classes, parts = np.flatnonzero(tested), len(self._labels), self.folds.parts
        if parts is not None:
            truth = TrueClasses(self.classes[test], parts, n_classes, self.folds.n_folds)
            return Split(train, test, truth, (0, slice(None)))
        repeat, fold = divmod(number, self.folds.n_folds)
        truth = TrueClasses(self.classes[test], np.zeros(len(test), np.uint8), n_classes, 1)
        return Split(train, test, truth, (repeat, slice(fold, fold + 1)))

    def class_sizes(self, rows: Mask | Indices) -> NDArray[np.int64]:
        sizes = np.zeros(len(self._labels), dtype=np.int64)
        np.add.at(sizes, self.classes[rows], 1)
        return sizes

    def counts_of(self, rows: Mask, limits: _core.Limits) -> Counts:
        """The counts of most of the rows, by subtracting the rest. Some terms may have none."""
        if not len(rest := np.flatnonzero(self._counted & ~rows)):
            return self.counts
        table = self.counts.table
        for places in self.matrix.pieces(len(rest), limits):
            piece = self.matrix.take(rest[places], None, limits)
            classes = self.classes[rest[places]].astype(np.intp)
            counts = Patterns.from_matrix(piece, classes, len(self._labels), limits)
            table = table.without(self.class_sizes(rest[places]), counts)
        return replace(self.counts, table=table, report=Report(table.total_docs, table.total_docs))

    def by_content(self, rows: Indices) -> Indices:
        """The order that sorts ``rows`` by content, since many solvers' answers depend on it."""
        return np.lexsort((self.classes[rows], self._digests[rows]))

    def _add_test(self, test: Tokenized) -> None:
        position_of = {label: position for position, label in enumerate(self._labels)}
        if unknown := [label for label in test.classes.tolist() if label not in position_of]:
            raise ValueError(
                f"The test set has the label {unknown[0]!r}, but X has {self._labels!r:.200}."
            )
        classes, digests = test.class_ids(), test.digests()
        if not len(classes):
            raise ValueError(f"The test set has no documents: {test.report}.")
        positions = np.array([*map(position_of.get, test.classes.tolist()), -1], self.classes.dtype)
        self.classes = np.concatenate([self.classes, positions[classes]])
        self._digests = np.concatenate([self._digests, digests])

    def _lowest_min_df(self) -> int:
        """A term too rare in the whole corpus is too rare in every part of it."""
        min_df, max_df = self._grid.df_range
        is_share = isinstance(min_df, float | np.floating)
        return checks.df_range(min_df, max_df, self._check_splits() if is_share else 0).low

    @cached_property
    def _used(self) -> Mask:
        """The rows that cross-validation trains on or scores."""
        # Which copies stay must not depend on the order of the rows.
        order = slice(None) if self._groups is None else np.argsort(self._groups)
        used = self.classes >= 0
        used[order] &= ~surplus_copies(self.classes[order], self._digests[order])
        return used

    @cached_property
    def _repeated(self) -> Indices:
        """The rows whose text may be on both sides of a split. Our own folds have none."""
        is_by_text = self._grid.splitter is None and self._groups is None
        if is_by_text and self.folds.parts is None:
            return np.empty(0, dtype=np.intp)
        return np.flatnonzero(is_among(self._digests, repeated_texts(self._digests)))

    def _masks(self, number: int) -> tuple[Mask, Mask]:
        """A split's rows, without the training rows that repeat a test text."""
        train, tested = self.folds.masks(number)
        if len(rows := self._repeated):
            digests, train = self._digests[rows], train.copy()
            train[rows[is_among(digests, np.sort(digests[tested[rows]]))]] = False
        return train, tested

    def _check_splits(self) -> int:
        """Refuses a split that trains without some class. Returns the fewest training rows."""
        fewest = len(self.classes)
        for number in range(self.folds.n_splits):
            if not (sizes := self.class_sizes(self._masks(number)[0])).all():
                raise ValueError(
                    f"The class {self._labels[int(sizes.argmin())]!r} has too few different "
                    f"{self._why_untrained()}, which leaves none to train on. Add documents, or "
                    "merge or drop the class with relabel."
                )
            fewest = min(fewest, int(sizes.sum()))
        return fewest

    def _why_untrained(self) -> str:
        if self.folds.parts is not None:
            return "texts: every one is also in the test set"
        return f"{'texts' if self._groups is None else 'groups'}: every one falls in one fold"
