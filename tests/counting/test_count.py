import gzip
import json
import sys

import numpy as np
import pytest
import reference
from hypothesis import assume, given
from hypothesis import strategies as st

import sentisel_fast as sf


@given(reference.labelled, reference.ngram_ranges, st.integers(1, 3), st.integers(2, 12))
def test_counts_equal_the_plain_ones(rows, ngram_range, min_df, max_df):
    texts, labels = map(list, zip(*rows, strict=True))
    expected = reference.count(texts, labels, ngram_range, low=min_df, high=max_df)
    assume(expected)
    counts = sf.count(
        texts, labels, analyzer="sklearn", ngram_range=ngram_range, min_df=min_df, max_df=max_df
    )
    assert reference.as_dict(counts) == expected
    assert counts.classes.tolist() == sorted(set(labels))
    assert counts.n_docs.tolist() == [labels.count(label) for label in counts.classes]


def test_every_character_is_treated_as_python_treats_it():
    codes = range(sys.maxunicode + 1)
    texts = [" ".join(f"x{chr(c)}y" for c in codes[at : at + 999]) for at in codes[::999]]
    labels = [0] * len(texts)
    counts = sf.count(texts, labels, analyzer="sklearn")
    assert reference.as_dict(counts) == reference.count(texts, labels)


def test_tokens_of_every_length_at_every_offset_of_a_block():
    texts = [" " * at + letter * n for letter in "Aé" for at in range(130) for n in range(1, 70)]
    labels = [len(text) % 2 for text in texts]
    counts = sf.count(texts, labels, analyzer="sklearn")
    assert reference.as_dict(counts) == reference.count(texts, labels)


@pytest.fixture(scope="module")
def reviews():
    return reference.random_reviews(5000, words=30_000)


@pytest.mark.parametrize("preset", ["sklearn", "review"])
@pytest.mark.parametrize(("ngram_range", "min_df"), [((1, 1), 1), ((1, 2), 1), ((1, 4), 2)])
def test_many_batches_at_any_thread_count_and_row_order(reviews, preset, ngram_range, min_df):
    texts, labels = reviews
    options = {"analyzer": preset, "ngram_range": ngram_range, "min_df": min_df}
    sentences = sf.Analyzer().split if preset == "review" else reference.sklearn_sentences
    counts = sf.count(texts, labels, n_jobs=1, **options)
    assert reference.as_dict(counts) == reference.count(*reviews, ngram_range, sentences, min_df)
    for n_jobs in (2, 3, 16):
        assert sf.count(texts[::-1], labels[::-1], n_jobs=n_jobs, **options) == counts


@pytest.mark.parametrize("classes", [9, 14, 15, 300])
@pytest.mark.parametrize(("ngram_range", "min_df"), [((1, 2), 1), ((2, 3), 2)])
def test_few_and_many_classes(classes, ngram_range, min_df):
    reviews = reference.random_reviews(3000, words=200, length=8, classes=classes)
    counts = sf.count(*reviews, analyzer="sklearn", ngram_range=ngram_range, min_df=min_df)
    expected = reference.count(*reviews, ngram_range, reference.sklearn_sentences, min_df)
    assert reference.as_dict(counts) == expected


@pytest.mark.parametrize("preset", ["sklearn", "review"])
def test_a_long_document_among_short_ones(preset):
    texts = ["a good lamp", " é.\n".join(reference.random_reviews(3000)[0]), "a bad lamp"]
    assert len(texts[1]) > 200_000
    counts = sf.count(texts, [0, 1, 0], analyzer=preset, ngram_range=(1, 3))
    sentences = sf.Analyzer().split if preset == "review" else reference.sklearn_sentences
    parts = [part for text in texts[1].split("\n") for part in sentences(text)]
    # The review preset's sentences are known from its short lines, which end one each.
    split = {texts[1]: parts} if preset == "review" else {}
    expected = reference.count(texts, [0, 1, 0], (1, 3), lambda x: split.get(x) or sentences(x))
    assert reference.as_dict(counts) == expected


@pytest.mark.parametrize(
    "path",
    ["hotels/part-1.jsonl.gz", "languages/korean_movies.jsonl.gz", "languages/tweets.jsonl.gz"],
)
def test_real_reviews(data, path):
    with gzip.open(data / path) as lines:
        rows = [json.loads(line) for line, _ in zip(lines, range(4000), strict=False)]
    texts, labels = [r["text"] for r in rows], [r.get("rating", r.get("label")) for r in rows]
    counts = sf.count(texts, labels, analyzer="sklearn", ngram_range=(1, 2))
    assert reference.as_dict(counts) == reference.count(texts, labels, (1, 2))


def test_shares_of_documents_round_as_in_scikit_learn():
    texts = ["aa bb cc", "aa bb", "aa", "aa dd"]
    assert sf.count(texts, min_df=0.3, max_df=0.99).terms.tolist() == ["bb"]
    assert sf.count(texts, max_df=1).terms.tolist() == ["cc", "dd"]


def test_ngrams_longer_than_any_document_cost_nothing():
    assert sf.count(["a b"], ngram_range=(1, 10**9)).terms.tolist() == ["a", "a b", "b"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"min_df": 3}, "min_df=3"),
        ({"max_df": 0.4}, "max_df=0.4"),
        ({"ngram_range": (3, 3)}, "ngram_range"),
        ({"analyzer": sf.Analyzer(stop_words=["good", "bad", "lamp"]), "min_df": 2}, "stop_words"),
    ],
)
def test_the_setting_that_removed_every_term_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        sf.count(["good lamp", "bad lamp"], [0, 1], **options)


@pytest.mark.parametrize("labels", [None, []])
def test_no_documents(labels):
    with pytest.raises(ValueError, match="no documents"):
        sf.count([], labels, ngram_range=(1, 2))


@pytest.mark.parametrize(
    ("error", "options"),
    [
        (ValueError, {"ngram_range": (2, 1)}),
        (ValueError, {"ngram_range": (0, 1)}),
        (TypeError, {"ngram_range": 2}),
        (ValueError, {"min_df": 1.5}),
        (ValueError, {"min_df": -1}),
        (TypeError, {"max_df": "1"}),
        (ValueError, {"n_jobs": 0}),
        (ValueError, {"memory_limit": "lots"}),
        (ValueError, {"analyzer": "word"}),
        (TypeError, {"analyzer": str.split}),
    ],
)
def test_bad_options_are_named(error, options):
    with pytest.raises(error, match=next(iter(options))):
        sf.count(["fine"], [1], **options)


def test_counts_are_64_bit_so_that_users_can_multiply_them():
    counts = sf.count(["fine"], [1])
    assert counts.df.dtype == counts.tf.dtype == counts.n_docs.dtype == np.int64
