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
import model_tasks
import pytest
from conftest import OURS, RESULTS, Result

COUNT = "sf.count(texts, labels, ngram_range=(1, {}))"
FIT = "sf.Classifier().fit(texts, labels)"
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
    "Classifier.fit, hotels": ("hotels", FIT),
    "find a rare phrase, hotels": ("hotels", "sf.find(texts, 'bed bugs')"),
}
pytestmark = pytest.mark.skipif(
    "SENTISEL_RELEASE" not in os.environ,
    reason="set SENTISEL_RELEASE to a folder that holds a released sentisel_fast",
)


@pytest.fixture
def compare(benchmark):
    def compare(work, statement, rounds=in_turns.ROUNDS, **variables):
        folders = {OURS: None, "release": os.environ["SENTISEL_RELEASE"]}
        benchmark.group = work
        calls = benchmark.pedantic(in_turns.best_calls, (folders, statement, variables, rounds))
        for tool, call in calls.items():
            RESULTS[work][tool] = Result(call.seconds, None, call.added, call.peak)
            benchmark.extra_info[tool] = {"seconds": call.seconds, "added_mb": call.added}

    return compare


@pytest.mark.parametrize("work", WORK)
def test_beside_the_release(compare, work):
    corpus, statement = WORK[work]
    texts, labels = corpora.load(corpus)
    compare(work, statement, texts=texts, labels=labels)


def test_contrast_of_files(compare):
    """A few texts come first, so that imports are not timed."""
    files = "sf.read(paths).relabel({'unhappy': [1, 2], 'happy': [4, 5]})"
    statement = f"sf.contrast(texts, labels) if texts else sf.contrast({files})"
    compare("contrast, hotels' gzip files", statement, texts=[], paths=corpora.files("hotels"))


def test_a_thousand_classes(compare):
    texts, labels = model_tasks.dealt_hotels(100_000, 1000)
    compare("Classifier.fit, 1,000 classes", FIT, rounds=1, texts=texts, labels=labels)


@pytest.mark.parametrize("command", ["top", f"count -o {os.devnull}", "find great"])
def test_starting_beside_the_release(benchmark, tmp_path, command):
    """The median of 15 runs in turns, on a small file, from the start of Python."""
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
