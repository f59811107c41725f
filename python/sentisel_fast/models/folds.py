"""Which training rows are held out to tune a model."""

import math

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Mask
from ..common.labels import FEW_CLASSES

# About this many texts are held out, and with few classes this many of the rarest.
_ENOUGH_TEXTS, _ENOUGH_OF_A_CLASS = 3_600, 100
# However rare a class is, no more texts than this are held out for its sake.
_MOST_TEXTS = 40_000
_FEWEST_FOLDS, _MOST_FOLDS = 5, 50
_MOST_ROWS_TO_SPLIT = 500_000


def held_out_rows(
    classes: NDArray[np.uint32], digests: NDArray[np.uint64], seed: int
) -> tuple[list[Mask], Mask]:
    """Each fold to hold out, and a row of each class that has only one text and so cannot spare it.

    Equal ``digests`` are side by side, and stay in one fold.

    A class's texts are put in an order that their digests and the seed decide, and cut into equal
    runs. So one more text moves at most one other across each cut, and the model changes little.
    """
    # Rows are shuffled, so the first ones are a fair sample, and splitting them takes less memory.
    sample = digests[: np.searchsorted(digests, digests[:_MOST_ROWS_TO_SPLIT][-1], side="right")]
    starts = np.flatnonzero(np.append(True, sample[1:] != sample[:-1]))
    of_texts = classes[starts]
    sizes = np.bincount(of_texts)
    n_folds, n_used = _numbers_of_folds(sizes[sizes > 0])
    factor = np.random.SeedSequence(seed).generate_state(1, np.uint64) | np.uint64(1)
    order = np.lexsort((sample[starts] * factor, of_texts))
    ranks = np.empty(len(order))
    ranks[order] = np.arange(len(order)) - (sizes.cumsum() - sizes)[of_texts[order]]
    # Each class starts at another place, so that small classes do not all meet in the same folds.
    places = (ranks + (of_texts * 0.618 + 0.1) % 1) / sizes[of_texts]
    if n_used < n_folds and len(sizes) <= FEW_CLASSES:
        # However small, each of a few classes is tried.
        places[ranks == 0] = 0
    folds = np.full(len(classes), -1, dtype=np.int8)
    folds[: len(sample)] = np.repeat(n_folds * places, np.diff(starts, append=len(sample)))
    n_rows, used, lone = np.bincount(classes), [], np.zeros(len(classes), dtype=bool)
    for fold in range(n_used):
        held = folds == fold
        needed = (np.bincount(classes[held], minlength=len(n_rows)) == n_rows)[classes]
        if needed.any():
            lone[np.flatnonzero(needed)[np.unique(classes[needed], return_index=True)[1]]] = True
            # The default kind overflows on 64-bit digests in NumPy 2.0.
            held &= ~np.isin(digests, digests[needed], kind="sort")
        if held.any():
            used.append(held)
    return used, lone


def _numbers_of_folds(sizes: NDArray[np.intp]) -> tuple[int, int]:
    """How many folds to cut classes of these ``sizes`` into, and how many of them to use."""
    share = _ENOUGH_TEXTS / sizes.sum()
    if len(sizes) <= FEW_CLASSES:
        share = max(share, min(_ENOUGH_OF_A_CLASS / sizes.min(), _MOST_TEXTS / sizes.sum()))
    n_folds = min(max(int(0.9 / share), _FEWEST_FOLDS), _MOST_FOLDS)
    return n_folds, min(math.ceil(share * n_folds), _FEWEST_FOLDS)
