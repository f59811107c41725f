"""``count`` on a Dask cluster.

Each part of the corpus is counted by the same core and split into shards by a hash of the term.
Each shard is then added up over the parts and pruned on some worker, so only the terms that are
kept ever come together.
"""

import functools
import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import archive, checks, extras, merging, resources
from ._reading import fields
from ._reading.options import Options
from .analyzer import Analyzer, as_analyzer
from .corpus import Corpus
from .counting import Tokenized
from .counts import Counts
from .documents import open_documents
from .progress import Bar

with extras.needed("dask", "Counting on a cluster"):
    from dask.delayed import delayed
    from distributed import Client, get_client, get_worker

# Larger parts repeat fewer terms, but a part's unpruned counts must fit in one worker.
_PART_BYTES = 512 << 20
# The most pieces that one task adds up, which bounds its memory however many parts there are.
_FAN_IN = 8
_MOST_SHARDS = 256

Task = Any
"""A ``dask.delayed`` value."""


def count(
    X: Any,
    y: Any = None,
    *,
    client: Client | str | None = None,
    text: str | None = None,
    label: str | None = None,
    analyzer: Analyzer | str = "review",
    ngram_range: tuple[int, int] = (1, 1),
    min_df: float = 1,
    max_df: float = 1.0,
    n_jobs: int | None = 1,
    memory_limit: int | str | None = None,
    progress: bool | None = None,
    shards: int | None = None,
) -> Counts:
    """Exactly what ``sentisel_fast.count`` gives, computed on a Dask cluster.

    Parameters
    ----------
    X : Corpus, Dask frame, or Dask series of texts
        Every worker must find a corpus's files under the same paths. A file is never split.
    y : Dask series, optional
        The labels of a series of texts.
    client : distributed.Client or a scheduler's address, optional
        By default the current client.
    text, label : str, optional
        A frame's columns. By default they are found by their usual names, as in ``read``.
    n_jobs, memory_limit
        For each task. The default limit is half of a worker thread's share of its memory.
    shards : int, optional
        Into how many sets the terms are split. By default four for each worker thread.
    analyzer, ngram_range, min_df, max_df, progress
        As for ``count``.
    """
    checks.df_range(min_df, max_df, 0)
    settings = as_analyzer(analyzer), checks.ngram_range(ngram_range)
    limits = n_jobs, None if memory_limit is None else resources.memory_bytes(memory_limit)
    with _connected(client) as client:
        threads = max(sum(client.nthreads().values()), 1)
        shards = min(4 * threads, _MOST_SHARDS) if shards is None else shards
        shards = checks.whole_number("shards", shards)
        if isinstance(X, Corpus):
            if not (y is None and text is None and label is None):
                raise TypeError("A Corpus has its own fields. Pass text= and label= to read.")
            parts = _corpus_parts(X, threads, shards)
        else:
            parts = _frame_parts(X, y, text, label)
        count_part = functools.partial(_count_part, settings, limits, shards)
        pieces = [_task(count_part, *part, outputs=shards) for part in parts]
        sums = [_sum(list(shard), min_df, max_df) for shard in zip(*pieces, strict=True)]
        total = merging.join(_compute(client, sums, [next(iter(p)) for p in pieces], progress))
    if isinstance(X, Corpus):
        X._check_classes(total.classes.tolist())
    total._require_terms(min_df, max_df)
    return total


@contextmanager
def _connected(client: Client | str | None) -> Iterator[Client]:
    if isinstance(client, str):
        with Client(client, set_as_default=False) as own:
            yield own
    elif client is not None:
        yield client
    else:
        try:
            current = get_client()
        except ValueError:
            raise ValueError("No Dask client is running. Pass one, or its address.") from None
        yield current


def _task(function: Callable[..., Any], *arguments: Any, outputs: int | None = None) -> Task:
    # Never pure: the files may have changed since a call with the same arguments.
    return delayed(function, pure=False, nout=outputs)(*arguments)


def _opaque(value: Any) -> Task:
    """Keeps Dask from taking a dataclass apart in search of tasks."""
    return delayed(value, traverse=False, pure=False)


def _corpus_parts(corpus: Corpus, threads: int, shards: int) -> list[tuple[Task, None]]:
    parts = [_opaque(part) for part in corpus._split(threads, _PART_BYTES)]
    if corpus._options.dedupe and len(parts) > 1:
        digests = [_task(_shard_digests, part, shards, outputs=shards) for part in parts]
        repeats = [
            _task(_repeats, list(shard), outputs=len(parts)) for shard in zip(*digests, strict=True)
        ]
        by_part = zip(parts, zip(*repeats, strict=True), strict=True)
        parts = [_task(_without_repeats, part, list(rows)) for part, rows in by_part]
    return [(part, None) for part in parts]


def _frame_parts(X: Any, y: Any, text: str | None, label: str | None) -> list[tuple[Task, Task]]:
    if not hasattr(X, "to_delayed") or not (y is None or hasattr(y, "to_delayed")):
        raise TypeError("X must be a Corpus, a Dask frame, or a Dask series with another as y.")
    if X.ndim == 2:
        options = Options(text=None if text is None else (text,), label=label)
        choice = fields.choose([str(name) for name in X.columns], options, labelled=y is None)
        if y is None:
            # One graph for both columns, so that the frame is read once.
            frame = X[[X.columns[choice.text[0]], X.columns[choice.label]]]
            return [(p[frame.columns[0]], p[frame.columns[1]]) for p in frame.to_delayed()]
        X = X[X.columns[choice.text[0]]]
    if y is None:
        return [(texts, None) for texts in X.to_delayed()]
    if X.npartitions != y.npartitions:
        raise ValueError(f"X has {X.npartitions} partitions but y has {y.npartitions}.")
    return list(zip(X.to_delayed(), y.to_delayed(), strict=True))


# A part's rows in one shard: their numbers, and their digests.
_Digests = tuple[NDArray[np.intp], NDArray[np.uint64]]


def _shard_digests(part: Corpus, shards: int) -> list[_Digests]:
    digests = part._digests()
    return [(rows, digests[rows]) for rows in _members(digests[:, 0] % shards, shards)]


def _repeats(shard: Sequence[_Digests]) -> list[tuple[NDArray[np.intp], NDArray[np.bool_]]]:
    """For each part, its rows in this shard and whether each is the first with its text."""
    digests = np.concatenate([digests for _, digests in shard])
    is_first = np.zeros(len(digests), dtype=bool)
    is_first[np.unique(digests.view("V16"), return_index=True)[1]] = True
    flags = np.split(is_first, np.cumsum([len(rows) for rows, _ in shard])[:-1])
    return [(rows, first) for (rows, _), first in zip(shard, flags, strict=True)]


def _without_repeats(
    part: Corpus, shards: Sequence[tuple[NDArray[np.intp], NDArray[np.bool_]]]
) -> Corpus:
    keep = np.zeros(sum(len(rows) for rows, _ in shards), dtype=bool)
    for rows, is_first in shards:
        keep[rows] = is_first
    return part._keeping(keep)


def _members(shard_of: NDArray[Any], shards: int) -> list[NDArray[np.intp]]:
    """The positions that belong to each shard, in order."""
    shard_of = archive.narrowed(shard_of)
    ends = np.cumsum(np.bincount(shard_of, minlength=shards))
    return np.split(np.argsort(shard_of, kind="stable"), ends[:-1])


def _count_part(
    settings: tuple[Analyzer, tuple[int, int]],
    limits: tuple[int | None, int | None],
    shards: int,
    X: Any,
    y: Any,
) -> list[Counts]:
    n_jobs, memory_limit = limits
    worker = get_worker()
    if memory_limit is None and worker.memory_manager.memory_limit:
        memory_limit = worker.memory_manager.memory_limit // (2 * worker.state.nthreads)
    with resources.call(n_jobs, memory_limit) as call:
        tokenized = Tokenized(open_documents(X, y), *settings, call)
        part = tokenized.count_within(1, int(tokenized.n_docs.sum()))
    part = _narrowed(part)
    return [part._take(terms) for terms in _members(part._terms.shards(shards), shards)]


def _sum(pieces: list[Task], min_df: float, max_df: float) -> Task:
    """Only the last addition, which has every document, may prune."""
    while len(pieces) > _FAN_IN:
        groups = math.ceil(len(pieces) / _FAN_IN)
        pieces = [_task(_add, pieces[start::groups]) for start in range(groups)]
    return _task(_add, pieces, min_df, max_df)


def _add(pieces: list[Counts], min_df: float = 1, max_df: float = 1.0) -> Counts:
    return _narrowed(merging.add(pieces, min_df, max_df))


def _narrowed(counts: Counts) -> Counts:
    """Narrow integers are a fraction of the bytes to hold and to send."""
    return replace(counts, df=archive.narrowed(counts.df), tf=archive.narrowed(counts.tf))


def _compute(
    client: Client, results: list[Task], milestones: list[Task], progress: bool | None
) -> list[Counts]:
    """``results``, with a bar that advances as they and the ``milestones`` are reached."""
    marks = [_task(bool, milestone) for milestone in milestones] if progress else []
    futures = client.compute([*results, *marks])
    try:
        with Bar("Counting") as bar:
            while progress and (waiting := [f for f in futures if not f.done()]):
                if any(future.status == "error" for future in futures):
                    break
                bar.update(len(futures) - len(waiting), len(futures))
                time.sleep(0.05)
        return list(itertools.islice(client.gather(futures), len(results)))
    finally:
        client.cancel(futures)
