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


def units(digests: NDArray[np.uint64], groups: NDArray[Any] | None = None) -> NDArray[np.uint64]:
    """A key for each row that is equal for the rows of one text, and for those of one group.

    ``groups`` are numbers from 0, or -1 for none. A text that several groups share leaves them for
    a unit of its own. If it joined them, a few short answers would join all the rows into one.

    >>> units(np.array([5, 6, 7, 7, 8], dtype=np.uint64), np.array([0, 0, 0, 1, 1])).tolist()
    [5, 5, 7, 7, 8]
    """
    if groups is None:
        return digests
    rows = np.flatnonzero(is_among(digests, repeated_texts(digests)))
    rows = rows[np.argsort(digests[rows])]
    is_shared = (np.diff(digests[rows]) == 0) & (np.diff(groups[rows]) != 0)
    stays = (groups >= 0) & ~is_among(digests, digests[rows[1:][is_shared]])
    lowest = np.full(int(groups.max(initial=0)) + 1, np.iinfo(np.uint64).max, dtype=np.uint64)
    np.minimum.at(lowest, groups[stays], digests[stays])
    return np.where(stays, lowest[groups], digests)


def stratified_folds(
    classes: NDArray[np.integer[Any]],
    groups: NDArray[np.integer[Any]],
    n_folds: int,
    seed: int,
    *,
    stable: bool = False,
) -> NDArray[np.intp]:
    """The fold of each row, from 0 to ``n_folds - 1``, whatever the order of the rows.

    ``classes`` are positions from 0, and rows with equal ``groups`` share a fold. A row of class
    -1 gets fold -1. No fold is empty, but a class with few texts may be missing from some.

    Each class's groups are shuffled, and dealt out in turn. With ``stable`` they are cut into equal
    runs instead, so that one more text moves at most one other across each cut. The folds are then
    less even, and some may be empty.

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
    if len(starts) < n_folds and not stable:
        raise ValueError(
            f"{n_folds} folds need at least {n_folds} different texts, but there are "
            f"{len(starts)}. Use fewer folds or more documents."
        )
    # Millions of rows may pass through here under a memory limit, so the arrays are narrow.
    sizes = narrowed(np.diff(starts, append=np.array([len(order)], starts.dtype)))
    if stable:
        strata = np.minimum.reduceat(classes[order], starts)
    else:
        strata = _strata(classes, order, starts, sizes)
    del starts
    turns = np.arange(n_folds, dtype=np.min_scalar_type(n_folds))
    group_folds = np.empty(len(strata), dtype=turns.dtype)
    dealt = np.tile(turns, len(strata) // n_folds + 1)[: len(strata)]
    group_folds[np.argsort(strata, kind="stable")] = _cut(strata, n_folds) if stable else dealt
    row_folds = np.empty(len(order), dtype=turns.dtype)
    row_folds[order] = np.repeat(group_folds, sizes)
    folds = np.full(len(counted), -1, dtype=np.intp)
    folds[counted] = row_folds
    return folds


def repeated_texts(digests: NDArray[Any]) -> NDArray[Any]:
    """The digests that several rows have, in order."""
    return _larger_than(np.sort(digests), 1)[0]


def share_of_repeats(digests: NDArray[np.uint64]) -> float:
    """The share of rows that repeat an earlier row's text, for ``Report.repeats``."""
    ordered = np.sort(digests)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1])) / max(len(ordered), 1)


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


def _cut(classes: NDArray[Any], n_folds: int) -> NDArray[np.intp]:
    """The folds of groups that are in order of class, when each class is cut into equal runs."""
    sizes = np.bincount(classes)
    class_ids = np.repeat(np.arange(len(sizes)), sizes)
    ranks = np.arange(len(classes)) - (sizes.cumsum() - sizes)[class_ids]
    # Each class starts at another place, so that small classes do not all meet in the same folds.
    places = (ranks + (class_ids * 0.618 + 0.1) % 1) / sizes[class_ids]
    return np.asarray(n_folds * places).astype(np.intp)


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
    """A sort key for each group: its rarest class, whether its labels conflict, and its size."""
    rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
    # NumPy sorts 16-bit keys in linear time.
    dtype = np.min_scalar_type(2 * len(rarity) * (_LARGE_GROUP + 1))
    ranks = rarity.astype(dtype)[classes][order]
    rarest, commonest = np.minimum.reduceat(ranks, starts), np.maximum.reduceat(ranks, starts)
    kind = 2 * rarest + (rarest != commonest)
    return np.asarray(kind * (_LARGE_GROUP + 1) + np.minimum(sizes, _LARGE_GROUP).astype(dtype))
