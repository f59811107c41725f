"""Trains on each selection of terms, and tallies the predictions."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common.arrays import Indices
from ..common.process_settings import one_blas_thread, temporary_warning_filters
from ..counts import Counts
from .classifiers import Fitter
from .dataset import Dataset, Split
from .metrics import Tallies, TrueClasses
from .ranked_terms import TermsByProtocol
from .settings import BASELINE, Cell, Grid

# A cell, a split's slot in that cell's tallies, and what the split adds there.
Scored = tuple[Cell, tuple[int, slice], Tallies]
# What one of scikit-learn's fits takes, with its matrices: for each entry, row, and weight.
_BYTES_PER_ENTRY, _BYTES_PER_ROW, _BYTES_PER_WEIGHT = 44, 100, 32


def naive_bayes(
    dataset: Dataset,
    split: Split,
    training: Counts,
    selections: TermsByProtocol,
    grid: Grid,
    limits: _core.Limits,
) -> list[Scored]:
    """``MultinomialNB``'s answers. The training counts are the model, so nothing is fitted."""
    if not (names := [name for name, x in grid.classifiers.items() if x == "nb"]):
        return []
    rankings, table = list(_rankings(selections, grid)), training.table
    # Every method reads the test rows, which is quicker without the terms that none selects.
    chosen = [terms for _, method, terms, _ in rankings if method != BASELINE]
    if is_narrowed := len(chosen) > 2:
        columns = np.unique(np.concatenate(chosen))
        narrow_table = table.take(columns)
    totals: list[Any] = [0] * len(rankings)
    for places in dataset.matrix.pieces(len(split.test), limits):
        rows, truth = split.test[places], split.truth.take(places)
        piece = dataset.matrix.take(rows, None, limits, grid.binary)
        narrow = dataset.matrix.take(rows, columns, limits, grid.binary) if is_narrowed else piece
        for at, (_, method, terms, sizes) in enumerate(rankings):
            model, X = table, piece
            if is_narrowed and method != BASELINE:
                model, X, terms = narrow_table, narrow, np.searchsorted(columns, terms)
            totals[at] += truth.tally(model.naive_bayes(X, terms, [*sizes], grid.binary, limits))
    return [
        (Cell(protocol, method, k, name), split.slot, tallies)
        for (protocol, method, _, sizes), by_size in zip(rankings, totals, strict=True)
        for ks, tallies in zip(sizes.values(), by_size, strict=True)
        for k in ks
        for name in names
    ]


def fit_estimators(
    dataset: Dataset,
    selections: list[TermsByProtocol],
    grid: Grid,
    limits: _core.Limits,
    record: Callable[[list[Scored]], None],
) -> None:
    """Fits every other classifier on every split, one fit to a core."""
    if not (chosen := {name: x for name, x in grid.classifiers.items() if x != "nb"}):
        return
    from joblib import Parallel, delayed, parallel_config

    fit_bytes, width = _largest_fit(dataset, selections[0], grid)
    n_jobs = max(min(limits.threads, limits.free // fit_bytes), 1)
    dense_bytes = limits.memory_limit // (2 * n_jobs)
    reservation = limits.reserve(
        n_jobs * fit_bytes,
        f"a classifier of {width:,} terms",
        "Use a lower k or the classifier 'nb', raise min_df or memory_limit, or take a sample.",
    )
    # Every core has a fit, so the matrices are made on one.
    limits = limits.with_threads(1)
    named = all(isinstance(classifier, str) for classifier in chosen.values())
    # The user's own estimator may name classes, as in class_weight.
    labels = dataset.counts.classes
    labels = np.arange(len(labels)) if named or labels.dtype.kind not in "biuU" else labels

    def jobs(fitters: dict[str, Fitter]) -> Iterator[Any]:
        for number, selection in enumerate(selections):
            split = dataset.split(number)
            rows = np.flatnonzero(split.train)
            order = dataset.by_content(rows)
            y = labels[dataset.classes[rows[order]]]
            for protocol, method, terms, sizes in _rankings(selection, grid):
                kept = np.sort(terms)
                train, test = (
                    dataset.matrix.take(x, kept, limits, grid.binary).to_scipy(np.int32)
                    for x in (rows, split.test)
                )
                train = train[order]
                for size, ks in reversed(sizes.items()):
                    if size < len(kept):
                        # Each matrix is cut from the one before, which is the least to read.
                        columns = np.searchsorted(kept, np.sort(terms[:size]))
                        train, test = train[:, columns], test[:, columns]
                        kept = kept[columns]
                    for name, fitter in fitters.items():
                        cells = [Cell(protocol, method, k, name) for k in ks]
                        scoring = labels, split.truth, cells, split.slot
                        yield delayed(_score)(fitter, train, y, test, *scoring)

    # The named classifiers release the GIL and share no state. A user's own may do neither.
    backend = {"backend": "threading"} if named else {"backend": "loky", "inner_max_num_threads": 1}
    # scikit-learn saves and restores the warning filters, which its threads can leave half changed.
    with reservation, temporary_warning_filters():
        fitters = {name: Fitter(x, grid.seed, dense_bytes) for name, x in chosen.items()}
        with parallel_config(**backend), one_blas_thread():
            # Each job that waits holds its matrices.
            waiting = {"pre_dispatch": n_jobs + (n_jobs > 1), "batch_size": 1}
            parallel = Parallel(n_jobs, return_as="generator_unordered", **waiting)
            for scored in parallel(jobs(fitters)):
                record(scored)


def _largest_fit(dataset: Dataset, selection: TermsByProtocol, grid: Grid) -> tuple[int, int]:
    """The bytes that it takes, and its number of terms."""
    table = dataset.counts.table
    df = table.total_df()
    entries, width = max(
        (int(df[terms].sum()), len(terms)) for _, _, terms, _ in _rankings(selection, grid)
    )
    size = _BYTES_PER_ENTRY * entries + _BYTES_PER_ROW * table.total_docs
    return size + _BYTES_PER_WEIGHT * width * len(table.classes), width


def _score(
    fitter: Fitter,
    train: Any,
    y: NDArray[Any],
    test: Any,
    labels: NDArray[Any],
    truth: TrueClasses,
    cells: list[Cell],
    slot: tuple[int, slice],
) -> list[Scored]:
    predicted = fitter.fit_predict(train, y, test)
    positions = np.searchsorted(labels, predicted.astype(labels.dtype)).clip(max=len(labels) - 1)
    if not np.array_equal(labels[positions], predicted):
        raise ValueError(f"The classifier {cells[0].classifier} predicts values that are no class.")
    (tallies,) = truth.tally(positions[np.newaxis])
    return [(cell, slot, tallies) for cell in cells]


def _rankings(
    selections: TermsByProtocol, grid: Grid
) -> Iterator[tuple[str, str, Indices, dict[int, list[int | str]]]]:
    """Each protocol and method with its terms, and the values of k for each number of terms.

    Every k past the end of the ranking takes all of it, so those values share one model.
    """
    for protocol, by_method in selections.items():
        # The baseline's fits are the longest, and should not be left for last.
        for method in reversed(grid.contenders):
            terms = by_method[method]
            sizes: dict[int, list[int | str]] = {}
            for k in grid.sizes_of(method):
                size = len(terms) if method == BASELINE else min(int(k), len(terms))
                sizes.setdefault(size, []).append(k)
            yield protocol, method, terms, sizes
