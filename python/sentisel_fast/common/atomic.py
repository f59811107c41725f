"""Files that appear whole or not at all."""

import io
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

# By default these end the process without running any `finally`. Windows has no SIGHUP.
_FATAL_SIGNALS = [x for x in signal.Signals if x.name in ("SIGTERM", "SIGHUP")]
# Linux's own limit, which also ends a loop of links.
_MOST_LINKS = 40
_partial_files: set[Path] = set()


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file that replaces ``path`` once it is whole, and vanishes if writing fails or is stopped.

    A device, a pipe or an open descriptor such as /dev/stdout is written to, not replaced.
    """
    if is_stream(path):
        number = _descriptor(path)
        # Opening /dev/stdout anew would empty a file that the shell opened for appending.
        stream = _Stream(path, "w") if number is None else _Stream(number, "w", closefd=False)
        with io.BufferedWriter(stream) as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name[:50]}.{os.urandom(6).hex()}.partial")
    try:
        with _removed_afterwards(partial):
            with open(partial, "xb") as file:
                if target.exists():
                    partial.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise


class _Written(str):
    """A notebook shows a cell's last value, and a whole page would flood it."""

    def __repr__(self) -> str:
        return f"<{len(self):,} characters, written to the file>"


def write_text(path: str | os.PathLike[str] | None, text: str) -> str:
    """Returns ``text``, and writes it in UTF-8 if there is a ``path``."""
    if path is None:
        return text
    with atomic_write(path) as file:
        file.write(text.encode(errors="backslashreplace"))
    return _Written(text)


def is_stream(path: str | os.PathLike[str]) -> bool:
    """Whether writing to ``path`` adds to what is there, where a file would be replaced."""
    return os.path.exists(path) and (not os.path.isfile(path) or _descriptor(path) is not None)


class _Stream(io.FileIO):
    """Never seeks: zipfile would go back to mend a header, and in append mode write at the end."""

    def seekable(self) -> bool:
        return False


def _descriptor(path: str | os.PathLike[str]) -> int | None:
    """The open file descriptor that ``path`` stands for, such as 1 for /dev/stdout."""
    link, descriptors = Path(path), os.path.realpath("/dev/fd")
    for _ in range(_MOST_LINKS):
        if link.name.isdecimal() and os.path.realpath(link.parent) == descriptors:
            return int(link.name)
        if not link.is_symlink():
            break
        link = link.parent / link.readlink()
    return None


@contextmanager
def _removed_afterwards(partial: Path) -> Iterator[None]:
    """A signal that the program handles or ignores is left alone, as under nohup."""
    # Python lets only the main thread set a handler.
    is_main = threading.current_thread() is threading.main_thread()
    fatal = [x for x in _FATAL_SIGNALS if is_main and signal.getsignal(x) is signal.SIG_DFL]
    _partial_files.add(partial)
    try:
        for number in fatal:
            signal.signal(number, _clean_up_and_die)
        yield
    finally:
        partial.unlink(missing_ok=True)
        _partial_files.remove(partial)
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _clean_up_and_die(number: int, frame: object) -> None:
    for partial in list(_partial_files):
        partial.unlink(missing_ok=True)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
