"""Folds that share out each class evenly and keep identical texts together."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import checks
from .arrays import narrowed

# Groups larger than this are dealt as if they were of this size, to keep the sort key small.
_LARGE_GROUP = 255
# However few the texts are, this many copies of each are kept.
_FEWEST_COPIES = 10


def stratified_folds(
    classes: NDArray[np.integer[Any]], groups: NDArray[np.integer[Any]], n_folds: int, seed: int
) -> NDArray[np.intp]:
    """The fold of each row, from 0 to ``n_folds - 1``, whatever the order of the rows.

    ``classes`` are positions from 0, and rows with equal ``groups`` share a fold. A row of class
    -1 gets fold -1. No fold is empty, but a class with few texts may be missing from some.

    >>> folds = stratified_folds(np.array([0, 0, 0, 1, 1]), np.array([7, 7, 8, 5, 6]), 2, seed=0)
    >>> bool(folds[0] == folds[1] != folds[2]), bool(folds[3] != folds[4])
    (True, True)
    """
    n_folds = checks.whole_number("The number of folds", n_folds, lowest=2)
    seed = checks.whole_number("random_state", seed, lowest=0)
    if len(classes) != len(groups):
        raise ValueError(f"There are {len(classes):,} classes for {len(groups):,} rows.")
    counted = classes >= 0
    classes = classes[counted]
    order, starts = _runs(_shuffled(groups[counted], seed))
    if len(starts) < n_folds:
        raise ValueError(
            f"{n_folds} folds need at least {n_folds} different texts, but there are "
            f"{len(starts)}. Use fewer folds or more documents."
        )
    # Millions of rows may pass through here under a memory limit, so the arrays are narrow.
    sizes = narrowed(np.diff(starts, append=np.array([len(order)], starts.dtype)))
    strata = _strata(classes, order, starts, sizes)
    turns = np.arange(n_folds, dtype=np.min_scalar_type(n_folds))
    group_folds = np.empty(len(starts), dtype=turns.dtype)
    del starts
    dealt = np.tile(turns, len(strata) // n_folds + 1)[: len(strata)]
    group_folds[np.argsort(strata, kind="stable")] = dealt
    row_folds = np.empty(len(order), dtype=turns.dtype)
    row_folds[order] = np.repeat(group_folds, sizes)
    folds = np.full(len(counted), -1, dtype=np.intp)
    folds[counted] = row_folds
    return folds


def repeated_texts(digests: NDArray[Any]) -> NDArray[Any]:
    """The digests that several rows have, in order."""
    return _larger_than(np.sort(digests), 1)[0]


def surplus_copies(
    classes: NDArray[np.integer[Any]], groups: NDArray[np.integer[Any]]
) -> NDArray[np.bool_]:
    """The rows to leave out of cross-validation, so that no one text decides its figure.

    Thousands of copies would swamp the score of the fold that they share, and the training of the
    others. Among n groups, each keeps at most √n / 2 rows, which move an accuracy by about its
    standard error. The rows kept have the group's mix of classes. Rows of class -1 are ignored.

    >>> classes = np.array([0] * 80 + [1] * 20)
    >>> np.bincount(classes[~surplus_copies(classes, np.zeros(100, dtype=int))]).tolist()
    [8, 2]
    """
    counted = classes >= 0
    ordered = groups[counted]
    ordered.sort()
    n_groups = 1 + np.count_nonzero(ordered[1:] != ordered[:-1])
    most = max(math.isqrt(n_groups) // 2, _FEWEST_COPIES)
    large, sizes = _larger_than(ordered, most)
    del ordered
    rows = np.flatnonzero(counted & is_among(groups, large))
    rows = rows[np.lexsort((classes[rows], groups[rows]))]
    # Each group's rows are now in order of class, so evenly spaced ones keep its mix.
    offsets = np.outer(sizes, 2 * np.arange(most) + 1) // (2 * most)
    starts = np.cumsum(sizes) - sizes
    surplus = np.zeros(len(classes), dtype=bool)
    surplus[np.delete(rows, (starts[:, np.newaxis] + offsets).ravel())] = True
    return surplus


def is_among(values: NDArray[Any], ordered: NDArray[Any]) -> NDArray[np.bool_]:
    """``np.isin`` for a sorted second array, in a fraction of its memory."""
    if not len(ordered):
        return np.zeros(len(values), dtype=bool)
    return np.asarray(ordered.take(np.searchsorted(ordered, values), mode="clip") == values)


def _larger_than(ordered: NDArray[Any], most: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    large = np.unique(ordered[most:][ordered[most:] == ordered[:-most]])
    return large, np.searchsorted(ordered, large, "right") - np.searchsorted(ordered, large)


def _runs(keys: NDArray[np.uint64]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The order that sorts ``keys``, and where in it each run of equal ones starts."""
    dtype = np.min_scalar_type(len(keys))
    order = np.argsort(keys).astype(dtype)
    keys.sort()
    is_start = np.concatenate([[len(keys) > 0], keys[1:] != keys[:-1]])
    del keys
    return order, np.flatnonzero(is_start).astype(dtype)


def _shuffled(groups: NDArray[np.integer[Any]], seed: int) -> NDArray[np.uint64]:
    """Keys in an order that the seed picks. Each step can be undone, so no two groups merge.

    ``groups`` may be overwritten.
    """
    keys = groups.astype(np.uint64, copy=False)
    for factor in np.random.SeedSequence(seed).generate_state(3, np.uint64):
        keys += factor
        keys *= factor | np.uint64(1)
        keys ^= keys >> np.uint64(32)
    return keys


def _strata(
    classes: NDArray[np.integer[Any]],
    order: NDArray[Any],
    starts: NDArray[Any],
    sizes: NDArray[Any],
) -> NDArray[Any]:
    """A key that lines up like groups: by rarest class, whether labels conflict, and size."""
    rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
    # NumPy sorts 16-bit keys in linear time.
    dtype = np.min_scalar_type(2 * len(rarity) * (_LARGE_GROUP + 1))
    ranks = rarity.astype(dtype)[classes][order]
    rarest, commonest = np.minimum.reduceat(ranks, starts), np.maximum.reduceat(ranks, starts)
    kind = 2 * rarest + (rarest != commonest)
    return np.asarray(kind * (_LARGE_GROUP + 1) + np.minimum(sizes, _LARGE_GROUP).astype(dtype))
