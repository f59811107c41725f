"""Slow, plain answers to compare with."""

import re
from collections import Counter, defaultdict

from hypothesis import strategies as st

# Characters where tokenizers go wrong: case that changes length or depends on context, marks,
# digits of other scripts, controls, surrogates, and letters newer than Python's Unicode.
AWKWARD = "aAbI_19 \n\t\0.'’:-ΣσςİıẞǅÉé\u0301\u0307²½٣ー한𐐀😀\ud83d\U00031350\ua7cb\x7f\x85\xad"
WORDS = ["a", "ab", "Ab", "the", "not", "good", "déjà", "x" * 12, "x" * 13, "y" * 28, "y" * 29]

texts = st.one_of(
    st.text(st.characters(), max_size=40),
    st.text(st.sampled_from(AWKWARD), max_size=150),
    st.lists(st.sampled_from([*WORDS, "z" * 63, ".", ""]), max_size=60).map(" ".join),
)
labelled = st.lists(st.tuples(texts, st.sampled_from([3, 1, 2])), min_size=1, max_size=12)
ngram_ranges = st.sampled_from([(1, 1), (1, 2), (2, 2), (1, 3), (2, 4), (3, 3)])


def sklearn_sentences(text):
    return [re.findall(r"\w\w+", text.lower())]


def count(documents, labels, ngram_range=(1, 1), sentences=sklearn_sentences, low=1, high=2**62):
    """{term: {label: (df, tf)}}"""
    df, tf = defaultdict(Counter), defaultdict(Counter)
    for text, label in zip(documents, labels, strict=True):
        terms = Counter(
            " ".join(words[start : start + n])
            for words in sentences(text)
            for n in range(ngram_range[0], ngram_range[1] + 1)
            for start in range(len(words) - n + 1)
        )
        for term, times in terms.items():
            df[term][label] += 1
            tf[term][label] += times
    return {
        term: {label: (df[term][label], tf[term][label]) for label in df[term]}
        for term in df
        if low <= df[term].total() <= high
    }


def as_dict(counts):
    """The same form from a ``Counts``, whose order is checked on the way."""
    terms, classes = counts.terms.tolist(), counts.classes.tolist()
    assert terms == sorted(set(terms))
    columns = zip(terms, counts.df.T.tolist(), counts.tf.T.tolist(), strict=True)
    return {
        term: {label: (d, t) for label, d, t in zip(classes, df, tf, strict=True) if t}
        for term, df, tf in columns
    }


def random_reviews(rows, seed=0, words=3000, length=40, classes=3):
    """Texts with a long tail of words, some long and some not ASCII, and their labels."""
    import numpy as np

    random = np.random.default_rng(seed)
    vocabulary = np.array(
        [
            f"{('w', 'Ñ', 'longishword', '한국어' * 3)[i % 7 % 4]}{i}{'.' * (i % 9 == 0)}"
            for i in range(words)
        ],
        dtype=object,
    )
    lengths = random.integers(0, 2 * length, rows)
    tokens = vocabulary[(words ** random.random(lengths.sum())).astype(int) - 1]
    documents = [" ".join(row) for row in np.split(tokens, np.cumsum(lengths)[:-1])]
    return documents, random.integers(0, classes, rows).tolist()
