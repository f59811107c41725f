"""First calls of the present code beside those of a release.

Install the release with ``pip install --no-deps --target FOLDER``, and set ``SENTISEL_RELEASE`` to
that folder.
"""

import os

import corpora
import in_turns
import pytest
from conftest import OURS, RESULTS, Result

COUNT = "sf.count(texts, labels, ngram_range=(1, {}))"
SPLIT = "tokenizer=__import__('re').compile(r'\\W+').split, token_pattern=None"
WORK = {
    **{
        f"count, {terms}, {corpus}": (corpus, COUNT.format(n))
        for corpus in ("imdb", "hotels", "korean")
        for n, terms in [(1, "words"), (2, "1-2-grams")]
    },
    "TfidfVectorizer, char 1-5, imdb": (
        "imdb",
        "sf.text.TfidfVectorizer(analyzer='char', ngram_range=(1, 5)).fit_transform(texts)",
    ),
    "TfidfVectorizer, split, 1-2-grams, imdb": (
        "imdb",
        f"sf.text.TfidfVectorizer({SPLIT}, ngram_range=(1, 2)).fit_transform(texts)",
    ),
    "contrast, hotels": ("hotels", "sf.contrast(texts, labels)"),
    "Classifier.fit, hotels": ("hotels", "sf.Classifier().fit(texts, labels)"),
    "find a rare phrase, hotels": ("hotels", "sf.find(texts, 'bed bugs')"),
}


@pytest.mark.parametrize("work", WORK)
def test_beside_the_release(benchmark, work):
    if "SENTISEL_RELEASE" not in os.environ:
        pytest.skip("set SENTISEL_RELEASE to a folder that holds a released sentisel_fast")
    corpus, statement = WORK[work]
    variables = dict(zip(["texts", "labels"], corpora.load(corpus), strict=True))
    folders = {OURS: None, "release": os.environ["SENTISEL_RELEASE"]}
    benchmark.group = work
    calls = benchmark.pedantic(in_turns.best_calls, (folders, statement, variables))
    for tool, call in calls.items():
        RESULTS[work][tool] = Result(call.seconds, corpora.megabytes(corpus), call.added, call.peak)
        benchmark.extra_info[tool] = {"seconds": call.seconds, "added_mb": call.added}
