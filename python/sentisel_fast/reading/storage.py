"""Bytes that are not simply a local file's: URLs, the members of a zip, bzip2 and xz.

A member's path is that of its zip with the member's name after it, as if the zip were a folder.
"""

import errno
import functools
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import IO, TYPE_CHECKING, Any

from ..common import extras
from ..common.escaping import visible

if TYPE_CHECKING:
    import zipfile

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+]+(://|::)")
_URL_IN_TEXT = re.compile(r"https?://[^\s'\"]+")
_MEMBER = re.compile(r"(?is)(.*?\.zip)/(.+)")
_CODECS = {".bz2": "bz2", ".xz": "lzma"}
_MAY_BE_PACKED = re.compile(r"(?i)\.zip/|\.(bz2|xz)$")
_BLOCK = 256 << 10


def is_url(path: str) -> bool:
    return bool(_URL.match(path))


def _is_web(path: str) -> bool:
    return path.startswith(("http://", "https://"))


def split_query(path: str) -> tuple[str, str]:
    start, mark, query = path.partition("?") if _is_web(path) else (path, "", "")
    return start, mark + query


def without_query(path: str) -> str:
    """A URL's query and login are no part of its name, and may be secret."""
    return re.sub(r"(?<=://)[^/]*@", "", split_query(path)[0]) if "://" in path else path


def is_plain(path: str) -> bool:
    """Whether the Rust reader can open `path` by itself."""
    if is_url(path):
        return False
    return not (_MAY_BE_PACKED.search(path) and (_codec(path) or _split_member(path)))


def is_member(path: str) -> bool:
    member = _split_member(path)
    return member is not None and os.path.isfile(member[0]) and member[1] in members(member[0])


def expand_url(pattern: str) -> list[tuple[str, list[str]]]:
    """Each file that `pattern` matches, with the names that lead to it from the fixed part."""
    # Unlike a local zip, one at a URL cannot be asked whether it has changed.
    _open_zip.cache_clear()
    system, path = _file_system(pattern)
    is_web = _is_web(pattern)
    glob = re.search(r"\*" if is_web else r"[*?\[]", split_query(path)[0])
    # To fsspec, any web page is a folder of its links.
    if not glob and is_web:
        return [(pattern, [])]
    with _transfer(pattern):
        matches = sorted(system.glob(path)) if glob else [path]
        files = (
            matches if is_web else [file for top in matches for file in sorted(system.find(top))]
        )
    fixed = path[: glob.start()].rpartition("/")[0] if glob else path
    prefix, chain = "".join(pattern.partition("::")[1:]), system.unstrip_protocol
    return [(chain(file) + prefix, file[len(fixed) :].split("/")[1:]) for file in files]


def members(path: str) -> list[str]:
    """The names of the files in the zip at `path`, or none if it is no zip."""
    import zipfile

    try:
        return sorted(name for name in _zip(path).namelist() if not name.endswith("/"))
    except zipfile.BadZipFile:
        return []


def size(path: str) -> int | None:
    """The number of bytes that `blocks` gives, if that is known beforehand."""
    if is_plain(path):
        return os.path.getsize(path)
    if _codec(path):
        return None
    if member := _split_member(path):
        return _zip(member[0]).getinfo(member[1]).file_size
    system, inner = _file_system(path)
    with _transfer(path):
        stated: int | None = system.size(inner)
    return stated


def blocks(path: str) -> Iterator[bytes]:
    """Opens `path` only when the first block is asked for."""
    with ExitStack() as stack:
        if member := _split_member(path):
            stack.enter_context(_unpacking(path))
            file: IO[bytes] = stack.enter_context(_zip(member[0]).open(member[1]))
        else:
            file = stack.enter_context(_open(path))
        if codec := _codec(path):
            stack.enter_context(_unpacking(path))
            file = stack.enter_context(import_module(codec).open(file))
        yield from iter(functools.partial(file.read, _BLOCK), b"")


def _open(path: str) -> Any:
    return _Download(path) if is_url(path) else open(path, "rb")


class _Download:
    """A URL's bytes from start to end, which needs no server that can seek."""

    def __init__(self, url: str) -> None:
        system, path = _file_system(url)
        streaming = {"block_size": 0} if _is_web(url) else {}
        self._url, self._received = url, 0
        with _transfer(url):
            self._file = system.open(path, "rb", **streaming)

    def __enter__(self) -> "_Download":
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def read(self, most: int = _BLOCK) -> bytes:
        with _transfer(self._url):
            block: bytes = self._file.read(most)
            self._received += len(block)
            if not block and self._received < (stated := getattr(self._file, "size", 0) or 0):
                raise OSError(f"it broke off after {self._received:,} of {stated:,} bytes")
        return block


class _TransferError(OSError):
    pass


@contextmanager
def _transfer(url: str) -> Iterator[None]:
    """Each file system raises errors of its own."""
    name = visible(without_query(url))
    try:
        yield
    except FileNotFoundError as error:
        raise FileNotFoundError(errno.ENOENT, "No such file, or no answer", name) from error
    except Exception as error:
        why = visible(_URL_IN_TEXT.sub(lambda _: name, str(error))) or type(error).__name__
        raise _TransferError(f"{name}: the transfer failed: {why}") from error


@contextmanager
def _unpacking(path: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, _TransferError | MemoryError) or getattr(error, "errno", None):
            raise
        raise ValueError(
            f"{visible(without_query(path))}: the compressed data is damaged, cut short or locked "
            f"({visible(str(error))}). Download or compress the file again."
        ) from error


def _file_system(url: str) -> tuple[Any, str]:
    with extras.needed("url", "Reading URLs"):
        fsspec = import_module("fsspec")
        options = {}
        if _is_web(url):
            # By default a whole transfer may take five minutes. Here only a silence may not.
            timeout = import_module("aiohttp").ClientTimeout(sock_connect=30, sock_read=300)
            options = {"client_kwargs": {"timeout": timeout}}
    system, path = fsspec.url_to_fs(url, **options)
    return system, path


def _codec(path: str) -> str | None:
    return _CODECS.get(os.path.splitext(without_query(path))[1].lower())


def _split_member(path: str) -> tuple[str, str] | None:
    path, query = split_query(path)
    match = _MEMBER.fullmatch(path)
    return (match[1] + query, match[2]) if match and not os.path.isdir(match[1]) else None


def _zip(path: str) -> "zipfile.ZipFile":
    status = None if is_url(path) else os.stat(path)
    return _open_zip(path, status and (status.st_size, status.st_mtime_ns), os.getpid())


@functools.lru_cache(maxsize=4)
def _open_zip(path: str, version: object, process: int) -> "zipfile.ZipFile":
    """Kept open, since reading its list of members again for each would take quadratic time."""
    import shutil
    import tempfile
    import zipfile

    if not is_url(path):
        return zipfile.ZipFile(path)
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    with _Download(path) as download:
        shutil.copyfileobj(download, copy)
    return zipfile.ZipFile(copy)
