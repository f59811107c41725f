"""scikit-learn's three text vectorizers, with the same parameters and results, on the core."""

from .counting import CountVectorizer
from .hashing import HashingVectorizer
from .tfidf import TfidfVectorizer

__all__ = ["CountVectorizer", "HashingVectorizer", "TfidfVectorizer"]
