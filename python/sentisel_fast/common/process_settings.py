"""Changes to settings that belong to the whole process, such as the warning filters.

A context manager restores what it found. If two overlap in threads, the second finds the first's
change, and may restore it for good. So here the first thread in makes the change, and the last
one out undoes it.
"""

import gc
import sys
import threading
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import lru_cache
from typing import Any

_lock = threading.Lock()
_users: Counter[str] = Counter()
_changes: dict[str, ExitStack] = {}


@contextmanager
def shared(setting: str, change: Callable[[], AbstractContextManager[Any]]) -> Iterator[None]:
    """Stays within ``change()`` for as long as any thread is within this ``setting``."""
    with _lock:
        if not _users[setting]:
            _changes[setting] = ExitStack()
            _changes[setting].enter_context(change())
        _users[setting] += 1
    try:
        yield
    finally:
        with _lock:
            _users[setting] -= 1
            if not _users[setting]:
                _changes.pop(setting).close()


def temporary_warning_filters() -> AbstractContextManager[None]:
    """``warnings.catch_warnings`` for any thread. Meanwhile no message is shown twice."""
    return shared("warnings", _each_warning_once)


@contextmanager
def _each_warning_once() -> Iterator[None]:
    show, seen = warnings.showwarning, dict[str, object]()

    def show_once(message: Warning | str, *details: Any, **named: Any) -> None:
        # One call both looks and adds, so two threads cannot both be first.
        if seen.setdefault(str(message), token := object()) is token:
            show(message, *details, **named)

    with warnings.catch_warnings():
        warnings.showwarning = show_once
        yield


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """A context in which the BLAS libraries that are loaded start no threads.

    Theirs ignore ``n_jobs``, round sums by their number, and spin beside ours after each call.
    """
    pools = thread_pools("blas")
    # Some libraries have one limit for the process, and others, such as MKL, one for each thread.
    with shared("blas", lambda: _limit_from_another_thread(pools)), pools.limit(limits=1):
        yield


@contextmanager
def _limit_from_another_thread(pools: Any) -> Iterator[None]:
    """threadpoolctl lets only the thread that set a limit lift it, and any call may end last."""
    is_set, is_over = threading.Event(), threading.Event()

    def hold() -> None:
        try:
            with pools.limit(limits=1):
                is_set.set()
                is_over.wait()
        finally:
            is_set.set()

    # An executor would refuse the work once the main thread has ended.
    owner = threading.Thread(target=hold, daemon=True)
    owner.start()
    try:
        is_set.wait()
        yield
    finally:
        is_over.set()
        owner.join()


def thread_pools(kind: str) -> Any:
    """threadpoolctl's controller of the loaded libraries of a ``kind``: "blas" or "openmp"."""
    return _all_pools(len(sys.modules)).select(user_api=kind)


@lru_cache(maxsize=1)
def _all_pools(n_modules: int) -> Any:
    """Finding them takes longer than a small fit, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def paused_collector() -> AbstractContextManager[None]:
    """For work on many small tuples with no cycles, which Python would search again and again."""
    return shared("gc", _pause_collector)


def _pause_collector() -> ExitStack:
    undo = ExitStack()
    if gc.isenabled():
        gc.disable()
        undo.callback(gc.enable)
    return undo
