"""No call adds more than 15% above its ``memory_limit``."""

import subprocess
import sys

import corpora
import numpy as np
import pytest
from conftest import OURS, RESULTS

import sentisel_fast as sf

TOLERANCE = 1.15
REFUSED = "refused"


def hotels(n_classes=None, rows=None):
    """The reviews by their stars, or with classes dealt in turn."""
    texts, stars = corpora.load("hotels")
    texts = texts[:rows]
    return texts, stars[:rows] if n_classes is None else np.arange(len(texts)) % n_classes


def short_rows():
    """Four million different texts of six words."""
    random = np.random.default_rng(0)
    words = np.array([f"w{number}" for number in range(3000)])
    heads, tails = (list(map(" ".join, random.choice(words, (2000, 3)))) for _ in range(2))
    texts = [f"{head} {tail}" for head in heads for tail in tails]
    return texts, random.integers(2, size=len(texts))


@pytest.fixture(params=[2, 32], ids="{} threads".format)
def within(measure, request):
    # Loading a library is not the call's own memory.
    for name in "evaluate", "Vectorizer", "Classifier", "contrast":
        getattr(sf, name)

    def within(work, megabytes, run, prepare=tuple, may_refuse=False):
        def limited(*arguments):
            try:
                run(*arguments, memory_limit=f"{megabytes}MB", n_jobs=request.param)
            except sf.MemoryLimitError:
                if not may_refuse:
                    raise
                return REFUSED
            return ""

        work = f"{work}, limit {megabytes} MB, {request.param} threads"
        measure(work, OURS, limited, prepare, rounds=1, summarize=str, note=str)
        assert RESULTS[work][OURS].added <= TOLERANCE * megabytes

    return within


def test_greedy_evaluation(within):
    def run(*data, **limit):
        sf.evaluate(*data, methods="greedy", k=100, **limit)

    within("evaluate with greedy, hotels", 256, run, hotels)


def test_evaluation_with_svm(within):
    def run(*data, **limit):
        sf.evaluate(*data, methods="ig", k=300, classifiers="svm", cv=2, **limit)

    within("evaluate with svm, 40,000 rows", 150, run, lambda: hotels(rows=40_000))


@pytest.mark.parametrize(("rows", "megabytes"), [(20_000, 600), (40_000, 300), (15_000, 300)])
@pytest.mark.parametrize("call", ["Vectorizer", "evaluate"])
def test_300_classes(within, call, rows, megabytes):
    def run(*data, **limit):
        if call == "evaluate":
            return sf.evaluate(*data, ngram_range=(1, 2), **limit)
        return sf.Vectorizer("chi2", k=1000, ngram_range=(1, 2), **limit).fit_transform(*data)

    work = f"{call}, 300 classes, {rows:,} rows, 1-2-grams"
    within(work, megabytes, run, lambda: hotels(300, rows))


def test_four_million_short_rows(within):
    within("evaluate, 4 million short rows", 250, sf.evaluate, short_rows)


@pytest.mark.parametrize("megabytes", [100, 400])
def test_top_of_saved_counts(within, tmp_path, megabytes):
    files, paths = corpora.files("hotels"), [str(tmp_path / name) for name in "ab"]
    for half, path in zip((files[::2], files[1::2]), paths, strict=True):
        arguments = ["count", *half, "--ngram-range", "1", "2", "-o", path]
        subprocess.run([sys.executable, "-m", "sentisel_fast", *arguments], check=True)

    def run(memory_limit, n_jobs):
        from sentisel_fast.cli.top import top

        options = ["--memory-limit", memory_limit, "--n-jobs", str(n_jobs)]
        top.main([*paths, *options], standalone_mode=False)

    within("top a.counts b.counts", megabytes, run, may_refuse=megabytes == 100)


@pytest.mark.parametrize("megabytes", [100, 250])
def test_dedupe(within, tmp_path, megabytes):
    def prepare():
        with (tmp_path / "rows.jsonl").open("w") as file:
            file.writelines(f'{{"label": 1, "text": "{text}"}}\n' for text in short_rows()[0])
        return (sf.read(file.name, dedupe=True),)

    within("dedupe, 4 million rows", megabytes, sf.count, prepare, may_refuse=megabytes == 100)


def test_contrast_with_one_long_text(within):
    def prepare():
        texts, stars = hotels(rows=2000)
        return [" ".join(hotels()[0])[:20_000_000], *texts[1:]], np.asarray(stars) > 3

    within("contrast, one text of 20 MB among 2,000", 200, sf.contrast, prepare, may_refuse=True)


def test_contrast_of_a_file(within):
    def prepare():
        return (sf.read(corpora.data_folder() / "hotels_with_fields.jsonl.gz"),)

    within("contrast, hotels with fields", 100, sf.contrast, prepare)


def fit_classifier(*data, **limit):
    sf.Classifier(**limit).fit(*data)


def test_classifier_of_small_classes(within):
    work = "Classifier, 2,000 classes of 10 rows"
    within(work, 300, fit_classifier, lambda: hotels(2000, 20_000), may_refuse=True)


def test_classifier_by_product(within):
    def prepare():
        path = corpora.data_folder() / "hotels_with_fields.jsonl.gz"
        rows = list(sf.read(path, label="product"))[::8][:4000]
        return [text for text, _ in rows], [product for _, product in rows]

    within("Classifier, 4,000 reviews by product", 100, fit_classifier, prepare, may_refuse=True)
