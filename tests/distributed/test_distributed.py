import json
import os
import signal
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pandas as pd
import pytest
import reference
from commands import run
from loopback import serving

import sentisel_fast as sf

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        # A worker that was fetching from the killed one would otherwise retry for 30 seconds.
        pytest.importorskip("dask").config.set({"distributed.comm.timeouts.connect": "2s"}),
        distributed.LocalCluster(
            processes=True, dashboard_address="127.0.0.1:0", **settings
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Twelve files with different classes and repeated texts, one of them with no usable row."""
    folder = tmp_path_factory.mktemp("reviews")
    for part in range(12):
        texts, labels = reference.random_reviews(150, seed=part % 5, classes=2 + part % 3)
        rows = [
            {"text": t, "rating": None if part == 4 else y}
            for t, y in zip(texts, labels, strict=True)
        ]
        (folder / f"{part:02}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return folder


@pytest.fixture
def many_parts(monkeypatch):
    monkeypatch.setattr(sf.distributed.counting, "_PART_BYTES", 20_000)


@pytest.mark.parametrize("dedupe", [False, True])
@pytest.mark.parametrize("options", [{}, {"ngram_range": (1, 2), "min_df": 3, "max_df": 0.3}])
def test_a_corpus_gives_the_local_result(client, folder, many_parts, dedupe, options):
    corpus = sf.read(folder, dedupe=dedupe).relabel({"low": [0, 1], "high": [3]})
    counts = sf.distributed.count(corpus, client=client, shards=3, progress=True, **options)
    local = sf.count(corpus, **options)
    assert (counts, counts.report, counts.pruned) == (local, local.report, local.pruned)
    assert counts.df.dtype == local.df.dtype


@pytest.mark.parametrize("ngram_range", [(1, 4), (2, 3), (3, 3)])
def test_tries_are_split_and_merged_exactly(client, folder, many_parts, ngram_range):
    counts = sf.distributed.count(sf.read(folder), client=client, shards=5, ngram_range=ngram_range)
    assert counts == sf.count(sf.read(folder), ngram_range=ngram_range)


@pytest.mark.parametrize("analyzer", ["char", "char_wb"])
def test_character_ngrams_give_the_local_result(client, folder, many_parts, analyzer):
    options = {"analyzer": analyzer, "ngram_range": (1, 3), "min_df": 2}
    counts = sf.distributed.count(sf.read(folder), client=client, shards=5, **options)
    assert counts == sf.count(sf.read(folder), **options)


def test_workers_read_urls(client, folder, many_parts):
    paths = sorted(folder.iterdir())
    with serving(partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        urls = [f"{server.url}/{path.name}" for path in paths]
        counts = sf.distributed.count(sf.read(urls), client=client)
    assert counts == sf.count(sf.read(paths))


def test_many_classes_give_the_local_result(client):
    import dask.dataframe as dd

    texts, labels = reference.random_reviews(900, seed=1, classes=150)
    frame = dd.from_pandas(pd.DataFrame({"text": texts, "label": labels}), npartitions=3)
    counts = sf.distributed.count(frame, client=client, ngram_range=(1, 2), min_df=2)
    assert counts == sf.count(texts, labels, ngram_range=(1, 2), min_df=2)


def test_a_frame_or_two_series_give_the_local_result(client):
    import dask.dataframe as dd

    texts, labels = reference.random_reviews(600)
    frame = dd.from_pandas(pd.DataFrame({"id": 0, "Review": texts, "stars": labels}), npartitions=3)
    assert sf.distributed.count(frame, client=client) == sf.count(texts, labels)
    assert sf.distributed.count(frame["Review"], frame["stars"], client=client) == sf.count(
        texts, labels
    )
    assert sf.distributed.count(frame, label="id", client=client).classes.tolist() == [0]


def test_tokens_that_dask_turned_into_strings_are_refused_with_a_remedy(client):
    import dask
    import dask.dataframe as dd

    frame = pd.DataFrame({"text": [["New York", "is"], [], ["it's"]] * 2, "label": [0, 1] * 3})
    with pytest.raises(ValueError, match="convert-string"):
        sf.distributed.count(dd.from_pandas(frame, npartitions=2), client=client)
    with dask.config.set({"dataframe.convert-string": False}):
        counts = sf.distributed.count(dd.from_pandas(frame, npartitions=2), client=client)
    assert counts == sf.count(frame["text"], frame["label"])


def test_a_partition_may_hold_each_class_only_once(client):
    import dask.dataframe as dd

    texts, labels = ["good lamp"] * 120, [*range(30)] * 4
    frame = dd.from_pandas(pd.DataFrame({"text": texts, "label": labels}), npartitions=4)
    assert sf.distributed.count(frame, client=client) == sf.count(texts, labels)


def test_errors_arrive_as_they_do_locally(client, folder):
    with pytest.raises(ValueError, match="'none' matches nothing"):
        sf.distributed.count(sf.read(folder).relabel({"low": [0], "none": [9]}), client=client)
    with pytest.raises(ValueError, match="min_df=9999"):
        sf.distributed.count(sf.read(folder), client=client, min_df=9999)
    with pytest.raises(sf.MemoryLimitError):
        sf.distributed.count(sf.read(folder), client=client, memory_limit=100, progress=True)


def test_the_command(client, folder, tmp_path):
    result = run(
        "count", folder, "-o", tmp_path / "counts", "--scheduler", client.scheduler.address
    )
    assert result.returncode == 0, result.stderr
    assert sf.load(tmp_path / "counts") == sf.count(sf.read(folder))


def test_a_worker_killed_midway(client, folder, many_parts, tmp_path):
    class KillOnce(distributed.WorkerPlugin):
        """Ends its own worker when that starts its third part, with two parts' counts on it."""

        started = 0

        def transition(self, key, start, finish, **details):
            self.started += finish == "executing" and "count_part" in str(key)
            if self.started == 3:
                try:
                    (tmp_path / "killed").touch(exist_ok=False)
                except FileExistsError:
                    return
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    client.register_plugin(KillOnce(), name="kill")
    corpus = sf.read(folder, dedupe=True)
    counts = sf.distributed.count(corpus, client=client, ngram_range=(1, 2), min_df=2)
    assert (tmp_path / "killed").exists()
    assert counts == sf.count(corpus, ngram_range=(1, 2), min_df=2)
