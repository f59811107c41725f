"""Files and folders at URLs, through fsspec. No message or traceback from here holds a secret."""

import errno
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from importlib import import_module
from time import sleep
from typing import Any, TypeVar

from ..common import extras
from ..common.escaping import visible

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+]+(://|::)")
# Layers such as `simplecache::` may come first.
_WEB = r"(\w+::)*https?://"
_NEXT_LAYER = re.compile(r"::(?=\w+(://|::))")
# Pasted without escapes, a password may hold any character. Digits after the colon are a port.
_LOGIN = r"(?<=://)(?:[^/?]*|[^/?:@]+:(?!:|\d*[/?])[^@]*)@"
# Outside the web, a question mark is a wildcard unless `name=` follows it.
_QUERY = r"(?is)(https?://[^?#]*(?=[?#])|://[^?]*(?=\?[\w-]+=[^/]*(?:&|$))).*"
_LINK = r"""(?i)<a\s(?:[^>]*?\s)?href=(["'])(.*?)\1"""
_BLOCK = 256 << 10
# Seconds before each further try, if the server is busy or failing.
_PAUSES = (0.25, 0.5, 1.0)
_LONGEST_PAUSE = 10

_Result = TypeVar("_Result")


class TransferError(OSError):
    """A URL could not be read, though it may exist."""


def is_url(path: str) -> bool:
    return bool(_URL.match(path))


def is_web(path: str) -> bool:
    return bool(re.match(_WEB, path))


def split_tail(path: str) -> tuple[str, str]:
    """`path` up to the end of its last name, and what follows: a query, or further layers."""
    if "://" not in path:
        return path, ""
    layer = _NEXT_LAYER.search(path, path.index("://"))
    end = len(path.partition("?")[0]) if is_web(path) else layer.start() if layer else len(path)
    return path[:end], path[end:]


def without_secrets(path: str) -> str:
    """A URL's login and query are no part of its name."""
    if "://" not in path:
        return path
    return re.sub(_QUERY, r"\1", re.sub(_LOGIN, "", path))


def decoded(path: str) -> str:
    """With its names as people wrote them: `very good` for `very%20good`."""
    if "://" not in path:
        return path
    from urllib.parse import unquote

    start = split_tail(path)[0]
    return unquote(start) if is_web(path) else start


def forget_listings(url: str) -> None:
    """fsspec would otherwise miss the files that were added since it last looked."""
    system = _file_system(url)[0]
    while system is not None:
        system.invalidate_cache()
        system.dircache.clear()
        # A layer such as a cache holds the next.
        system = getattr(system, "fs", None)


def exists(url: str) -> bool:
    system, path = _file_system(url)
    return bool(_attempt(url, lambda: system.exists(path)))


def is_folder(url: str) -> bool:
    """To fsspec, any web page would be a folder of its links."""
    system, path = _file_system(url)
    return not is_web(url) and _attempt(url, lambda: system.isdir(path))


def listing(url: str) -> list[tuple[str, str, bool]]:
    """The name and the URL of each entry of a folder, and whether it is a folder too."""
    start, tail = split_tail(url)
    start += "/" * (not start.endswith("/"))
    if is_web(url):
        return list(_links(start, tail))
    system, path = _file_system(url)
    entries = _attempt(url, lambda: system.ls(path, detail=True))
    # An object store may list the folder itself.
    kinds = {x["name"].strip("/"): x["type"] for x in entries}
    kinds.pop(path.strip("/"), None)
    names = ((inner.rpartition("/")[2], kind) for inner, kind in kinds.items())
    return [(name, start + name + tail, kind == "directory") for name, kind in names]


def _links(folder: str, query: str) -> Iterator[tuple[str, str, bool]]:
    """The entries that a folder's page links to. It also links to its parent and to itself."""
    from html import unescape
    from urllib.parse import unquote, urljoin, urlsplit

    page = b"".join(blocks(folder + query)).decode(errors="replace")
    base = urlsplit(re.sub(r"^(\w+::)*", "", folder))
    depth, found = base.path.count("/"), {}
    for _, link in re.findall(_LINK, page):
        target = urlsplit(urljoin(base.geturl(), unescape(link)))
        name, *deeper = target.path.split("/")[depth:] or [""]
        is_below = unquote(target.path).startswith(unquote(base.path))
        if name and is_below and target.hostname == base.hostname:
            own_query = f"?{target.query}" if target.query else query
            found[unquote(name)] = folder + name + own_query, bool(deeper)
    return ((name, *entry) for name, entry in found.items())


def size(url: str) -> int | None:
    system, path = _file_system(url)
    stated: int | None = _attempt(url, lambda: system.info(path).get("size"))
    return stated


def blocks(url: str) -> Iterator[bytes]:
    """The bytes from start to end, which needs no server that can seek."""
    system, path = _file_system(url)
    stated = size(url)
    # Without a size, fsspec would ask the server for it again.
    streaming = {"block_size": 0, "size": stated or 1} if url.startswith("http") else {}
    with closing(_attempt(url, lambda: system.open(path, "rb", **streaming))) as file:
        body, received = file, 0
        if streaming and file.r.headers.get("Content-Encoding", "identity") != "identity":
            import gzip

            # aiohttp's own decoding takes data that is cut short for whole.
            body, stated = gzip.GzipFile(fileobj=file), None
        while block := _attempt(url, lambda: body.read(_BLOCK), pauses=()):
            received += len(block)
            yield block
    if received < (stated or 0):
        raise _failure(url, f"it broke off after {received:,} of {stated:,} bytes")


def _attempt(url: str, step: Callable[[], _Result], pauses: tuple[float, ...] = _PAUSES) -> _Result:
    """Runs `step`, with retries. Its error is never chained, since it may quote a secret."""
    try:
        return step()
    except Exception as error:
        failure, is_temporary, asked_pause = _diagnosis(url, error)
    if not (is_temporary and pauses):
        raise failure
    sleep(min(max(pauses[0], asked_pause), _LONGEST_PAUSE))
    return _attempt(url, step, pauses[1:])


def _diagnosis(url: str, error: BaseException) -> tuple[OSError, bool, int]:
    """Our own error, whether another try may succeed, and the seconds that the server asks for."""
    from http.client import responses

    # fsspec calls any failed request a missing file.
    while isinstance(error, FileNotFoundError) and error.__cause__ and "http" in url:
        error = error.__cause__
    name, status = visible(without_secrets(url)), getattr(error, "status", None)
    if isinstance(error, FileNotFoundError) or status == 404:
        return FileNotFoundError(errno.ENOENT, "No such file or folder", name), False, 0
    if isinstance(status, int) and status >= 400:
        asked = (getattr(error, "headers", None) or {}).get("Retry-After", "")
        failure = _failure(url, f"the server answered {status} {responses.get(status, '')}".strip())
        return failure, status == 429 or status >= 500, int(asked) if asked.isdecimal() else 0
    # Too many redirects have the status 0, and only the error's name says so.
    message = "" if status == 0 else str(error)
    why = re.sub(r"\w+://[^\s'\"]+", lambda found: without_secrets(found[0]), message)
    return _failure(url, visible(why) or type(error).__name__), False, 0


def _failure(url: str, why: str) -> OSError:
    return TransferError(f"{visible(without_secrets(url))}: the transfer failed: {why}")


def _file_system(url: str) -> tuple[Any, str]:
    """The file system of `url`, and the path within it."""
    web = re.search(r"(?:^|::)(https?)://", url)
    with extras.needed("url", "Reading URLs"):
        fsspec = import_module("fsspec")
        options = _web_options(is_layered=bool(web.start())) if web else {}
    if web:
        url = url[: web.start(1)] + _as_sent(url[web.start(1) :])
        options = {web[1]: options} if web.start() else options
    # An unknown protocol, or one that lacks its package, is no failed transfer.
    fsspec.get_filesystem_class(url.partition(":")[0])
    system, path = _attempt(url, lambda: fsspec.url_to_fs(url, **options))
    return system, path


def _web_options(is_layered: bool) -> dict[str, Any]:
    """Our defaults, under what the user has set in fsspec's own configuration."""
    configured = import_module("fsspec.config").conf
    own = configured.get("http", {}) | configured.get("https", {})
    client = {
        # By default a whole transfer may take five minutes. Here only a silence may not.
        "timeout": import_module("aiohttp").ClientTimeout(sock_connect=30, sock_read=300),
        # Follows http_proxy and the like.
        "trust_env": True,
        # A signature covers the query exactly as it was written.
        "requote_redirect_url": False,
        "auto_decompress": False,
    } | own.get("client_kwargs", {})
    # A layer such as a cache would store a compressed body as the file.
    accepted = {"Accept-Encoding": "identity" if is_layered else "gzip"}
    client["headers"] = accepted | dict(client.get("headers", {}))
    return {**own, "encoded": True, "client_kwargs": client}


def _as_sent(url: str) -> str:
    """With escapes for what a request cannot hold, such as spaces. Existing escapes stay."""
    from urllib.parse import quote

    origin, rest = re.split(r"(?<=[^/:])(?=[/?]|$)", url.partition("#")[0], maxsplit=1)
    if not origin.isascii():
        origin = str(import_module("yarl").URL(origin))
    return origin + re.sub(r"%(?![0-9a-fA-F]{2})", "%25", quote(rest, "%/?:@!$&'()*+,;=[]"))
