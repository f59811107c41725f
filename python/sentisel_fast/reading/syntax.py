"""What the Rust parsers are told of a file, and what they make of it."""

from typing import NamedTuple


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
    header: bytes = b""
    preamble: int = 0
    """Bytes before the first record."""
    mac_lines: bool = False


class Record(NamedTuple):
    at: int
    names: list[str]
    values: list[str]
    fault: str | None
