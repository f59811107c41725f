"""Keeping a text that repeats, such as "No comment", from outweighing all the others.

The core keeps the copies of a text together, with their classes evenly interleaved. So the first
copies stand for all of them, and the rest can be left out.
"""

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Mask

# This many copies tell each class's share of a text to within a percent.
MOST_COPIES = 100


def count_texts(digests: NDArray[np.uint64]) -> int:
    """The number of different texts. Equal ``digests`` must be side by side."""
    return int(np.count_nonzero(digests[1:] != digests[:-1])) + bool(len(digests))


def first_copies(
    classes: NDArray[np.uint32], digests: NDArray[np.uint64], most: int = MOST_COPIES
) -> Mask:
    """The rows that are among the first ``most`` copies of their text, and a row of every class.

    >>> first_copies(np.array([0, 1, 0, 1]), np.array([7, 7, 7, 8]), 2).tolist()
    [True, True, False, True]
    """
    is_first = np.ones(len(digests), dtype=bool)
    is_first[most:] = digests[most:] != digests[:-most]
    if not is_first.all():
        is_first[np.unique(classes, return_index=True)[1]] = True
    return is_first
