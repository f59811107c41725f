"""URLs and archives."""

import bz2
import functools
import gzip
import io
import json
import lzma
import os
import pickle
import zipfile
from http.server import SimpleHTTPRequestHandler

import fsspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import SAMPLE, run
from loopback import serving
from numbered_reviews import COLUMNS, ROWS

import sentisel_fast as sf
from sentisel_fast.corpus import file_set

JSONL = "".join(json.dumps({"text": x, "stars": y}) + "\n" for x, y in ROWS).encode()


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return packed.getvalue()


def parquet():
    pq.write_table(pa.table(COLUMNS), packed := io.BytesIO())
    return packed.getvalue()


PACKED = {
    "a.jsonl": lambda: JSONL,
    "a.jsonl.gz": lambda: gzip.compress(JSONL, 1) + bytes(100_000),
    "a.jsonl.bz2": lambda: bz2.compress(JSONL, 1),
    "a.jsonl.xz": lambda: lzma.compress(JSONL, preset=0),
    "a.zip": lambda: zipped({"x/a.jsonl": JSONL, "README.md": "Hi", "__MACOSX/x/._a.jsonl": "?"}),
    "a.parquet": parquet,
    "parquet.zip": lambda: zipped({"a.parquet": parquet()}),
}
for name, make in PACKED.items():
    PACKED[name] = functools.cache(make)


class Handler(SimpleHTTPRequestHandler):
    """Breaks off halfway through a file whose name starts with `cut`."""

    def copyfile(self, source, output):
        contents = source.read()
        is_cut = self.path.startswith("/cut")
        output.write(
            contents[: contents.index(b"\n", len(contents) // 2) + 1] if is_cut else contents
        )

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    with serving(functools.partial(Handler, directory=tmp_path)) as served:
        yield served.url


@pytest.fixture
def memory():
    system = fsspec.filesystem("memory")
    yield system
    system.rm("/reviews", recursive=True)


@pytest.mark.parametrize("name", PACKED)
def test_each_packing_reads_from_a_file_and_from_urls(tmp_path, server, memory, name):
    (tmp_path / name).write_bytes(PACKED[name]())
    memory.pipe(f"/reviews/{name}", PACKED[name]())
    for place in tmp_path, f"{server}/{name}", f"{server}/{name}?key=1", "memory://reviews":
        assert list(sf.read(place)) == ROWS


def test_a_zip_may_hold_a_folder_for_each_class(tmp_path):
    members = {f"reviews/{label}/{n}.txt": "Fine" for label in ("neg", "pos") for n in range(2)}
    (tmp_path / "a.zip").write_bytes(zipped(members))
    assert [label for _, label in sf.read(tmp_path / "a.zip")] == ["neg", "neg", "pos", "pos"]
    assert list(sf.read(tmp_path / "a.zip/reviews/pos/0.txt", format="folders")) == [
        ("Fine", "pos")
    ]


def test_a_zip_at_a_url_is_fetched_anew_by_each_read(memory):
    for text in "old", "new":
        memory.pipe("/reviews/a.zip", zipped({"a.csv": f"text,label\n{text},1\n"}))
        assert list(sf.read("memory://reviews/a.zip")) == [(text, 1)]


def test_no_result_shows_the_secrets_of_a_url(tmp_path, server):
    (tmp_path / "a.jsonl").write_bytes(SAMPLE.read_bytes())
    url = f"{server.replace('//', '//secret@')}/a.jsonl?key=secret"
    assert set(sf.find(sf.read(url), "great")["file"]) == {f"{server}/a.jsonl"}
    done = run("evaluate", url, f"{url}2", "--separate", "-k", 5, "--cv", 2, "--table", "datasets")
    assert f"{server}/a.jsonl (2)" in done.stdout
    assert "secret" not in done.stdout + done.stderr


def test_globs_of_urls_split_and_pickle(tmp_path, server, memory):
    for name in "a.jsonl", "b.jsonl", "_temporary/c.jsonl":
        memory.pipe(f"/reviews/{name}", JSONL)
    for name in "a.jsonl", "b.jsonl", "c.txt":
        (tmp_path / name).write_bytes(JSONL)
    for pattern in "memory://reviews/**/*.jsonl", f"{server}/*.jsonl":
        corpus = sf.read(pattern).where("stars > 0").relabel({"low": [1]}, rest="high")
        parts = pickle.loads(pickle.dumps(file_set(corpus).split(2, 1 << 30)))
        assert [sf.count(sf.Corpus(part)).n_docs.tolist() for part in parts] == [[12_000, 4000]] * 2


def test_dask_workers_read_urls(tmp_path, server):
    distributed = pytest.importorskip("distributed")
    for name in "a.jsonl", "b.jsonl":
        (tmp_path / name).write_bytes(JSONL)
    corpus = sf.read(f"{server}/*.jsonl", dedupe=True)
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "protocol": "tcp",
        "processes": False,
    }
    with distributed.Client(n_workers=2, threads_per_worker=1, **local) as client:
        counts = sf.distributed.count(corpus.where("stars > 2"), client=client)
        assert counts == sf.count(*zip(*(row for row in ROWS if row[1] > 2), strict=True))
        with pytest.raises(ValueError, match="field 'city'"):
            sf.distributed.count(corpus.where("city = Bath"), client=client)


@pytest.mark.parametrize("on_error", ["raise", "skip"])
def test_a_transfer_that_breaks_off_is_an_error(tmp_path, server, on_error):
    (tmp_path / "cut.jsonl").write_bytes(JSONL)
    with pytest.raises(OSError, match=r"cut\.jsonl: the transfer failed") as caught:
        sf.count(sf.read(f"{server}/cut.jsonl?key=secret", on_error=on_error))
    assert "secret" not in str(caught.value)
    with pytest.raises(FileNotFoundError, match=r"none\.jsonl"):
        sf.count(sf.read(f"{server}/none.jsonl"))


def test_partition_folders_are_fields_and_sparks_own_files_are_not_read(tmp_path):
    frame = pd.DataFrame({"text": ["a", "b", "c"], "score": 0.5, "label": ["x y", "z", None]})
    frame.to_parquet(tmp_path, partition_cols=["label"])
    for name in "_SUCCESS", "_committed_1", "_temporary/0/part.parquet":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(parquet())
    for paths in tmp_path, tmp_path / "**/*.parquet":
        assert list(sf.read(paths).dropna()) == [("a", "x y"), ("b", "z")]
    assert list(sf.read(tmp_path).where("label = z")) == [("b", "z")]
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(ValueError, match="Delta table"):
        sf.read(tmp_path)


def test_a_long_zstd_window_is_read(tmp_path):
    # A frame that asks for a window of 2 GiB, and has one stored block.
    contents = b"text,label\nfine,1\n"
    block = (len(contents) << 3 | 1).to_bytes(3, "little")
    (tmp_path / "a.csv.zst").write_bytes(
        b"\x28\xb5\x2f\xfd\0" + bytes([21 << 3]) + block + contents
    )
    assert list(sf.read(tmp_path)) == [("fine", 1)]


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_a_file_that_is_replaced_during_a_pass_is_an_error(tmp_path, name):
    frame, path = pd.DataFrame({"text": ["fine"], "label": ["pos"]}), tmp_path / name
    save = "to_csv" if name == "a.csv" else "to_parquet"
    getattr(frame, save)(path)
    reading = file_set(sf.read(path)).open()
    getattr(frame[["label", "text"]], save)(path)
    os.utime(path, (0, 0))
    with pytest.raises(ValueError, match="changed while"):
        list(reading.chunks())
