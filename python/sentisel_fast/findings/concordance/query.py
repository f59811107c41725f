"""A phrase as a user types it, to the tokens to look for."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from ...analyzer import Analyzer, require_words
from ...reading import wordlists

# Stands between two tokens where the text may have a sentence end.
SENTENCE_END = ""

_EMOTICON_LABELS = ("EMO_POS", "EMO_NEG", "EMO_NEUTRAL")
# How much commoner than a word those that are stemmed to it must be, for it to be read as their
# stem. "pleas" is "please", but "experiment" is not "experimental". A stop word finds nothing as
# itself, so it takes less: "on" is "one".
_STEM_ODDS, _STOP_WORD_ODDS = 10, 0.01
# Each step that can remove a whole phrase, the value that keeps it, and what the phrase then is.
_REMOVERS: list[tuple[str, Any, str]] = [
    ("stop_words", None, "stop words"),
    ("negation", False, "negators, which only mark the words after them"),
    ("urls", "split", "a URL or an address"),
    ("emoji", True, "emoji"),
    ("emoticons", "keep", "emoticons"),
    ("punctuation", True, "punctuation"),
    ("html", False, "markup"),
]


def phrase_tokens(
    phrase: str | Sequence[str], analyzer: Analyzer, name: str = "phrase"
) -> tuple[str, ...]:
    """The tokens of ``phrase``, spelt as in terms. ``name`` is its parameter, for errors.

    A list of tokens stays as it is. So does a term, which analyzing again would change.

    >>> phrase_tokens("Mr. Smith's Wi-Fi", Analyzer())
    ('mr', '', "smith's", 'wi', 'fi')
    >>> [phrase_tokens(x, Analyzer("saig")) for x in ["never loved", "NOT_love", "pleas"]]
    [('NOT_love',), ('NOT_love',), ('pleas',)]
    """
    require_words(analyzer, "Finding a phrase")
    if isinstance(phrase, list | tuple) and all(isinstance(token, str) for token in phrase):
        if not phrase or not all(phrase):
            raise ValueError(f"{name} must have at least one token, and none that is empty.")
        return tuple(phrase)
    if not isinstance(phrase, str):
        raise TypeError(f"{name} must be a str or a list of str tokens, not {phrase!r:.60}.")
    words = phrase.split()
    if any(_is_label(word, analyzer) for word in words) or _are_stems(words, analyzer):
        return tuple(words)
    sentences = analyzer.split(phrase)
    if not sentences:
        raise ValueError(f"{name} {phrase!r:.60} has no tokens. {_cause(phrase, analyzer)}")
    return tuple(token for tokens in sentences for token in [SENTENCE_END, *tokens])[1:]


def _is_label(word: str, analyzer: Analyzer) -> bool:
    """Whether a step of ``analyzer`` writes ``word``, which no text gives by its own spelling."""
    return bool(
        (analyzer.negation and word.startswith("NOT_"))
        or (analyzer.emoticons == "label" and word in _EMOTICON_LABELS)
        or (analyzer.urls == "label" and word in ("URL", "EMAIL"))
    )


def _are_stems(words: list[str], analyzer: Analyzer) -> bool:
    """Whether ``words`` are likelier a stemmed term than text. Only word frequencies can tell."""
    changed = [word for word in words if analyzer(word) != [word]] if analyzer.stem else []
    if not changed:
        return False
    if isinstance(spelling := analyzer.spelling, dict):
        frequencies = spelling
    elif analyzer.stem in ("porter", "english"):
        frequencies = _english()
    else:
        return False
    stemmer, is_likely = Analyzer(stem=analyzer.stem), False
    for word in changed:
        # Stemming rewrites at most the last two letters that it keeps. Porter's leaves "hotel'".
        start = word[: max(len(word) - 2, 1)]
        kin = [other for other in frequencies if other.startswith(start) and other != word]
        kin += [f"{word}s"] * (word.endswith("'") and not word.endswith("s'"))
        sources = [other for other, stem in zip(kin, stemmer(kin), strict=True) if stem == word]
        sources = [other for other in sources if analyzer([other]) == [word]]
        if not sources:
            return False
        odds = _STEM_ODDS if analyzer(word) else _STOP_WORD_ODDS
        as_stem = sum(frequencies.get(other, 0) for other in sources)
        is_likely |= as_stem >= odds * frequencies.get(word, 0)
    return is_likely


@cache
def _english() -> dict[str, float]:
    return dict(wordlists.english_frequencies())


def _cause(phrase: str, analyzer: Analyzer) -> str:
    if not phrase.strip():
        return "It is empty."
    if analyzer.preset == "sklearn" and not analyzer.replace(stop_words=None)(phrase):
        return "The 'sklearn' analyzer keeps only words of two or more letters. Use 'review'."
    lenient = analyzer.replace(spelling=False)
    for step, value, what in _REMOVERS:
        lenient = lenient.replace(**{step: value})
        if lenient(phrase):
            return f"The analyzer drops {what}. Use one with {step}={value!r}."
    return "Marks such as these only separate tokens. Add a word."
