"""Threads, memory and the progress bar of one call to the core."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from time import monotonic

from .. import _core
from . import checks
from .machine import available_memory

_UNITS = {"": 0, "k": 1, "m": 2, "g": 3, "t": 4}
_SIZE = r"(?i)\s*(\d+\.?\d*)\s*(?:([kmgt])(i?))?b?\s*"
# The rest is for Python, for the user's next step, and for what other processes take meanwhile.
_SHARE_OF_AVAILABLE = 0.7
# Each thread has its own words, tables and buffers, so a limit has room for only so many.
_BYTES_PER_THREAD = 64_000_000


class MemoryLimitError(MemoryError, ValueError):
    """The work cannot be done within ``memory_limit``. The message names what to change."""


def limits(
    n_jobs: int | None = -1, memory_limit: float | str | None = None, progress: bool | None = False
) -> AbstractContextManager[_core.Limits]:
    """The threads and the one memory budget of a call, with a progress bar while it is open."""
    if progress:
        return _with_bar(n_jobs, memory_limit)
    return nullcontext(default_limits(memory_limit, n_jobs))


def default_limits(
    memory_limit: float | str | None = None,
    n_jobs: int | None = -1,
    on_progress: Callable[..., None] | None = None,
) -> _core.Limits:
    """``limits`` for work that needs no progress bar."""
    wanted, limit = threads(n_jobs), memory_bytes(memory_limit)
    allowed = min(wanted, max(limit // _BYTES_PER_THREAD, 2))
    return _core.Limits(allowed, limit, on_progress, memory_limit is not None)


@contextmanager
def _with_bar(n_jobs: int | None, memory_limit: float | str | None) -> Iterator[_core.Limits]:
    from .progress import Bar

    with Bar("Working") as bar:
        yield default_limits(memory_limit, n_jobs, bar.update)


def threads(n_jobs: int | None) -> int:
    """As in scikit-learn: None is 1, -1 is every core, and -2 all but one."""
    if n_jobs is None:
        return 1
    if type(n_jobs) is not int:
        n_jobs = checks.whole_number("n_jobs", n_jobs, lowest=-(2**31))
    if n_jobs == 0:
        raise ValueError("n_jobs=0 has no meaning. Pass a number of threads, or -1 for all cores.")
    return min(n_jobs, 1024) if n_jobs > 0 else max(_machine(monotonic() // 1)[0] + 1 + n_jobs, 1)


def memory_bytes(memory_limit: float | str | None) -> int:
    """
    >>> memory_bytes("2GB"), memory_bytes("1.5 KiB")
    (2000000000, 1536)
    """
    if memory_limit is None:
        return _machine(monotonic() // 1)[1]
    if isinstance(memory_limit, str):
        if not (size := re.fullmatch(_SIZE, memory_limit)):
            raise ValueError(f"memory_limit={memory_limit!r} is not a size such as '2GB'.")
        number, unit, binary = size.groups("")
        memory_limit = int(float(number) * (1024 if binary else 1000) ** _UNITS[unit.lower()])
    elif isinstance(memory_limit, float) and memory_limit.is_integer():
        memory_limit = int(memory_limit)
    return min(checks.whole_number("memory_limit", memory_limit), 2**62)


@lru_cache(maxsize=1)
def _machine(second: float) -> tuple[int, int]:
    """Cores and the default memory limit. Asking takes longer than transforming a review."""
    return _core.cpu_count(), int(_SHARE_OF_AVAILABLE * max(available_memory(), 1 << 20))
