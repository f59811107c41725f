"""From one class's many overlapping n-grams to a few whole phrases, each once.

The best n-gram grows to the longest one that holds half of its documents, so "desk" becomes "front
desk", and loses the function words at its ends, so "the worst" becomes "worst". That makes a row.
Every later n-gram that says the same thing is folded into that row, and the others start their own.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..common.arrays import Indices
from .function_words import FunctionWords, Words

# A phrase keeps a function word without which it would have less than this share of its evidence.
_EVIDENCE_KEPT = 0.7
# A phrase of this many words keeps them all if it has this share of its parts' documents.
_SET_WORDS, _SET_PHRASE = 4, 0.9
# Two phrases with no word in common are one row if each is in this share of the other's documents.
_INSEPARABLE = 0.8
_MOST_VARIANTS = 8


@dataclass(frozen=True, eq=False)
class Candidate:
    """A term that is significantly common in one class."""

    column: int
    words: Words
    # The words as they are compared, so that "stains" repeats "stained".
    roots: Words
    documents: int
    evidence: float
    p: float
    q: float
    # The places within the class of the first documents that hold it, in ascending order.
    holders: Indices


@dataclass
class Row:
    phrase: Candidate
    folded: list[Candidate] = field(default_factory=list)


class Folder:
    """``candidates`` come best first. Overlap is judged on the first ``sample`` documents."""

    def __init__(
        self, candidates: Sequence[Candidate], function_words: FunctionWords, sample: int
    ) -> None:
        self._candidates, self._function_words, self._sample = candidates, function_words, sample
        self._by_words = {candidate.words: candidate for candidate in candidates}
        self._longer: dict[Words, list[Candidate]] = defaultdict(list)
        for candidate in candidates:
            for part in _parts(candidate.words):
                self._longer[part].append(candidate)

    def rows(self, k: int) -> list[Row]:
        rows: list[Row] = []
        held = np.zeros((min(k, len(self._candidates)), self._sample), dtype=bool)
        for candidate in self._candidates:
            if self._function_words.only(candidate.words):
                continue
            row = _nesting(rows, candidate)
            if row is None and len(rows) < k and (phrase := self._whole(candidate)):
                row = _nesting(rows, phrase) or self._overlapping(rows, held, phrase)
                if row is None:
                    held[len(rows), self._sampled(phrase)] = True
                    rows.append(row := Row(phrase))
            if row is not None and self._is_variant(candidate, row):
                row.folded.append(candidate)
        return rows

    def _whole(self, seed: Candidate) -> Candidate | None:
        """The phrase that ``seed`` is part of, unless it is only ever a fragment."""
        common = [x for x in self._longer[seed.words] if 2 * x.documents >= seed.documents]
        common.sort(key=lambda x: (-len(x.words), -x.documents))
        # A lone character is mostly part of longer words, which are candidates themselves.
        for phrase in common if self._function_words.is_character(seed.words) else (*common, seed):
            shorter = self._trimmed(phrase)
            if self._is_set(phrase, shorter):
                return phrase
            if not self._function_words.dangle(shorter.words):
                return shorter
        return None

    def _trimmed(self, phrase: Candidate) -> Candidate:
        for words in self._function_words.trimmings(phrase.words):
            shorter = self._by_words.get(words)
            if shorter and shorter.evidence >= _EVIDENCE_KEPT * phrase.evidence:
                return shorter
        return phrase

    def _is_set(self, phrase: Candidate, trimmed: Candidate) -> bool:
        """Whether it is a sentence that is always written so, function words and all."""
        parts = [trimmed] if trimmed is not phrase else []
        parts += filter(None, map(self._by_words.get, (phrase.words[1:], phrase.words[:-1])))
        is_whole = bool(parts) and all(phrase.documents >= _SET_PHRASE * x.documents for x in parts)
        return len(phrase.words) >= _SET_WORDS and is_whole

    def _overlapping(self, rows: list[Row], held: np.ndarray, phrase: Candidate) -> Row | None:
        """The row that is in most of the phrase's documents, and is part of the same wording."""
        sampled = self._sampled(phrase)
        together = held[: len(rows), sampled].sum(axis=1)
        for at in np.flatnonzero(2 * together > len(sampled)):
            other = rows[at].phrase
            larger = max(len(sampled), len(self._sampled(other)))
            if set(other.roots) & set(phrase.roots) or together[at] >= _INSEPARABLE * larger:
                return rows[at]
        return None

    def _sampled(self, candidate: Candidate) -> Indices:
        return candidate.holders[: np.searchsorted(candidate.holders, self._sample)]

    def _is_variant(self, candidate: Candidate, row: Row) -> bool:
        """Whether it would tell a reader something that the row and its variants do not."""
        words = self._function_words
        if len(row.folded) == _MOST_VARIANTS:
            return False
        if words.dangle(candidate.words) or self._trimmed(candidate) is not candidate:
            return False
        if row.phrase.words in words.trimmings(candidate.words):
            return False
        return not any(_lies_in(candidate.words, x.words) for x in (row.phrase, *row.folded))


def _nesting(rows: list[Row], candidate: Candidate) -> Row | None:
    """The row whose phrase holds the candidate, or lies in it."""
    roots, present = candidate.roots, set(candidate.roots)
    for row in rows:
        other = row.phrase.roots
        if not present.isdisjoint(other) and (_lies_in(other, roots) or _lies_in(roots, other)):
            return row
    return None


def _lies_in(part: Words, whole: Words) -> bool:
    return any(whole[at : at + len(part)] == part for at in range(len(whole) - len(part) + 1))


def _parts(words: Words) -> Iterator[Words]:
    for length in range(1, len(words)):
        for start in range(len(words) - length + 1):
            yield words[start : start + length]
