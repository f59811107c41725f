"""Keeps the first row with each text across workers, which compare only digests."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import narrowed
from ..reading.fileset import FileSet
from .tasks import Task, task

# A part's rows in one shard: their numbers, and their digests.
_Digests = tuple[NDArray[np.intp], NDArray[np.uint64]]


def deduped(parts: list[Task], shards: int) -> list[Task]:
    digests = [task(_shard_digests, part, shards, outputs=shards) for part in parts]
    repeats = [
        task(_repeats, list(shard), outputs=len(parts)) for shard in zip(*digests, strict=True)
    ]
    by_part = zip(parts, zip(*repeats, strict=True), strict=True)
    return [task(_without_repeats, part, list(rows)) for part, rows in by_part]


def _shard_digests(part: FileSet, shards: int) -> list[_Digests]:
    digests = part.digests()
    shard_of = narrowed(digests[:, 0] % shards)
    ends = np.cumsum(np.bincount(shard_of, minlength=shards))
    by_shard = np.split(np.argsort(shard_of, kind="stable"), ends[:-1])
    return [(rows, digests[rows]) for rows in by_shard]


def _repeats(shard: Sequence[_Digests]) -> list[tuple[NDArray[np.intp], NDArray[np.bool_]]]:
    """For each part, its rows in this shard and whether each is the first with its text."""
    digests = np.concatenate([digests for _, digests in shard])
    is_first = np.zeros(len(digests), dtype=bool)
    is_first[np.unique(digests.view("V16"), return_index=True)[1]] = True
    flags = np.split(is_first, np.cumsum([len(rows) for rows, _ in shard])[:-1])
    return [(rows, first) for (rows, _), first in zip(shard, flags, strict=True)]


def _without_repeats(
    part: FileSet, shards: Sequence[tuple[NDArray[np.intp], NDArray[np.bool_]]]
) -> FileSet:
    keep = np.zeros(sum(len(rows) for rows, _ in shards), dtype=bool)
    for rows, is_first in shards:
        keep[rows] = is_first
    return part.keeping(keep)
