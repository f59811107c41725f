"""Counts that were saved, in the place of reviews to count."""

import os
from collections.abc import Sequence

from ..analyzer import Analyzer
from ..common import archive, resources
from ..counts import Counts, add, refuse_split_classes, restore

# The most that loading a file takes, as a multiple of its size.
_LOADING = 3
# What counts take while they are added, pruned and ranked: their copies, and bytes for each term.
_COPIES, _BYTES_PER_TERM = 2, 24


def are_saved(paths: Sequence[str]) -> bool:
    """Whether the files are saved ones and not reviews. A mix of both is an error."""
    by_kind = {archive.is_saved(path): path for path in reversed(paths)}
    if len(by_kind) > 1:
        raise ValueError(
            f"{by_kind[True]} is a saved file but {by_kind[False]} is not. Pass one kind."
        )
    return True in by_kind


def add_saved(
    paths: Sequence[str],
    analyzer: Analyzer | None,
    ngram_range: tuple[int, int] | None,
    memory_limit: int | str | None = None,
) -> Counts:
    """The sum of the counts in ``paths``. Any setting given must be the one that made them."""
    limits, parts = resources.default_limits(memory_limit), list[Counts]()
    remedy = "Raise memory_limit, or count the reviews again with a higher min_df."
    held = limits.reserve(0, "the saved counts", remedy)
    for path in paths:
        loading = _LOADING * os.path.getsize(path)
        # Files of one corpus share most of their terms, so their sum is far smaller than they are.
        if len(parts) > 1 and _working_bytes(parts) + 2 * loading > limits.memory_limit:
            parts = [add(parts)]
        held.resize(sum(part.table.nbytes for part in parts) + loading)
        parts.append(archive.load(path, restore, "counts"))
        refuse_split_classes(parts)
        held.resize(_working_bytes(parts))
    total = add(parts)
    if analyzer not in (None, total.analyzer) or ngram_range not in (None, total.ngram_range):
        raise ValueError(
            f"These counts were made with {total.analyzer} and ngram_range={total.ngram_range}. "
            "To analyze the reviews differently, count them again."
        )
    return total


def _working_bytes(parts: Sequence[Counts]) -> int:
    return sum(_COPIES * part.table.nbytes + _BYTES_PER_TERM * part.n_terms for part in parts)
