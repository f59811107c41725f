"""The real corpora, read without the library under test."""

import csv
import gzip
import json
import os
import pickle
from functools import cache
from pathlib import Path

import pytest

# Each corpus's files, text field and label field.
CORPORA = {
    "hotels": ("hotels/*.jsonl.gz", "text", "rating"),
    "imdb": ("imdb/*.jsonl.gz", "text", "label"),
    "korean": ("languages/korean_movies.jsonl.gz", "text", "rating"),
    "tweets": ("languages/tweets.jsonl.gz", "text", "label"),
    "turkish": ("turkish_products/train_data.csv", 0, 1),
    "arabic": ("languages/arabic_products.csv", "text", "polarity"),
    "hindi": ("languages/hindi_products.csv", "content_hindi", "labels"),
    "chinese": ("languages/chinese_takeaway.csv", "review", "label"),
}


def data_folder():
    if "SENTISEL_DATA" not in os.environ:
        pytest.skip("set SENTISEL_DATA to the folder of real corpora")
    return Path(os.environ["SENTISEL_DATA"])


def files(name):
    return sorted(data_folder().glob(CORPORA[name][0]))


def _records(path, has_header):
    if path.suffix == ".gz":
        with gzip.open(path) as lines:
            yield from map(json.loads, lines)
    else:
        with path.open(encoding="utf-8-sig", newline="") as lines:
            yield from (csv.DictReader if has_header else csv.reader)(lines)


@cache
def _frozen(name):
    _, text, label = CORPORA[name]
    rows = [row for path in files(name) for row in _records(path, isinstance(text, str))]
    texts = [row[text] for row in rows]
    return pickle.dumps((texts, [row[label] for row in rows])), size(texts)


def load(name):
    """New ``str`` objects at every call: CPython keeps hashes and UTF-8 copies on used ones."""
    return pickle.loads(_frozen(name)[0])


def megabytes(name):
    return _frozen(name)[1]


def size(texts):
    """Megabytes of UTF-8."""
    return sum(len(text.encode()) for text in texts) / 1e6
