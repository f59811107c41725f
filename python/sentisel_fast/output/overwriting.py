"""Keeps a command from replacing any file but our own earlier output."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..common import archive, escaping
from ..common.atomic import is_stream
from ..reading.files import STDIN, find
from .binary import MARK

# The first columns of each table that we write, with a space after each name.
_OWN_HEADERS = (
    # predict
    r"label (probabilities |p_.* p_|class_1 p_1 )",
    # top
    r"term score class (df_|documents )",
    # evaluate
    r"dataset (selection|documents|k method|method (k|fold|rank)) ",
    # find
    r"row start end left match right ",
    # contrast and themes
    r"class (phrase|theme) (documents|phrases) ",
)
# An empty JSON table, a page, or a picture whose metadata names us.
_OWN_STARTS = re.compile(
    rb"\[\]\n\Z"
    rb"|<!doctype html>\s.{0,500}content=\"default-src 'none'; style-src 'unsafe-inline'"
    rb"|(\x89PNG|<\?xml).{0,2000}sentisel_fast",
    re.DOTALL,
)
_SAMPLE_BYTES = 1 << 16
_REMEDY = "Choose another output, or pass --force to replace it."


def refuse_input(output: Path, inputs: Iterable[str | Path]) -> None:
    """``inputs`` are paths, globs, folders or ``-``."""
    if output.is_file() and any(os.path.samestat(output.stat(), x) for x in _statuses(inputs)):
        raise ValueError(f"{output} is also an input, and would be lost. {_REMEDY}")


def refuse_edited(output: Path) -> None:
    """For a file that users edit, whatever it now holds."""
    if _has_contents(output):
        raise ValueError(f"{output} exists, and may hold your edits. {_REMEDY}")


def refuse_foreign(output: Path, names: Sequence[str] = ()) -> None:
    """``names`` are the columns about to be written. A table with just those is ours too."""
    if _has_contents(output) and not _is_own(output, names):
        raise ValueError(f"{output} exists, and is not sentisel's own earlier output. {_REMEDY}")


def _has_contents(path: Path) -> bool:
    return path.is_file() and not is_stream(path) and path.stat().st_size > 0


def _statuses(inputs: Iterable[str | Path]) -> Iterator[os.stat_result]:
    for pattern in inputs:
        # A missing input is the command's to report, and `--negators a,b` names no file.
        with suppress(OSError):
            yield from (os.stat(0 if path == STDIN else path) for path in find(pattern))


def _is_own(path: Path, names: Sequence[str]) -> bool:
    with open(path, "rb") as file:
        start = file.read(_SAMPLE_BYTES)
        file.seek(max(path.stat().st_size - _SAMPLE_BYTES, 0))
        end = file.read()
    if start.startswith(b"PK"):
        return archive.is_saved(path) or end.endswith(MARK + b"table")
    if start.startswith((b"PAR1", b"%PDF")):
        return MARK in end
    if _OWN_STARTS.match(start):
        return True
    header = _header(start.decode(errors="replace"))
    if names and header == _words(",".join(map(escaping.visible, names))):
        return True
    return any(re.match(pattern, header) for pattern in _OWN_HEADERS)


def _header(text: str) -> str:
    """The names in the header of a table in any text format, or the keys of its first object."""
    line = re.sub(r"\A\\begin\{tabular\}.*\n\\toprule\n", "", text).partition("\n")[0]
    if line.startswith(("{", "[{")):
        line = " ".join(re.findall(r'[{ ]"((?:[^"\\]|\\.)*)": ', line))
    return _words(line)


def _words(line: str) -> str:
    return "".join(f"{word} " for word in re.findall(r"\w+", line.replace("\\_", "_")))
