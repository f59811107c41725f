"""scikit-learn's module of text vectorizers, with the same parameters and results, on the core."""

from sklearn.feature_extraction.text import (
    ENGLISH_STOP_WORDS,
    TfidfTransformer,
    strip_accents_ascii,
    strip_accents_unicode,
    strip_tags,
)

from .counting import CountVectorizer
from .hashing import HashingVectorizer
from .tfidf import TfidfVectorizer

__all__ = [
    "ENGLISH_STOP_WORDS",
    "CountVectorizer",
    "HashingVectorizer",
    "TfidfTransformer",
    "TfidfVectorizer",
    "strip_accents_ascii",
    "strip_accents_unicode",
    "strip_tags",
]
