"""The vectorizers of ``test_text.py``, in a module that a new process can import."""

import re
from importlib import import_module

import numpy as np

WORKS = {
    "words": ("TfidfVectorizer", {}),
    "1-2-grams": ("TfidfVectorizer", {"ngram_range": (1, 2)}),
    "char_wb": ("TfidfVectorizer", {"analyzer": "char_wb", "ngram_range": (2, 5)}),
    "across": ("TfidfVectorizer", {"analyzer": "char", "ngram_range": (1, 5)}),
    "hashing": ("HashingVectorizer", {"ngram_range": (1, 2)}),
    "pattern": ("CountVectorizer", {"token_pattern": r"[\w']+"}),
    "tokenizer": (
        "CountVectorizer",
        {"tokenizer": re.compile(r"\W+").split, "token_pattern": None, "ngram_range": (1, 2)},
    ),
}
OURS, SKLEARN, LENLP = "sentisel_fast.text", "sklearn.feature_extraction.text", "lenlp.sparse"


def make(module, work):
    name, options = WORKS[work]
    if module == LENLP:
        # It has no hashing, patterns or tokenizers, so it counts its own tokens in their place.
        name = name.replace("Hashing", "Tfidf")
        options = {key: value for key, value in options.items() if not key.startswith("token")}
    return getattr(import_module(module), name)(**options)


def fit_transform(module, work, texts, labels):
    vectorizer = make(module, work)
    # Freeing the vocabulary is not part of the call.
    return vectorizer, vectorizer.fit_transform(texts)


def fingerprint(result):
    matrix = result[1]
    columns = int(matrix.indices.sum(dtype=np.int64))
    return matrix.shape, matrix.nnz, columns, round(float(np.abs(matrix.data).sum()), 3)
