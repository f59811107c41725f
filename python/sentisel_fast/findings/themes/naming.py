"""Names for found themes, and their phrases as a codebook lists them."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import cast

import numpy as np

from ...common.arrays import Indices
from ..candidates import Candidate
from ..compared import ComparedTexts
from ..description import Row, written_forms
from ..language import Language, Words, joined
from .contexts import Usage, unit
from .grouping import weights

_PHRASES_IN_A_NAME, _LONG_NAME = 3, 44
# The powers of a phrase's cosine with its theme, and of its evidence for each text. With these, a
# name alone best finds its topic in hotel reviews, banking77 and 20 Newsgroups.
_TYPICAL, _TELLING = 4, 0.25
# A phrase that was cut out of code or a form reads better without these.
_MARKUP = re.compile(r'[][(){}"=|\\]')


class Namer:
    """Chooses among one class's phrases, ``found``, those that name a group of them."""

    def __init__(self, language: Language, usage: Usage, found: Sequence[Candidate]) -> None:
        self._usage, self._phrases = usage, [x.forms[0] for x in found]
        content = [tuple(x for x in own if not language.is_function(x)) for own in self._phrases]
        self._roots = list(map(set, language.roots(content)))
        self._evidence = np.array([x.evidence for x in found]).round(6)

    def leaders(self, group: Indices) -> list[Words]:
        """In turn, the most typical and telling phrase of the texts that are not yet tagged.

        No two share a word. There is one to spare, in case another theme has the same name.
        """
        texts, meanings = self._usage.texts[group], self._usage.meanings[group]
        sizes = np.diff(texts.indptr)
        fits = meanings @ unit(weights(self._usage)[group] @ meanings)
        merits = fits.clip(0) ** _TYPICAL * (self._evidence[group] / sizes) ** _TELLING
        is_untagged = np.ones(texts.shape[1], dtype=np.float32)
        leaders: list[Words] = []
        while len(leaders) <= _PHRASES_IN_A_NAME and merits.max() >= 0:
            best = int((merits * (texts @ is_untagged + 1e-3)).argmax())
            # Most texts that say "customer" may say "customer service".
            own = f" {' '.join(self._phrases[group[best]])} "
            common = np.flatnonzero((2 * sizes > sizes[best]) & (merits >= 0)).tolist()
            wholes = [at for at in common if own in f" {' '.join(self._phrases[group[at]])} "]
            best = max(wholes, key=lambda at: len(self._phrases[group[at]]), default=best)
            leaders.append(self._phrases[group[best]])
            is_untagged[texts.indices[texts.indptr[best] : texts.indptr[best + 1]]] = 0
            merits[[bool(self._roots[at] & self._roots[group[best]]) for at in group]] = -1
            merits[best] = -1
        return leaders


def named(texts: ComparedTexts, rows: list[Row], leaders: list[list[Words]]) -> list[Row]:
    """Rows of tokens as rows of written phrases, which count just what their codebook will."""
    kept = [_needed(texts.language, row, own) for row, own in zip(rows, leaders, strict=True)]
    wanted = [(row.class_id, words) for row, own in zip(rows, kept, strict=True) for words in own]
    written = {
        key: joined(key[1]) if _MARKUP.search(form) and not texts.analyzer.stem else form
        for key, form in zip(wanted, written_forms(texts, wanted), strict=True)
    }
    taken: set[str] = set()
    done = []
    for row, phrases, own in zip(rows, kept, leaders, strict=True):
        names = _names([written[row.class_id, x] for x in own], texts.classes[row.class_id])
        name, parts = next(x for x in names if x[0].casefold() not in taken)
        taken.add(name.casefold())
        forms = tuple(dict.fromkeys(written[row.class_id, words] for words in phrases))
        done.append(row._replace(phrases=forms, name=name, leaders=tuple(parts)))
    return done


def _needed(language: Language, row: Row, leaders: list[Words]) -> list[Words]:
    """Beside "rude", "very rude" tags nothing more. But "not clean" does beside "clean"."""
    phrases = dict.fromkeys(cast("Sequence[Words]", row.phrases))

    def is_redundant(words: Words) -> bool:
        ends = range(len(words) + 1)
        starts = (a for a in ends for b in ends if b - a < len(words) and words[a:b] in phrases)
        return any(not any(map(language.is_negator, words[:start])) for start in starts)

    return [words for words in phrases if words in leaders or not is_redundant(words)]


def _names(leaders: list[str], label: object) -> Iterator[tuple[str, list[str]]]:
    """The best name with its phrases, and then others for when it is taken."""
    n = _PHRASES_IN_A_NAME - (len(", ".join(leaders[:_PHRASES_IN_A_NAME])) > _LONG_NAME)
    for parts in leaders[:n], *([*leaders[: n - 1], last] for last in leaders[n:]):
        yield ", ".join(parts), parts
    for times in count(1):
        yield ", ".join(leaders[:n]) + f" ({label})" * times, leaders[:n]
