"""Counting, scoring and matrices beside their peers, with scikit-learn's tokens."""

import importlib
from functools import partial

import corpora
import first_call
import peers
import pytest
from conftest import OURS, RESULTS, Result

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
# Each input's corpus and rows, and how many of the tools count it. The last three take minutes on
# hotels.
INPUTS = {
    "imdb's training half": ("imdb", slice(25_000, None), 6),
    "korean": ("korean", slice(None), 6),
    "40,000 of hotels": ("hotels", slice(80_000, 120_000), 3),
    "hotels": ("hotels", slice(None), 3),
}


@pytest.fixture
def compare(benchmark):
    """Measures the first call of each of ``tools``. Those that give an answer must agree."""

    def compare(work, tools, texts, labels):
        benchmark.group = work
        calls = benchmark.pedantic(first_call.best_calls, (tools, texts, labels))
        megabytes = corpora.size(texts)
        for tool, call in calls.items():
            RESULTS[work][tool] = Result(call.seconds, megabytes, call.added, call.peak)
            benchmark.extra_info[tool] = {
                "seconds": call.seconds,
                "megabytes": megabytes,
                "added_mb": call.added,
            }
        answers = {tool: call.answer for tool, call in calls.items() if call.answer is not None}
        assert len(set(answers.values())) <= 1, f"the tools disagree: {answers}"

    return compare


@pytest.mark.parametrize("n", NAMES, ids=NAMES.get)
@pytest.mark.parametrize("name", INPUTS)
def test_first_call(compare, name, n):
    corpus, rows, n_tools = INPUTS[name]
    tools = {tool: (partial(TOOLS[tool], n=n), peers.totals) for tool in list(TOOLS)[:n_tools]}
    compare(f"count, {NAMES[n]}, {name}", tools, *(column[rows] for column in corpora.load(corpus)))


def test_a_thousand_classes(compare):
    def dealt(count, classes):
        return partial(peers.with_classes_dealt, partial(count, n=2), classes), peers.no_answer

    ours = partial(peers.our_top, min_df=2)
    tools = {
        OURS: dealt(ours, 1000),
        "5 classes": dealt(ours, 5),
        "Polars": dealt(peers.polars, 1000),
    }
    compare("1,000 classes, 1-2-grams and top, hotels", tools, *corpora.load("hotels"))


@pytest.mark.parametrize(("classes", "rows"), [(20_000, 198_425), (10_000, 40_000)])
def test_top_terms_of_each_class(compare, classes, rows):
    top = partial(peers.with_classes_dealt, partial(peers.our_top, n=1, per_class=True), classes)
    texts, labels = (column[:rows] for column in corpora.load("hotels"))
    work = f"{classes:,} classes, words and top of each, {rows:,} of hotels"
    compare(work, {OURS: (top, peers.no_answer)}, texts, labels)


@pytest.mark.parametrize("n", NAMES, ids=NAMES.get)
@pytest.mark.parametrize("alphabet", ["ASCII", "any"])
def test_one_huge_document(compare, alphabet, n):
    texts = corpora.load("imdb")[0]
    document = " ".join(filter(str.isascii, texts) if alphabet == "ASCII" else texts)
    count = partial(peers.our_counts, n=n, analyzer="review")
    compare(
        f"one document, {alphabet}, {NAMES[n]}", {OURS: (count, peers.no_answer)}, [document], [0]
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
