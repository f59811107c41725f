"""Fills in every cell of the grid for one dataset."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from .. import _core
from ..common.arrays import Indices
from ..common.progress import Bar
from ..counts import Counts
from ..report import Report
from ..scoring.methods import is_greedy
from .classifiers import one_blas_thread
from .dataset import Dataset
from .fitting import Scored, fit_estimators, naive_bayes
from .grid import BASELINE, Cell, Grid
from .metrics import Tallies
from .selection import Selection, TermsByProtocol, select

# The memory that ranking one split takes, as a multiple of the dataset's array of DF.
_TABLES_PER_SPLIT = 8


@dataclass(frozen=True)
class Outcome:
    """What ``Results`` keeps of one dataset. Pickles name this class and its fields."""

    # Each is repeats × folds × 3 × classes.
    tallies: dict[Cell, Tallies]
    # The whole corpus's counts and ranking. No score under selection="fold" depends on them.
    counts: Counts
    whole: Selection
    # Each split's own terms, by method.
    selected: list[dict[str, Indices]]
    report: Report
    has_test: bool
    # Training copies of test texts, or under folds the surplus copies of a very common text.
    n_removed: int

    def by_split(self, cells: Iterable[Cell]) -> Tallies:
        """Cells × repeats × folds × 3 × classes, where a test set is one fold."""
        tallies = np.stack([self.tallies[cell] for cell in cells])
        return tallies.sum(axis=2, keepdims=True) if self.has_test else tallies


def run(dataset: Dataset, grid: Grid, limits: _core.Limits, bar: Bar | None) -> Outcome:
    shape = grid.n_repeats, grid.cv, 3, len(dataset.counts.classes)
    tallies = {
        cell: np.zeros(shape, dtype=np.int64)
        for protocol in grid.protocols
        for method in grid.contenders
        for cell in grid.cells(protocol, method)
    }
    done = 0

    def record(scored: Iterable[Scored]) -> None:
        nonlocal done
        for cell, repeat, tallied in scored:
            tallies[cell][repeat] += tallied
            done += 1
        if bar is not None:
            bar.update(done, len(tallies) * dataset.n_splits)

    counts = dataset.counts_of(dataset.whole, limits)
    room = limits.memory_limit // (_TABLES_PER_SPLIT * counts.table.nbytes)
    workers = max(min(limits.threads, dataset.n_splits + 1, room), 1)
    share = _core.Limits(limits.threads // min(workers, dataset.n_splits), limits.memory_limit)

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
        if any(map(is_greedy, grid.methods.values())):
            stack.enter_context(one_blas_thread())
        pool = ThreadPoolExecutor(workers)
        stack.callback(pool.shutdown, cancel_futures=True)
        whole = pool.submit(select, dataset, dataset.whole, counts, grid, share)
        for terms, scored in pool.map(rank, range(dataset.n_splits)):
            selections.append(terms)
            record(scored)
        described = whole.result()
    fit_estimators(dataset, selections, grid, limits, record)
    selected = [
        {method: best for method, best in terms["fold"].items() if method != BASELINE}
        for terms in selections
        if "fold" in terms
    ]
    facts = dataset.report, dataset.has_test, dataset.n_removed
    return Outcome(tallies, counts, described, selected, *facts)
