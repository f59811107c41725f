"""What people do with scikit-learn's vectorizers beyond fitting and transforming."""

import logging
import marshal
import pickle
import re

import numpy as np
import pytest
from sklearn.feature_extraction import text as theirs
from sklearn.pipeline import make_pipeline
from test_text import FITTED, NAMES, TEXTS, both
from test_text_properties import assert_same, check

from sentisel_fast import text as ours


@pytest.fixture
def routes(caplog):
    caplog.set_level(logging.INFO, "sentisel_fast")
    return lambda: [message.partition(": ")[2] for message in caplog.messages]


def test_every_public_name_is_there():
    assert set(theirs.__all__) <= set(ours.__all__) <= set(dir(ours))


def test_the_base_class_gives_counts_as_bm25_needs():
    def bm25_parts(module):
        tfidf = module.TfidfVectorizer(norm=None, smooth_idf=False).fit(TEXTS)
        counts = super(module.TfidfVectorizer, tfidf).transform(TEXTS)
        refitted = module.CountVectorizer.fit_transform(tfidf, TEXTS)
        tfidf._tfidf.idf_ = tfidf._tfidf.idf_ - 0.5
        assert tfidf.idf_ is tfidf._tfidf.idf_
        tfidf._tfidf.sublinear_tf = True
        weighted = tfidf.transform(TEXTS), pickle.loads(pickle.dumps(tfidf)).transform(TEXTS)
        return counts, refitted, module.CountVectorizer.transform(tfidf, TEXTS), *weighted

    for pair in zip(bm25_parts(ours), bm25_parts(theirs), strict=True):
        assert_same(*pair)


@pytest.mark.parametrize("name", NAMES)
def test_a_subclass_follows_its_own_parameters(name):
    def matrices(module):
        class Prefixes(getattr(module, name)):
            def __init__(self, length=2):
                super().__init__()
                self.length = length

            def build_analyzer(self):
                analyze, length = super().build_analyzer(), self.length
                return lambda text: [word[:length] for word in analyze(text)]

        vectorizer = Prefixes()
        yield vectorizer.fit_transform(TEXTS)
        yield vectorizer.set_params(length=1).fit_transform(TEXTS)
        yield vectorizer.set_params(length=3).transform(TEXTS)

    for pair in zip(matrices(ours), matrices(theirs), strict=True):
        assert_same(*pair)


def test_a_subclass_may_replace_the_counting():
    class Doubling(ours.CountVectorizer):
        def _count_vocab(self, documents, fixed_vocab):
            vocabulary, counts = super()._count_vocab(documents, fixed_vocab)
            return vocabulary, 2 * counts

    assert Doubling().fit_transform(["lamp"]).toarray().tolist() == [[2]]


@pytest.mark.parametrize("norm", ["l2", "l1", None])
@pytest.mark.parametrize("new", [["aa"], ["bb"], ["aa bb"] * 3])
def test_an_infinite_idf_is_refused_where_scikit_learn_refuses_it(norm, new):
    options = {"vocabulary": ["aa", "bb"], "smooth_idf": False, "norm": norm}
    check("TfidfVectorizer", options, ["aa"], new)


def test_a_vocabulary_set_by_hand_counts_as_fitted():
    pair, columns = both("CountVectorizer"), {"lamp": 0, "good": 1}
    for vectorizer in pair:
        vectorizer.vocabulary_ = columns
    assert_same(*(make_pipeline(x).transform(TEXTS) for x in pair))
    columns["bad"] = 2
    assert_same(*(x.transform(TEXTS) for x in pair))


@pytest.mark.parametrize("name", FITTED)
def test_the_vocabulary_is_a_plain_dict(name):
    """Like YAML's safe dumper, ``marshal`` refuses subclasses of dict."""
    vectorizer, plain = (x.fit(TEXTS) for x in both(name))
    assert marshal.loads(marshal.dumps(vectorizer.vocabulary_)) == plain.vocabulary_


def test_a_large_vocabulary_follows_edits_and_returns_to_the_core(routes):
    vectorizer = ours.CountVectorizer().fit([" ".join(f"w{n}" for n in range(10_000))])
    held = vectorizer.vocabulary_
    for number in range(8):
        column = held[f"new{number}"] = held.pop(f"w{number}")
        assert vectorizer.transform([f"new{number} w{number}"]).indices.tolist() == [column]
    del held
    for _ in range(8):
        vectorizer.transform(["w9"])
    assert set(routes()[-4:]) == {"the core tokenizes and counts."}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("ngram_range", [(1, 1), (1, 2), (2, 3)])
def test_empty_tokens_stay_on_the_core(name, ngram_range, routes):
    options = {"tokenizer": re.compile(r"\W+").split, "ngram_range": ngram_range}
    check(name, options, ["Good, good lamp!", "", "!", "(bad) \ud83d lamp."], ["!good lamp", ""])
    cause = "because tokenizer is a function."
    assert set(routes()) == {f"Python tokenizes, and the core makes n-grams and counts, {cause}"}


@pytest.mark.parametrize("name", FITTED)
@pytest.mark.parametrize(
    "options",
    [
        {"analyzer": "char", "ngram_range": (1, 2), "max_features": 9},
        {"analyzer": "char_wb", "ngram_range": (2, 2), "strip_accents": "unicode"},
        {"token_pattern": r"\S+", "ngram_range": (1, 2)},
        {"token_pattern": "[a-z\U00010000-\U0010ffff]+"},
        {"analyzer": str.split},
    ],
)
def test_lone_surrogates_stay_on_the_core(name, options, routes):
    texts = ["a\ud83d b\ue000 b\udc00", "a😀 b\ud7ff"]
    check(name, options, texts, texts)
    vectorizer = pickle.loads(pickle.dumps(getattr(ours, name)(**options).fit(texts)))
    plain = getattr(theirs, name)(**options).fit(texts)
    assert_same(vectorizer.transform(texts), plain.transform(texts))
    assert np.array_equal(vectorizer.get_feature_names_out(), plain.get_feature_names_out())
    assert not any("scikit-learn" in route for route in routes())
    # The character that stands in for U+DFFF is never taken for it.
    check(name, options, ["a\udfff b"], ["a\U0010ffff b"])
    check(name, options, ["a\U0010ffff b"], ["a\udfff b"])
    check(name, options, ["a\U0010ffff a\udfff"])


def test_each_route_is_logged_with_its_cause(routes):
    ours.CountVectorizer(analyzer=list).fit([[1, 2]])
    assert routes() == [
        "Python makes the terms, and the core counts them, because analyzer is a function.",
        "scikit-learn's own code does the whole call, because a term is not a string.",
    ]
