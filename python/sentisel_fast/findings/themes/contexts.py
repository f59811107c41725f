"""Vectors for phrases, learnt from the words that share their sentences in the corpus itself."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from ... import _core
from ...common.arrays import Indices
from ...counting.tokenized import Tokenized
from ..compared import ComparedTexts
from ..language import Language, Words, word_counts

Vectors = NDArray[np.float32]

# The sample has at most this many words, shared equally among the classes, unless they are many.
_SAMPLE_WORDS, _FEWEST_CLASS_WORDS = 3_000_000, 50_000
_CONTEXT_WORDS, _FEWEST_TEXTS = 5000, 2
# The commonest context words span the same space as all of them, for a hundredth of the work.
_BASIS_WORDS, _DIMENSIONS = 600, 80
# With as many dimensions as words, nothing would be generalized.
_WORDS_PER_DIMENSION = 8
# Dividing by this power of the singular values lets the smaller topics count too.
_WHITENING = 0.75
# Raising the contexts' counts to this power keeps rare ones from having the highest PMI.
_SMOOTHING = 0.75
# Of the mean vector. A class's phrases all share its tone, which would make them one theme.
_CENTERING = 0.8
# A rare phrase has few sentences, but its own words may have many.
_OWN_WORDS = 0.6
# A text with fewer sentences has no middle.
_SENTENCES_AROUND_A_MIDDLE = 3
_BYTES_PER_WORD, _BYTES_PER_CELL = 12, 12


class Usage(NamedTuple):
    """How one class's phrases are used in its sampled texts. Each array has a row for each."""

    # Unit vectors of each phrase's context, and of its context and its own words together.
    contexts: Vectors
    meanings: Vectors
    # Sparse arrays, with a 1 for each text or sentence that holds the phrase.
    texts: Any
    sentences: Any
    # Over its mentions in texts that have a middle: their number, and their summed distance from
    # it, as a share of the text.
    n_placed: NDArray[Any]
    distances: NDArray[Any]
    # Not by phrase: a sparse array of the sentences' words, and a vector for each word.
    sentence_words: Any
    word_vectors: Vectors


class Contexts:
    """The sentences of a sample of all the classes, and the space that their words span.

    Attributes
    ----------
    words : list of tuples of phrases
        The commonest content words, in order, each as its inflections.
    """

    def __init__(self, texts: ComparedTexts) -> None:
        self._texts, self._limits, self._sampled = texts, texts.limits, _sample(texts)
        class_ids = np.full(len(texts.class_ids), -1, dtype=np.int32)
        for number, rows in enumerate(self._sampled):
            class_ids[rows] = number
        self._sample = texts.tokenized.with_classes(class_ids, texts.classes)
        self.words = _context_words(self._sample, texts.language)
        self._column_of = {x: at for at, forms in enumerate(self.words) for (x,) in forms}

    def learn(self, phrases: Sequence[Sequence[Sequence[Words]]]) -> None:
        """``phrases`` has a list for each class, of each phrase's forms, the commonest first."""
        self._phrases, n_columns = phrases, max(len(self.words), 1)
        n_words = sum(int(self._texts.lengths[rows].sum()) for rows in self._sampled)
        self._held = self._limits.reserve(
            _BYTES_PER_WORD * n_words
            + _BYTES_PER_CELL * n_columns * max(_BASIS_WORDS, *map(len, phrases)),
            "the contexts of the phrases",
            "Raise memory_limit, or pass a codebook.",
        )
        sets = self._texts.phrase_sets([x for own in phrases for x in own], skip_denied=True)
        set_classes = [number for number, own in enumerate(phrases) for _ in own]
        self._rows, lengths, words, self._sets, self._sentences, self._places = _core.sentences(
            self._sample.corpus, [*self._column_of.items()], sets, set_classes, self._limits
        )
        self._words = _ones(words, np.append(0, np.cumsum(lengths)), n_columns)
        self._n_sentences = np.bincount(self._rows, minlength=len(self._texts.class_ids))
        self._learn_space(np.bincount(words, np.repeat(lengths - 1.0, lengths), n_columns) + 1e-3)

    def usage(self, number: int) -> Usage:
        """Of the phrases of one class. Its order of texts does not depend on the input's."""
        phrases, sampled = self._phrases[number], self._sampled[number]
        first = sum(map(len, self._phrases[:number]))
        own = np.flatnonzero((self._sets >= first) & (self._sets < first + len(phrases)))
        sets, rows = self._sets[own] - first, self._rows[self._sentences[own]]
        positions = np.zeros(len(self._n_sentences), dtype=np.intp)
        positions[sampled] = np.arange(len(sampled))
        mentioning, sentences = np.unique(self._sentences[own], return_inverse=True)
        order = np.argsort(positions[self._rows[mentioning]], kind="stable")
        words = self._words[mentioning[order]]
        sentences = _pairs(sets, np.argsort(order)[sentences], (len(phrases), len(order)))
        counts = self._cooccurrences(sentences, words)
        contexts = unit(self._ppmi(counts) @ self._projection)
        meanings = unit(
            contexts + _OWN_WORDS * unit(self._own_words([forms[0] for forms in phrases]))
        )
        has_middle = self._n_sentences[rows] >= _SENTENCES_AROUND_A_MIDDLE
        distances = np.abs(self._places[own] - 0.5).round(3).astype(np.float64) * has_middle
        word_vectors = self._projection * self._idf[:, None]
        return Usage(
            centered(contexts),
            centered(meanings),
            _pairs(sets, positions[rows], (len(phrases), len(sampled))),
            sentences,
            np.bincount(sets, has_middle, len(phrases)),
            np.bincount(sets, distances, len(phrases)),
            words,
            word_vectors - _CENTERING * words.sum(axis=0) @ word_vectors / max(words.nnz, 1),
        )

    def _learn_space(self, totals: NDArray[Any]) -> None:
        """The first singular vectors of the commonest words' PMI with all the context words."""
        self._rates = (totals**_SMOOTHING / (totals**_SMOOTHING).sum()).astype(np.float32)
        self._idf = np.log(totals.sum() / totals).astype(np.float32)
        counts = self._cooccurrences(self._words[:, :_BASIS_WORDS].T.tocsr(), self._words)
        np.fill_diagonal(counts, 0)
        ppmi = self._ppmi(counts)
        n_dimensions = min(max(ppmi.shape[1] // _WORDS_PER_DIMENSION, 2), _DIMENSIONS, len(ppmi))
        wanted = len(ppmi) - n_dimensions, len(ppmi) - 1
        squares, left = linalg.eigh(ppmi @ ppmi.T, subset_by_index=wanted)
        singular = np.sqrt(np.maximum(squares, 1e-2))
        right = ppmi.T @ left / singular
        self._projection: Vectors = right / singular**_WHITENING
        self._word_vectors = unit(right * np.sqrt(singular))

    def _cooccurrences(self, postings: Any, sentences: Any) -> Vectors:
        arrays = [
            (x.indptr.astype(np.int32, copy=False), x.indices.astype(np.int32, copy=False))
            for x in (postings, sentences)
        ]
        counts = _core.cooccurrences(arrays[0], arrays[1], sentences.shape[1], self._limits)
        return counts.reshape(postings.shape[0], sentences.shape[1])

    def _ppmi(self, counts: Vectors) -> Vectors:
        """Positive pointwise mutual information, in place."""
        totals = np.maximum(counts.sum(axis=1, keepdims=True), 1)
        counts /= self._rates
        counts /= totals
        np.log(np.maximum(counts, 1, out=counts), out=counts)
        return counts

    def _own_words(self, phrases: Sequence[Words]) -> Vectors:
        """The sum of the vectors of each phrase's words, in which the rarer ones weigh more."""
        vectors = np.zeros((len(phrases), self._word_vectors.shape[1]), dtype=np.float32)
        for vector, phrase in zip(vectors, phrases, strict=True):
            for word in phrase:
                if (column := self._column_of.get(word)) is not None:
                    vector += self._idf[column] ** 2 * self._word_vectors[column]
        return vectors


def unit(vectors: NDArray[Any]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


def centered(vectors: Vectors) -> Vectors:
    """A phrase with no context keeps its zero vector, which is like no other."""
    return unit(vectors - _CENTERING * vectors.mean(axis=0) * vectors.any(axis=1, keepdims=True))


def _sample(texts: ComparedTexts) -> list[Indices]:
    """The rows of each class's sample, in an order that does not depend on the input's."""
    most_words = max(_SAMPLE_WORDS // len(texts.classes), _FEWEST_CLASS_WORDS)
    compared = np.flatnonzero(texts.class_ids >= 0)
    class_ids = texts.class_ids[compared]
    # Priorities are uniform, so a threshold takes about the wanted share without a sort of all.
    shares = most_words / np.maximum(np.bincount(class_ids, texts.lengths[compared]), 1)
    rows = compared[texts.priorities[compared] <= 2.0**64 * shares[class_ids]]
    rows = rows[np.lexsort((texts.priorities[rows], texts.class_ids[rows]))]
    return np.split(rows, np.searchsorted(texts.class_ids[rows], range(1, len(texts.classes))))


def _context_words(sample: Tokenized, language: Language) -> list[tuple[Words, ...]]:
    table = word_counts(sample, _FEWEST_TEXTS)
    commonest = np.argsort(-table.total_df(), kind="stable")[: 2 * _CONTEXT_WORDS]
    words = [(x,) for x in table.terms.take(commonest).strings() if not language.says_nothing((x,))]
    inflections: dict[Words, list[Words]] = {}
    for word, root in zip(words, language.roots(words), strict=True):
        inflections.setdefault(root, []).append(word)
    return list(map(tuple, inflections.values()))[:_CONTEXT_WORDS]


def _ones(indices: NDArray[Any], offsets: NDArray[Any], n_columns: int) -> Any:
    arrays = np.ones(len(indices), np.float32), indices.astype(np.int32), offsets.astype(np.int32)
    return sparse.csr_array(arrays, (len(offsets) - 1, n_columns))


def _pairs(rows: NDArray[Any], columns: NDArray[Any], shape: tuple[int, int]) -> Any:
    """A sparse array with a 1 at each pair, however often it is given."""
    matrix = sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
    matrix.data[:] = 1
    return matrix
