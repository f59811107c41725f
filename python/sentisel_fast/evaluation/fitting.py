"""Trains on each selection of terms, and tallies the predictions."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..counts import Counts
from ..ranking import Indices
from .classifiers import estimator, fit_predict
from .dataset import Dataset, Split
from .grid import BASELINE, Cell, Grid
from .matrix import Matrix
from .metrics import AnswerKey, Tallies
from .selection import TermsByProtocol

# A cell, the repeat, and what one split adds to their tallies.
Scored = tuple[Cell, int, Tallies]


def naive_bayes(
    dataset: Dataset,
    split: Split,
    training: Counts,
    selections: TermsByProtocol,
    grid: Grid,
    call: _core.Call,
) -> list[Scored]:
    """``MultinomialNB``'s answers. The training counts are the model, so nothing is fitted."""
    names = [name for name, classifier in grid.classifiers.items() if classifier == "nb"]
    model = training.df if grid.binary else training.tf, training.n_docs.tolist()
    scored = []
    for protocol, method, terms, sizes in _rankings(selections, grid) if names else ():
        predicted = _core.naive_bayes(dataset.features, split.test, terms, [*sizes], model, call)
        by_size = split.key.tally(predicted.reshape(-1, len(sizes)).T)
        for ks, tallies in zip(sizes.values(), by_size, strict=True):
            cells = (Cell(protocol, method, k, name) for k in ks for name in names)
            scored += [(cell, split.repeat, tallies) for cell in cells]
    return scored


def fit_estimators(
    dataset: Dataset,
    selections: list[TermsByProtocol],
    grid: Grid,
    call: _core.Call,
    record: Callable[[list[Scored]], None],
) -> None:
    """Fits every other classifier on every split, one fit to a core."""
    if not (chosen := {name: x for name, x in grid.classifiers.items() if x != "nb"}):
        return
    from joblib import Parallel, delayed, parallel_config
    from threadpoolctl import threadpool_limits

    models = {name: estimator(classifier, grid.seed) for name, classifier in chosen.items()}
    named = all(isinstance(classifier, str) for classifier in chosen.values())
    # The user's own estimator may name classes, as in class_weight.
    labels = dataset.counts.classes
    labels = np.arange(len(labels)) if named or labels.dtype.kind not in "biuU" else labels
    room = call.memory_limit // (2 * call.threads)

    def jobs() -> Iterator[Any]:
        for number, selection in enumerate(selections):
            split = dataset.split(number)
            rows = dataset.in_order(split.train)
            y = labels[dataset.classes[rows]]
            for protocol, method, terms, sizes in _rankings(selection, grid):
                columns = np.sort(terms)
                train, test = (dataset.features.take(x, columns) for x in (rows, split.test))
                for size, ks in reversed(sizes.items()):
                    own = np.searchsorted(columns, np.sort(terms[:size]))
                    for name, model in models.items():
                        cells = [Cell(protocol, method, k, name) for k in ks]
                        fit = model, train, y, test, own, room
                        yield delayed(_score)(fit, labels, split.key, cells, split.repeat)

    # The named classifiers free the interpreter and share no state. Others may do neither.
    backend = {"backend": "threading"} if named else {"backend": "loky", "inner_max_num_threads": 1}
    # scikit-learn changes the warning filters in a way that threads can leave half undone.
    with parallel_config(**backend), threadpool_limits(1, "blas"), warnings.catch_warnings():
        for scored in Parallel(call.threads, return_as="generator_unordered")(jobs()):
            record(scored)


def _score(
    fit: tuple[Any, Matrix, NDArray[Any], Matrix, Indices, int],
    labels: NDArray[Any],
    key: AnswerKey,
    cells: list[Cell],
    repeat: int,
) -> list[Scored]:
    predicted = fit_predict(*fit).ravel()
    positions = np.searchsorted(labels, predicted.astype(labels.dtype)).clip(max=len(labels) - 1)
    if not np.array_equal(labels[positions], predicted):
        raise ValueError(f"The classifier {cells[0].classifier} predicts values that are no class.")
    (tallies,) = key.tally(positions[np.newaxis])
    return [(cell, repeat, tallies) for cell in cells]


def _rankings(
    selections: TermsByProtocol, grid: Grid
) -> Iterator[tuple[str, str, Indices, dict[int, list[int | str]]]]:
    """Each protocol and method, its terms, and the values of k that take each number of them."""
    for protocol, by_method in selections.items():
        # The baseline's fits are the longest, and should not be left for last.
        for method in reversed(grid.contenders):
            terms = by_method[method]
            sizes: dict[int, list[int | str]] = {}
            for k in grid.sizes_of(method):
                size = len(terms) if method == BASELINE else min(int(k), len(terms))
                sizes.setdefault(size, []).append(k)
            yield protocol, method, terms, sizes
