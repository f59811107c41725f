"""The start of a file, and what the Rust parsers make of it."""

from dataclasses import dataclass
from typing import NamedTuple

from .. import _core

_FIRST_PEEK = 32 << 10
_ENOUGH_LINES = 10
SEARCH_LIMIT = 2 << 20
"""How far into a file to look for evidence of its layout."""


@dataclass(frozen=True)
class Syntax:
    """How the Rust reader parses one file."""

    parser: str
    separator: str = ","
    quoting: bool | None = True
    """None takes quotes as quotes where they make a sound field."""
    width: tuple[int, int] = (0, 1 << 15)
    header: bytes = b""
    preamble: int = 0
    """Bytes before the first record."""
    mac_lines: bool = False


class Record(NamedTuple):
    at: int
    names: list[str]
    values: list[str]
    fault: str | None


class Head:
    """The first bytes of a stream, decompressed and decoded."""

    def __init__(self, stream: _core.Stream) -> None:
        self.stream = stream
        self._peek(_FIRST_PEEK)

    def _peek(self, size: int) -> None:
        self.data = self.stream.peek(size)
        self.is_whole = len(self.data) < size
        lone_returns = (
            self.data.count(b"\r") - self.data.count(b"\r\n") if b"\r" in self.data else 0
        )
        # Excel for Mac ends rows in CR and breaks lines within a cell by LF, often more of them.
        first_line = self.data.partition(b"\n")[0]
        self.mac_lines = lone_returns > 0 and (
            lone_returns > self.data.count(b"\n")
            or (b"\r" in first_line[:-1] and first_line.count(b'"') % 2 == 1)
        )
        if self.mac_lines:
            self.data = self.data.replace(b"\r", b"\n")

    def grow(self, limit: int = _core.RECORD_LIMIT) -> bool:
        """Looks further, unless the end or `limit` has been reached."""
        if self.is_whole or len(self.data) >= limit:
            return False
        self._peek(min(4 * len(self.data), limit))
        return True

    def grow_to_lines(self) -> None:
        """Makes sure of a few whole lines, as far as that is cheap."""
        while self.data.count(b"\n") < _ENOUGH_LINES and self.grow(SEARCH_LIMIT):
            pass

    def everything(self) -> bytes:
        size = _FIRST_PEEK
        while len(contents := self.stream.peek(size)) == size:
            size *= 2
        return contents

    def sample(self, syntax: Syntax, most: int = 100) -> list[Record]:
        return list(map(Record._make, _core.sample(syntax, self.data, self.is_whole, most)))
