"""The graph that counts parts and adds up shards."""

import functools
import math
import re
from dataclasses import replace
from typing import Any

from ..analyzer import Analyzer, as_analyzer
from ..common import checks, labels, resources
from ..common.checks import DfRange
from ..corpus import Corpus, file_set
from ..counting.documents import open_documents
from ..counting.tokenized import Tokenized
from ..counts import Counts, require_terms
from ..reading.detect import roles
from ..reading.fields import Layout
from ..reading.options import Options
from ..reading.projection import Request
from ..scoring import merging
from .dedupe import deduped
from .shards import Shard, pruned_total, split, total
from .tasks import Client, Task, compute, connected, opaque, task, worker_memory

# Larger parts repeat fewer terms, but a part's unpruned counts must fit in one worker.
_PART_BYTES = 512 << 20
# The most pieces that one task adds up, which bounds its memory however many parts there are.
_FAN_IN = 8
_MOST_SHARDS = 256
_PRINTED_TOKENS = re.compile(r"""\[(['"].*['"])?\]""", re.DOTALL)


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

    Returns
    -------
    Counts
    """
    checks.df_range(min_df, max_df, 0)
    settings = as_analyzer(analyzer), checks.ngram_range(ngram_range)
    memory_limit = None if memory_limit is None else resources.memory_bytes(memory_limit)
    with connected(client) as client:
        threads = max(sum(client.nthreads().values()), 1)
        shards = min(4 * threads, _MOST_SHARDS) if shards is None else shards
        shards = checks.whole_number("shards", shards)
        if isinstance(X, Corpus):
            if not (y is None and text is None and label is None):
                raise TypeError("A Corpus has its own fields. Pass text= and label= to read.")
            parts = _corpus_parts(X, threads, shards)
        else:
            parts = _frame_parts(X, y, text, label)
        count_part = functools.partial(_count_part, settings, n_jobs, memory_limit, shards)
        pieces = [task(count_part, *part, outputs=shards) for part in parts]
        sums = [_sum(list(shard), min_df, max_df) for shard in zip(*pieces, strict=True)]
        added = compute(client, sums, [next(iter(p)) for p in pieces], progress)
    counts = replace(added[0], table=merging.join([shard.table for shard in added]))
    if isinstance(X, Corpus):
        file_set(X).check_parts(counts.classes.tolist(), counts.n_docs, counts.report)
    elif label is None:
        labels.refuse_ids(counts.n_docs, "Pass label= to name the column that holds the class.")
    return require_terms(counts, min_df, max_df)


def _corpus_parts(corpus: Corpus, threads: int, shards: int) -> list[tuple[Task, None]]:
    files = file_set(corpus)
    parts = [opaque(part) for part in files.split(threads, _PART_BYTES)]
    if files.options.dedupe and len(parts) > 1:
        parts = deduped(parts, shards)
    return [(task(Corpus, part), None) for part in parts]


def _frame_parts(X: Any, y: Any, text: str | None, label: str | None) -> list[tuple[Task, Task]]:
    if not hasattr(X, "to_delayed") or not (y is None or hasattr(y, "to_delayed")):
        raise TypeError("X must be a Corpus, a Dask frame, or a Dask series with another as y.")
    if X.ndim == 2:
        options = Options(text=None if text is None else (text,), label=label)
        request = Request("required" if y is None else "ignored")
        choice = roles.choose(Layout(list(map(str, X.columns))), options, request)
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


def _count_part(
    settings: tuple[Analyzer, tuple[int, int]],
    n_jobs: int | None,
    memory_limit: int | None,
    shards: int,
    X: Any,
    y: Any,
) -> list[Shard]:
    if hasattr(X, "iloc"):
        _refuse_printed_tokens(X)
    with resources.limits(n_jobs, memory_limit or worker_memory()) as limits:
        tokenized = Tokenized(open_documents(X, y, is_part=True), *settings, limits).last_use()
        part = tokenized.count_within(DfRange(1, int(tokenized.n_docs.sum())))
    return split(part, shards)


def _refuse_printed_tokens(texts: Any) -> None:
    """Dask turns a column of Python objects into strings, and so a list into its ``repr``."""
    first = texts.head(100).dropna().tolist()
    matches = [isinstance(text, str) and _PRINTED_TOKENS.fullmatch(text) for text in first]
    if all(matches) and any(match and match[1] for match in matches):
        raise ValueError(
            f"The texts are printed lists, such as {max(first, key=len)!r:.60}: Dask has turned "
            "the tokens into strings. Make and count the frame under "
            "dask.config.set({'dataframe.convert-string': False})."
        )


def _sum(pieces: list[Task], min_df: float, max_df: float) -> Task:
    """Only the last addition, which has every document, may prune."""
    while len(pieces) > _FAN_IN:
        groups = math.ceil(len(pieces) / _FAN_IN)
        pieces = [task(total, pieces[start::groups]) for start in range(groups)]
    return task(pruned_total, pieces, min_df, max_df)
