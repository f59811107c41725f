"""Tells causes from verdicts, which only restate the label, and from filler."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Indices
from ..compared import ComparedTexts
from ..language import NEGATED, UNSPACED, Words
from .contexts import Usage, unit
from .grouping import sizes, summed_contexts

_JAPANESE_ENDING = re.compile("[ぁ-ゟ]{1,2}")
_IDENTIFIER = re.compile(r"[\w.]*[\d_][\w.]*", re.ASCII)
# So many of a corpus's commonest words name what it reviews, as "hotel" or "app" does.
_SUBJECTS = 2
# The mean and the standard deviation of a random word's distance from the middle of its text.
_USUAL_DISTANCE, _SPREAD = 0.25, 0.144
# Verdicts stand at least this much further out, and their contexts have this cosine with the rest.
_OUTWARD, _LIKE_OTHER_VERDICTS = 0.025, 0.12


class GeneralWords:
    """The built-in lists of the texts' language, and of all the languages in other scripts.

    ``content_words`` are those of the texts, commonest first.
    """

    def __init__(self, texts: ComparedTexts, content_words: Iterable[str]) -> None:
        self._language, analyzer = texts.language, texts.tokenized.analyzer
        unspaced = f"[{UNSPACED}{'가-힣' * analyzer.syllables}]"
        self._character, self._gap = re.compile(unspaced), re.compile(f"(?<={unspaced}) ")

        def listed(kind: str) -> list[str]:
            lists = [x for x in _lists() if x[0] == self._language.code or x[2] > "\u0400"]
            words = [word for _, own, *words in lists if own == kind for word in words]
            stems = analyzer([x for x in words if x.isalpha()]) if analyzer.stem else []
            return [*words, *stems]

        self._verdicts, self._filler = (
            self._any_of(listed("verdict")),
            self._any_of(listed("filler")),
        )
        causes = (x for x in content_words if not self._is_blank(self._without_listed(x)[0]))
        subjects = [word for word, _ in zip(causes, range(_SUBJECTS), strict=False)]
        self._objects = self._any_of([*listed("object"), *subjects])

    def sort(self, phrases: Sequence[Words]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Whether each phrase is a verdict, and whether it is filler."""
        is_verdict, is_filler = np.zeros((2, len(phrases)), dtype=bool)
        for at, phrase in enumerate(phrases):
            text = self._gap.sub("", " ".join(phrase).replace(NEGATED, "").lower())
            rest, has_verdict = self._without_listed(text)
            # Dates, versions and names from code fill logs, and name no theme.
            rest = _IDENTIFIER.sub(" ", rest)
            has_verdict |= not any(map(str.isalnum, text))
            # Alone, an object such as "money" may well be a cause.
            if self._is_blank(self._objects.sub(" ", rest)) and (
                has_verdict or rest != text or self._is_blank(text)
            ):
                (is_verdict if has_verdict else is_filler)[at] = True
        return is_verdict, is_filler

    def _without_listed(self, text: str) -> tuple[str, bool]:
        rest, n_verdicts = self._verdicts.subn(" ", text)
        return self._filler.sub(" ", rest), n_verdicts > 0

    def _is_blank(self, text: str) -> bool:
        return all(
            self._language.is_function(word)
            or not any(map(str.isalnum, word))
            or _JAPANESE_ENDING.fullmatch(word)
            or (self._character.match(word) and all(map(self._language.is_function, word)))
            for word in text.split()
        )

    def _any_of(self, words: Sequence[str]) -> re.Pattern[str]:
        spaced, unspaced = ["(?!)"], []
        for word in sorted(words, key=len, reverse=True):
            pattern = re.escape(word).replace("_", " ")
            if self._character.match(word):
                unspaced.append(pattern.replace(r"\*", ""))
            else:
                spaced.append(pattern.replace(r"\*", r"\S*"))
        return re.compile("|".join([rf"(?<!\S)(?:{'|'.join(spaced)})(?!\S)", *unspaced]))


@cache
def _lists() -> list[list[str]]:
    lines = Path(__file__).with_name("general_words.txt").read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if not line.startswith("#")]


def are_verdicts(usage: Usage, groups: list[Indices], listed: Indices) -> NDArray[np.bool_]:
    """Which groups are verdicts by their use alone. ``listed`` phrases are known to be.

    Verdicts stand at a text's start or end, and causes in its middle. But a ticket opens with its
    problem, so a group must also share its context with the other verdicts, as causes do not.
    """
    n_texts = sizes(usage, groups)
    n_mentions = np.array([usage.n_placed[group].sum() for group in groups]).clip(1e-9)
    distances = np.array([usage.distances[group].sum() for group in groups]) / n_mentions
    # By two standard errors, so that a few mentions set nothing aside.
    errors = _SPREAD / np.sqrt(np.minimum(n_texts, n_mentions))
    is_outward = distances - 2 * errors > _USUAL_DISTANCE + _OUTWARD
    if not len(listed) and is_outward.sum() == 1:
        # There is no other verdict to resemble. A verdict is commoner than any one cause.
        return np.asarray(is_outward & (n_texts == n_texts.max()) & (len(groups) > 2))
    sums = summed_contexts(usage, groups)
    others = summed_contexts(usage, [listed]) + sums[is_outward].sum(axis=0) - sums
    return np.asarray(is_outward & ((unit(sums) * unit(others)).sum(axis=1) > _LIKE_OTHER_VERDICTS))
