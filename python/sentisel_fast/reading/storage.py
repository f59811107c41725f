"""The folders and the bytes of a path, be it local, a URL or a member of a zip.

A member's path is that of its zip with the member's name after it, as if the zip were a folder.
"""

import errno
import functools
import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..common.escaping import visible
from . import urls

if TYPE_CHECKING:
    import zipfile

_MEMBER = r"(?is)(.*?\.zip)[/\\](.+)"
_MAY_BE_MEMBER = re.compile(r"(?i)\.zip[/\\]")
_BLOCK = 256 << 10


def is_plain(path: str) -> bool:
    """Whether the Rust reader can open `path` by itself."""
    return not (urls.is_url(path) or _split_member(path))


def refresh(url: str) -> None:
    """Forgets what earlier reads saw. Unlike a local file, a URL does not tell of a change."""
    _open_zip.cache_clear()
    urls.forget_listings(url)


def exists(path: str) -> bool:
    """A member of a zip at a URL is assumed to exist, since checking would download the zip."""
    member = _split_member(path)
    if urls.is_url(path):
        return urls.exists(member[0] if member else path)
    if member and os.path.isfile(member[0]):
        return bool(members(member[0]) and _entry(*member))
    return os.path.exists(path)


def is_folder(path: str) -> bool:
    return urls.is_folder(path) if urls.is_url(path) else os.path.isdir(path)


def listing(folder: str) -> list[tuple[str, str, bool]]:
    """In name order, the name and the path of each entry, and whether it is a folder too."""
    if urls.is_url(folder):
        return sorted(urls.listing(folder))
    with os.scandir(folder) as entries:
        return sorted((entry.name, entry.path, entry.is_dir()) for entry in entries)


def members(path: str) -> list[str]:
    """The names of the files in the zip at `path`, or none if it is no zip."""
    import zipfile

    try:
        return sorted(name for name in _zip(path).namelist() if not name.endswith("/"))
    except zipfile.BadZipFile:
        return []


def size(path: str) -> int | None:
    """The number of bytes that `blocks` gives, if that is known beforehand."""
    if member := _split_member(path):
        entry = _entry(*member)
        return entry.file_size if entry else None
    return urls.size(path) if urls.is_url(path) else os.path.getsize(path)


def blocks(path: str, name: str) -> Iterator[bytes]:
    """The bytes of a URL or a zip member, opened on first use. Errors call it `name`."""
    member = _split_member(path)
    if not member:
        yield from urls.blocks(path)
        return
    try:
        if not (entry := _entry(*member)):
            raise FileNotFoundError(errno.ENOENT, "No such file in the zip")
        with _zip(member[0]).open(entry) as file:
            yield from iter(functools.partial(file.read, _BLOCK), b"")
    except MemoryError:
        raise
    except Exception as error:
        # zipfile passes on whatever each decompressor raises.
        if isinstance(error, OSError) and error.errno:
            raise OSError(error.errno, error.strerror, name) from None
        if isinstance(error, urls.TransferError):
            raise
        raise ValueError(
            f"{name}: the compressed data is damaged, cut short or locked "
            f"({visible(str(error))}). Download or compress the file again."
        ) from error


def _split_member(path: str) -> tuple[str, str] | None:
    if not _MAY_BE_MEMBER.search(path):
        return None
    start, tail = urls.split_tail(path)
    match = re.fullmatch(_MEMBER, start)
    return (match[1] + tail, match[2]) if match and not os.path.isdir(match[1]) else None


def _entry(path: str, member: str) -> "zipfile.ZipInfo | None":
    """Windows turns the slashes of a member's name into backslashes."""
    entries = _zip(path).NameToInfo
    return entries.get(member) or entries.get(member.replace("\\", "/"))


def _zip(path: str) -> "zipfile.ZipFile":
    status = None if urls.is_url(path) else os.stat(path)
    return _open_zip(path, status and (status.st_size, status.st_mtime_ns), os.getpid())


@functools.lru_cache(maxsize=4)
def _open_zip(path: str, version: object, process: int) -> "zipfile.ZipFile":
    """Cached, since listing the zip for each member would take quadratic time.

    `version` and `process` are only keys of the cache: a change or a fork opens the zip again.
    """
    import tempfile
    import zipfile

    if not urls.is_url(path):
        return zipfile.ZipFile(path)
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    copy.writelines(urls.blocks(path))
    return zipfile.ZipFile(copy)
