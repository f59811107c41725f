"""Changes to settings that belong to the whole process, such as the warning filters.

A context manager restores what it found. If two overlap in threads, the second finds the first's
change, and may restore it for good. So here the first thread in makes the change, and the last
one out undoes it.
"""

import threading
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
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
