"""Fills in every cell of the grid for one dataset."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .. import _core
from ..common.arrays import Indices
from ..common.process_settings import one_blas_thread
from ..common.progress import Bar
from ..counts import Counts
from ..report import Report
from ..scoring.methods import is_greedy
from .dataset import Dataset
from .fitting import Scored, fit_estimators, naive_bayes
from .metrics import Tallies
from .ranked_terms import RankedTerms, TermsByProtocol, select
from .settings import BASELINE, Cell, Grid

# What ranking one split takes: copies of the table, and bytes for each term and for each row.
_TABLES_PER_SPLIT, _BYTES_PER_TERM, _BYTES_PER_ROW = 4, 40, 10
# What greedy selection adds for each entry of the matrix, and for each row and class.
_GREEDY_BYTES_PER_ENTRY, _GREEDY_BYTES_PER_ROW = 12, 40


@dataclass(frozen=True)
class Outcome:
    """What ``Results`` keeps of one dataset."""

    # Each is repeats × folds × 3 × classes.
    tallies: dict[Cell, Tallies]
    # The whole corpus's counts and ranking. No score under selection="fold" depends on them.
    counts: Counts
    whole: RankedTerms
    # Each split's own terms, by method.
    selected: list[dict[str, Indices]]
    report: Report
    has_test: bool
    # Training copies of test texts, or under folds the surplus copies of a very common text.
    n_removed: int

    def to_plain(self) -> dict[str, Any]:
        """For a pickle, which names no private class."""
        tallies = {tuple(cell): tallied for cell, tallied in self.tallies.items()}
        return vars(self) | {"tallies": tallies, "whole": tuple(self.whole)}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        tallies = {Cell(*cell): tallied for cell, tallied in plain["tallies"].items()}
        return replace(cls(**plain), tallies=tallies, whole=RankedTerms(*plain["whole"]))

    def by_split(self, cells: Iterable[Cell]) -> Tallies:
        """Cells × repeats × folds × 3 × classes, where a test set is one fold."""
        tallies = np.stack([self.tallies[cell] for cell in cells])
        return tallies.sum(axis=2, keepdims=True) if self.has_test else tallies


def run(dataset: Dataset, grid: Grid, limits: _core.Limits, bar: Bar | None) -> Outcome:
    folds = dataset.folds
    shape = folds.n_repeats, folds.n_folds, 3, len(dataset.counts.classes)
    tallies = {
        cell: np.zeros(shape, dtype=np.int64)
        for protocol in grid.protocols
        for method in grid.contenders
        for cell in grid.cells(protocol, method)
    }
    done = 0

    def record(scored: Iterable[Scored]) -> None:
        nonlocal done
        for cell, slot, tallied in scored:
            tallies[cell][slot] += tallied
            done += 1
        if bar is not None:
            bar.update(done, len(tallies) * folds.n_splits)

    counts = dataset.counts_of(dataset.whole, limits)
    # The rest of what is free is for the pieces being scored, and for the core's own tables.
    split_bytes, room = _bytes_per_split(dataset, grid), 2 * limits.free // 3
    workers = max(min(limits.threads, folds.n_splits + 1, room // split_bytes), 1)
    share = limits.with_threads(limits.threads // min(workers, folds.n_splits))

    def rank(number: int) -> tuple[TermsByProtocol, list[Scored]]:
        split = dataset.split(number)
        training = dataset.counts_of(split.train, share)
        terms = {}
        if "fold" in grid.protocols:
            # With a test set, the training rows may be the whole corpus.
            is_whole = np.array_equal(split.train, dataset.whole)
            own = (
                whole.result() if is_whole else select(dataset, split.train, training, grid, share)
            )
            terms["fold"] = own.terms
        if "corpus" in grid.protocols:
            terms["corpus"] = whole.result().terms
        return terms, naive_bayes(dataset, split, training, terms, grid, share)

    selections = []
    with ExitStack() as stack:
        held = min(workers * split_bytes, room)
        stack.enter_context(limits.reserve(held, "the splits' counts", "Raise memory_limit."))
        if any(map(is_greedy, grid.methods.values())):
            stack.enter_context(one_blas_thread())
        pool = ThreadPoolExecutor(workers)
        stack.callback(pool.shutdown, cancel_futures=True)
        whole = pool.submit(select, dataset, dataset.whole, counts, grid, share)
        for terms, scored in pool.map(rank, range(folds.n_splits)):
            selections.append(terms)
            record(scored)
        described = whole.result()
    fit_estimators(dataset, selections, grid, limits, record)
    selected = [
        {method: best for method, best in terms["fold"].items() if method != BASELINE}
        for terms in selections
        if "fold" in terms
    ]
    facts = dataset.report, folds.parts is not None, dataset.n_removed
    return Outcome(tallies, counts, described, selected, *facts)


def _bytes_per_split(dataset: Dataset, grid: Grid) -> int:
    table, n_rows = dataset.counts.table, len(dataset.classes)
    size = _TABLES_PER_SPLIT * table.nbytes + _BYTES_PER_TERM * table.n_terms
    size += _BYTES_PER_ROW * n_rows
    if any(map(callable, grid.methods.values())):
        # A user's function may read the dense DF and TF, and make as much again of them.
        size += 4 * 8 * len(table.classes) * table.n_terms
    if any(map(is_greedy, grid.methods.values())):
        per_row = _GREEDY_BYTES_PER_ENTRY * dataset.matrix.entries_per_row
        size += int(n_rows * (per_row + _GREEDY_BYTES_PER_ROW * len(table.classes)))
    return size
