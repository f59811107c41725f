"""From a file to the DF and TF of words, under the `sklearn` preset, in every format."""

import multiprocessing
import re
import subprocess
import sys
from collections import Counter, defaultdict

import corpora
import formats
import peers
import pytest
from conftest import OURS

import sentisel_fast as sf
from sentisel_fast import _core
from sentisel_fast.reading.streams import blocks

CORPORA = ["hotels", "korean"]
SUFFIXES = ["jsonl", "csv", "parquet", "tsv", "json", "snap", "review", "ft", "jsonl.zst"]


def write_all(name, folder):
    texts, labels = corpora.load(name)
    formats.write(folder, texts, labels, slow_formats=False)
    (folder / "megabytes").write_text(str(corpora.size(texts)))


@pytest.fixture(scope="session")
def written(request):
    """A corpus's folder of files, kept in pytest's cache, and its megabytes of text."""

    def written(name):
        corpora.data_folder()
        folder = request.config.cache.mkdir(f"read-{name}")
        if not (folder / "megabytes").exists():
            # In a child, or every contender would inherit the memory that writing took.
            child = multiprocessing.get_context("fork").Process(
                target=write_all, args=(name, folder)
            )
            child.start()
            child.join()
        return folder, float((folder / "megabytes").read_text())

    return written


def ours(paths, **options):
    counts = sf.count(sf.read(paths, **options), analyzer="sklearn")
    return counts.df, counts.tf


def polars(paths):
    import polars as pl

    scan = {"csv": pl.scan_csv, "parquet": pl.scan_parquet}.get(paths[0].suffix[1:], pl.scan_ndjson)
    return peers.polars_counts(scan(paths).rename({"rating": "label"}), 1)


def duckdb(paths):
    import duckdb

    scan = {"csv": "read_csv", "parquet": "read_parquet"}.get(paths[0].suffix[1:], "read_ndjson")
    return peers.duckdb_counts(duckdb.connect(), peers.duckdb_files(scan, paths), 1)


def python_snap(paths):
    words = re.compile(r"\w\w+").findall
    df, tf = defaultdict(Counter), defaultdict(Counter)
    with paths[0].open(encoding="utf-8") as lines:
        for line in lines:
            if line.startswith("review/score:"):
                label = float(line[13:])
            elif line.startswith("review/text:"):
                found = words(line[12:].lower())
                tf[label].update(found)
                df[label].update(set(found))
    return [[n for counts in table.values() for n in counts.values()] for table in (df, tf)]


TOOLS = {OURS: ours, "Polars": polars, "DuckDB": duckdb, "Python": python_snap}
PEERS = {suffix: ["Polars", "DuckDB"] for suffix in ("jsonl", "csv", "parquet")}
PEERS["snap"] = ["Python"]


def race(measure, work, tool, paths, megabytes):
    def prepare():
        # Imports and thread pools are not the work.
        __import__(
            {OURS: "sentisel_fast.counting.tokenized", "Python": "re"}.get(tool, tool.lower())
        )
        return (paths,)

    rounds = 9 if tool == OURS else 2
    measure(
        work, tool, TOOLS[tool], prepare, megabytes=megabytes, rounds=rounds, summarize=peers.totals
    )


@pytest.mark.parametrize("tool", [OURS, "Polars", "DuckDB"])
def test_four_gzip_files(measure, written, tool):
    race(measure, "hotels, four .jsonl.gz", tool, corpora.files("hotels"), written("hotels")[1])


@pytest.mark.parametrize(
    ("suffix", "tool"), [(s, tool) for s in SUFFIXES for tool in [OURS, *PEERS.get(s, [])]]
)
@pytest.mark.parametrize("name", CORPORA)
def test_one_file(measure, written, name, suffix, tool):
    folder, megabytes = written(name)
    race(measure, f"{name}, one .{suffix}", tool, [folder / f"a.{suffix}"], megabytes)


@pytest.mark.parametrize("tool", [OURS, "only decompressing", "with dedupe"])
def test_one_gzip_file(measure, written, tool):
    folder, megabytes = written("hotels")
    path = str(folder / "a.jsonl.gz")
    run = {
        OURS: lambda: ours(path),
        "only decompressing": lambda: sum(map(len, blocks(_core.Stream(path, path, None)))),
        "with dedupe": lambda: ours(path, dedupe=True),
    }[tool]
    measure("hotels, one .jsonl.gz", tool, run, megabytes=megabytes, rounds=9)


@pytest.mark.parametrize("suffix", [*SUFFIXES, "jsonl.gz"])
def test_peak_memory_of_a_fresh_process(measure, written, suffix):
    script = (
        "import sys, sentisel_fast as sf; sf.count(sf.read(sys.argv[1]), analyzer='sklearn').df;"
        "status = open('/proc/self/status').read().split();"
        "print(status[status.index('VmHWM:') + 1])"
    )
    command = [sys.executable, "-c", script, written("hotels")[0] / f"a.{suffix}"]
    measure(
        "hotels, in a fresh process",
        suffix,
        lambda: subprocess.check_output(command),
        summarize=int,
        note=lambda kibibytes: f"its own peak: {kibibytes * 1024 / 1e6:.0f} MB",
    )
