"""From paths, globs and folders to files."""

import errno
import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ..common.escaping import visible

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

STDIN = "-"

_COMPRESSED = re.compile(r"\.(gz|gzip|zst|zstd)$")
_NOT_REVIEWS = re.compile(
    r"\..*|~\$.*|__macosx|_success|_(common_)?metadata|thumbs\.db|desktop\.ini"
    r"|dataset_(infos?|dict)\.json|.*\.py|(.*\.)?readme(\..*)?|(licen[cs]e|copying)(\.\w+)?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class File:
    path: str
    named_class: str | None = None
    """The class that the name of the file or of its folder gives."""
    is_document: bool = False
    """Whether the whole file is one review."""

    @property
    def name(self) -> str:
        """How messages call it."""
        return "standard input" if self.path == STDIN else visible(self.path)

    @property
    def is_regular(self) -> bool:
        """Whether it can be read more than once, which a pipe cannot."""
        return self.path != STDIN and (os.path.isfile(self.path) or not os.path.exists(self.path))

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
    return os.path.splitext(plain_name(path))[1]


def plain_name(path: str) -> str:
    """In lower case, and without any compression's suffix."""
    return _COMPRESSED.sub("", os.path.basename(path).lower())


def find(paths: Paths) -> list[str]:
    """The files in `paths`, each once, with those of a glob or a folder in name order."""
    given = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
    if not isinstance(given, Iterable) or hasattr(given, "read"):
        raise TypeError(
            f"paths must be a path, a glob or a list of them, not {type(paths).__name__}."
        )
    found = [path for pattern in given for path in _expand(os.fsdecode(pattern))]
    if not found:
        raise ValueError("paths is empty: pass a file, a glob or a folder.")
    return list(dict.fromkeys(found))


def _expand(pattern: str) -> list[str]:
    if pattern == STDIN:
        return [STDIN]
    pattern = os.path.expanduser(pattern)
    # A path that exists is never a glob, whatever brackets its name holds.
    matches = [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True))
    if not matches:
        raise FileNotFoundError(errno.ENOENT, "No such file or folder", pattern)
    matches = [match for match in matches if _holds_reviews(os.path.basename(match))] or matches
    # Absolute, so that a corpus means the same after a chdir and in another process.
    paths = map(os.path.abspath, matches)
    files = [file for path in paths for file in (_walk(path) if os.path.isdir(path) else [path])]
    if not files:
        raise FileNotFoundError(errno.ENOENT, "No files in this folder", pattern)
    return files


def _holds_reviews(name: str) -> bool:
    return not _NOT_REVIEWS.fullmatch(name)


def _walk(top: str) -> Iterator[str]:
    with os.scandir(top) as listing:
        entries = sorted((e for e in listing if _holds_reviews(e.name)), key=lambda e: e.name)
    for entry in entries:
        if entry.is_dir():
            yield from _walk(entry.path)
        else:
            yield entry.path


def folder(path: str) -> str:
    """Quicker than `os.path.dirname`, which counts with a file for each review."""
    return path.rpartition(os.sep)[0]


def folder_name(path: str) -> str:
    return folder(path).rpartition(os.sep)[2]
