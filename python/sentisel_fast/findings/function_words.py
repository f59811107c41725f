"""The words that say little alone, as the analyzer spells them, and the roots of the others."""

import re
from collections.abc import Sequence

from .. import _core
from ..analyzer import Analyzer
from ..reading import wordlists

Words = tuple[str, ...]

NEGATED = "NOT_"
# The scripts in which each character is a token: Thai, Lao, Burmese, Khmer, kana and Chinese.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_SMALL_NUMBER = re.compile(r"\d\d?")
# The function words with which an English phrase may end, as in "never again" and "worth it".
_LAST_WORDS = "again all down here it more off once out over there through too up"
# Those with which it may not start, as in "and quiet" and "a great".
_NO_FIRST_WORDS = "a an and are as because been but had has have is it of or that the to was were"


class FunctionWords:
    """The built-in stop list of the analyzer's language, its negators, and runs of ! and ?."""

    def __init__(self, analyzer: Analyzer) -> None:
        def spelt(words: Sequence[str] | frozenset[str]) -> set[str]:
            return {token.lower() for token in analyzer.replace(negation=False)(sorted(words))}

        negators = analyzer.negators or wordlists.NEGATORS.get(analyzer.language, ())
        self.negators = spelt(negators)
        self._words = spelt(_core.stop_words(analyzer.language) or ()) | self.negators
        is_english = analyzer.language == "en"
        # Many languages put a negator last.
        self._last_words = spelt(_LAST_WORDS.split()) if is_english else self.negators
        self._no_first_words = spelt(_NO_FIRST_WORDS.split()) if is_english else set()
        self._character = re.compile(f"[{UNSPACED}{'가-힣' * analyzer.syllables}]")
        try:
            self._stemmer = Analyzer(stem=wordlists.stop_list_name(analyzer.language))
        except ValueError:
            # Snowball has no stemmer for some of the languages.
            self._stemmer = Analyzer()

    def has(self, word: str) -> bool:
        return word.removeprefix(NEGATED).lower() in self._words or not word.strip("!?")

    def only(self, words: Words) -> bool:
        return all(self.has(word) or _SMALL_NUMBER.fullmatch(word) for word in words)

    def is_character(self, words: Words) -> bool:
        """Whether ``words`` are one character of a script whose words mostly have several."""
        return len(words) == 1 and bool(self._character.match(words[0]))

    def dangle(self, words: Words) -> bool:
        """Whether ``words`` read as a piece cut out of a phrase, as "clean and" does."""
        first, last = (word.removeprefix(NEGATED).lower() for word in (words[0], words[-1]))
        return first in self._no_first_words or (self.has(last) and last not in self._last_words)

    def trimmings(self, words: Words) -> list[Words]:
        """``words`` with function words off its ends, the shortest first. Negators stay."""
        kept = [at for at, x in enumerate(words) if not self.has(x) or x.lower() in self.negators]
        starts, ends = range(kept[0] + 1), range(kept[-1] + 1, len(words) + 1)
        trimmed = [words[start:end] for start in starts for end in ends if end - start < len(words)]
        return sorted(trimmed, key=len)

    def roots(self, phrases: Sequence[Words]) -> list[Words]:
        words = sorted({word for phrase in phrases for word in phrase})
        root = dict(zip(words, self._stemmer([word.lower() for word in words]), strict=True))
        return [tuple(root[word] for word in phrase) for phrase in phrases]
