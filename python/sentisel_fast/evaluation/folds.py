"""Which rows each split trains on and scores: by our folds, a test set, or the user's splitter."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Mask, narrowed
from ..common.splits import stratified_folds
from ..reading.side import Column
from .settings import Grid

Numbers = NDArray[np.integer[Any]]


class Folds(NamedTuple):
    """``masks`` gives the rows to train on and to score, by the number of a split.

    A lone split is a test set. It is cut into ``parts``, though one model is scored on all of them:
    the summary picks each part's cell on the others, and not on the labels that score it.
    """

    masks: Callable[[int], tuple[Mask, Mask]]
    n_repeats: int
    n_folds: int
    parts: Numbers | None = None

    @property
    def n_splits(self) -> int:
        return self.n_repeats * self.n_folds if self.parts is None else 1


def drawn(classes: Numbers, digests: Numbers, groups: Numbers | None, grid: Grid) -> Folds:
    """Stratified folds that keep each group, or else each text, whole. Class -1 is left out."""
    if groups is not None and (n_groups := len(np.unique(groups[classes >= 0]))) < grid.cv:
        raise ValueError(f"cv={grid.cv} is too many: groups has only {n_groups} different values.")
    together = digests if groups is None else groups
    repeats = [_draw(classes, together, grid, repeat) for repeat in range(grid.n_repeats)]

    def masks(number: int) -> tuple[Mask, Mask]:
        repeat, fold = divmod(number, grid.cv)
        tested = repeats[repeat] == fold + 1
        return (repeats[repeat] > 0) & ~tested, tested

    return Folds(masks, grid.n_repeats, grid.cv)


def held_out(classes: Numbers, digests: Numbers, train: Mask, tested: Mask, grid: Grid) -> Folds:
    parts = _draw(np.where(tested, classes, -1), digests, grid, 0, " in the test set")
    return Folds(lambda _: (train, tested), 1, grid.cv, parts[tested] - 1)


def from_splitter(
    classes: Numbers, used: Mask, digests: Numbers, groups: Numbers | None, grid: Grid
) -> Folds:
    """The splits of ``grid.splitter``, less the rows that are not ``used``."""
    splits, n_rows = grid.splitter, len(classes)
    if hasattr(splits, "split"):
        splits = splits.split(np.zeros((n_rows, 1), dtype=bool), classes, groups)
    packed: list[NDArray[np.uint8]] = []
    for pair in splits:
        if not (isinstance(pair, Collection) and len(pair) == 2):
            raise TypeError(f"cv must give pairs of training and test positions, not {pair!r:.60}.")
        train, tested = (_mask(rows, n_rows) & used for rows in pair)
        if not tested.any():
            raise ValueError(f"Split {len(packed)} of cv has no rows to score.")
        if groups is not None and np.isin(groups[tested], groups[train]).any():
            raise ValueError(
                f"Split {len(packed)} of cv has a group on both sides. With groups, pass a number "
                "of folds or a splitter that uses them, such as GroupKFold."
            )
        packed.append(np.packbits([train, tested], axis=1))

    def masks(number: int) -> tuple[Mask, Mask]:
        train, tested = np.unpackbits(packed[number], axis=1, count=n_rows).view(bool)
        return train, tested

    if not packed:
        raise ValueError("cv gave no splits.")
    if len(packed) == 1:
        return held_out(classes, digests, *masks(0), grid)
    # As RepeatedKFold has, whose folds may vote only within their repeat.
    n_repeats = getattr(grid.splitter, "n_repeats", 1)
    return Folds(masks, n_repeats, len(packed) // n_repeats)


def number_groups(groups: Column, digests: Numbers) -> Numbers:
    """Each row's position among the sorted groups. Without one, its text is a group of its own."""
    if len(groups.codes) != len(digests):
        raise ValueError(f"groups has {len(groups.codes):,} values for {len(digests):,} documents.")
    numbers, missing = groups.codes.astype(np.int64), groups.codes < 0
    numbers[missing] = len(groups.values) + np.unique(digests[missing], return_inverse=True)[1]
    return narrowed(numbers)


def _draw(classes: Numbers, groups: Numbers, grid: Grid, repeat: int, where: str = "") -> Numbers:
    """Each row's fold from 1, or 0 if it has none."""
    # Neighbouring seeds must not share their repeats.
    seed = grid.seed + (repeat << 64)
    try:
        folds = stratified_folds(classes, groups, grid.cv, seed)
    except ValueError as error:
        raise ValueError(f"cv={grid.cv} is too many{where}: {error}") from None
    folds += 1
    return narrowed(folds)


def _mask(rows: Any, n_rows: int) -> Mask:
    mask = np.zeros(n_rows, dtype=bool)
    try:
        mask[rows] = True
    except IndexError:
        raise ValueError(f"cv must give positions among the {n_rows:,} documents.") from None
    return mask
