"""From paths, globs and folders to files."""

import errno
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ..common.escaping import visible
from . import storage, urls
from .fields import FieldError

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

STDIN = "-"

_COMPRESSED = re.compile(r"(?i)\.(gz|gzip|zst|zstd|bz2|xz)$")
# Spark and Hadoop start the names of their own files with _, but so may a review's id or a class.
_HIDDEN = r"(?i)\..*|~\$.*|_(?!_label__|.*=|.*\.txt$).*|thumbs\.db|desktop\.ini"
# Only files: a folder called `license` is a class.
_LICENCE = r"(?i:(licen[cs]e|copying)(\.\w+)?)"
_NOTES = rf"(?i)dataset_(infos?|dict)\.json|.*\.py|(.*\.)?readme(\..*)?|{_LICENCE}"
_PARTITIONS = r"(?:[/\\][^/\\=]+=[^/\\]*)+(?=[/\\][^/\\]*$)"
_NO_PARTITION_VALUE = "__HIVE_DEFAULT_PARTITION__"
_DELTA_LOG = "_delta_log"


@dataclass(frozen=True)
class File:
    path: str
    """Absolute, so that a corpus means the same after a chdir and in another process."""
    named_class: str | None = None
    """The class that the name of the file or of its folder gives. Empty for `unsup`."""
    is_document: bool = False
    """Whether the whole file is one review."""
    frame: Any = field(default=None, compare=False)
    """The `frames.Frame`, if this is no file but a table in memory."""
    typed: str = field(default="", compare=False)
    """The path as the user gave it, if that differs. An absolute one may show private names."""

    @property
    def shown(self) -> str:
        """Its path in results, without a URL's secrets."""
        return urls.without_secrets(self.typed or self.path)

    @property
    def name(self) -> str:
        """Its name in messages, safe to print."""
        return "standard input" if self.path == STDIN else visible(self.shown)

    @cached_property
    def can_reopen(self) -> bool:
        """Whether it can be read more than once, which a pipe cannot."""
        if self.frame is not None:
            return bool(self.frame.can_reopen)
        return self.path != STDIN and (os.path.isfile(self.path) or not os.path.exists(self.path))

    @property
    def partitions(self) -> dict[str, str]:
        """The fields that the `key=value` folders right above the file give."""
        path = urls.decoded(self.path)
        if not (found := "=" in path and re.search(_PARTITIONS, path)):
            return {}
        from urllib.parse import unquote

        pairs = re.findall(r"([^/\\=]+)=([^/\\]*)", found[0])
        return {unquote(key): unquote(x.replace(_NO_PARTITION_VALUE, "")) for key, x in pairs}

    def size(self) -> int | None:
        return storage.size(self.path)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Puts the file's name in front of a `ValueError` that lacks it."""
        try:
            with _with_filename(self.name):
                yield
        except ValueError as error:
            if str(error).startswith(self.name):
                raise
            kind = type(error) if isinstance(error, FieldError) else ValueError
            raise kind(f"{self.name}: {error}") from error.__cause__


def suffix(path: str) -> str:
    return os.path.splitext(base_name(path))[1].lower()


def base_name(path: str) -> str:
    """The file's name without any compression's suffix."""
    return _COMPRESSED.sub("", os.path.basename(urls.decoded(path)))


def find(paths: Paths) -> dict[str, str]:
    """The files in `paths`, each once, with those of a glob or a folder in name order.

    The keys are absolute paths, and the values the same paths as the user would type them.
    """
    is_list = isinstance(paths, Iterable) and not isinstance(paths, str | bytes | Mapping)
    given: Any = paths if is_list and not hasattr(paths, "read") else [paths]
    entries = [entry for pattern in given for entry in _expand(_as_path(pattern))]
    found = {entry.path: entry.typed for entry in entries if not entry.may_be_class}
    for entry in entries:
        if entry.path not in found:
            name = visible(urls.without_secrets(entry.typed))
            message = f"{name} is taken for a licence, and is not read. To read it, name it too."
            warnings.warn(message, stacklevel=1)
    if not found:
        raise ValueError("paths is empty: pass a file, a glob or a folder.")
    return found


def _as_path(path: object) -> str:
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(
            f"paths must be a path, a glob, a URL, a list of them, or one table such as a pandas "
            f"frame. Found {type(path).__name__} in the place of a path."
        )
    return os.fsdecode(path)


class _Entry(NamedTuple):
    """A file or a folder, local or at a URL."""

    path: str
    typed: str
    is_folder: bool
    names: tuple[str, ...] = ()
    """The last parts of `path`, which the user did not spell out."""
    may_be_class: bool = False
    """Whether it is named as a licence, but lies among files of its own kind."""


def _expand(pattern: str) -> list[_Entry]:
    if pattern == STDIN:
        return [_Entry(STDIN, STDIN, False)]
    name = urls.without_secrets(pattern)
    if not (matches := _without_clutter(_matches(pattern))):
        raise FileNotFoundError(errno.ENOENT, "No such file or folder", name)
    if not (found := [file for match in matches for file in _files_in(match)]):
        raise FileNotFoundError(errno.ENOENT, "No files in this folder", name)
    return found


def _matches(pattern: str) -> list[_Entry]:
    is_url = urls.is_url(pattern) and not os.path.exists(pattern)

    def located(typed: str) -> str:
        return typed if is_url else os.path.abspath(os.path.expanduser(typed))

    if is_url:
        storage.refresh(pattern)
    start, tail = urls.split_tail(pattern) if is_url else (pattern, "")
    is_web = is_url and urls.is_web(pattern)
    wildcard = re.search(r"\*" if is_web else r"[*?\[]", start)
    # A path that exists is never a glob, whatever brackets its name holds. On the web, only reading
    # a file tells whether it exists.
    if not wildcard if is_web else pattern and storage.exists(located(pattern)):
        return [_Entry(located(pattern), pattern, storage.is_folder(located(pattern)))]
    if not wildcard:
        return []
    separators = "/" if is_url else "/" + os.sep
    cut = max(start.rfind(x, 0, wildcard.start()) for x in separators) + 1
    top = _Entry(located(start[:cut] + tail), start[:cut] + tail, True)
    if not (is_web or storage.is_folder(top.path)):
        return []
    parts = re.split(f"[{re.escape(separators)}]+", start[cut:])
    if is_web:
        from urllib.parse import unquote

        parts = list(map(unquote, parts))
    return sorted(_glob(top, parts))


def _glob(top: _Entry, parts: Sequence[str]) -> Iterator[_Entry]:
    """Unlike Python's and fsspec's globs, it never passes over a folder that cannot be listed."""
    from fnmatch import fnmatch

    if parts in ([], [""], ["**"], ["**", ""]):
        # A folder stands for all that is below it.
        yield from [top] if top.is_folder or not parts else []
    elif top.is_folder:
        children = _children(top)
        shown = [x for x in children if parts[0].startswith(".") or x.names[-1][0] != "."]
        if parts[0] == "**":
            yield from _glob(top, parts[1:])
            yield from (match for x in shown for match in _glob(x, parts))
        else:
            named = [x for x in children if x.names[-1] == parts[0]]
            for child in named or [x for x in shown if fnmatch(x.names[-1], parts[0])]:
                yield from _glob(child, parts[1:])


def _children(top: _Entry) -> list[_Entry]:
    with _with_filename(urls.without_secrets(top.typed) or os.curdir):
        listing = storage.listing(top.path)
    is_url, start = urls.is_url(top.path), os.path.join(top.typed, "")
    return [
        _Entry(path, path if is_url else start + name, is_folder, (*top.names, name))
        for name, path, is_folder in listing
    ]


def _files_in(entry: _Entry) -> Iterable[_Entry]:
    """The files in a folder or a zip, or else `entry` itself."""
    if entry.is_folder:
        children = _without_clutter(_children(entry._replace(names=())), or_all=False)
        return [file for child in children for file in _files_in(child)]
    start, tail = urls.split_tail(entry.path)
    if not start.lower().endswith(".zip"):
        return [entry]
    with _with_filename(urls.without_secrets(entry.typed)):
        names = storage.members(entry.path)
    typed = entry.typed.removesuffix(tail)
    members = [
        _Entry(f"{start}/{name}{tail}", f"{typed}/{name}{tail}", False, tuple(name.split("/")))
        for name in names
    ]
    return _without_clutter(members) or [entry]


def _without_clutter(entries: list[_Entry], or_all: bool = True) -> list[_Entry]:
    """Drops hidden files and notes. With `or_all`, they stay if nothing else matched."""
    kept, notes = list[_Entry](), list[_Entry]()
    for entry in entries:
        if _DELTA_LOG in entry.names:
            table = urls.without_secrets(entry.typed).partition(_DELTA_LOG)[0] or os.curdir
            raise ValueError(
                f"{visible(table)} is a Delta table, whose files include deleted rows. Pass it as "
                "a table, as in read(polars.scan_delta(path))."
            )
        if not any(re.fullmatch(_HIDDEN, name) for name in entry.names):
            is_note = entry.names and not entry.is_folder and re.fullmatch(_NOTES, entry.names[-1])
            (notes if is_note else kept).append(entry)
    licences = [x for x in notes if re.fullmatch(_LICENCE, x.names[-1])]
    kinds = {(folder(x.path), suffix(x.path)) for x in kept if licences and not x.is_folder}
    kept += [
        x._replace(may_be_class=True) for x in licences if (folder(x.path), suffix(x.path)) in kinds
    ]
    return kept or (entries if or_all else [])


@contextmanager
def _with_filename(name: str) -> Iterator[None]:
    """Puts `name` in an `OSError`, which would otherwise show the absolute path."""
    try:
        yield
    except OSError as error:
        if error.filename and not urls.is_url(name):
            error.filename = name
        raise


def folder(path: str) -> str:
    """Quicker than `os.path.dirname`, which matters when each review is a file."""
    return urls.decoded(path).replace(os.sep, "/").rpartition("/")[0]


def folder_name(path: str) -> str:
    return folder(path).rpartition("/")[2]
