"""Dask: its client, its tasks, and waiting for them."""

import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..common import extras
from ..common.progress import Bar
from ..counts import Counts

with extras.needed("dask", "Counting on a cluster"):
    from dask.delayed import delayed
    from distributed import Client as Client
    from distributed import get_client, get_worker

Task = Any
"""A ``dask.delayed`` value."""


@contextmanager
def connected(client: Client | str | None) -> Iterator[Client]:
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


def task(function: Callable[..., Any], *arguments: Any, outputs: int | None = None) -> Task:
    # Never pure: the files may have changed since a call with the same arguments.
    return delayed(function, pure=False, nout=outputs)(*arguments)


def opaque(value: Any) -> Task:
    """Keeps Dask from taking a dataclass apart in search of tasks."""
    return delayed(value, traverse=False, pure=False)


def compute(
    client: Client, results: list[Task], milestones: list[Task], progress: bool | None
) -> list[Counts]:
    """``results``, with a bar that advances as they and the ``milestones`` are reached."""
    marks = [task(bool, milestone) for milestone in milestones] if progress else []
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


def worker_memory() -> int | None:
    """Half of a worker thread's share of its memory, if it has a limit."""
    worker = get_worker()
    limit = worker.memory_manager.memory_limit
    return limit // (2 * worker.state.nthreads) if limit else None
