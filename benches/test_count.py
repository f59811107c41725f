"""Counting, scoring and matrices beside their peers, with scikit-learn's tokens."""

import importlib
from functools import partial

import corpora
import peers
import pytest
from conftest import OURS

import sentisel_fast as sf
from sentisel_fast.scoring.scores import METHODS

TOOLS = {
    OURS: peers.ours,
    "one thread": partial(peers.ours, n_jobs=1),
    "Polars": peers.polars,
    "DuckDB": peers.duckdb,
    "Python": peers.pure_python,
    "CountVectorizer": peers.count_vectorizer,
}
NAMES = {1: "words", 2: "1-2-grams"}


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(
    ("corpus", "n"), [("hotels", 1), ("imdb", 1), ("korean", 1), ("hotels", 2), ("imdb", 2)]
)
def test_count(measure, corpus, n, tool):
    megabytes = corpora.megabytes(corpus)

    def prepare():
        # Imports and thread pools are not the work.
        TOOLS[tool](["warm up"], [0], n)
        return (*corpora.load(corpus), n)

    slow = tool in ("Python", "CountVectorizer", "DuckDB")
    rounds = 1 if slow and megabytes > 10 else 3 if tool == "Polars" and megabytes > 10 else 7
    work = f"count, {NAMES[n]}, {corpus}"
    measure(
        work, tool, TOOLS[tool], prepare, megabytes=megabytes, rounds=rounds, summarize=peers.totals
    )


def vectorizer(tool, **options):
    if tool == OURS:
        return sf.Vectorizer(analyzer="sklearn", **options)
    return importlib.import_module("sklearn.feature_extraction.text").CountVectorizer(**options)


@pytest.mark.parametrize("tool", [OURS, "CountVectorizer"])
@pytest.mark.parametrize("n", [1, 2])
@pytest.mark.parametrize("corpus", ["hotels", "imdb"])
def test_fit_transform(measure, corpus, n, tool):
    measure(
        f"fit_transform, {NAMES[n]}, {corpus}",
        tool,
        lambda estimator, texts: estimator.fit_transform(texts),
        lambda: (vectorizer(tool, ngram_range=(1, n)), corpora.load(corpus)[0]),
        megabytes=corpora.megabytes(corpus),
        rounds=5 if tool == OURS else 1,
        summarize=lambda matrix: (matrix.shape, matrix.nnz, int(matrix.indices @ matrix.data)),
    )


@pytest.mark.parametrize("tool", [OURS, "CountVectorizer"])
@pytest.mark.parametrize("corpus", ["hotels", "imdb"])
def test_transform_one_review(measure, corpus, tool):
    def prepare():
        texts = corpora.load(corpus)[0]
        return vectorizer(tool).fit(texts[1::20]), texts[:: len(texts) // 2000][:2000]

    def run(estimator, texts):
        return sum(estimator.transform([text]).nnz for text in texts)

    measure(f"transform, 2,000 calls of one review, {corpus}", tool, run, prepare, summarize=int)


@pytest.mark.parametrize("method", ["counting", *METHODS])
def test_score_and_top(measure, method):
    def count(texts, labels):
        return sf.count(texts, labels, analyzer="sklearn", ngram_range=(1, 2))

    def counted():
        sf.count(["warm", "up"], [0, 1]).top(method)
        return (count(*corpora.load("hotels")),)

    work = "top 1,000 of hotels' 1-2-grams in five classes"
    corpora.megabytes("hotels")
    if method == "counting":
        measure(work, method, count, lambda: corpora.load("hotels"))
    else:
        measure(work, method, lambda counts: counts.top(method, k=1000), counted, rounds=2)
