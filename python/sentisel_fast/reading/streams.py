"""A file's bytes, and a look at the first of them."""

import math
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from .. import _core
from . import storage
from .files import STDIN, File

_FIRST_PEEK = 32 << 10
_ENOUGH_LINES = re.compile(rb"(?:[^\n]*+\n){10}")
_SEARCH_LIMIT = 2 << 20
"""How far into a file to look for evidence of its layout."""
_BLOCK = 512 << 10


class Syntax(NamedTuple):
    """How the Rust reader parses one file."""

    parser: str
    separator: str = ","
    quoting: bool | None = True
    """None takes quotes as quotes where they make a sound field."""
    quote: str = '"'
    escape: str | None = None
    loose_column: int | None = None
    """Of two columns, the one that may hold the separator."""
    wrapper: str = ""
    """The path of the list of records inside a JSON object."""
    width: tuple[int, int] = (0, 1 << 15)
    header_rows: tuple[bytes, ...] = ()
    preamble: int = 0
    """Bytes before the first record."""
    mac_lines: bool = False


class Record(NamedTuple):
    """One of a file's first records, with all its fields."""

    at: int
    """An offset on its first line."""
    names: list[str]
    values: list[str]
    fault: str | None


def origin(file: File) -> str | Iterator[bytes]:
    """Where the Rust reader finds the bytes of `file`."""
    return file.path if storage.is_plain(file.path) else storage.blocks(file.path, file.name)


def open_stream(
    file: File, encoding: str | None, *, live: bool = False, earlier: _core.Stream | None = None
) -> _core.Stream:
    """It is an error if the file no longer starts as the `earlier` stream of it did."""
    if file.path != STDIN:
        pipe = not file.can_reopen
        return _core.Stream(
            file.name, origin(file), encoding, pipe=pipe, live=live, earlier=earlier
        )
    if sys.stdin is sys.__stdin__:
        return _core.Stream(file.name, None, encoding, pipe=True, live=live)
    # A test runner or a notebook has put an object of its own there.
    contents = getattr(sys.stdin, "buffer", sys.stdin).read()
    return _core.Stream(
        file.name, contents.encode() if isinstance(contents, str) else contents, encoding
    )


def blocks(stream: _core.Stream) -> Iterator[memoryview]:
    """Each block replaces the one before it."""
    import numpy as np

    buffer = np.empty(_BLOCK, np.uint8)
    while filled := stream.fill(buffer):
        yield buffer.data[:filled]


def read_text(path: Path) -> str:
    """All of a small file, decoded as review files are."""
    file = File(str(path.absolute()), typed=str(path))
    try:
        return b"".join(map(bytes, blocks(open_stream(file, None)))).decode()
    except UnicodeDecodeError:
        raise ValueError(f"{file.name} is not UTF-8. Save it again in that encoding.") from None


@contextmanager
def seekable(
    file: File, stream: _core.Stream, limit: float = math.inf
) -> Iterator[IO[bytes] | None]:
    """None if `file` itself can seek. Otherwise a temporary copy, which stops at `limit` bytes."""
    if file.can_reopen and storage.is_plain(file.path) and not stream.is_compressed():
        yield None
        return
    import tempfile

    if file.can_reopen:
        # An encoding that was given for other files would change these bytes.
        stream = open_stream(file, None)
    with tempfile.TemporaryFile() as copy:
        for block in blocks(stream):
            copy.write(block)
            if copy.tell() >= limit:
                break
        copy.flush()
        yield copy


class Head:
    """The first bytes of a stream, decompressed and decoded."""

    def __init__(self, stream: _core.Stream) -> None:
        self.stream = stream
        self._peek(_FIRST_PEEK)

    def _peek(self, size: int) -> None:
        self._size = size
        self.data, self.is_whole, self.is_paused = self.stream.peek(size, _SEARCH_LIMIT)
        self.mac_lines = _has_mac_lines(self.data)
        if self.mac_lines:
            self.data = self.data.replace(b"\r", b"\n")

    def grow(self, limit: int = _core.RECORD_LIMIT) -> bool:
        """Looks further, unless the end or `limit` has been reached. It waits for a paused pipe."""
        if self.is_paused:
            self._peek(self._size)
        elif self.is_whole or self._size >= limit:
            return False
        else:
            self._peek(min(4 * self._size, limit))
        return True

    def search_on(self) -> bool:
        """Looks further for evidence, as long as that is cheap."""
        return not self.is_paused and self.grow(_SEARCH_LIMIT)

    def grow_to_lines(self) -> None:
        """Makes sure of a few whole lines, as far as that is cheap."""
        while not self.is_whole and not _ENOUGH_LINES.match(self.data) and self.search_on():
            pass

    def sample(self, syntax: Syntax, most: int, alike: int = sys.maxsize) -> list[Record]:
        """Up to `most` records, and only the first `alike` of a run with the same field names."""
        syntax = syntax._replace(mac_lines=True) if self.mac_lines else syntax
        return list(map(Record._make, self.stream.sample(syntax, self._size, most, alike)))


def _has_mac_lines(data: bytes) -> bool:
    first_break = data.find(b"\r")
    if first_break < 0 or data.startswith(b"\r\n", first_break):
        return False
    if data.count(b"\r") - data.count(b"\r\n") > data.count(b"\n"):
        return True
    # Excel for Mac ends rows in CR and breaks lines within a cell by LF, often more of them.
    first_line = data.partition(b"\n")[0]
    return first_break < len(first_line) and first_line.count(b'"') % 2 == 1
