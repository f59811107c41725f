"""Which copies of a text count.

People do give the same short answer, but they do not write the same long text. So in its class a
long text counts once, and a short one once for each source. Short texts with no source all count,
unless the file itself was copied.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Indices, Mask

# A file was copied n times if this share of its different texts, and this many, occur n times.
_SHARE_COPIED, _FEWEST_COPIED = 0.4, 20
_ODD = np.uint64(0x9E3779B97F4A7C15)


def counted_rows(
    class_ids: NDArray[np.int32],
    digests: NDArray[np.uint64],
    is_short: Mask,
    sources: NDArray[np.int32] | None,
    ties: Callable[[Indices], Sequence[NDArray[Any]]],
) -> tuple[Mask, NDArray[np.uint64]]:
    """Whether each row counts, and a priority that orders the rows at random.

    Neither depends on the order of the rows: among the copies of a text, the columns that ``ties``
    gives for some ascending rows decide. A class id of -1 never counts.
    """
    priorities = digests + _ODD * class_ids.astype(np.uint64)
    counts = class_ids >= 0
    ordered = np.flatnonzero(counts)[np.argsort(priorities[counts])]
    is_repeat = np.diff(priorities[ordered]) == 0
    if not is_repeat.any():
        return counts, priorities
    rows = np.sort(ordered[np.append(is_repeat, False) | np.append(False, is_repeat)])
    own_sources = np.full(len(rows), -1) if sources is None else sources[rows]
    order = np.lexsort([*ties(rows), own_sources, priorities[rows]])
    rows, own_sources = rows[order], own_sources[order]

    _, starts, n_copies = np.unique(priorities[rows], return_index=True, return_counts=True)
    copy_numbers = np.arange(len(rows)) - np.repeat(starts, n_copies)
    by_copies = np.bincount(n_copies)
    by_copies[1] = len(ordered) - len(rows)
    least = max(_SHARE_COPIED * by_copies.sum(), _FEWEST_COPIED)
    times_copied = np.flatnonzero(by_copies >= least).max(initial=1)
    is_new_source = np.diff(own_sources, prepend=-1) != 0
    is_another = np.where(own_sources < 0, copy_numbers % times_copied == 0, is_new_source)
    counts[rows] = (copy_numbers == 0) | (is_short[rows] & is_another)
    priorities[rows] *= 1 + 2 * copy_numbers.astype(np.uint64) * _ODD
    return counts, priorities
