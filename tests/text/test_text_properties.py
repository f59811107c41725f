"""The drop-in vectorizers against scikit-learn's, over random parameters and arbitrary Unicode."""

import re
import sys
import warnings

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction import text as theirs

from sentisel_fast import text as ours
from sentisel_fast.text import patterns

seeded = settings(
    derandomize=True, deadline=None, max_examples=120, suppress_health_check=list(HealthCheck)
)
AWKWARD = "aaabbAB12_    ,.'-\t\n\0\1\x1c\x85\xa0\u3000éÉİıΣσς\u0301\u0345ß™½٣²质한😀\u200d\ufffd"
WORDS = ["the", "The", "lamp", "is", "not", "good", "café", "ΟΔΟΣ", "isn't", "a", "42"]
PATTERNS = [
    r"(?u)\b\w\w+\b",
    r"[\w']+",
    r"\S+",
    r"\w+|[^\w\s]",
    r"\b[a-zA-Z]{2,}\b",
    r"[^\W\d_]+",
    r"\b\w(\w+)",
    r"[^,]+",
    r"\w*",
    r"(?i)[a-z]+",
    r"(?<=a)\w+",
    r"(a)?b",
]

characters = st.one_of(
    st.sampled_from(AWKWARD), st.sampled_from(AWKWARD), st.characters(codec="utf-8")
)
pieces = st.one_of(st.sampled_from(WORDS), st.text(characters, max_size=12))
texts = st.lists(pieces, max_size=10).map(" ".join)
corpora = st.lists(texts, min_size=1, max_size=8)


def sometimes(*values):
    return st.sampled_from(values)


ANALYSIS = {
    "analyzer": sometimes("word", "word", "char", "char_wb", str.split),
    "ngram_range": sometimes((1, 2), (1, 3), (2, 2), (2, 5), (4, 4), (0, 1)),
    "lowercase": st.booleans(),
    "strip_accents": sometimes("ascii", "unicode", str.swapcase),
    "token_pattern": sometimes(*PATTERNS),
    "stop_words": sometimes("english", ["the", "The", "aa", "é", ""], []),
    "preprocessor": sometimes(None, None, str.upper),
    "tokenizer": sometimes(None, None, None, str.split, lambda text: text.split(" "), list),
    "binary": st.booleans(),
    "dtype": sometimes(np.float32, np.float64, np.int32, np.int64, np.uint8),
}
COUNTING = ANALYSIS | {
    "min_df": sometimes(1, 2, 0.3),
    "max_df": sometimes(1.0, 3, 0.7),
    "max_features": st.integers(1, 40),
    "vocabulary": sometimes(None, None, None, ["the", "a", " a", "lamp is", "", "good"]),
}
NORM = {"norm": sometimes("l1", "l2", None)}
OPTIONS = {
    "CountVectorizer": COUNTING,
    "TfidfVectorizer": COUNTING
    | NORM
    | dict.fromkeys(["use_idf", "smooth_idf", "sublinear_tf"], st.booleans()),
    "HashingVectorizer": ANALYSIS
    | NORM
    | {"n_features": sometimes(1, 7, 64, 2**31 - 2), "alternate_sign": st.booleans()},
}


def outcome(module, name, options, train, new):
    """All that a caller can see: the warnings, and the error or the results."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        vectorizer = getattr(module, name)(**options)
        try:
            matrices = [vectorizer.fit_transform(train), vectorizer.transform(new)]
            if module is ours:
                assert_same(vectorizer.to_sklearn().transform(new), matrices[1])
            facts = [getattr(vectorizer, "vocabulary_", None)]
        except (ValueError, TypeError, AttributeError, OverflowError) as error:
            matrices, facts = [], [type(error), str(error)]
    said = {str(warning.message) for warning in caught if warning.category is UserWarning}
    return matrices, [*facts, said]


def assert_same(actual, expected):
    assert (type(actual), actual.shape) == (type(expected), expected.shape)
    assert (actual.dtype, actual.indices.dtype) == (expected.dtype, expected.indices.dtype)
    actual, expected = actual.sorted_indices(), expected.sorted_indices()
    assert actual.indptr.tolist() == expected.indptr.tolist()
    assert actual.indices.tolist() == expected.indices.tolist()
    np.testing.assert_allclose(actual.data, expected.data, rtol=1e-12)


def check(name, options, train, new=("the lamp is not good",)):
    (actual, facts), (expected, expected_facts) = (
        outcome(module, name, options, train, new) for module in (ours, theirs)
    )
    assert facts == expected_facts
    for pair in zip(actual, expected, strict=True):
        assert_same(*pair)


@pytest.mark.parametrize("name", OPTIONS)
@seeded
@given(data=st.data(), train=corpora, new=corpora)
def test_any_parameters(name, data, train, new):
    options = data.draw(st.fixed_dictionaries({}, optional=OPTIONS[name]))
    check(name, options, train, new + train[:1])


atoms = sometimes(*r"a b é ' \w \W \d \D \S [ab] [^a\s] [\d_-] [b-σ] \x00 \b \B \s . $".split())
repeats = sometimes("", "", "+", "*", "?", "+?", "{2}", "{,2}", "{2,}", "++")
expressions = st.recursive(
    atoms,
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=3).map("".join),
        st.tuples(inner, inner).map("|".join),
        st.tuples(sometimes("(?:", "(?:", "("), inner, st.just(")"), repeats).map("".join),
    ),
    max_leaves=6,
)


@settings(seeded, max_examples=200)
@given(expressions, corpora, sometimes((1, 1), (1, 2)))
def test_any_pattern(pattern, train, ngram_range):
    options = {"token_pattern": pattern, "ngram_range": ngram_range}
    check("CountVectorizer", options, [*train, AWKWARD, "abab aab1 b'é_ 12ba"])


@pytest.mark.parametrize("pattern", [r"\w+|[^\w\s]+", r"\w{1,70}", r"(?:\w\w)+", r"[^ ]+"])
def test_pieces_that_are_almost_one_token(pattern):
    texts = ["é! éé!! é\0 \0", *("é" * length for length in (1, 2, 3, 63, 64, 65, 71))]
    check("CountVectorizer", {"token_pattern": pattern}, texts)


def test_the_usual_patterns_run_on_the_core():
    assert [patterns.translate(x) is not None for x in PATTERNS] == [True] * 7 + [False] * 5


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"token_pattern": r"\d|\b[^\W\d]+|[^\w\s]+"},
        {"analyzer": "char_wb", "ngram_range": (40, 40), "strip_accents": "unicode"},
        {"analyzer": "char_wb", "ngram_range": (40, 40), "strip_accents": "ascii"},
    ],
)
def test_every_character(options):
    # Planes 4 to 13 are empty, and of the private and ideographic ones a sample will do.
    codes = [*range(0xD800), *range(0xE000, 0x20000), *range(0x2F800, 0x2FA20)]
    codes += [*range(0xE0000, 0xE0200), *range(0x20000, sys.maxunicode, 251)]
    # Whether Σ is final depends on whether its neighbour is cased, or can be ignored.
    text = " ".join(f"a{char}Σ 1{char}Σ" for char in map(chr, codes))
    vectorizer = theirs.CountVectorizer(**options)
    actual = ours.CountVectorizer(**options).fit([text]).get_feature_names_out()
    assert set(actual) ^ set(vectorizer.build_analyzer()(text)) == set()


@pytest.mark.parametrize("name", OPTIONS)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"analyzer": "char"},
        {"token_pattern": r"\S+"},
        {"analyzer": str.split},
        {"stop_words": ["\ud83d"]},
    ],
)
def test_a_lone_surrogate_is_not_the_replacement_character(name, options):
    check(name, options, ["ab\ufffdcd", "ef"], ["ab\ud83dcd"])
    check(name, options, ["ab\ud83dcd", "ef"], ["ab\ufffdcd"])


@pytest.mark.parametrize("name", OPTIONS)
@pytest.mark.parametrize("analyzer", ["word", "char", "char_wb"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_many_batches_long_rows_and_high_counts(name, analyzer, dtype):
    rng = np.random.default_rng(0)
    words = np.array([f"w{number:x}" for number in range(3000)])
    train = [" ".join(words[rng.zipf(1.3, size) % 3000]) for size in rng.integers(0, 150, 300)]
    train.append("ab " * 5000 + " ".join(words))
    options = {"analyzer": analyzer, "ngram_range": (1, 3), "dtype": dtype}
    if name != "HashingVectorizer":
        options["max_features"] = 1500
    if name == "TfidfVectorizer":
        options["sublinear_tf"] = True
    check(name, options, train, train[-9:])


@pytest.mark.parametrize("pattern", ["(", "(a)(b)"])
def test_bad_patterns(pattern):
    with pytest.raises((re.error, ValueError)) as expected:
        theirs.CountVectorizer(token_pattern=pattern).fit(["ab"])
    with pytest.raises(expected.type, match=re.escape(str(expected.value))):
        ours.CountVectorizer(token_pattern=pattern).fit(["ab"])
