"""``contrast`` beside counting the same n-grams, beside Scattertext, and on millions of reviews."""

import os

import corpora
import pytest
import synthetic
from conftest import OURS, RESULTS

import sentisel_fast as sf

POLARITY = {"unhappy": [1, 2], "happy": [4, 5]}


def imported(*arguments):
    """Imports are not the work."""
    sf.contrast(["good", "bad"], [0, 1]).to_html()
    return arguments


@pytest.mark.parametrize("tool", [OURS, "count"])
def test_hotels(measure, tool):
    run = sf.contrast if tool == OURS else lambda X: sf.count(X, ngram_range=(1, 4), min_df=5)
    reviews = sf.read(corpora.files("hotels")).relabel(POLARITY)
    measure("contrast, hotels' gzip files", tool, run, lambda: imported(reviews), rounds=1)


def scattertext_page(texts, labels):
    """With its quickest tokenizer, which needs no spaCy."""
    import pandas as pd
    import scattertext as st

    frame = pd.DataFrame({"text": texts, "label": labels})
    nlp = st.whitespace_nlp_with_sentences
    corpus = st.CorpusFromPandas(frame, category_col="label", text_col="text", nlp=nlp).build()
    return st.produce_scattertext_explorer(corpus, category="unhappy", minimum_term_frequency=5)


@pytest.mark.parametrize("tool", [OURS, "Scattertext"])
def test_page(measure, tool):
    def prepare():
        if tool != OURS:
            import scattertext  # noqa: F401
        rows = zip(sf.read(corpora.files("hotels")).relabel(POLARITY), range(10_000), strict=False)
        return imported(*map(list, zip(*(row for row, _ in rows), strict=True)))

    run = (lambda *rows: sf.contrast(*rows).to_html()) if tool == OURS else scattertext_page
    options = {"rounds": 1, "summarize": len, "note": "{:,} characters".format}
    measure("10,000 hotel reviews to a page", tool, run, prepare, **options)


@pytest.mark.parametrize("millions", [1, 10])
def test_millions(measure, tmp_path, millions):
    folder = os.environ.get("SENTISEL_SYNTHETIC") or tmp_path
    paths = synthetic.write(folder, millions * 10**6, complaints=True)
    reviews = sf.read(paths).relabel(POLARITY)

    def run():
        return sf.contrast(reviews, memory_limit="4GB")

    work = f"contrast, {millions} million, within 4 GB"
    measure(work, OURS, run, imported, rounds=1)
    assert RESULTS[work][OURS].added < 4000
