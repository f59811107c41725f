"""First calls of the present code beside those of a release.

Install the release with ``pip install --no-deps --target FOLDER``, and set ``SENTISEL_RELEASE`` to
that folder.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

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


@pytest.mark.parametrize("command", ["top", f"count -o {os.devnull}", "find great"])
def test_starting_beside_the_release(benchmark, tmp_path, command):
    """The median of 15 runs in turns, on a small file, from the start of Python."""
    if "SENTISEL_RELEASE" not in os.environ:
        pytest.skip("set SENTISEL_RELEASE to a folder that holds a released sentisel_fast")
    sample = Path(__file__).parents[1] / "examples" / "reviews.jsonl"
    arguments = [sys.executable, "-m", "sentisel_fast", *command.split(), sample]
    # An installed package has its bytecode.
    ours = os.environ | {"PYTHONPYCACHEPREFIX": str(tmp_path), "PYTHONDONTWRITEBYTECODE": ""}
    release = ours | {"PYTHONPATH": os.environ["SENTISEL_RELEASE"]}

    def seconds(environment):
        start = time.perf_counter()
        subprocess.run(arguments, env=environment, capture_output=True, check=True)
        return time.perf_counter() - start

    turns = benchmark.pedantic(lambda: [(seconds(ours), seconds(release)) for _ in range(15)])
    medians = map(statistics.median, zip(*turns, strict=True))
    benchmark.extra_info.update(zip([OURS, "release"], medians, strict=True))
    print(f"{command}: {benchmark.extra_info}")
