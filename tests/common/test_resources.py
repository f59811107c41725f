"""Memory limits, interruption, forks and threads."""

import contextlib
import gc
import io
import itertools
import multiprocessing
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import psutil
import pytest
import reference

import sentisel_fast as sf
from sentisel_fast.common import machine, resources

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")
OPTIONS = {"ngram_range": (1, 3), "min_df": 20}


@pytest.fixture(scope="module")
def reviews():
    return reference.random_reviews(45_000, words=300)


@pytest.fixture
def nothing_left_behind(tmp_path, monkeypatch):
    for name in ("TMPDIR", "TMP"):
        monkeypatch.setenv(name, str(tmp_path))
    process = psutil.Process()
    threads = {thread.id for thread in process.threads()}
    yield
    # A joined thread can stay in the process table for a moment.
    for _ in range(100):
        if not (new := {thread.id for thread in process.threads()} - threads):
            break
        time.sleep(0.01)
    assert not new
    assert os.listdir(tmp_path) == []
    assert [file for file in process.open_files() if str(tmp_path) in file.path] == []


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_spilling_changes_nothing(reviews, n_jobs, nothing_left_behind):
    limited = {"memory_limit": "16MB", "n_jobs": n_jobs}
    assert sf.count(*reviews, **OPTIONS, **limited) == sf.count(*reviews, **OPTIONS)
    matrix = sf.Vectorizer(k=500, **OPTIONS, **limited).fit_transform(*reviews)
    assert (matrix != sf.Vectorizer(k=500, **OPTIONS).fit_transform(*reviews)).nnz == 0


@posix
def test_a_full_disk_is_a_clear_error(reviews, nothing_left_behind):
    """This also shows that the limit of the test above makes counting spill."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, before[1]))
    try:
        with pytest.raises(OSError, match=r"temporary file in .*TMPDIR"):
            sf.count(*reviews, **OPTIONS, memory_limit="16MB", n_jobs=2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_result_that_cannot_fit_names_min_df(reviews):
    with pytest.raises(sf.MemoryLimitError, match=r"terms cannot fit.*Raise min_df"):
        sf.count(*reviews, ngram_range=(1, 3), memory_limit="8MB", n_jobs=1)
    with pytest.raises(ValueError, match="memory_limit"):
        sf.count(*reviews, memory_limit=100)


def test_a_limit_that_suits_two_cores_suits_many(reviews):
    limited = sf.count(*reviews, **OPTIONS, memory_limit="16MB", n_jobs=64)
    assert limited == sf.count(*reviews, **OPTIONS)
    assert [resources.limits(64, limit).__enter__().threads for limit in ("256MB", "8GB")] == [
        4,
        64,
    ]


def test_distinct_words_count_against_the_limit():
    texts = [f"w{n}" for n in range(100_000)]
    with pytest.raises(sf.MemoryLimitError, match="the distinct words cannot fit"):
        sf.count(texts, memory_limit="4MB", n_jobs=1)
    assert sf.count(texts, memory_limit="12MB", n_jobs=1).n_terms == 100_000


def test_many_classes_take_memory_only_where_they_have_counts():
    texts = [f"a{n % 100} b{n // 100}" for n in range(10_000)]
    labels = list(range(1000)) * 10
    # As dense arrays, the counts would take 160 MB.
    counts = sf.count(texts, labels, ngram_range=(1, 2), memory_limit="3MB", n_jobs=1)
    assert counts.n_terms == 10_200


def test_a_document_that_cannot_fit_is_named():
    with pytest.raises(sf.MemoryLimitError, match="the longest document cannot fit"):
        sf.count(["a good lamp " * 500_000], memory_limit="10MB")


@pytest.mark.parametrize(
    ("membership", "folder", "limit", "usage", "cache"),
    [
        ("0::/job/step", "job", "memory.max", "memory.current", "inactive_file"),
        ("0::/job/step", "job", "memory.high", "memory.current", "inactive_file"),
        ("0::/hidden/by/docker", "", "memory.max", "memory.current", "inactive_file"),
        (
            "3:cpu:/\n2:memory:/job",
            "memory/job",
            "memory.limit_in_bytes",
            "memory.usage_in_bytes",
            "total_inactive_file",
        ),
    ],
)
def test_a_containers_limit_is_found(tmp_path, membership, folder, limit, usage, cache):
    (tmp_path / "cgroup").write_text(membership)
    (step := tmp_path / folder / "step").mkdir(parents=True)
    (step / limit).write_text("max\n")
    for name, text in {
        limit: "1000\n",
        usage: "900\n",
        "memory.stat": f"anon 1\n{cache} 200\n{cache.replace('inactive', 'active')} 300\n",
    }.items():
        (tmp_path / folder / name).write_text(text)
    assert machine.cgroup_rooms(tmp_path / "cgroup", tmp_path) == [600]


def test_the_default_limit_leaves_room():
    assert 0 < resources.memory_bytes(None) < psutil.virtual_memory().total


class Mine(Exception):
    pass


def test_a_generators_exception_arrives_as_itself(reviews, nothing_left_behind):
    error = Mine()

    def failing():
        yield from reviews[0]
        raise error

    with pytest.raises(Mine) as raised:
        sf.count(failing(), **OPTIONS, memory_limit="8MB", n_jobs=4)
    assert raised.value is error


@posix
@pytest.mark.parametrize("work", [sf.count, sf.Vectorizer(vocabulary=["a"]).transform])
def test_a_signal_stops_long_work(work, nothing_left_behind):
    """No bytecode runs while ``repeat`` is drained, so only the core can notice the signal."""
    texts = itertools.repeat("some words " * 100, 10**8)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    # Python drops an exception that is raised in a collector's callback, and Hypothesis has one.
    gc.disable()
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    try:
        with pytest.raises(KeyboardInterrupt):
            work(texts)
    finally:
        gc.enable()
        signal.signal(signal.SIGALRM, previous)
    assert next(texts, None), "the work went on to the last text"


@posix
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_fit_fork_fit(reviews):
    vectorizer = sf.Vectorizer(k=50, n_jobs=2)
    total = vectorizer.fit_transform(*reviews).sum()

    def again():
        sys.exit(
            int(
                vectorizer.transform(reviews[0]).sum() + vectorizer.fit_transform(*reviews).sum()
                != 2 * total
            )
        )

    child = multiprocessing.get_context("fork").Process(target=again, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_calls_from_several_threads(reviews):
    texts, labels = reviews[0][:3000], reviews[1][:3000]
    vectorizer = sf.Vectorizer().fit(texts)

    def work(_):
        return sf.count(iter(texts), labels), vectorizer.transform(texts).indices.tolist()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(12))) == [work(0)] * 12


def slow():
    for _ in range(8):
        time.sleep(0.06)
        yield "fine"


def test_a_bar_shows_in_a_notebook_without_widgets(monkeypatch):
    ipython = Mock()
    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    monkeypatch.setitem(sys.modules, "IPython.display", ipython)
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    sf.count(slow(), [1] * 8, progress=True)
    *bars, last = (call.args[0] for call in ipython.display.return_value.update.call_args_list)
    assert "%" in bars[-1]._repr_mimebundle_((), ())["text/html"]
    assert last == {"text/plain": ""}


@pytest.mark.parametrize("progress", [True, None])
def test_a_bar_shows_long_work_on_a_terminal(monkeypatch, progress):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with contextlib.redirect_stderr(io.StringIO()) as shown:
        sf.count(slow(), [1] * 8, progress=progress)
    assert ("Working" in shown.getvalue()) == bool(progress)


def test_reused_memory_leaks_nothing_into_the_next_result():
    """The arrays are large enough to be mappings, and each call gets those of the one before."""
    for size, label in (200_000, 0), (150_000, 1), (260_000, 0):
        texts = [" ".join(f"w{word}" for word in range(size)), "w0"]
        counts = sf.count(texts, [label, 1 - label], ngram_range=(1, 2))
        assert counts.df.sum(axis=1)[[label, 1 - label]].tolist() == [2 * size - 1, 1]
        assert (counts.df == counts.tf).all()
        del counts


def test_rare_prefixes_of_long_ngrams_take_no_memory():
    """Every other word is "the", so one partition starts about a million distinct n-grams."""
    words = np.random.default_rng(0).integers(0, 2000, (3000, 50))
    texts = [" the ".join(map(str, row)) for row in words.tolist()]
    counts = sf.count(texts, ngram_range=(1, 8), min_df=20, memory_limit="20MB", n_jobs=1)
    assert counts == sf.count(texts, ngram_range=(1, 3)).prune(min_df=20)


def test_a_long_term_does_not_lengthen_the_others():
    texts = [f"a{i} b{i}" for i in range(20_000)] + ["x " * 300]
    counts = sf.count(texts, ngram_range=(1, 300), memory_limit="20MB", n_jobs=1)
    assert counts.n_terms == 3 * 20_000 + 300
    assert counts.terms[-1] == " ".join("x" * 300)
