"""Texts that are one template with small changes, such as a headline that many people posted.

Each n-gram of a template would pass for a finding. So templates are looked for only where they
matter: among the texts that hold a row's phrase.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from .. import _core
from ..common.arrays import Indices, Mask
from .phrases import Row
from .search import Search

# A row comes from a template if a sample of its texts has this share of copies, and this many.
_SAMPLE, _SHARE_OF_SAMPLE, _FEWEST_COPIES = 8, 2 / 3, 3
# A copy has at least this many of the template's bigrams, and they are this share of its own.
_FEWEST_BIGRAMS, _SHARE_OF_TEXT = 6, 0.5
_TEXTS_AT_ONCE, _HASHES = 4000, 2**31 - 1


def near_copies(search: Search, rows: Sequence[tuple[int, Row]]) -> dict[int, Indices]:
    """By the place of each row that comes from a template, its copies but for one in each class."""
    reviews, copies = search.reviews, {}
    templates = dict(_templates(search, rows))
    for at, holders in search.holders({at: rows[at][1].phrase.column for at in templates}):
        # In the order of the input, so that texts on disk are read once.
        holders = holders[np.argsort(reviews.rows[holders])]
        pieces = np.split(holders, range(_TEXTS_AT_ONCE, len(holders), _TEXTS_AT_ONCE))
        own = np.concatenate([x[_are_copies(_bigrams(search, x), templates[at])] for x in pieces])
        own.sort()
        copies[at] = own[1:][np.diff(reviews.of_document[own]) == 0]
    return copies


def _templates(search: Search, rows: Sequence[tuple[int, Row]]) -> Iterator[tuple[int, Indices]]:
    """The place of each row that comes from templates, with their bigrams."""
    starts, step = search.reviews.starts, _TEXTS_AT_ONCE // _SAMPLE
    samples = [row.phrase.holders[:_SAMPLE] + starts[number] for number, row in rows]
    for first in range(0, len(samples), step):
        some, end = samples[first : first + step], 0
        bigrams = _bigrams(search, np.concatenate(some))
        for at, sample in enumerate(some, first):
            start, end = end, end + len(sample)
            bounds = bigrams.indptr[start : end + 1]
            hashes, texts = np.unique(bigrams.indices[bounds[0] : bounds[-1]], return_counts=True)
            is_repeated = texts >= _FEWEST_COPIES
            needed = max(math.ceil(_SHARE_OF_SAMPLE * len(sample)), _FEWEST_COPIES)
            # Most samples repeat too little for even their shortest texts to be copies.
            if texts[is_repeated].sum() >= _SHARE_OF_TEXT * np.sort(np.diff(bounds))[:needed].sum():
                template = hashes[is_repeated]
                if _are_copies(bigrams[start:end], template).sum() >= needed:
                    yield at, template


def _bigrams(search: Search, documents: Indices) -> Any:
    """A CSR array of ones, with a row for each of ``documents`` and a column for each hash."""
    hasher = _core.Hasher(search.whole_text_analyzer, (2, 2), _HASHES, False)
    texts, order = search.reviews.some(documents, np.zeros_like(documents))
    arrays = hasher.transform(texts, search.limits, True, "i", None)
    return sparse.csr_array(arrays, (len(documents), _HASHES))[np.argsort(order)]


def _are_copies(bigrams: Any, template: Indices) -> Mask:
    so_far = np.append(0, np.cumsum(np.isin(bigrams.indices, template)))
    shared, own = np.diff(so_far[bigrams.indptr]), np.diff(bigrams.indptr)
    return np.asarray(shared >= np.maximum(_FEWEST_BIGRAMS, _SHARE_OF_TEXT * own))
