"""URLs, against servers on the loopback interface and file systems in memory."""

import gzip
import json
import traceback
from http.server import BaseHTTPRequestHandler

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem
from loopback import serving

import sentisel_fast as sf
from sentisel_fast.reading import urls

ROWS = [(f"review number {n}", n % 2) for n in range(2000)]
BODY = "".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in ROWS).encode()
HALF = BODY[: BODY.index(b"\n", len(BODY) // 2) + 1]


class Handler(BaseHTTPRequestHandler):
    """Answers from `server.pages`: a body, or a function that gives status, headers and body."""

    def do_GET(self):
        self.server.requests.append(self)
        page = self.server.pages.get(self.path, lambda _: (404, {}, b""))
        status, headers, body = page(self) if callable(page) else (200, None, page)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} if headers is None else headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    for name in "http_proxy", "HTTP_PROXY", "no_proxy", "NO_PROXY":
        monkeypatch.delenv(name, raising=False)
    with serving(Handler) as served:
        served.pages, served.requests, served.pauses = {}, [], []
        monkeypatch.setattr(urls, "sleep", served.pauses.append)
        yield served


def index(*links):
    links = ["?C=N;O=D", "../", "/", "#top", "http://elsewhere.invalid/d/x.txt", *links]
    return "".join(f'<a class="x" href="{link}">link</a>' for link in links).encode()


class Bucket(MemoryFileSystem):
    """Remembers its listings, as S3's file system does."""

    protocol = "bucket"

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(path.removeprefix("bucket://"))

    def ls(self, path, detail=True, **options):
        if path not in self.dircache:
            self.dircache[path] = super().ls(path, detail=True, **options)
        return self.dircache[path]


@pytest.fixture
def bucket():
    fsspec.register_implementation("bucket", Bucket, clobber=True)
    yield (system := fsspec.filesystem("bucket"))
    MemoryFileSystem().rm("/b", recursive=True)
    system.dircache.clear()


@pytest.mark.parametrize("pattern", ["bucket://b/*.jsonl", "bucket://b", "simplecache::bucket://b"])
def test_each_read_lists_the_files_anew(bucket, pattern):
    for count in 1, 2:
        bucket.pipe(f"/b/{count}.jsonl", BODY)
        assert list(sf.read(pattern)) == ROWS * count


def test_a_name_with_brackets_is_itself_if_it_exists(bucket):
    bucket.pipe("/b/r1.jsonl", HALF)
    assert len(list(sf.read("bucket://b/r[1].jsonl"))) == HALF.count(b"\n")
    bucket.pipe("/b/r[1].jsonl", BODY)
    assert list(sf.read("bucket://b/r[1].jsonl")) == ROWS


def test_a_glob_follows_the_pages_of_folders_and_decodes_their_names(server):
    server.pages["/d/"] = index("very%20good/", "/d/bad/")
    for folder in "very%20good", "bad":
        server.pages[f"/d/{folder}/"] = index("1.txt", "./2.txt")
        server.pages |= {f"/d/{folder}/{n}.txt": b"Some words" for n in (1, 2)}
    for pattern in "*/*", "**/*.txt", "*":
        labels = [label for _, label in sf.read(f"{server.url}/d/{pattern}")]
        assert labels == ["bad", "bad", "very good", "very good"]


@pytest.mark.parametrize("status", [403, 404, 500])
def test_a_folder_that_cannot_be_listed_is_an_error(server, status):
    server.pages = {"/": index("a/", "b/"), "/a/": index("x.jsonl"), "/a/x.jsonl": BODY}
    server.pages["/b/"] = lambda _: (status, None, b"")
    with pytest.raises(OSError, match="/b/"):
        sf.read(f"{server.url}/*/*.jsonl")


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz"])
def test_a_compressed_transfer_is_read_whole_or_not_at_all(server, name):
    packed = gzip.compress(BODY)
    server.pages[f"/{name}"] = lambda _: (200, {"Content-Encoding": "gzip"}, packed)
    assert list(sf.read(f"{server.url}/{name}")) == ROWS
    packed = packed[: len(packed) // 2]
    with pytest.raises(OSError, match="the transfer failed"):
        sf.count(sf.read(f"{server.url}/{name}", on_error="skip"))


@pytest.mark.parametrize("layer", ["", "simplecache::"])
def test_a_body_shorter_than_its_head_stated_is_an_error(server, layer):
    server.pages["/a.jsonl"] = lambda request: (
        (200, None, BODY) if request.command == "HEAD" else (200, {}, HALF)
    )
    with pytest.raises(OSError, match="broke off"):
        sf.count(sf.read(f"{layer}{server.url}/a.jsonl"))


@pytest.mark.parametrize("layer", ["", "simplecache::"])
@pytest.mark.parametrize("status", [401, 403, 404, 429, 500, 503, "no answer"])
def test_an_error_names_the_status_and_no_secret(server, layer, status):
    secret = "hunter" + "2"
    server.pages[f"/a.csv?sig={secret}"] = lambda _: (int(status), None, b"")
    url = f"{layer}{server.url.replace('//', f'//me:{secret}@')}/a.csv?sig={secret}"
    message = {404: "No such file", "no answer": "transfer failed"}.get(
        status, f"answered {status}"
    )
    with pytest.raises(OSError, match=message) as caught:
        list(sf.read(url))
    assert secret not in "".join(traceback.format_exception(caught.value))
    assert caught.value.__context__ is None
    assert len(server.pauses) == (3 if status in (429, 500, 503) else 0)


def test_endless_redirects_are_named(server):
    server.pages["/a.csv"] = lambda _: (302, {"Location": "/a.csv"}, b"")
    with pytest.raises(OSError, match="TooManyRedirects"):
        list(sf.read(f"{server.url}/a.csv"))


def test_a_busy_server_is_asked_again_when_it_says(server):
    busy = [(429, {"Retry-After": 2, "Content-Length": 0}, b"")] * 3
    server.pages["/a.jsonl"] = lambda _: busy.pop() if busy else (200, None, BODY)
    assert list(sf.read(f"{server.url}/a.jsonl")) == ROWS
    assert server.pauses == [2]


@pytest.mark.parametrize("layer", ["", "simplecache::"])
def test_a_signed_query_is_sent_as_written_also_after_a_redirect(server, layer):
    signed = "/b%2Fc.jsonl?key=x%2Fy%3D%7e"
    server.pages = {
        signed: BODY,
        "/%C3%A9%20a.jsonl?k=%2F": lambda _: (302, {"Location": signed}, b""),
    }
    corpus = sf.read(f"{layer}{server.url}/é a.jsonl?k=%2F")
    assert list(corpus) == ROWS
    assert "%2F" not in repr(corpus)


def test_the_proxy_of_the_environment_is_used(server, monkeypatch):
    """The server is its own proxy, and answers only to a proxy's form of request."""
    monkeypatch.setenv("http_proxy", server.url)
    server.pages[f"{server.url}/a.jsonl"] = BODY
    assert list(sf.read(f"{server.url}/a.jsonl")) == ROWS


@pytest.mark.parametrize(
    "settings", [{"headers": {"X-Key": "1"}}, {"client_kwargs": {"headers": {"X-Key": "1"}}}]
)
def test_the_settings_of_fsspec_are_followed(server, monkeypatch, settings):
    monkeypatch.setitem(fsspec.config.conf, "http", settings)
    server.pages["/a.jsonl"] = BODY
    assert list(sf.read(f"{server.url}/a.jsonl")) == ROWS
    assert {request.headers["X-Key"] for request in server.requests} == {"1"}
