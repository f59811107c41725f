"""Trains on each selection of terms, and tallies the predictions."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common.arrays import Indices
from ..common.process_settings import temporary_warning_filters
from ..counts import Counts
from .classifiers import Fitter, one_blas_thread
from .dataset import Dataset, Split
from .grid import BASELINE, Cell, Grid
from .matrix import Matrix
from .metrics import Tallies, TrueClasses
from .selection import TermsByProtocol

# A cell, a repeat, and the tallies that one split adds to that cell in that repeat.
Scored = tuple[Cell, int, Tallies]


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
    rankings, scored = list(_rankings(selections, grid)), []
    matrix = dataset.features.take(split.test, np.arange(training.n_terms))
    for protocol, method, terms, sizes in rankings:
        predicted = training.table.naive_bayes(matrix, terms, [*sizes], grid.binary, limits)
        by_size = split.truth.tally(predicted)
        for ks, tallies in zip(sizes.values(), by_size, strict=True):
            cells = (Cell(protocol, method, k, name) for k in ks for name in names)
            scored += [(cell, split.repeat, tallies) for cell in cells]
    return scored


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

    dense_bytes = limits.memory_limit // (2 * limits.threads)
    named = all(isinstance(classifier, str) for classifier in chosen.values())
    # The user's own estimator may name classes, as in class_weight.
    labels = dataset.counts.classes
    labels = np.arange(len(labels)) if named or labels.dtype.kind not in "biuU" else labels

    def jobs(fitters: dict[str, Fitter]) -> Iterator[Any]:
        for number, selection in enumerate(selections):
            split = dataset.split(number)
            rows = dataset.in_order(split.train)
            y = labels[dataset.classes[rows]]
            for protocol, method, terms, sizes in _rankings(selection, grid):
                kept = np.sort(terms)
                train, test = (dataset.features.take(x, kept) for x in (rows, split.test))
                for size, ks in reversed(sizes.items()):
                    if size < len(kept):
                        # Each matrix is cut from the one before, which is the least to read.
                        columns = np.searchsorted(kept, np.sort(terms[:size]))
                        train, test = (x.take(np.arange(x.n_rows), columns) for x in (train, test))
                        kept = kept[columns]
                    for name, fitter in fitters.items():
                        cells = [Cell(protocol, method, k, name) for k in ks]
                        scoring = labels, split.truth, cells, split.repeat
                        yield delayed(_score)(fitter, train, y, test, *scoring)

    # The named classifiers release the GIL and share no state. A user's own may do neither.
    backend = {"backend": "threading"} if named else {"backend": "loky", "inner_max_num_threads": 1}
    # scikit-learn saves and restores the warning filters, which its threads can leave half changed.
    with temporary_warning_filters():
        fitters = {name: Fitter(x, grid.seed, dense_bytes) for name, x in chosen.items()}
        with parallel_config(**backend), one_blas_thread():
            for scored in Parallel(limits.threads, return_as="generator_unordered")(jobs(fitters)):
                record(scored)


def _score(
    fitter: Fitter,
    train: Matrix,
    y: NDArray[Any],
    test: Matrix,
    labels: NDArray[Any],
    truth: TrueClasses,
    cells: list[Cell],
    repeat: int,
) -> list[Scored]:
    predicted = fitter.fit_predict(train, y, test)
    positions = np.searchsorted(labels, predicted.astype(labels.dtype)).clip(max=len(labels) - 1)
    if not np.array_equal(labels[positions], predicted):
        raise ValueError(f"The classifier {cells[0].classifier} predicts values that are no class.")
    (tallies,) = truth.tally(positions[np.newaxis])
    return [(cell, repeat, tallies) for cell in cells]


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
