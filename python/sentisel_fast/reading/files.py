"""From paths, globs and folders to files."""

import errno
import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from ..common.escaping import visible
from . import storage

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

STDIN = "-"

_COMPRESSED = re.compile(r"(?i)\.(gz|gzip|zst|zstd|bz2|xz)$")
# Spark and Hadoop start the names of their own files with _, but so may a review's id or a class.
_HIDDEN = re.compile(r"(?i)\..*|~\$.*|_(?!_label__|.*=|.*\.txt$).*|thumbs\.db|desktop\.ini")
# Only files: a folder called `license` is a class.
_NOTES = re.compile(
    r"(?i)dataset_(infos?|dict)\.json|.*\.py|(.*\.)?readme(\..*)?|(licen[cs]e|copying)(\.\w+)?"
)
_PARTITIONS = re.compile(r"(?:[/\\][^/\\=]+=[^/\\]*)+(?=[/\\][^/\\]*$)")
_NO_PARTITION_VALUE = "__HIVE_DEFAULT_PARTITION__"
_DELTA_LOG = "_delta_log"


@dataclass(frozen=True)
class File:
    path: str
    named_class: str | None = None
    """The class that the name of the file or of its folder gives. Empty for `unsup`."""
    is_document: bool = False
    """Whether the whole file is one review."""
    frame: Any = field(default=None, compare=False)
    """The `frames.Frame`, if this is no file but a table in memory."""

    @property
    def name(self) -> str:
        """How messages call it."""
        return "standard input" if self.path == STDIN else visible(storage.without_query(self.path))

    @cached_property
    def can_reopen(self) -> bool:
        """Whether it can be read more than once, which a pipe cannot."""
        if self.frame is not None:
            return bool(self.frame.can_reopen)
        return self.path != STDIN and (os.path.isfile(self.path) or not os.path.exists(self.path))

    @property
    def partitions(self) -> dict[str, str]:
        """The fields that the `key=value` folders right above the file give."""
        found = "=" in self.path and _PARTITIONS.search(storage.without_query(self.path))
        pairs = re.findall(r"([^/\\=]+)=([^/\\]*)", found[0] if found else "")
        return {unquote(key): unquote(x.replace(_NO_PARTITION_VALUE, "")) for key, x in pairs}

    def size(self) -> int | None:
        return storage.size(self.path)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Puts the file's name in front of a `ValueError` that lacks it."""
        try:
            yield
        except ValueError as error:
            if str(error).startswith(self.name):
                raise
            raise ValueError(f"{self.name}: {error}") from error.__cause__


def suffix(path: str) -> str:
    return os.path.splitext(plain_name(path))[1].lower()


def plain_name(path: str) -> str:
    """The file's name without any compression's suffix."""
    return _COMPRESSED.sub("", os.path.basename(storage.without_query(path)))


def find(paths: Paths) -> list[str]:
    """The files in `paths`, each once, with those of a glob or a folder in name order."""
    is_list = isinstance(paths, Iterable) and not isinstance(paths, str | bytes | Mapping)
    given: Any = paths if is_list and not hasattr(paths, "read") else [paths]
    found = [path for pattern in given for path in _expand(_as_path(pattern))]
    if not found:
        raise ValueError("paths is empty: pass a file, a glob or a folder.")
    return list(dict.fromkeys(found))


def _as_path(path: object) -> str:
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(
            f"paths must be a path, a glob, a URL, a list of them, or one table such as a pandas "
            f"frame. Found {type(path).__name__} in the place of a path."
        )
    return os.fsdecode(path)


def _expand(pattern: str) -> list[str]:
    if pattern == STDIN:
        return [STDIN]
    is_url = storage.is_url(pattern) and not os.path.exists(pattern)
    found = _without_clutter(storage.expand_url(pattern) if is_url else _glob(pattern))
    if not found:
        raise FileNotFoundError(
            errno.ENOENT, "No such file or folder", storage.without_query(pattern)
        )
    files = [file for path in found for file in _inside(path)]
    if not files:
        raise FileNotFoundError(errno.ENOENT, "No files in this folder", pattern)
    return files


def _glob(pattern: str) -> list[tuple[str, list[str]]]:
    """Each match, with the names that lead to it from the pattern's fixed part."""
    pattern = os.path.expanduser(pattern)
    # Absolute, so that a corpus means the same after a chdir and in another process. A path that
    # exists is never a glob, whatever brackets its name holds.
    if os.path.exists(pattern) or storage.is_member(pattern):
        return [(os.path.abspath(pattern), [])]
    fixed = os.path.dirname(re.split(r"[*?\[]", pattern)[0])
    matches = sorted(glob.glob(pattern, recursive=True))
    return [(os.path.abspath(x), x[len(fixed) :].strip(os.sep).split(os.sep)) for x in matches]


def _without_clutter(found: list[tuple[str, list[str]]]) -> list[str]:
    """Unless there is nothing else, as when the user asked for it."""
    for path, names in found:
        _refuse_delta(path.partition(_DELTA_LOG)[0], names)
    paths = [path for path, names in found if not _is_clutter(path, names)]
    return paths or [path for path, _ in found]


def _refuse_delta(top: str, names: Iterable[str]) -> None:
    if _DELTA_LOG in names:
        raise ValueError(
            f"{visible(top)} is a Delta table, whose files include deleted rows. Pass it as a "
            "table, as in read(polars.scan_delta(path))."
        )


def _inside(path: str) -> Iterable[str]:
    """The files in a folder or a zip, or else `path` itself."""
    if os.path.isdir(path):
        return _walk(path)
    start, query = storage.split_query(path)
    names = storage.members(path) if start.lower().endswith(".zip") else []
    members = [(f"{start}/{name}{query}", name.split("/")) for name in names]
    return _without_clutter(members) or [path]


def _is_clutter(path: str, names: Sequence[str]) -> bool:
    """`names` are the last parts of `path`, which the user did not spell out."""
    if any(map(_HIDDEN.fullmatch, names)):
        return True
    return bool(names and _NOTES.fullmatch(names[-1])) and not os.path.isdir(path)


def _walk(top: str) -> Iterator[str]:
    with os.scandir(top) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    _refuse_delta(top, (entry.name for entry in entries))
    for entry in entries:
        if not _is_clutter(entry.path, [entry.name]):
            is_file = not (entry.is_dir() or entry.name.lower().endswith(".zip"))
            yield from [entry.path] if is_file else _inside(entry.path)


def folder(path: str) -> str:
    """Quicker than `os.path.dirname`, which counts with a file for each review."""
    return path.replace(os.sep, "/").rpartition("/")[0]


def folder_name(path: str) -> str:
    return folder(path).rpartition("/")[2]
