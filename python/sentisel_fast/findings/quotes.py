"""How each phrase is really written, and the passages that show it best."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from .. import _core
from ..analyzer import compiled
from ..counting.documents import open_documents
from .compared import ComparedTexts, Phrase, Postings, without_addresses
from .language import NEGATED, joined

_CONTEXT = 200
# In words. Tracing a match back to its text takes ten times the text's size.
_LONGEST_QUOTED = 200_000
# A full stop or a line break before a small letter ends nothing: "setup.exe", or a wrapped line.
_SENTENCE_END = re.compile(
    r"[!?。！？…؟।]+[\"'”’)]*|\.+(?![\da-z])[\"'”’)]*"
    r"|(?=[\r\n](?!\n?[ >]*[a-z])|\\n|</?(?:br|p|div|li)\b| {3})"
)
_TO_LAST_SENTENCE_END = re.compile(f"(?s:.*)(?:{_SENTENCE_END.pattern})")
_LEADING_BREAKS = re.compile(r"(?:\s|(?<=\.)\.|\\n|</?(?:br|p|div|li)\b[^<>]*>)*")
# The tokens that stand for any address or emoticon, and for no one spelling.
_LABELS = frozenset(["URL", "EMAIL", "EMO_POS", "EMO_NEG", "EMO_NEUTRAL"])
_WORD = re.compile(r"[\w']+")
# Marks, digits, and the capitals of a title or a name inside a sentence.
_CLUTTER = re.compile(r"[\d<>(){}\[\]_=;|/\\*#@]|(?<=[a-z] )[A-Z][a-z]")
# In bytes of UTF-8, which measure what a passage says more evenly over scripts than characters do.
_BEST_LENGTHS = 40, 90
# A negator this few words before a phrase may turn it round: "didn't feel like they were rude".
_NEGATOR_REACH = 7
# More of a theme's phrases in one text or passage make it no clearer.
_ENOUGH_PHRASES = 3
# For each text that is searched for a theme's quote, so many have their phrases counted.
_COUNTED_PER_SEARCHED = 10


class Occurrence(NamedTuple):
    """The first occurrence of a set of phrases in one text."""

    row: int
    start: int
    end: int
    left: str
    match: str
    right: str
    # The match as the analyzer normalizes text, before it is cut into tokens.
    normal: str


def occurrences(
    texts: ComparedTexts,
    wanted: Sequence[tuple[int, Sequence[Phrase], int]],
    postings: Sequence[Postings],
    skip_denied: bool = False,
) -> list[list[Occurrence]]:
    """For each class, set of phrases and number: occurrences in up to that many texts."""
    if not wanted:
        return []
    class_ids, sets, sizes = zip(*wanted, strict=True)
    samples, limits = texts.strata.samples(class_ids, postings, sizes, texts.limits), texts.limits
    samples = [rows[texts.lengths[rows] <= _LONGEST_QUOTED] for rows in samples]
    phrase_sets = texts.phrase_sets(sets, skip_denied)
    starts, ends = _core.first_places(texts.tokenized.corpus, phrase_sets, samples, limits)
    rows = np.concatenate(samples)
    order = np.argsort(rows, kind="stable")
    source, analyzer = texts.tokenized.texts(rows[order]), compiled(texts.analyzer)
    columns = _core.lines_at(source, analyzer, starts[order], ends[order], _CONTEXT, limits)
    by_row = list(map(Occurrence._make, zip(rows[order].tolist(), *columns, strict=True)))
    found = map(by_row.__getitem__, np.argsort(order).tolist())
    return [list(islice(found, len(sample))) for sample in samples]


def richest(
    texts: ComparedTexts, class_id: int, rows: Postings, of_phrases: Sequence[Postings], n: int
) -> Postings:
    """Of a sample of the class's ``rows``, the ``n`` that hold most of a theme's phrases."""
    (sample,) = texts.strata.samples([class_id], [rows], [n * _COUNTED_PER_SEARCHED], texts.limits)
    counts = np.zeros(len(sample), dtype=int)
    for own in filter(len, of_phrases):
        counts += own.take(own.searchsorted(sample), mode="clip") == sample
    return np.sort(sample[np.argsort(-counts.clip(max=_ENOUGH_PHRASES), kind="stable")[:n]])


def written_form(phrase: Phrase, found: Sequence[Occurrence]) -> str:
    """The commonest among ``found``, and of those the shortest. A typed phrase stays as it is."""
    if isinstance(phrase, str):
        return phrase
    if not found or not _LABELS.isdisjoint(phrase):
        return joined(phrase)
    forms = Counter(occurrence.normal for occurrence in found)
    form = joined(min(forms, key=lambda form: (-forms[form], len(form), form)).split())
    # The negator itself may stand several words earlier.
    return f"not {form}" if phrase[0].startswith(NEGATED) else form


def _in_sentence(found: Occurrence) -> Occurrence:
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


def _off_theme(held: set[Phrase], own: set[Phrase]) -> float:
    return 0.4 * len(held - own) - 0.6 * min(len(held & own), _ENOUGH_PHRASES)


class Judge:
    """Ranks the passages of one finding after another.

    Of themes, ``phrases`` has those of them all. A passage is then better for each phrase of its
    own theme, and worse for each of another.
    """

    def __init__(self, texts: ComparedTexts, phrases: Sequence[Phrase] = ()) -> None:
        self._negators, self._limits = texts.language.negators, texts.limits
        self._quoted: set[int] = set()
        self._phrases = list(dict.fromkeys(phrases))
        if phrases:
            sets = texts.phrase_sets([[x] for x in self._phrases], skip_denied=True)
            analyzer = compiled(without_addresses(texts.options.analyzer))
            self._concordance = _core.Concordance(analyzer, sets)

    def best_first(
        self, found: Sequence[Sequence[Occurrence]], phrases: Sequence[Sequence[Phrase]]
    ) -> Iterator[list[Occurrence]]:
        """For each row, of these ``phrases``: its passages cut to sentences, without repeats."""
        by_row = [list(map(_in_sentence, own)) for own in found]
        held = iter(self._phrases_in([x.left + x.match + x.right for x in chain(*by_row)]))
        for passages, own in zip(by_row, map(set, phrases), strict=True):
            flaws = {x: self._flaws(x) + _off_theme(next(held), own) for x in passages}
            yield self._distinct(sorted(passages, key=flaws.__getitem__))

    def _phrases_in(self, passages: list[str]) -> list[set[Phrase]]:
        held: list[set[Phrase]] = [set() for _ in passages]
        if self._phrases and passages:
            _, postings = self._concordance.postings(open_documents(passages).input, self._limits)
            for phrase, places in zip(self._phrases, postings, strict=True):
                for at in places.tolist():
                    held[at].add(phrase)
        return held

    def _distinct(self, passages: list[Occurrence]) -> list[Occurrence]:
        by_text: dict[str, Occurrence] = {}
        for passage in passages:
            by_text.setdefault(f"{passage.left}\n{passage.right}".lower(), passage)
        best = list(by_text.values())
        self._quoted.update(passage.row for passage in best[:2])
        return best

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
            # One rant has every complaint in it, and should not be the example of them all.
            + (passage.row in self._quoted)
        )
