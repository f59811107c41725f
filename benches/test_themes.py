"""``themes`` and ``tag`` beside their peers, on millions of reviews, and how well themes are found.

SENTISEL_RELEASE names a folder with the package of release 0.2.0, whose ``contrast`` is a peer.
"""

import gzip
import json
import os
import re
import subprocess
import sys

import corpora
import numpy as np
import pytest
import synthetic
from conftest import OURS, RESULTS
from peers import nmf
from scipy.optimize import linear_sum_assignment

import sentisel_fast as sf

POLARITY = {"unhappy": [1, 2], "happy": [4, 5]}
pytestmark = pytest.mark.filterwarnings("ignore:No text matches")


def imported(*arguments):
    """Imports are not the work."""
    sf.themes(["good", "bad"], [0, 1], outcome=[1, 2])
    sf.tag(["good"], {"good": ["good"]})
    return arguments


def hotels(name):
    folder = corpora.data_folder()
    return corpora.files("hotels") if name == "all" else [folder / "hotels_with_fields.jsonl.gz"]


@pytest.mark.parametrize("tool", [OURS, "contrast", "TF-IDF and NMF"])
@pytest.mark.parametrize("name", ["with_fields", "all"])
def test_hotels(measure, name, tool):
    reviews = sf.read(hotels(name)).relabel(POLARITY)

    def prepare():
        if tool.endswith("NMF"):
            nmf(["dirty bed bath wall desk door lift pool view noise smell staff"] * 12)
            return ([text for text, _ in reviews.dropna()],)
        return imported(reviews)

    ours = {OURS: sf.themes, "contrast": sf.contrast}.get(tool)
    run = (lambda X: ours(X, memory_limit="1500MB")) if ours else nmf
    measure(f"themes, hotels {name}", tool, run, prepare, rounds=1)


@pytest.mark.parametrize("name", ["with_fields", "all"])
def test_released_contrast(name, capsys):
    if "SENTISEL_RELEASE" not in os.environ:
        pytest.skip("set SENTISEL_RELEASE")
    script = (
        "import sys, time, sentisel_fast as sf; sf.contrast(['good', 'bad'], [0, 1]); "
        f"reviews = sf.read(sys.argv[1:]).relabel({POLARITY}); start = time.perf_counter(); "
        "sf.contrast(reviews); print(round(1e3 * (time.perf_counter() - start)))"
    )
    environment = os.environ | {"PYTHONPATH": os.environ["SENTISEL_RELEASE"]}
    taken = subprocess.check_output([sys.executable, "-c", script, *hotels(name)], env=environment)
    with capsys.disabled():
        print(f"\ncontrast of 0.2.0, hotels {name}: {int(taken):,} ms")


@pytest.fixture(scope="module")
def codebook():
    """12 themes of 500 phrases in all, which tell the ratings apart."""
    counts = sf.count(
        sf.read(hotels("with_fields")).relabel(POLARITY), ngram_range=(1, 3), min_df=20
    )
    ratios = (counts.df[1] + 5) / (counts.df[0] + 5)
    terms = counts.terms[np.argsort(-ratios, kind="stable")[:2000]].tolist()
    phrases = [term for term in terms if re.fullmatch("[a-z ]+", term)][:500]
    return {f"theme {at}": phrases[at::12] for at in range(12)}


@pytest.mark.parametrize("tool", [OURS, "count", "Polars"])
def test_tag(measure, codebook, tool):
    import polars as pl

    def polars(texts):
        text = pl.col("text").str.to_lowercase()
        patterns = {x: rf"(?-u:\b)(?:{'|'.join(y)})(?-u:\b)" for x, y in codebook.items()}
        tags = {name: pl.col("text").str.contains(pattern) for name, pattern in patterns.items()}
        return texts.to_frame().lazy().select(text).select(**tags).collect()

    def prepare():
        return imported(pl.Series("text", corpora.load("hotels")[0]))

    run = {OURS: lambda texts: sf.tag(texts, codebook), "count": sf.count, "Polars": polars}[tool]
    megabytes = corpora.megabytes("hotels")
    measure("tag, 12 themes of 500 phrases", tool, run, prepare, rounds=1, megabytes=megabytes)


@pytest.mark.parametrize("tool", [OURS, "contrast"])
def test_codebook(measure, codebook, tool):
    reviews = sf.read(hotels("with_fields")).relabel(POLARITY)
    run = (lambda X: sf.themes(X, codebook=codebook)) if tool == OURS else sf.contrast
    measure("themes of that codebook", tool, run, lambda: imported(reviews), rounds=1)


@pytest.mark.parametrize("millions", [1, 10])
def test_millions(measure, tmp_path, millions):
    folder = os.environ.get("SENTISEL_SYNTHETIC") or tmp_path
    paths = synthetic.write(folder, millions * 10**6, complaints=True)

    def run():
        return sf.themes(sf.read(paths).relabel(POLARITY), memory_limit="4GB")

    work = f"themes, {millions} million, within 4 GB"
    measure(work, OURS, run, imported, rounds=1)
    assert RESULTS[work][OURS].added < 4000


def mean_f1(tags, labels):
    truth = labels[:, None] == np.unique(labels)
    f1 = 2 * (1.0 * tags.T @ truth) / (tags.sum(axis=0)[:, None] + truth.sum(axis=0))
    return f1[linear_sum_assignment(-f1)].sum() / truth.shape[1]


@pytest.mark.parametrize(("name", "n_topics"), [("banking77", 8), ("20news", 6)])
def test_recovery(name, n_topics, capsys):
    """Some of the labels make one class. How well do its 12 first themes find them again?"""
    with gzip.open(corpora.data_folder() / "topics" / name / "train.jsonl.gz") as lines:
        rows = list(map(json.loads, lines))
    texts, labels = [row["text"] for row in rows], np.array([row["label"] for row in rows])
    scores = []
    for seed in range(200, 216):
        drawn = np.random.default_rng(seed).choice(np.unique(labels), n_topics, replace=False)
        is_own = np.isin(labels, drawn)
        own = [texts[at] for at in np.flatnonzero(is_own)]
        found = sf.themes(texts, is_own)
        ours = sf.tag(own, found.codebook)[found.table["theme"][found.table["class"]]].to_numpy()
        theirs = nmf(own).argmax(axis=1)[:, None] == np.arange(12)
        scores.append([mean_f1(tags, labels[is_own]) for tags in (ours, theirs)])
    ours, theirs = np.mean(scores, axis=0)
    with capsys.disabled():
        print(f"\n{name}, mean F1 of 16 draws: themes {ours:.3f}, NMF {theirs:.3f}")
    assert ours > theirs + 0.02
