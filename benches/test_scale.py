"""Millions of generated reviews, from files, within a memory limit and on Dask.

The files take 3.5 GB, in SENTISEL_SYNTHETIC if that names a folder to keep them in.
"""

import os
import signal
import threading
import time
from functools import cache

import corpora
import numpy as np
import peers
import pytest
import synthetic
from conftest import OURS, Stopped

import sentisel_fast as sf

MILLION = 1_000_000


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    folder = os.environ.get("SENTISEL_SYNTHETIC") or tmp_path_factory.mktemp("synthetic")

    def generated(rows):
        """The files, and the megabytes of text in them."""
        paths = synthetic.write(folder, rows)
        overhead = len('{"rating":1,"text":""}\n') * rows
        return paths, (sum(path.stat().st_size for path in paths) - overhead) / 1e6

    return generated


def count(paths, n, **options):
    return peers.ours(sf.read(paths), None, n, **options)


@pytest.mark.parametrize("share", [100, 10, 1])
@pytest.mark.parametrize("corpus", ["hotels", "generated"])
def test_growth_of_terms(measure, corpus, share):
    def prepare():
        if corpus == "generated":
            return (synthetic.reviews(490_000 // share)[0],)
        return (
            np.random.default_rng(0).permutation(np.array(corpora.load(corpus)[0], object))[
                ::share
            ],
        )

    def run(texts):
        words, pairs = (sf.count(texts, analyzer="sklearn", ngram_range=(n, n)) for n in (1, 2))
        return f"{words.tf.sum():,} tokens: {words.n_terms:,} words, {pairs.n_terms:,} bigrams"

    measure(
        f"growth of terms, 1/{share} of hotels' size",
        corpus,
        run,
        prepare,
        rounds=1,
        summarize=str,
        note=str,
    )


@pytest.mark.parametrize("millions", [1, 10])
def test_words(measure, generated, millions):
    paths, megabytes = generated(millions * MILLION)
    measure(
        "words, from files", f"{millions} million", lambda: count(paths, 1), megabytes=megabytes
    )


@pytest.mark.parametrize("tool", [OURS, "DuckDB"])
@pytest.mark.parametrize("millions", [1, 2, 10])
def test_bigrams_in_2_gb(measure, generated, tmp_path, millions, tool):
    paths, megabytes = generated(millions * MILLION)

    def duckdb():
        import duckdb

        connection = duckdb.connect(config={"memory_limit": "2GB", "temp_directory": str(tmp_path)})
        connection.execute("SET preserve_insertion_order = false")
        reviews = peers.duckdb_files("read_ndjson", paths)
        try:
            return peers.duckdb_counts(connection, reviews, 2, min_df=5)
        except duckdb.OutOfMemoryException:
            raise Stopped("ran out of memory") from None

    run = duckdb if tool == "DuckDB" else lambda: count(paths, 2, min_df=5, memory_limit="2GB")
    work = f"{millions} million, 1-2-grams, min_df=5, limit 2GB"
    rounds = 2 if tool == OURS else 1
    measure(work, tool, run, megabytes=megabytes, rounds=rounds, summarize=peers.totals)


@pytest.mark.parametrize("tool", ["no limit", "256MB", "CountVectorizer"])
def test_trigrams_in_256_mb(measure, tool):
    def run():
        if tool == "CountVectorizer":
            return peers.count_vectorizer(*corpora.load("hotels"), 3, min_df=5)
        limit = None if tool == "no limit" else tool
        return count(corpora.files("hotels"), 3, min_df=5, memory_limit=limit)

    rounds = 1 if tool == "CountVectorizer" else 3
    measure("hotels, 1-3-grams, min_df=5", tool, run, rounds=rounds, summarize=peers.totals)


@cache
def two_workers():
    from distributed import Client

    client = Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    client.run(lambda: sf.distributed and None)
    return client


@pytest.mark.parametrize("tool", ["two threads", "two Dask workers"])
@pytest.mark.parametrize(("millions", "n"), [(2, 1), (10, 1), (2, 2)])
def test_dask(measure, generated, millions, n, tool):
    paths, megabytes = generated(millions * MILLION)
    options = {"analyzer": "sklearn", "ngram_range": (1, n), "min_df": 1 if n == 1 else 5}
    local = tool == "two threads"

    def run(client):
        corpus = sf.read(paths)
        counts = (
            sf.count(corpus, **options)
            if local
            else sf.distributed.count(corpus, client=client, **options)
        )
        return counts.df, counts.tf

    work = f"Dask, {millions} million, {'words' if n == 1 else '1-2-grams, min_df=5'}"
    measure(
        work,
        tool,
        run,
        lambda: (local or two_workers(),),
        megabytes=megabytes,
        summarize=peers.totals,
    )


def test_ctrl_c(measure, generated):
    paths, _ = generated(2 * MILLION)

    def longest_wait():
        """Interrupts the same call at twelve moments, and so in each of its phases."""

        def work():
            sf.Vectorizer(ngram_range=(1, 2), memory_limit="4GB").fit_transform(sf.read(paths))

        signal.signal(signal.SIGINT, signal.default_int_handler)
        started = time.perf_counter()
        work()
        waits = []
        for delay in np.linspace(0.02, 0.8, 12) * (time.perf_counter() - started):
            threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
            started = time.perf_counter()
            try:
                work()
                time.sleep(60)
            except KeyboardInterrupt:
                waits.append(time.perf_counter() - started - delay)
        return max(waits)

    note = "longest wait {:.2f} s".format
    measure("Ctrl-C", OURS, longest_wait, rounds=1, summarize=float, note=note)
