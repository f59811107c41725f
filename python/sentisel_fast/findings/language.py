"""A corpus's language: the words that say little alone, its negators, and the roots of the rest."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache

from .. import _core
from ..analyzer import Analyzer
from ..counting.tokenized import Tokenized
from ..reading import wordlists
from ..scoring.patterns import Patterns
from ..scoring.table import CountTable

Words = tuple[str, ...]

NEGATED = "NOT_"
# The scripts in which each character is a token: Thai, Lao, Burmese, Khmer, kana and Chinese.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_SPACE_IN_UNSPACED = re.compile(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")
_CODE = re.compile(r"[\d_]")
_ID = re.compile(r"(?<!\S)(?=\S*\d)\w{7}|\d{4} \d\d\b")
_NUMBER = re.compile(r"\d\d?")
_HIRAGANA_ENDING = re.compile("[ぁ-ゖ]{1,2}|.*っ")
# These four lists are model-written. First, the function words with which an English phrase may
# end, as in "never again" and "worth it".
_LAST_WORDS = "again all down here it more off once out over there through too up"
# Those with which it may not start, as in "and quiet" and "a great".
_NO_FIRST_WORDS = "a an and are as because been but had has have is it of or that the to was were"
# Words that only strengthen the next one.
_INTENSIFIERS = frozenset("very so très sehr muy muito molto çok очень बहुत".split())
# Japanese has no built-in stop list.
_PARTICLES = "は が を に の で と も へ や"
# A stop list must hold this many of the ten commonest words. Hindi has no list, and shares a few
# words with Nepali.
_FEWEST_OF_TEN = 3
_FUNCTION_WORDS_IN_PROSE = 0.15
# A text or a run of this many words is too long for people to write alike by chance.
_LONG_WORDS, _CHARACTERS_PER_WORD = 11, 2.5


def word_counts(tokenized: Tokenized, min_df: int) -> CountTable:
    """Of the single words, whatever n-grams ``tokenized`` was made for."""
    wanted = max(min_df, 1), 2**63
    terms, arrays = tokenized.corpus.count((1, 1), wanted, tokenized.positions, tokenized.limits)
    return CountTable(terms, tokenized.classes, tokenized.n_docs, Patterns(*arrays), None, True)


def common_words(tokenized: Tokenized) -> dict[str, float]:
    """The share of all tokens that each word has, if it is in one text in 200."""
    table = word_counts(tokenized, int(tokenized.n_docs.sum()) // 200)
    shares = table.total_tf() / max(tokenized.corpus.n_tokens, 1)
    return dict(zip(table.terms.strings().tolist(), shares.tolist(), strict=True))


def detect(shares: Mapping[str, float]) -> str | None:
    """The name of the language whose stop list covers most tokens, unless English will do.

    >>> detect({"les": 0.1, "nous": 0.1, "et": 0.1}), detect({"the": 0.1, "de": 0.01})
    ('french', None)
    """
    covered = {
        name: sum(shares[word] for word in sorted(shares.keys() & _stop_words(code)))
        for name, code in wordlists.LANGUAGE_CODES.items()
        # This list holds the English one, and many English words that are no function words.
        if name != "hinglish"
    }
    best = max(covered, key=covered.__getitem__)
    commonest = sorted(shares, key=shares.__getitem__)[-10:]
    listed = set(commonest).intersection(_stop_words(wordlists.LANGUAGE_CODES[best]))
    is_ahead = covered[best] > covered["english"]
    return best if is_ahead and len(listed) >= _FEWEST_OF_TEN else None


@cache
def _stop_words(code: str) -> tuple[str, ...]:
    return tuple(_core.stop_words(code) or ())


@lru_cache(maxsize=16)
def _spelt(analyzer: Analyzer, words: tuple[str, ...]) -> frozenset[str]:
    # Text is normalized, but a list of tokens is not. A word that is cut up is no token.
    plain = analyzer.replace(negation=False)
    tokens = [x[0] for x in plain.split("\n".join(words)) if len(x) == 1]
    return frozenset(token.lower() for token in tokens + plain(sorted(words)))


class Language:
    """The analyzer's language or, if that is the default, the one that ``shares`` of words show.

    Attributes
    ----------
    code, detected : str
        The language's code, and its name if it was detected.
    function_words, negators, last_words : set of str
        As the analyzer spells them, in lower case. The first include the others.
    """

    def __init__(self, analyzer: Analyzer, shares: Mapping[str, float]) -> None:
        self._shares = shares
        self.detected = detect(shares) if analyzer.language == "en" else None
        self.code = wordlists.language_code(self.detected or analyzer.language)
        negators = analyzer.negators or wordlists.NEGATORS.get(self.code, ())
        self.negators = _spelt(analyzer, tuple(negators))
        self.function_words = _spelt(analyzer, _stop_words(self.code)) | self.negators
        self.function_words |= set(_PARTICLES.split())
        is_english = self.code == "en"
        # Many languages put a negator last.
        last_words, no_first_words = tuple(_LAST_WORDS.split()), tuple(_NO_FIRST_WORDS.split())
        self.last_words = _spelt(analyzer, last_words) if is_english else self.negators
        self._no_first_words = _spelt(analyzer, no_first_words if is_english else ())
        self._no_first_words |= set(_PARTICLES.split())
        self._character = re.compile(f"[{UNSPACED}{'가-힣' * analyzer.syllables}]")
        if self.code in wordlists.ELIDING:
            # A detected language came too late for the tokenizer to cut "c'est" and "n'est".
            parts = {word: word.split("'") for word in shares if "'" in word}
            self.negators |= {word for word, own in parts.items() if own[0] in self.negators}
            self.function_words |= self.negators | {
                word for word, own in parts.items() if self.function_words.issuperset(own)
            }
        self._is_function: dict[str, bool] = {}
        try:
            self._stemmer = Analyzer(stem=wordlists.stop_list_name(self.code))
        except ValueError:
            # Snowball has no stemmer for some of the languages.
            self._stemmer = Analyzer()

    @cached_property
    def is_prose(self) -> bool:
        """Whether function words are common enough for their absence to show a log or a listing."""
        codes = self._share(_CODE.search)
        return self._share(self.is_function) > max(_FUNCTION_WORDS_IN_PROSE, codes)

    @cached_property
    def long(self) -> int:
        """The tokens of a text or a run that people would not write alike by chance."""
        is_unspaced = self._share(self._character.match) > 0.5
        return round(_LONG_WORDS * (_CHARACTERS_PER_WORD if is_unspaced else 1))

    def _share(self, is_counted: Callable[[str], object]) -> float:
        return sum(share for word, share in self._shares.items() if is_counted(word))

    def is_function(self, word: str) -> bool:
        if (known := self._is_function.get(word)) is None:
            listed = word.removeprefix(NEGATED).lower() in self.function_words
            known = self._is_function[word] = listed or not word.strip("!?")
        return known

    def is_negator(self, word: str) -> bool:
        return word.lower() in self.negators

    def says_nothing(self, words: Words) -> bool:
        """Whether ``words`` are all function words, small numbers, or a Japanese ending."""
        for word in words:
            if not self.is_function(word) and not _NUMBER.fullmatch(word):
                return len(word) == 1 and bool(_HIRAGANA_ENDING.fullmatch("".join(words)))
        return True

    def has_id(self, words: Words) -> bool:
        """Whether ``words``, amid prose, hold an id or a time stamp, which a program wrote."""
        may_have = self.is_prose and not all(map(str.isalpha, words))
        return may_have and bool(_ID.search(" ".join(words)))

    def is_character(self, words: Words) -> bool:
        """Whether ``words`` are one character of a script whose words mostly have several."""
        return len(words) == 1 and bool(self._character.match(words[0]))

    def dangles(self, words: Words) -> bool:
        """Whether ``words`` read as a piece cut out of a phrase, as "clean and" does."""
        last = words[-1].removeprefix(NEGATED).lower()
        is_cut = self.is_function(last) and last not in self.last_words
        return is_cut or words[0].removeprefix(NEGATED).lower() in self._no_first_words

    def trimmings(self, words: Words) -> list[Words]:
        """``words`` with some function words off its ends. Negators stay."""
        kept = [at for at, x in enumerate(words) if not self.is_function(x) or self.is_negator(x)]
        starts, ends = range(kept[0] + 1), range(kept[-1] + 1, len(words) + 1)
        return [words[start:end] for start in starts for end in ends if end - start < len(words)]

    def without_intensifier(self, words: Words) -> Words:
        has_one = words[0].lower() in _INTENSIFIERS and not self.says_nothing(words[1:])
        return words[has_one:]

    def roots(self, phrases: Sequence[Words]) -> list[Words]:
        """Equal for phrases that differ only in their inflections and their negators."""
        words = sorted({word for phrase in phrases for word in phrase})
        stems = self._stemmer([word.lower() for word in words])
        root = {x: NEGATED if self.is_negator(x) else y for x, y in zip(words, stems, strict=True)}
        return [tuple(map(root.__getitem__, phrase)) for phrase in phrases]


def joined(words: Iterable[str]) -> str:
    """With spaces between them, but in scripts that have none."""
    return _SPACE_IN_UNSPACED.sub("", " ".join(words))
