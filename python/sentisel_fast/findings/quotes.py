"""How each phrase is really written, and the passages that show it best."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .. import _core
from ..common.arrays import Indices, Scores
from ..counting.documents import in_memory
from .function_words import NEGATED, UNSPACED, FunctionWords
from .phrases import Candidate
from .search import Search

_CONTEXT = 200
# A full stop or a line break before a small letter ends nothing: "setup.exe", or a wrapped line.
_SENTENCE_END = re.compile(
    r"[!?。！？…؟।]+[\"'”’)]*|\.+(?![\da-z])[\"'”’)]*"
    r"|(?=[\r\n](?!\n?[ >]*[a-z])|\\n|</?(?:br|p|div|li)\b| {3})"
)
_TO_LAST_SENTENCE_END = re.compile(f"(?s:.*)(?:{_SENTENCE_END.pattern})")
_LEADING_BREAKS = re.compile(r"(?:\s|\\n|</?(?:br|p|div|li)\b[^<>]*>)*")
_SPACE_IN_UNSPACED = re.compile(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")
_WORD = re.compile(r"[\w']+")
# Marks, digits, and the capitals of a title or a name inside a sentence.
_CLUTTER = re.compile(r"[\d<>(){}\[\]_=;|/\\*#@]|(?<=[a-z] )[A-Z][a-z]")
_STRONG_LEANING = 1.5
# In bytes of UTF-8, which measure what a passage says more evenly over scripts than characters do.
_BEST_LENGTHS = 40, 90
# A negator this few words before a phrase may turn it round: "didn't feel like they were rude".
_NEGATOR_REACH = 7


class Occurrence(NamedTuple):
    """The first occurrence of a phrase in one document."""

    document: int
    start: int
    end: int
    left: str
    match: str
    right: str
    # The match as the analyzer normalizes text, before it is cut into tokens.
    normal: str


def occurrences(
    search: Search, phrases: Sequence[Candidate], documents: Sequence[Indices], context: bool
) -> list[list[Occurrence]]:
    """For each phrase, its first occurrence in each of its ``documents``."""
    if not phrases:
        return []
    flat, sizes = np.concatenate(documents), [len(own) for own in documents]
    texts, order = search.reviews.some(flat, np.repeat(np.arange(len(phrases)), sizes))
    words, width = [phrase.words for phrase in phrases], _CONTEXT * context
    columns = _core.first_matches(texts, search.analyzer, words, width, search.limits)
    by_row = list(map(Occurrence._make, zip(flat[order].tolist(), *columns, strict=True)))
    found = map(by_row.__getitem__, np.argsort(order).tolist())
    return [[next(found) for _ in range(size)] for size in sizes]


def written_form(phrase: Candidate, found: Sequence[Occurrence]) -> str:
    """The commonest among ``found``. Ties go to the shortest."""
    forms = Counter(_SPACE_IN_UNSPACED.sub("", " ".join(x.normal.split())) for x in found)
    form = min(forms, key=lambda form: (-forms[form], len(form), form))
    # The negator itself may stand several words earlier.
    return f"not {form}" if phrase.words[0].startswith(NEGATED) else form


def in_sentence(found: Occurrence) -> Occurrence:
    """With ``left`` and ``right`` cut to the sentence, or to whole words of a long one."""
    left, right = found.left, found.right
    # Whether a full stop ends a sentence depends on the letter after it.
    if before := _TO_LAST_SENTENCE_END.match(left + found.match[:1].strip("!?")):
        start = before.end()
    else:
        start = left.find(" ") + 1 if len(left) == _CONTEXT else 0
    left = left[_LEADING_BREAKS.match(left, start).end() :]  # type: ignore[union-attr]
    if end := _SENTENCE_END.search(right):
        right = right[: end.end()]
    elif len(right) == _CONTEXT:
        right = right.rpartition(" ")[0] or right
    return found._replace(left=left, right=right.rstrip())


class Judge:
    """Scores passages as examples, by how much the ``terms`` in them lean to their class."""

    def __init__(self, search: Search, terms: Indices, function_words: FunctionWords) -> None:
        self._search, self._terms, self._negators = search, terms, function_words.negators

    def best_first(
        self, passages: Sequence[Sequence[Occurrence]], classes: Sequence[int]
    ) -> list[list[Occurrence]]:
        """Each finding's ``passages``, without repeats. ``classes`` has each finding's class."""
        flat = [passage for own in passages for passage in own]
        leanings = iter(self._leanings(flat, np.repeat(classes, [len(own) for own in passages])))
        ranked, quoted = [], set[int]()
        for own in passages:
            # One rant has every complaint in it, and should not be the example of them all.
            flaws = [self._flaws(passage) + (passage.document in quoted) for passage in own]
            scores = np.tanh([next(leanings) / _STRONG_LEANING for _ in own]) - flaws
            by_text: dict[str, Occurrence] = {}
            for at in np.argsort(-scores, kind="stable"):
                by_text.setdefault(f"{own[at].left}\n{own[at].right}".lower(), own[at])
            ranked.append(best := list(by_text.values()))
            quoted.update(passage.document for passage in best[:2])
        return ranked

    def _leanings(self, passages: Sequence[Occurrence], classes: Indices) -> Scores:
        """How typical of its class each passage is: a sum of naive Bayes' log ratios."""
        texts = in_memory([passage.left + passage.match + passage.right for passage in passages])
        transformer = self._search.transformer(self._terms, whole_texts=True)
        _, columns, starts = transformer.transform(texts, self._search.limits, True, "i")
        columns, owners = columns.astype(np.intp), np.repeat(range(len(passages)), np.diff(starts))
        table, numbers = self._search.table.take(self._terms), classes[owners]
        terms, own_classes, df, _ = table.cells()
        inside = sparse.csr_array((df, (terms, own_classes)))[columns, numbers] + 0.5
        outside, sizes = table.total_df()[columns] + 1 - inside, table.class_df[numbers]
        ratios = inside / sizes / (outside / (table.class_df.sum() + 1 - sizes))
        sums = np.bincount(owners, np.log(ratios).clip(-1.5, 1.5), len(passages))
        return np.asarray(sums / np.sqrt(np.diff(starts) + 5))

    def _flaws(self, passage: Occurrence) -> float:
        text = passage.left + passage.match + passage.right
        length, (shortest, longest) = len(text.encode(errors="replace")), _BEST_LENGTHS
        before = _WORD.findall(passage.left.lower().replace("’", "'"))[-_NEGATOR_REACH:]
        return (
            2 * max(1 - length / shortest, 0)
            + max(length / longest - 1, 0)
            + 1.5 * (not self._negators.isdisjoint(before))
            + 0.15 * len(_CLUTTER.findall(passage.left + passage.right))
            + 0.5 * text.isupper()
        )
