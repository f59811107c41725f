"""Keeping a text that repeats, such as "No comment", from outweighing all the others.

The core keeps the copies of a text together, with their classes evenly interleaved. So the first
copies stand for all of them, and the rest can be left out.
"""

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Mask

# This many copies tell each class's share of a text to within a percent.
_ALWAYS_KEPT = 100
# In a large corpus a text may have more, up to this share of the number of different texts.
_KEPT_SHARE = 0.01


def count_texts(digests: NDArray[np.uint64]) -> int:
    """The number of different texts. Equal ``digests`` must be side by side."""
    return int(np.count_nonzero(digests[1:] != digests[:-1])) + bool(len(digests))


def first_copies(digests: NDArray[np.uint64], most: int) -> Mask:
    """The rows that are among the first ``most`` copies of their text.

    >>> first_copies(np.array([7, 7, 7, 8]), 2).tolist()
    [True, True, False, True]
    """
    is_first = np.ones(len(digests), dtype=bool)
    is_first[most:] = digests[most:] != digests[:-most]
    return is_first


def rows_to_learn(classes: NDArray[np.uint32], digests: NDArray[np.uint64]) -> Mask:
    """All rows but the surplus copies. Every class keeps at least one."""
    kept = first_copies(digests, max(_ALWAYS_KEPT, int(_KEPT_SHARE * count_texts(digests))))
    if not kept.all():
        kept[np.unique(classes, return_index=True)[1]] = True
    return kept
